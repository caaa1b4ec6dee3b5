"""What an llm is taught: the prompt that `eval` would send, and the reply that deserves credit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeAlias

from butfor.errors import ButforError, InputError
from butfor.evaluate.derivation import derive
from butfor.evaluate.question import Question
from butfor.llm.messages import Message, user
from butfor.llm.progress import Progress
from butfor.llm.stated import StatedAnswer
from butfor.methods.base import Example, prompt
from butfor.model.suggestions import quote

Tell: TypeAlias = Callable[[str], object]

_DECIMALS = 3
"""What our items ask for."""


@dataclass(frozen=True)
class Lesson:
    id: str
    prompt: Sequence[Message]
    """Empty for a plain text, which is learned whole."""
    reply: str


def asking(question: Question, method: str) -> list[Message]:
    """As the method `direct` or `cot` words it."""
    return [user(prompt(method, problem=question.problem().text))]


def make_lessons(questions: Sequence[Question], method: str, tell: Tell) -> list[Lesson]:
    """For `cot`, a reply is the derivation and then the answer. For `direct`, the answer alone."""
    lessons, faults = [], []
    with closing(Progress(len(questions), "preparing")) as progress:
        for each in questions:
            try:
                working = _working(each) if method == "cot" else ""
            except ButforError as error:
                faults.append(f"item {quote(each.id)}: {error}")
            else:
                reply = Example(each.problem(), _as_asked(each), working).reply
                lessons.append(Lesson(each.id, asking(each, method), reply))
            progress.advance()
    if not lessons:
        raise InputError(f"no item has a derivation to learn from, as with {faults[0]}")
    if faults:
        tell(f"Left out for want of a derivation: {len(faults):,}, such as {faults[0]}.")
    return lessons


def canary_warning(name: str) -> str:
    return f"{name} has a canary: its publisher asks that it be kept out of training data."


def _working(question: Question) -> str:
    notes = question.annotations
    if given := notes.get("derivation"):
        return str(given)
    if notes.get("model") and notes.get("query"):
        return derive(question)
    if given := notes.get("explanation"):
        return str(given)
    raise InputError("it has no `derivation`, no `explanation`, and no `model` with `query`")


def _as_asked(question: Question) -> StatedAnswer:
    gold = question.gold
    if not question.is_generated or gold.low is None or gold.high is None:
        return gold
    # Adding zero turns -0.0 into 0.0.
    return StatedAnswer.range(round(gold.low, _DECIMALS) + 0.0, round(gold.high, _DECIMALS) + 0.0)
