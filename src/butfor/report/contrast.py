"""Seeing against doing: the answer to a query with conditions and interventions swapped."""

from __future__ import annotations

from dataclasses import dataclass, replace

from butfor.errors import ButforError
from butfor.model.answer import Answer, Status
from butfor.model.events import Event, Setting
from butfor.model.model import Model
from butfor.model.query import (
    Comparison,
    Difference,
    Effect,
    Expectation,
    Probability,
    Quantity,
    Query,
)

_SAME = 1e-9


@dataclass(frozen=True)
class Side:
    quantity: Quantity
    answer: Answer


@dataclass(frozen=True)
class Contrast:
    seeing: Side
    doing: Side


def find_contrast(model: Model, query: Query, answer: Answer) -> Contrast | None:
    """Both sides, if the query has a twin on the other rung and their answers differ."""
    from butfor.engine import solve

    quantity = measured_quantity(query)
    if quantity is None or answer.low is None:
        return None
    seeing = _as_seeing(quantity, model)
    twin = seeing or _as_doing(quantity, model)
    if twin is None:
        return None
    try:
        model.check(twin)
        other = solve(model, twin)
    except ButforError:
        return None  # The twin is an extra, and must not cost the user their answer.
    asked, added = Side(quantity, answer), Side(twin, other)
    contrast = Contrast(added, asked) if seeing else Contrast(asked, added)
    return contrast if _differ(contrast.seeing.answer, contrast.doing.answer) else None


def measured_quantity(query: Query) -> Quantity | None:
    """What an answer's `value`, `low` and `high` describe."""
    match query:
        case Comparison(left, _, right):
            return left if isinstance(right, float | int) else Difference(left, right)
        case Probability() | Expectation() | Effect() | Difference():
            return query
    return None


def _as_seeing(quantity: Quantity, model: Model) -> Quantity | None:
    match quantity:
        case Probability() | Expectation() if quantity.do and not _imagines(quantity):
            if any(setting.variable in model.continuous for setting in quantity.do):
                return None
            seen = tuple(Event(setting.variable, setting.state) for setting in quantity.do)
            return replace(quantity, given=seen + quantity.given, do=())
        case Effect("ate", treatment, baseline, outcome):
            by_mean = outcome.variable in model.continuous and outcome.state is True
            mean = Expectation(outcome.variable) if by_mean else Probability((outcome,))
            arms = Difference(replace(mean, do=(treatment,)), replace(mean, do=(baseline,)))
            return _as_seeing(arms, model)
        case Difference(left, right):
            return _both(_as_seeing(left, model), _as_seeing(right, model))
    return None


def _as_doing(quantity: Quantity, model: Model) -> Quantity | None:
    match quantity:
        case Probability() | Expectation() if quantity.given and not _imagines(quantity):
            given = quantity.given
            if quantity.do or any(event.relation != "=" for event in given):
                return None
            # Nobody takes reasoning from an effect back to its cause for an intervention.
            targets = model.graph.descendants(*_targets(quantity))
            if any(event.variable in targets for event in given):
                return None
            return replace(
                quantity, given=(), do=tuple(Setting(e.variable, e.state) for e in given)
            )
        case Difference(left, right):
            return _both(_as_doing(left, model), _as_doing(right, model))
    return None


def _both(left: Quantity | None, right: Quantity | None) -> Difference | None:
    return Difference(left, right) if left and right else None


def _targets(quantity: Probability | Expectation) -> list[str]:
    if isinstance(quantity, Expectation):
        return [quantity.variable]
    return [event.variable for event in quantity.events]


def _imagines(quantity: Probability | Expectation) -> bool:
    if isinstance(quantity, Expectation):
        return bool(quantity.world) or any(event.world for event in quantity.given)
    return any(event.world for event in quantity.events + quantity.given)


def _differ(seeing: Answer, doing: Answer) -> bool:
    if seeing.low is None or seeing.high is None or doing.low is None or doing.high is None:
        return False
    if seeing.status == Status.EXACT and doing.status == Status.BOUNDED:
        return True  # The numbers fix what is seen, but not what an intervention would do.
    return seeing.high + _SAME < doing.low or doing.high + _SAME < seeing.low
