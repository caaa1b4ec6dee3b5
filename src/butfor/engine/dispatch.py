"""Sends each query to the part of the engine that answers its kind."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from butfor.engine.discrete import solve_discrete
from butfor.engine.separation import solve_graph
from butfor.engine.terms import measured, summands
from butfor.model.answer import Answer
from butfor.model.mechanisms import has_noise
from butfor.model.model import Model
from butfor.model.query import (
    ActualCause,
    Adjusts,
    BetterAdjustment,
    Comparison,
    Independent,
    Probability,
    Quantity,
    Query,
)

_NOT_EVIDENCE = (
    "The `actual` lines are used only for actual causes. To ask about that case, put what happened "
    "after a `|` in the query."
)


def solve(model: Model, query: Query) -> Answer:
    """What the statements imply about the query, and no more.

    Raises `ModelError` if the query does not fit the model, and `LimitError` before starting on
    work that is too large.
    """
    model.check(query)
    if isinstance(query, Adjusts | Independent | BetterAdjustment):
        return solve_graph(model, query)
    answer = _solve_numeric(model, query)
    if model.has_counts:
        from butfor.engine.sampling_error import sampling_interval

        find = partial(sampling_interval, model, query, _solve_numeric)
        return replace(answer, find_sampling_interval=find)
    return answer


def _solve_numeric(model: Model, query: Quantity | Comparison) -> Answer:
    parts = [part for _, part in summands(measured(query))]
    if any(isinstance(part, ActualCause) for part in parts):
        from butfor.engine.actual import solve_actual

        return solve_actual(model, query)
    if model.continuous or any(map(has_noise, model.mechanisms.values())):
        from butfor.engine.continuous import solve_continuous

        answer = solve_continuous(model, query)
    else:
        answer = solve_discrete(model, query)
    if model.actual and _imagines(query):
        return replace(answer, warnings=(*answer.warnings, _NOT_EVIDENCE))
    return answer


def _imagines(query: Quantity | Comparison) -> bool:
    """Whether this is a bare `P(y[x])`, which its author may take to be about what happened."""
    return isinstance(asked := measured(query), Probability) and (
        not asked.given and any(event.world for event in asked.events)
    )
