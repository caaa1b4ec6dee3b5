"""Scores of whether an llm was trained on a text, and a comparison of two sets by them.

Min-K% Prob is from Shi et al. (2024), and Min-K%++ from Zhang et al. (2024).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from butfor.audit.intervals import Clusters, Estimate, Sample, Z

_GRID = np.linspace(0, 1, 10_001)


@dataclass(frozen=True)
class Scored:
    """A text, as an llm predicts each of its tokens after the first."""

    id: str
    family: str
    log_probabilities: NDArray[np.float64]
    standardised: NDArray[np.float64]
    """Each less the mean, and over the standard deviation, of what the llm would have drawn."""
    windows: int = 1

    @property
    def tokens(self) -> int:
        return len(self.log_probabilities)

    def min_k(self, k: float) -> float:
        return _mean_of_lowest(self.log_probabilities, k)

    def min_k_plus(self, k: float) -> float:
        return _mean_of_lowest(self.standardised, k)

    def first(self, tokens: int) -> Scored:
        """No token's score depends on later ones, so this is the score of the shorter text."""
        kept = self.log_probabilities[:tokens], self.standardised[:tokens]
        return replace(self, log_probabilities=kept[0], standardised=kept[1])


def matched_on_length(
    one: Sequence[Scored], other: Sequence[Scored]
) -> tuple[list[Scored], list[Scored]]:
    """Each text is cut to the length of the one that has its rank in the other set.

    Bins of length would drop texts, and every text when one set's are all longer.
    """
    return _cut_to_match(one, other), _cut_to_match(other, one)


def area_under_curve(
    higher: ArrayLike, lower: ArrayLike, clusters: tuple[Clusters, Clusters] = (None, None)
) -> Estimate:
    """The chance that one of `higher` beats one of `lower`, with a tie as half.

    The interval is Newcombe's (2006) score interval, which stays sound at 0 and 1, on effective
    sample sizes. It is widened where the variance of DeLong et al. (1988) is the greater.
    """
    sides = Sample(_placements(higher, lower), clusters[0])
    others = Sample(1 - _placements(lower, higher), clusters[1])
    area = sides.mean
    m, n = (each.effective_size(each.size * min(area, 1 - area)) for each in (sides, others))
    shape = (1 - _GRID) / (2 - _GRID) + _GRID / (1 + _GRID)
    variances = _GRID * (1 - _GRID) * (1 + ((m + n) / 2 - 1) * shape) / (m * n)
    expected, seen = float(np.interp(area, _GRID, variances)), sides.variance + others.variance
    if math.isfinite(seen) and seen > expected > 0:
        variances *= seen / expected
    inside = [area, *_GRID[(_GRID - area) ** 2 <= Z**2 * variances].tolist()]
    return Estimate(area, min(inside), max(inside))


def _mean_of_lowest(values: NDArray[np.float64], k: float) -> float:
    if not len(values):
        return math.nan
    return float(np.sort(values)[: max(1, int(len(values) * k / 100))].mean())


def _cut_to_match(texts: Sequence[Scored], others: Sequence[Scored]) -> list[Scored]:
    lengths = np.sort([each.tokens for each in others])
    ranks = np.argsort(np.argsort([each.tokens for each in texts], kind="stable"))
    matches = lengths[((ranks + 0.5) * len(others) / len(texts)).astype(int)]
    return [each.first(length) for each, length in zip(texts, matches, strict=True)]


def _placements(values: ArrayLike, rivals: ArrayLike) -> NDArray[np.float64]:
    """The share of the rivals that each value beats."""
    own, ranked = np.asarray(values, dtype=float), np.sort(np.asarray(rivals, dtype=float))
    beaten = np.searchsorted(ranked, own, "left") + np.searchsorted(ranked, own, "right")
    return np.asarray(beaten / (2 * len(ranked)), dtype=np.float64)
