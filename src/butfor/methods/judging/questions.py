"""What every `hcr` method does with a question before and after judging it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from butfor.llm.conversation import Conversation, say
from butfor.llm.messages import Unusable
from butfor.llm.stated import Form, Kind, StatedAnswer
from butfor.methods._notes import Notes
from butfor.methods.base import Options, Problem, Result, Scalar, prompt
from butfor.methods.judging.setting import Event, Setting

Judge: TypeAlias = Callable[[Problem, Notes], Conversation[StatedAnswer | None]]

_INTENTION = re.compile(
    r"\b(?:(?:un)?intentionally|intends?|intended to|deliberately|purposely|on purpose)\b"
    r"|\b(?:(?:un)?intentional|intended|deliberate)\W*\Z",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])[\"')]*\s+")


def solve(problem: Problem, options: Options, judge: Judge) -> Conversation[Result]:
    """Judge without the annotations. They serve only to mark the setting afterwards."""
    if problem.form is not Form.YES_NO:
        raise Unusable("the hcr methods answer questions of yes or no about an actual cause")
    intention = asks_about_intention(problem.question)
    notes = Notes(fields={"question_kind": "intention" if intention else "cause"})
    blind = replace(problem, annotations={})
    result = yield from notes.result(_ask_plainly(blind) if intention else judge(blind, notes))
    marks = _marks(notes, problem) if "events" in notes.steps else {}
    return with_verdict(replace(result, fields=notes.fields | marks))


def asks_about_intention(question: str) -> bool:
    """Only the sentence that asks counts, since a story may come with it."""
    sentences = _SENTENCE_END.split(question.strip())
    asking = next((each for each in reversed(sentences) if each.endswith("?")), sentences[-1])
    return bool(_INTENTION.search(asking))


def with_verdict(result: Result) -> Result:
    """Adds `said_yes`, the outcome on which a factor's effect is measured."""
    if not result.answer or result.answer.kind not in (Kind.YES, Kind.NO):
        return result
    return replace(
        result, fields={**result.fields, "said_yes": int(result.answer.kind is Kind.YES)}
    )


def _ask_plainly(problem: Problem) -> Conversation[StatedAnswer | None]:
    return problem.find_answer((yield from say(prompt("direct", problem=problem.text), "answer")))


def _marks(notes: Notes, problem: Problem) -> dict[str, Scalar]:
    if "hcr" not in problem.annotations:
        return {}
    from butfor.methods.judging.marking import mark

    found = Setting(tuple(Event(**each) for each in notes.steps["events"]), notes.steps["outcome"])
    try:
        return mark(found, Setting.annotated(problem.annotations["hcr"]))
    except Unusable:  # A faulty annotation costs the marks, not the answer.
        return {}
