"""Sends each query to the part of the engine that answers its kind."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from butfor.engine.discrete import solve_discrete
from butfor.engine.separation import solve_graph
from butfor.engine.terms import measured, summands, variables_in
from butfor.model.answer import Answer
from butfor.model.events import Event
from butfor.model.mechanisms import has_noise
from butfor.model.model import Model
from butfor.model.query import (
    ActualCause,
    Adjusts,
    BetterAdjustment,
    Comparison,
    Effect,
    Expectation,
    Independent,
    Probability,
    Quantity,
    Query,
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
    noisy = [name for name, mechanism in model.mechanisms.items() if has_noise(mechanism)]
    if numeric := model.continuous.union(noisy):
        named = [name for part in parts for name in _names(part)]
        if not numeric.isdisjoint(model.graph.ancestors(*named)):
            from butfor.engine.continuous import solve_continuous

            return solve_continuous(model, query)
    return solve_discrete(model, query)


def _names(part: Probability | Expectation | Effect | ActualCause) -> Iterator[str]:
    match part:
        case Probability():
            yield from variables_in([part])
        case Expectation(name, given, do, world):
            yield from variables_in([Probability((Event(name, world=world),), given, do)])
        case Effect():
            yield from (part.treatment.variable, part.outcome.variable, *part.mediators)
            yield from (setting.variable for setting in part.held)
