"""How far an answer could move because its numbers are counts from a sample."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from butfor.engine.consistency import agrees
from butfor.engine.terms import measured
from butfor.model.answer import Answer, Status
from butfor.model.model import Model
from butfor.model.query import Comparison, Probability, Quantity
from butfor.model.statements import Number, Stated, Statement

_Sample: TypeAlias = tuple[list[Stated], list[int]]

# With 40k - 1 draws, the k-th from each end cuts off 2.5% on average.
_DRAWS = 199
_FEW_DRAWS = 39
_FEWEST_DRAWS = 11
_MANY_COUNTS = 200
_SMALL_CELL = 10
_STANDARD_ERRORS = (0.25, 1.0, 2.5, 5.0)


def reconciled(model: Model) -> Model:
    """The model, with leave to move its counts by their sampling error if they clash as they are.

    A graph with hidden causes can imply equations and inequalities, such as those of an instrument,
    that a true sample misses by chance. A miss of over five standard errors stays a contradiction.
    """
    if agrees(model):
        return model
    for errors in _STANDARD_ERRORS:
        loosened = Model(
            tuple(
                replace(each, number=_loosened(each.number, errors))
                if isinstance(each, Stated)
                else each
                for each in model.statements
            )
        )
        if agrees(loosened):
            return loosened
    return model


def _loosened(number: Number, errors: float) -> Number:
    if number.counts is None:
        return number
    part, whole = number.counts
    share = (part + 2) / (whole + 4)
    slack = errors * math.sqrt(share * (1 - share) / whole)
    return replace(number, slack=max(number.slack, float(f"{slack:.3g}")))


def sampling_interval(
    model: Model,
    query: Quantity | Comparison,
    solve: Callable[[Model, Quantity | Comparison], Answer],
) -> tuple[float, float] | None:
    """A seeded 95% interval for the query's value, or for each of its bounds.

    The counts are redrawn from their Dirichlet posteriors, and the query solved for each draw.
    Jeffreys' prior covers well for one small cell, even an empty one, but its half counts add up
    to a bias over many. So where cells are small, draws without a prior widen the interval too.
    """
    answer = solve(model, query)
    samples = _samples(model)
    if answer.low is None or answer.high is None or not samples:
        return None
    draws = _affordable_draws(model, answer)
    small = draws > _FEWEST_DRAWS and any(min(cells) < _SMALL_CELL for _, cells in samples)
    random = np.random.default_rng(0)
    low, high = answer.low, answer.high
    for prior in (0.5, 0.0) if small else (0.5,):
        answers = [solve(each, query) for each in _redrawn(model, samples, prior, draws, random)]
        lows = [each.low for each in answers if each.low is not None]
        highs = [-each.high for each in answers if each.high is not None]
        if len(lows) <= draws / 2:
            return None
        low, high = min(low, _lower_limit(lows)), max(high, -_lower_limit(highs))
    if isinstance(measured(query), Probability):
        return max(low, 0.0), min(high, 1.0)
    return low, high


def _affordable_draws(model: Model, answer: Answer) -> int:
    """Fewer where each one takes a search. No clock is read, so the interval is reproducible."""
    reconciling = any(each.number.counts and each.number.slack for each in model.stated)
    if reconciling or not answer.sharp or len(model.stated) > 10 * _MANY_COUNTS:
        return _FEWEST_DRAWS
    cheap = answer.status == Status.EXACT and len(model.stated) <= _MANY_COUNTS
    return _DRAWS if cheap else _FEW_DRAWS


def _lower_limit(values: Sequence[float]) -> float:
    """The point that 2.5% of further draws would fall below."""
    count = len(values)
    if count >= _FEW_DRAWS or not all(map(math.isfinite, values)):
        return sorted(values)[max(round((count + 1) / 40), 1) - 1]
    student = 1.96 + 2.37 / (count - 1) + 3.2 / (count - 1) ** 2
    return fmean(values) - student * stdev(values) * math.sqrt(1 + 1 / count)


def _redrawn(
    model: Model, samples: Sequence[_Sample], prior: float, draws: int, random: np.random.Generator
) -> Iterator[Model]:
    shares: dict[Statement, NDArray[np.float64]] = {}
    for counted, cells in samples:
        shares.update(zip(counted, _draw(cells, prior, draws, random), strict=False))
    for draw in range(draws):
        statements: list[Statement] = []
        for each in model.statements:
            if isinstance(each, Stated) and each.number.counts:
                # A draw can miss the graph's constraints by chance, just as a sample can.
                number = _loosened(each.number, _STANDARD_ERRORS[-1])
                each = replace(each, number=replace(number, value=float(shares[each][draw])))
            statements.append(each)
        yield Model(tuple(statements))


def _samples(model: Model) -> list[_Sample]:
    """Statements that share out one sample, with their counts and that of whatever is left."""
    groups: defaultdict[Hashable, list[Stated]] = defaultdict(list)
    for stated in dict.fromkeys(model.stated):
        probability, counts = stated.probability, stated.number.counts
        if counts is None:
            continue
        variables = frozenset((event.variable, event.world) for event in probability.events)
        key = (variables, frozenset(probability.given), frozenset(probability.do), counts[1])
        exclusive = stated.relation == "=" and all(e.relation == "=" for e in probability.events)
        groups[key if exclusive else stated].append(stated)

    samples = []
    for statements in groups.values():
        parts, wholes = zip(*(each.number.counts or () for each in statements), strict=True)
        events = statements[0].probability.events
        outcomes = math.prod(len(model.states(event.variable)) for event in events)
        rest = wholes[0] - sum(parts)
        if rest < 0:
            samples += [([s], [k, wholes[0] - k]) for s, k in zip(statements, parts, strict=True)]
        else:
            samples.append((statements, [*parts] if len(parts) == outcomes else [*parts, rest]))
    return samples


def _draw(
    cells: Sequence[int], prior: float, draws: int, random: np.random.Generator
) -> list[NDArray[np.float64]]:
    """Dirichlet shares, broken off one at a time from stratified Beta draws."""
    shares, left = [], np.ones(draws)
    for place, cell in enumerate(cells[:-1]):
        own, others = cell + prior, sum(other + prior for other in cells[place + 1 :])
        if own and others:
            # Evenly spaced quantiles of a larger sample leave less to the seed than raw draws.
            ranked = np.sort(random.beta(own, others, 32 * (draws + 1)))
            fraction = random.permutation(ranked[32::32])
        else:
            fraction = np.full(draws, float(own > 0))
        shares.append(left * fraction)
        left = left - shares[-1]
    return [*shares, left]
