"""Comparisons of two sets of scores over the same items, and correction for making many."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from butfor.audit.intervals import Clusters, Estimate, Sample, Z

_MOST_COUNTED = 100
"""Clusters that differ. With more, the normal curve stands in for counting their signs."""
_GRID = 2520
"""Steps to a unit, which holds every mean of up to ten repeats exactly."""
_MOST_STEPS = 500_000


@dataclass(frozen=True)
class Paired:
    difference: Estimate
    """After minus before."""
    p: float
    pairs: int
    gained: int
    lost: int


def compare(before: ArrayLike, after: ArrayLike, clusters: Clusters = None) -> Paired:
    """Two aligned sets of scores between 0 and 1."""
    if np.shape(before) != np.shape(after):
        raise ValueError("paired scores must be equal in number")
    sample = Sample(np.subtract(after, before, dtype=float), clusters)
    gained, lost = int((sample.values > 0).sum()), int((sample.values < 0).sum())
    return Paired(_difference(sample), _flipped(sample.sums), sample.size, gained, lost)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjusted values, which bound the chance of any false finding among them."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[place]))
    return adjusted


def _difference(sample: Sample) -> Estimate:
    """Bonett and Price (2012): one more gain and one more loss keep the interval from closing."""
    size = sample.effective_size(events=float(np.abs(sample.values).sum()))
    centre = size * sample.mean / (size + 2)
    square = (size * float(np.square(sample.values).mean()) + 2) / (size + 2)
    reach = Z * math.sqrt((square - centre**2) / (size + 2))
    return Estimate(sample.mean, max(-1.0, centre - reach), min(1.0, centre + reach))


def _flipped(sums: NDArray[np.float64]) -> float:
    """The two-sided chance of so large a total, were each cluster's sign tossed for.

    For right-or-wrong scores with no clusters, this is McNemar's exact test.
    """
    sums = sums[np.abs(sums) > 1e-12]
    if not sums.size:
        return 1.0
    if np.ptp(np.abs(sums)) < 1e-12:
        heads = np.arange(1, min((sums > 0).sum(), (sums < 0).sum()) + 1)
        log_ways = np.cumsum([0.0, *np.log((sums.size + 1 - heads) / heads)])
        return min(1.0, 2 * float(np.exp(log_ways - sums.size * math.log(2)).sum()))
    if sums.size > _MOST_COUNTED:
        return math.erfc(abs(sums.sum()) / math.sqrt(2 * np.square(sums).sum()))

    steps = _as_whole_numbers(sums)
    lesser = min(steps[steps > 0].sum(), -steps[steps < 0].sum())
    chances = np.zeros(lesser + 1)  # Of each total of the positive clusters, up to the one seen.
    chances[0] = 1.0
    for step in np.abs(steps):
        chances[step:] += chances[: max(0, chances.size - step)].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def _as_whole_numbers(sums: NDArray[np.float64]) -> NDArray[np.int64]:
    """In proportion: exactly if they are counts or means of repeats, else on a fine grid."""
    steps = np.rint(sums * _GRID)
    if np.abs(steps - sums * _GRID).max() < 1e-6 and 0 < np.abs(steps).sum() < 2**53:
        steps /= np.gcd.reduce(steps.astype(np.int64))
        if np.abs(steps).sum() <= _MOST_STEPS:
            return steps.astype(np.int64)
    return np.asarray(np.rint(sums * _MOST_STEPS / np.abs(sums).sum()), dtype=np.int64)
