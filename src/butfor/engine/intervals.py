"""Arithmetic on numbers that are known only to lie between limits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import isclose, isfinite
from typing import NamedTuple

from butfor.engine.verdicts import decide
from butfor.engine.wording import number
from butfor.model.answer import Answer, Status
from butfor.model.query import Comparison, Quantity


class NoValue(Exception):
    """A part of a query has no value, so its answer is the answer to the whole."""

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer.reason)
        self.answer = replace(answer, derive=lambda: [answer.reason or ""])


class Interval(NamedTuple):
    low: float
    high: float

    @classmethod
    def of(cls, answer: Answer) -> Interval:
        if answer.low is None or answer.high is None:
            raise NoValue(answer)
        return cls(answer.low, answer.high)

    def scaled(self, factor: float) -> Interval:
        return Interval(*sorted(factor * end for end in self))

    def __sub__(self, other: Interval) -> Interval:
        return Interval(self.low - other.high, self.high - other.low)


def total(parts: Sequence[Interval]) -> Interval:
    low, high = (net([part[end] for part in parts]) for end in (0, 1))
    return Interval(low, high)


def net(terms: Sequence[float]) -> float:
    """A sum, which is zero if all that is left of its terms is their rounding."""
    result = sum(terms)
    return 0.0 if abs(result) < 1e-12 * max(map(abs, terms)) else result


def answer_within(query: Quantity | Comparison, interval: Interval, *, sharp: bool) -> Answer:
    """An exact answer if the interval is a point, and otherwise a bounded one."""
    low, high = (float(f"{end:.13g}") + 0.0 for end in interval)
    decided = decide(query, low, high)
    if isclose(low, high, rel_tol=1e-11, abs_tol=1e-14):
        return Answer(Status.EXACT, low, low, low, True, decided, decided or low)
    if decided or not isfinite(high - low):
        return Answer(Status.BOUNDED, None, low, high, sharp, decided, decided)
    middle = (low + high) / 2
    guess, note = decide(query, middle, middle) or middle, "The guess is the middle of the range."
    return Answer(Status.BOUNDED, None, low, high, sharp, None, guess, (note,))


def write_interval(interval: Interval) -> str:
    low, high = map(number, interval)
    return low if low == high else f"between {low} and {high}"


def mean_range(weights: Sequence[Interval], values: Sequence[Interval]) -> Interval:
    """The range of a weighted mean. The weights need not add up to 1, but cannot all be 0."""
    return Interval(
        _least_mean(weights, [value.low for value in values]),
        -_least_mean(weights, [-value.high for value in values]),
    )


def _least_mean(weights: Sequence[Interval], values: Sequence[float]) -> float:
    """Start from the least weights, and raise those of the lowest values while that helps."""
    mass = sum(weight.low for weight in weights)
    moment = sum(weight.low * value for weight, value in zip(weights, values, strict=True))
    for value, weight in sorted(zip(values, weights, strict=True)):
        if mass and value * mass >= moment:
            break
        mass += weight.high - weight.low
        moment += (weight.high - weight.low) * value
    return moment / mass
