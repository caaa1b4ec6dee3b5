"""The value or range of a sum of terms, with its sampling error."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import numpy as np

from butfor.engine.continuous.paths import Fork, Leaf, TooManyPaths, explore
from butfor.engine.continuous.region import Measure, measure
from butfor.engine.continuous.simulation import simulate
from butfor.engine.continuous.split import Split
from butfor.engine.continuous.tails import Floats
from butfor.engine.continuous.terms import Term, by_linearity, involved
from butfor.engine.continuous.weighing import extreme_policy, is_open, shares, totals
from butfor.engine.intervals import Interval, NoValue, net, write_interval
from butfor.errors import LimitError
from butfor.model.answer import Answer, Status
from butfor.model.notation import write_event, write_query
from butfor.model.query import Probability

_MOST_SAMPLED_PATHS = 128
_MOST_SHOWN = 12


@dataclass(frozen=True)
class Estimate:
    """The two ends of a range. Each is one exact number, or is sampled.

    A sampled end is the estimate followed by the same with each replicate left out in turn, so
    that the jackknife gives the error of any sum of them.
    """

    low: Floats
    high: Floats
    sharp: bool = True
    derive: Callable[[], Iterable[str]] = tuple

    @property
    def is_point(self) -> bool:
        return math.isclose(self.low[0], self.high[0], rel_tol=1e-12, abs_tol=1e-14)

    @property
    def is_sampled(self) -> bool:
        return len(self.low) > 1 or len(self.high) > 1

    def __add__(self, other: Estimate) -> Estimate:
        sharp = self.sharp and other.sharp and (self.is_point or other.is_point)
        return Estimate(_add(self.low, other.low), _add(self.high, other.high), sharp)


def _add(left: Floats, right: Floats) -> Floats:
    return np.array([net(pair) for pair in np.stack(np.broadcast_arrays(left, right), axis=1)])


def standard_error(end: Floats) -> float:
    return math.sqrt((len(end) - 2) * end[1:].var()) if len(end) > 1 else 0.0


def estimate(split: Split, terms: Sequence[Term]) -> Estimate:
    split.require_known(involved(split, terms))
    simpler = by_linearity(split, terms)
    groups = [[t for t in simpler if t.given == given] for given in {t.given: 0 for t in simpler}]
    parts = [_with_shared_evidence(split, group) for group in groups]
    total = reduce(Estimate.__add__, parts)

    def derive() -> Iterator[str]:
        if any(term.mean_of for term in terms) and not any(term.mean_of for term in simpler):
            yield f"The mean of a sum is the sum of the means, which leaves {_write(simpler)}."
        for part in parts:
            yield from part.derive()

    return Estimate(total.low, total.high, total.sharp, derive)


def _with_shared_evidence(split: Split, terms: Sequence[Term]) -> Estimate:
    """Apart, terms need no coupling of worlds. Together, an unknown chance may cancel."""
    parts = [_alone(split, term) for term in terms]
    total = reduce(Estimate.__add__, parts)
    apart = Estimate(
        total.low, total.high, total.sharp, lambda: (s for part in parts for s in part.derive())
    )
    if not apart.sharp and len(terms) > 1:
        with suppress(TooManyPaths):
            joint = _over_paths(split, terms)
            return Estimate(
                max(apart.low, joint.low, key=lambda end: end[0]),
                min(apart.high, joint.high, key=lambda end: end[0]),
                joint.sharp,
                lambda: [*apart.derive(), "Taking the terms together:", *joint.derive()],
            )
    return apart


def _alone(split: Split, term: Term) -> Estimate:
    if term.mean_of is None and split.is_upstream(term.events + term.given):
        return _discrete(split, term)
    try:
        return _over_paths(split, [term])
    except TooManyPaths:
        mean = _ratio(*simulate(split, term))
        step = f"{_write([term])} has too many cases to list. Simulating them gives {mean[0]:.6g}."
        return Estimate(mean, mean, derive=lambda: [step])


def _discrete(split: Split, term: Term) -> Estimate:
    if not term.events:
        if term.given:
            Interval.of(split.ask(Probability(term.given[:1], term.given)))
        return Estimate(np.array([term.coefficient]), np.array([term.coefficient]))
    answer = split.ask(Probability(term.events, term.given))
    chance = Interval.of(answer)
    low, high = chance.scaled(term.coefficient)
    step = f"{write_query(term.query)} is {write_interval(chance)}."
    return Estimate(np.array([low]), np.array([high]), answer.sharp is not False, lambda: [step])


def _over_paths(split: Split, terms: Sequence[Term]) -> Estimate:
    forks = explore(split, terms)
    measures = _measure_leaves(forks)
    evidence = ", ".join(map(write_event, terms[0].given))
    if not measures:
        reason = f"The evidence ({evidence}) cannot occur."
        raise NoValue(Answer(Status.UNDEFINED, reason=reason))
    # A region that no sample hit is far smaller than any that one did.
    measures = {leaf: size for leaf, size in measures.items() if size.mass.any()}
    if not measures:
        raise _too_rare()

    open_forks = [fork for fork in forks if is_open(fork)]
    policies = [extreme_policy(forks, measures, s) for s in (-1, 1)] if open_forks else [{}]
    weighings = [shares(forks, measures, policy) for policy in policies]
    ends = [_ratio(*totals(factors, measures)) for factors in weighings]
    sharp = not open_forks or (
        len(open_forks) == 1
        and len(open_forks[0].chances or ()) == 2
        and all(answer.sharp is not False for answer in split.answers.values())
    )

    def derive() -> Iterator[str]:
        sampled = any(len(size.mass) > 1 for size in measures.values())
        yield (
            f"{_write(terms)}: once the discrete variables and the comparisons are fixed, every "
            f"number is Gaussian. The cases are weighed {'by sampling' if sampled else 'exactly'}."
        )
        if open_forks:
            yield "Some chances are only bounded, so each is pushed to its extremes."
        else:
            yield from _cases(weighings[0], measures)
        yield f"{_write(terms)} is {write_interval(Interval(ends[0][0], ends[-1][0]))}."

    return Estimate(ends[0], ends[-1], sharp, derive)


def _measure_leaves(forks: Sequence[Fork]) -> dict[Leaf, Measure]:
    leaves = [leaf for fork in forks for leaf in fork.branches.values() if isinstance(leaf, Leaf)]
    measures, sampled = {}, 0
    for leaf in leaves:
        if (size := measure(leaf.zeros, leaf.conditions, leaf.target, seed=sampled)) is not None:
            measures[leaf] = size
            if (sampled := sampled + (len(size.mass) > 1)) > _MOST_SAMPLED_PATHS:
                raise TooManyPaths
    return measures


def _ratio(moment: Floats, mass: Floats) -> Floats:
    if len(mass) == 1:
        return moment / mass
    # Weight that sits in a few samples makes the standard error itself unreliable.
    if mass.std() > mass.mean():
        raise _too_rare()
    left_out = (moment.sum() - moment) / (mass.sum() - mass)
    return np.concatenate([[moment.sum() / mass.sum()], left_out])


def _too_rare() -> LimitError:
    return LimitError("the evidence is possible, but too rare to be sampled reliably")


def _cases(factors: dict[Leaf, float], measures: dict[Leaf, Measure]) -> Iterator[str]:
    """For each setting of the discrete variables, its weight and the mean within it."""
    groups: dict[str, dict[Leaf, float]] = {}
    for leaf, factor in factors.items():
        facts = ", ".join(map(write_event, dict.fromkeys(leaf.facts)))
        groups.setdefault(facts, {})[leaf] = factor
    whole = totals(factors, measures)[1].mean()
    sums = {
        facts: [float(a.mean()) for a in totals(group, measures)] for facts, group in groups.items()
    }
    ranked = sorted((item for item in sums.items() if item[1][1]), key=lambda item: -item[1][1])
    for facts, (moment, mass) in ranked[:_MOST_SHOWN] if len(ranked) > 1 else ():
        yield f"With {facts or 'no more'} (weight {mass / whole:.6g}) it is {moment / mass:.6g}."
    if len(ranked) > _MOST_SHOWN:
        yield f"There are {len(ranked) - _MOST_SHOWN:,} lighter cases."


def _write(terms: Sequence[Term]) -> str:
    written = []
    for term in terms:
        size = f"{abs(term.coefficient):.6g}"
        if term.events or term.mean_of:
            size = ("" if size == "1" else f"{size}*") + write_query(term.query)
        written.append(f"{'-' if term.coefficient < 0 else '+'} {size}")
    return " ".join(written).removeprefix("+ ")
