"""The value or range of a sum of terms, with its sampling error."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from butfor.engine.continuous.paths import Fork, Leaf, TooManyPaths, explore
from butfor.engine.continuous.region import POINTS, REPLICATES, Measure, measure
from butfor.engine.continuous.simulation import simulate
from butfor.engine.continuous.split import Split
from butfor.engine.continuous.tails import Floats
from butfor.engine.continuous.terms import Term, by_linearity, involved
from butfor.engine.continuous.weighing import extreme_policy, is_open, shares, totals
from butfor.engine.continuous.wording import cases, write_terms
from butfor.engine.intervals import Interval, NoValue, net, write_interval
from butfor.errors import LimitError
from butfor.model.answer import Answer, Status
from butfor.model.notation import write_event, write_query
from butfor.model.query import Probability

NINETY_FIVE = 2.0395  # Standard errors, by Student's t for 32 replicates.
SURE = 6.0  # Standard errors, which miss about once in a million.

_MOST_SAMPLED_PATHS = 128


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
    least_error: float = 0.0
    """A floor under the standard error, for what every replicate may have missed alike."""

    @property
    def is_point(self) -> bool:
        return math.isclose(self.low[0], self.high[0], rel_tol=1e-12, abs_tol=1e-14)

    @property
    def is_sampled(self) -> bool:
        return len(self.low) > 1 or len(self.high) > 1 or self.least_error > 0

    @property
    def standard_error(self) -> float:
        return max(_jackknife(self.low), _jackknife(self.high), self.least_error)

    def widened(self, errors: float) -> Interval:
        """The range, with each end moved out by so many standard errors."""
        return Interval(
            float(self.low[0]) - errors * self.standard_error,
            float(self.high[0]) + errors * self.standard_error,
        )

    def scaled(self, factor: float) -> Estimate:
        low, high = (self.low, self.high) if factor >= 0 else (self.high, self.low)
        return Estimate(
            factor * low, factor * high, self.sharp, self.derive, abs(factor) * self.least_error
        )

    def __add__(self, other: Estimate) -> Estimate:
        sharp = self.sharp and other.sharp and (self.is_point or other.is_point)
        low, high = _add(self.low, other.low), _add(self.high, other.high)
        return Estimate(low, high, sharp, least_error=self.least_error + other.least_error)


def _add(left: Floats, right: Floats) -> Floats:
    return np.array([net(pair) for pair in np.stack(np.broadcast_arrays(left, right), axis=1)])


def _jackknife(end: Floats) -> float:
    return math.sqrt((len(end) - 2) * end[1:].var()) if len(end) > 1 else 0.0


def estimate(split: Split, terms: Sequence[Term]) -> Estimate:
    split.require_known(involved(split, terms))
    simpler = by_linearity(split, terms)
    groups = [[t for t in simpler if t.given == given] for given in {t.given: 0 for t in simpler}]
    parts = [_with_shared_evidence(split, group) for group in groups]
    total = reduce(Estimate.__add__, parts)

    def derive() -> Iterator[str]:
        if any(term.mean_of for term in terms) and not any(term.mean_of for term in simpler):
            yield f"The mean of a sum is the sum of the means, which leaves {write_terms(simpler)}."
        for part in parts:
            yield from part.derive()

    return replace(total, derive=derive)


def _with_shared_evidence(split: Split, terms: Sequence[Term]) -> Estimate:
    """Apart, terms need no coupling of worlds. Together, an unknown chance may cancel."""
    parts = [_alone(split, replace(t, coefficient=1.0)).scaled(t.coefficient) for t in terms]
    total = reduce(Estimate.__add__, parts)
    apart = replace(total, derive=lambda: (step for part in parts for step in part.derive()))
    if not apart.sharp and len(terms) > 1:
        with suppress(TooManyPaths):
            joint = _over_paths(split, terms)
            if joint.low[0] < apart.low[0] and joint.high[0] > apart.high[0]:
                return apart
            return Estimate(
                max(apart.low, joint.low, key=lambda end: end[0]),
                min(apart.high, joint.high, key=lambda end: end[0]),
                joint.sharp,
                lambda: [*apart.derive(), "Taking the terms together:", *joint.derive()],
                max(apart.least_error, joint.least_error),
            )
    return apart


def _alone(split: Split, term: Term) -> Estimate:
    if term.mean_of is None and split.is_upstream(term.events + term.given):
        return _discrete(split, term)
    try:
        return _over_paths(split, [term])
    except TooManyPaths:
        moment, mass, samples = simulate(split, term)
        mean = _ratio(moment, mass)
        step = (
            f"{write_query(term.query)} has too many cases to list. Simulation gives {mean[0]:.6g}."
        )
        return Estimate(
            mean, mean, True, lambda: [step], 0.0 if term.mean_of else _unseen(1, samples)
        )


def _discrete(split: Split, term: Term) -> Estimate:
    if not term.events:
        if term.given:
            Interval.of(split.ask(Probability(term.given[:1], term.given)))
        return Estimate(np.ones(1), np.ones(1))
    answer = split.ask(Probability(term.events, term.given))
    low, high = chance = Interval.of(answer)
    step = f"{write_query(term.query)} is {write_interval(chance)}."
    return Estimate(np.array([low]), np.array([high]), answer.sharp is not False, lambda: [step])


def _over_paths(split: Split, terms: Sequence[Term]) -> Estimate:
    forks = explore(split, terms)
    measures = _measure_leaves(forks)
    evidence = ", ".join(map(write_event, terms[0].given))
    if not measures:
        reason = f"The evidence ({evidence}) cannot occur."
        raise NoValue(Answer(Status.UNDEFINED, reason=reason))
    rough = any(size.rough for size in measures.values())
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
        how = "by sampling" if sampled else "in closed form"
        yield f"{write_terms(terms)} is a mixture of Gaussian cases, weighed {how}."
        if open_forks:
            yield "Some chances are only bounded, so each is pushed to its extremes."
        else:
            yield from cases(weighings[0], measures)
        yield f"{write_terms(terms)} is {write_interval(Interval(ends[0][0], ends[-1][0]))}."

    means = [size.moment.mean() / size.mass.mean() for size in measures.values()]
    span = max(float(np.ptp(means)), *(abs(term.coefficient) for term in terms))
    return Estimate(ends[0], ends[-1], sharp, derive, rough * _unseen(span, REPLICATES * POINTS))


def _unseen(span: float, samples: float) -> float:
    """The rule of three, as a standard error: what no sample hit has a chance below 3 / samples."""
    return span * 3 / samples / NINETY_FIVE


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
