"""95% intervals for means of items that come in families, whose members succeed and fail together.

The variance is the bias-reduced cluster estimate of Bell and McCaffrey (2002). A proportion gets
Wilson's interval on the effective sample size of Korn and Graubard (1998).
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Clusters: TypeAlias = Iterable[Hashable] | None
"""A label for each value. With None, every value stands alone."""

Z = NormalDist().inv_cdf(0.975)
_T_SERIES = (
    Z,
    (Z**3 + Z) / 4,
    (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
    (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
    (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
)
"""Fisher's expansion in 1 / degrees of freedom."""
_T_TABLE = {1: 12.706205, 2: 4.302653, 3: 3.182446, 4: 2.776445}
"""Beyond these, the expansion errs by under 0.001."""


@dataclass(frozen=True)
class Estimate:
    estimate: float
    low: float
    high: float


class Sample:
    """Values, and the size and the sum of each of their clusters."""

    def __init__(self, values: ArrayLike, clusters: Clusters = None) -> None:
        self.values = np.asarray(values, dtype=float)
        codes = np.arange(self.values.size) if clusters is None else encode(clusters)
        if not self.values.size or self.values.shape != codes.shape:
            raise ValueError("a sample needs at least one value, and a cluster for each")
        sizes = np.bincount(codes)
        self.sizes = sizes[sizes > 0].astype(float)
        self.sums = np.bincount(codes, self.values)[sizes > 0].astype(np.float64)
        self.size = self.values.size
        self.mean = float(self.values.mean())

    @property
    def effective_clusters(self) -> float:
        """Kish's count: what the sample is worth if the members of a cluster always agree."""
        return self.size**2 / float(np.square(self.sizes).sum())

    @property
    def variance(self) -> float:
        """Of the mean."""
        if len(self.sizes) == 1:
            return math.inf
        residuals = self.sums - self.sizes * self.mean
        return float((residuals**2 / (1 - self.sizes / self.size)).sum()) / self.size**2

    def effective_size(self, events: float) -> float:
        """How many independent values would tell as much.

        Only the `events`, the values that depart from the rest, show how clusters hang together.
        With none, the worst is assumed, and that caution fades as they grow in number.
        """
        fewest = self.effective_clusters
        if len(self.sizes) in (1, self.size):
            return fewest
        spread = float(self.values.var())
        seen = max(1.0, self.variance * self.size / spread) if spread > 1e-15 else 1.0
        caution = 1 / (1 + events) ** 2
        design_effect = (1 - caution) * seen + caution * self.size / fewest
        few_clusters = (_t(self.size - 1) / _t(fewest - 1)) ** 2
        return max(fewest, self.size / design_effect * few_clusters)


def proportion_interval(scores: ArrayLike, clusters: Clusters = None) -> Estimate:
    """The mean of scores between 0 and 1. With no clusters, this is Wilson's interval."""
    sample = Sample(scores, clusters)
    share = sample.mean
    size = sample.effective_size(events=sample.size * min(share, 1 - share))
    centre = (share * size + Z**2 / 2) / (size + Z**2)
    reach = Z * math.sqrt(size * share * (1 - share) + Z**2 / 4) / (size + Z**2)
    low = 0.0 if share == 0 else centre - reach
    high = 1.0 if share == 1 else centre + reach
    return Estimate(share, low, high)


def mean_interval(values: ArrayLike, clusters: Clusters = None) -> Estimate:
    """The mean of any numbers. With no clusters, this is Student's interval."""
    sample = Sample(values, clusters)
    reach = _t(sample.effective_clusters - 1) * math.sqrt(sample.variance)
    return Estimate(sample.mean, sample.mean - reach, sample.mean + reach)


def encode(labels: Iterable[Hashable]) -> NDArray[np.intp]:
    """A number from 0 for each label, in order of first appearance."""
    codes: dict[Hashable, int] = {}
    listed = labels.tolist() if isinstance(labels, np.ndarray) else labels
    return np.array([codes.setdefault(label, len(codes)) for label in listed], dtype=np.intp)


def _t(degrees: float) -> float:
    """Student's 97.5% point. Importing scipy would add a fifth to the time of a run's report."""
    if degrees > max(_T_TABLE):
        return sum(term / degrees**power for power, term in enumerate(_T_SERIES))
    # Between whole numbers this errs on the wide side, by up to 3%.
    known = np.array(list(_T_TABLE))
    return math.exp(np.interp(-1 / max(1.0, degrees), -1 / known, np.log([*_T_TABLE.values()])))
