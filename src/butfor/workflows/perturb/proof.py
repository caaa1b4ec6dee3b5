"""The engine's answer to a generated item that has been edited."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from butfor.engine import solve
from butfor.errors import ButforError
from butfor.evaluate.question import Question
from butfor.evaluate.scoring import Tolerance, score
from butfor.llm.stated import CONTRADICTORY, Form, StatedAnswer
from butfor.methods.base import stated_by_engine
from butfor.model.answer import Answer, Status
from butfor.model.model import Model
from butfor.model.notation import parse_model, parse_query
from butfor.model.query import Comparison
from butfor.model.statements import Ignore
from butfor.workflows.perturb.base import Skip

_MARGIN = 0.01
"""As in the generator: no verdict or choice may turn on less."""
_EXACTLY = Tolerance(1e-9, 1e-9)


def check_unchanged(original: Question, edited: Question) -> None:
    """The engine must give the same answer to what the edited item states, option for option."""

    def queries(question: Question) -> list[str]:
        noted = question.annotations
        listed = noted["option_queries"]
        right = [listed[at] for at in question.gold.options]
        return [noted["query"], *right, *sorted(set(listed) - set(right))]

    def answers(question: Question) -> Sequence[tuple[str, str | None, float, float]]:
        solved = (_solved(question.annotations["model"], each) for each in queries(question))
        ends = [(a.status.value, a.verdict, a.low or 0.0, a.high or 0.0) for a in solved]
        fixed = 1 + len(question.gold.options)
        return ends[:fixed] + sorted(ends[fixed:], key=lambda each: each[2:])

    same_facts = _facts(original.annotations["model"]) == _facts(edited.annotations["model"])
    if same_facts and queries(original) == queries(edited):
        return
    for before, after in zip(answers(original), answers(edited), strict=True):
        ranges = StatedAnswer.range(*before[2:]), StatedAnswer.range(*after[2:])
        if before[:2] != after[:2] or not score(*ranges, _EXACTLY).correct:
            raise Skip("the engine did not confirm the answer")


def proved_gold(model: str, query: str, option_queries: Sequence[str], form: Form) -> StatedAnswer:
    """Raises `Skip` unless the answer is exact or sharp, and clear of any threshold."""
    answers = [_solved(model, each) for each in option_queries or [query]]
    if any(answer.status is Status.CONTRADICTORY for answer in answers):
        return CONTRADICTORY
    ends = [
        (a.low, a.high) for a in answers if a.sharp and a.low is not None and a.high is not None
    ]
    if len(ends) < len(answers) or any(a.status is Status.ESTIMATED for a in answers):
        raise Skip("the engine could not prove a new answer")
    if option_queries:
        best = max(range(len(ends)), key=ends.__getitem__)
        if all(ends[best][0] - high >= _MARGIN for at, (_, high) in enumerate(ends) if at != best):
            return StatedAnswer.option(best)
        raise Skip("no option would be clearly right")
    asked = parse_query(query, _facts(model))
    limit = asked.right if isinstance(asked, Comparison) else None
    if isinstance(limit, int | float) and min(abs(end - limit) for end in ends[0]) < _MARGIN:
        raise Skip("the answer would be too close to call")
    if gold := stated_by_engine(answers[0], form):
        return gold
    raise Skip("the engine could not prove a new answer")


@lru_cache(maxsize=64)
def _facts(model: str) -> Model:
    return Model(tuple(s for s in parse_model(model).statements if not isinstance(s, Ignore)))


@lru_cache(maxsize=256)
def _solved(model: str, query: str) -> Answer:
    try:
        return solve(_facts(model), parse_query(query, _facts(model)))
    except ButforError:
        raise Skip("the engine could not solve it") from None
