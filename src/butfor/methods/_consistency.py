"""Double counterfactual consistency (Lin et al., arXiv 2602.16787), which needs no gold."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field

from butfor.llm.conversation import Conversation, caught, say, together
from butfor.llm.messages import Request, Unusable, user
from butfor.llm.stated import Kind, StatedAnswer
from butfor.llm.structured import say_json
from butfor.methods._shapes import Shape
from butfor.methods.base import Problem, Result, Scalar, prompt

CALLS = 5
"""Three answers, and the intervention with one repair."""
_RESAMPLING_TEMPERATURE = 0.7


class _Intervention(Shape):
    change: str
    problem: str = Field(min_length=1)
    undo: str = Field(min_length=1)


@dataclass(frozen=True)
class Trial:
    """The answers to a problem, to it after an intervention, and to that with it undone."""

    first: StatedAnswer
    intervened: StatedAnswer | None = None
    restored: StatedAnswer | None = None
    change: str = ""
    fault: str = ""
    """Why the check could not be made."""

    @property
    def consistent(self) -> bool | None:
        return agree(self.first, self.restored) if self.restored else None

    @property
    def responsive(self) -> bool | None:
        """An llm that ignores the intervention is consistent too, but not responsive."""
        return not agree(self.first, self.intervened) if self.intervened else None

    def to_steps(self) -> dict[str, Any]:
        return {name: str(value) for name, value in vars(self).items() if value}

    def result(self, steps: dict[str, Any], **fields: Scalar) -> Result:
        marks = {"consistent": self.consistent, "responsive": self.responsive}
        numbers = {name: None if mark is None else int(mark) for name, mark in marks.items()}
        return Result(self.first, steps, numbers | fields)


def run_trial(problem: Problem, sample: int = 0) -> Conversation[Trial]:
    """Raises `Unusable` only if the problem itself gets no answer."""
    first = yield from _answer(problem, "answer", sample)
    asking = _request(prompt("dcc/intervene", story=problem.story), "intervene", sample)
    try:
        intervention = yield from say_json(asking, _Intervention)
    except Unusable as fault:
        return Trial(first, fault=fault.reason)
    # Neither call sees the original, so the third answer cannot be copied from the first.
    changed = replace(
        problem, context="", question=intervention.problem, labels=problem.option_labels
    )
    undoing = prompt("dcc/undo", story=intervention.problem, undo=intervention.undo)
    asked = {"intervened": changed, "restored": replace(changed, question=undoing)}
    ended = yield from together(caught(_answer(each, step, sample)) for step, each in asked.items())
    intervened, restored = (None if isinstance(each, Unusable) else each for each in ended)
    faults = (each.reason for each in ended if isinstance(each, Unusable))
    return Trial(first, intervened, restored, intervention.change, next(faults, ""))


def agree(one: StatedAnswer, other: StatedAnswer) -> bool:
    """Numbers may differ by rounding, and texts by case and punctuation."""
    if one.kind is Kind.TEXT and other.kind is Kind.TEXT:
        return re.findall(r"\w+", str(one).casefold()) == re.findall(r"\w+", str(other).casefold())
    if one.low is None or one.high is None or other.low is None or other.high is None:
        return one == other
    ends = (one.low, other.low), (one.high, other.high)
    return all(math.isclose(a, b, rel_tol=0.005, abs_tol=0.005) for a, b in ends)


def _answer(problem: Problem, step: str, sample: int) -> Conversation[StatedAnswer]:
    reply = yield from say(_request(prompt("cot", problem=problem.text), step, sample))
    if answer := problem.find_answer(reply):
        return answer
    raise Unusable("the reply states no answer")


def _request(text: str, step: str, sample: int) -> Request:
    return Request((user(text),), step, sample, _RESAMPLING_TEMPERATURE if sample else None)
