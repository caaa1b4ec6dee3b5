"""NoisyCausal's method: the llm extracts a causal graph, and then reasons with it in view."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from butfor.llm.conversation import Conversation
from butfor.llm.stated import StatedAnswer
from butfor.methods._notes import Notes
from butfor.methods.base import Method, Options, Problem, Result
from butfor.methods.graphing.extraction import MOST_CALLS, Style, extract
from butfor.methods.graphing.layout import Layout, paraphrased, reason
from butfor.methods.graphing.sketch import Sketch


@dataclass(frozen=True)
class Plan:
    """The method as published, or an ablation of it."""

    style: Style = Style.STRUCTURED
    layout: Layout = Layout.FULL
    paraphrase: bool = False
    given: Callable[[Problem], Sketch] | None = None
    """Takes the place of extraction. The method is then shown the annotations."""
    alter: Callable[[Sketch, Problem], Sketch] | None = None
    """Changes the sketch before it is laid out."""

    def method(self, name: str = "") -> Method:
        calls = (0 if self.given else MOST_CALLS) + (2 if self.paraphrase else 0) + 1
        return Method(partial(solve, plan=self), calls, name, oracle=self.given is not None)


def solve(problem: Problem, options: Options, plan: Plan) -> Conversation[Result]:
    notes = Notes()
    return notes.result(_work(problem, plan, notes))


def _work(problem: Problem, plan: Plan, notes: Notes) -> Conversation[StatedAnswer | None]:
    if plan.given:
        sketch = plan.given(problem)
    else:
        sketch = yield from extract(problem, plan.style, notes.steps)
    notes.steps |= sketch.to_steps()
    if plan.alter:
        sketch = plan.alter(sketch, problem)
        notes.steps["shown"] = sketch.to_steps()
    if plan.paraphrase:
        problem = yield from paraphrased(problem)
        notes.steps["paraphrase"] = problem.question
    return (yield from reason(problem, sketch, plan.layout))


METHOD = Plan().method()
