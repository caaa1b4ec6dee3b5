"""The mean of the target over a tree of paths, and its range where chances are only bounded."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from butfor.engine.continuous.paths import Fork, Leaf
from butfor.engine.continuous.region import Measure
from butfor.engine.continuous.tails import Floats

Policy: TypeAlias = Mapping[Fork, Sequence[float]]
"""One choice of chances for each fork whose chances are bounded."""

_NEGLIGIBLE = 200.0  # As a logarithm.


def is_open(fork: Fork) -> bool:
    return any(chance.low < chance.high for chance in fork.chances or ())


def shares(
    forks: Sequence[Fork], measures: Mapping[Leaf, Measure], policy: Policy
) -> dict[Leaf, float]:
    """The factor by which each leaf's mass counts, up to a common scale."""
    log_weights: dict[Fork | Leaf, float] = {forks[0]: 0.0}
    for fork in forks:
        for option, branch in fork.branches.items() if fork in log_weights else ():
            chance = 1.0 if fork.chances is None else fork.chances[option].low
            if (chance := policy[fork][option] if fork in policy else chance) > 0:
                log_weights[branch] = log_weights[fork] + math.log(chance)
    live = {leaf: size for leaf, size in measures.items() if leaf in log_weights}
    thinness = min(size.thinness for size in live.values())
    live = {leaf: size for leaf, size in live.items() if size.thinness == thinness}
    # Far out in a tail the scales are huge, and would swallow the digits of the weights.
    common = max(size.log_scale for size in live.values())
    logs = {leaf: log_weights[leaf] + (size.log_scale - common) for leaf, size in live.items()}
    largest = max(logs.values())
    return {leaf: math.exp(log - largest) for leaf, log in logs.items()}


def totals(
    factors: Mapping[Leaf, float], measures: Mapping[Leaf, Measure]
) -> tuple[Floats, Floats]:
    """The moment and the mass of all the leaves together."""
    moment = mass = np.zeros(1)
    for leaf, factor in factors.items():
        moment = moment + factor * measures[leaf].moment
        mass = mass + factor * measures[leaf].mass
    return moment, mass


def extreme_policy(forks: Sequence[Fork], measures: Mapping[Leaf, Measure], sign: int) -> Policy:
    """The chances, each within its bounds, that make `sign` times the mean greatest.

    Dinkelbach's iteration for a ratio ("On nonlinear fractional programming", 1967), with backward
    induction inside. Forks choose apart from one another, which can only widen the range. Leaves
    differ in size by more than floats can add, so the arithmetic is exact.
    """
    scales = _scales(measures)
    leaves = {
        leaf: (
            sign * scales[leaf] * Fraction(size.moment.mean()),
            scales[leaf] * Fraction(size.mass.mean()),
        )
        for leaf, size in measures.items()
    }
    # Starting below every leaf's mean makes the first policy one that has some mass.
    ratio = min(moment / mass for moment, mass in leaves.values()) - 1
    best: Policy = {}
    while True:
        policy, moment, mass = _best_response(forks, leaves, ratio)
        if moment <= ratio * mass:
            return best
        best, ratio = policy, moment / mass


def _scales(measures: Mapping[Leaf, Measure]) -> dict[Leaf, Fraction]:
    """Each leaf's scale, with the gaps narrowed where one leaf is negligible beside another."""
    sizes = sorted({(-size.thinness, size.log_scale) for size in measures.values()})
    scales = {sizes[0]: Fraction(1)}
    log_scale = 0.0
    for smaller, larger in pairwise(sizes):
        gap = larger[1] - smaller[1] if larger[0] == smaller[0] else math.inf
        log_scale += min(gap, _NEGLIGIBLE)
        whole, rest = divmod(log_scale / math.log(2), 1)
        scales[larger] = Fraction(2**rest) * 2 ** int(whole)
    return {leaf: scales[-size.thinness, size.log_scale] for leaf, size in measures.items()}


def _best_response(
    forks: Sequence[Fork], leaves: Mapping[Leaf, tuple[Fraction, Fraction]], ratio: Fraction
) -> tuple[Policy, Fraction, Fraction]:
    """The policy that makes `moment - ratio * mass` greatest, with its moment and mass."""
    nothing = (Fraction(0), Fraction(0))
    worth: dict[Fork | Leaf | None, tuple[Fraction, Fraction]] = {**leaves}  # type: ignore[dict-item]
    policy = {}
    for fork in reversed(forks):
        chances = [1.0, 1.0] if fork.chances is None else [chance.low for chance in fork.chances]
        below = [worth.get(fork.branches.get(option), nothing) for option in range(len(chances))]
        if fork.chances and is_open(fork):
            spare = 1 - math.fsum(chances)
            for _, option in sorted((ratio * b - a, i) for i, (a, b) in enumerate(below)):
                extra = min(spare, fork.chances[option].high - chances[option])
                if extra > 1e-15:
                    chances[option] += extra
                    spare -= extra
            policy[fork] = chances
        weighted = [
            (Fraction(c) * a, Fraction(c) * b) for c, (a, b) in zip(chances, below, strict=True)
        ]
        worth[fork] = (
            sum((a for a, _ in weighted), Fraction(0)),
            sum((b for _, b in weighted), Fraction(0)),
        )
    return policy, *worth[forks[0]]
