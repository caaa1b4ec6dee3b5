"""Makes a problem of free text: its background, its question, and the form of answer wanted."""

from __future__ import annotations

import re

from butfor.llm.stated import Form
from butfor.methods.base import INSTRUCTIONS, Problem
from butfor.read.with_llm.passages import Passages

_OPTION = re.compile(r"(?<!\S)\(?([A-Ha-h])[.)][ \t]+")
_WANTS_A_NUMBER = re.compile(
    r"\bhow (?:likely|probable|often|much|many|large|big)\b"
    r"|\b(?:what|calculate|compute|find|estimate|give|work out|determine)(?:'s|s)?\b"
    r"(?: [\w'-]+){0,4}? "
    r"(?:probabilit|chance|odds|likelihood|fraction|proportion|share|percent|rate|risk|effect"
    r"|mean|average|expect|difference|degree)|\bP\(",
    re.IGNORECASE,
)
_WANTS_A_VERDICT = re.compile(
    r"(?:^|[,:;]\s+|\b(?:so|then|and|but)\s+)(?:is|are|was|were|do|does|did|would|will|can|could"
    r"|should|has|have|had|must|might)(?:n.t)?\b[^,]*(?:,|$)"
    r"|\b(?:yes or no|true or false|whether)\b",
    re.IGNORECASE,
)
_OPEN_QUESTION = re.compile(
    r"(?:^|[,:;]\s+)(?:what|which|who|why|where|how)\b[^,]*$", re.IGNORECASE
)
_DOUBT = ' If the facts do not settle it, answer "undetermined".'


def pose(text: str) -> Problem:
    story = Passages(text.strip())
    asking = story.question
    context, question = story.text[: asking.start].strip(), story.text[asking.start :]
    labels, options = _options(story.text[asking.end :])
    form = Form.CHOICE if options else _form(asking.text)
    return Problem(context, question, form, options, INSTRUCTIONS[form] + _DOUBT, labels)


def _options(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The labels and words of options that run A, B, C."""
    _, *parts = _OPTION.split(text)
    labels = tuple(parts[::2])
    if len(labels) < 2 or not "abcdefgh".startswith("".join(labels).lower()):
        return (), ()
    return labels, tuple(part.partition("\n")[0].strip(" ,;") for part in parts[1::2])


def _form(question: str) -> Form:
    if _WANTS_A_NUMBER.search(question):
        return Form.NUMBER
    if _WANTS_A_VERDICT.search(question) and not _OPEN_QUESTION.search(question):
        return Form.YES_NO
    return Form.TEXT
