"""Estimates that carry each row's influence on them, from which every interval follows.

Sums and ratios of estimates keep their influence by the chain rule, which is the delta method.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit  # type: ignore[import-untyped]

from butfor.audit.columns import Codes, Floats, Mask


@dataclass(frozen=True, eq=False)
class Linearised:
    value: float
    influence: Floats
    """How far one observation of each row moves the value."""

    def __add__(self, other: Linearised) -> Linearised:
        return Linearised(self.value + other.value, self.influence + other.influence)

    def __sub__(self, other: Linearised) -> Linearised:
        return Linearised(self.value - other.value, self.influence - other.influence)

    def __mul__(self, other: Linearised) -> Linearised:
        influence = self.influence * other.value + other.influence * self.value
        return Linearised(self.value * other.value, influence)

    def __truediv__(self, other: Linearised) -> Linearised:
        ratio = self.value / other.value
        return Linearised(ratio, (self.influence - ratio * other.influence) / other.value)

    def also(self, influence: Floats) -> Linearised:
        """With the further influence that rows have through a fitted regression."""
        return Linearised(self.value, self.influence + influence)


@dataclass(frozen=True, eq=False)
class Rows:
    """How many observations each row stands for, and which rows hang together."""

    weights: Floats
    clusters: Codes | None = None

    def __getitem__(self, rows: Mask | Codes) -> Rows:
        if self.clusters is None:
            return Rows(self.weights[rows])
        return Rows(self.weights[rows], np.unique(self.clusters[rows], return_inverse=True)[1])

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    def average(self, values: Floats | Mask) -> float:
        return float(self.weights @ values) / self.total

    def mean(self, values: Floats | Mask) -> Linearised:
        average = self.average(values)
        return Linearised(average, (values - average) / self.total)

    def spread(self, values: Floats) -> float:
        return math.sqrt(self.average((values - self.average(values)) ** 2))

    def independent(self, influence: Floats) -> Floats:
        """Independent parts of an influence, whose squares add up to the variance."""
        if self.clusters is None:
            return np.asarray(influence * np.sqrt(self.weights))
        return np.asarray(np.bincount(self.clusters, self.weights * influence), dtype=float)

    def sample(self, size: int) -> Codes:
        """At most `size` rows, the same ones each time."""
        count = len(self.weights)
        if count <= size:
            return np.arange(count)
        return np.sort(np.random.default_rng(0).choice(count, size, replace=False))


class Precision:
    """Standard errors and 95% intervals for a comparison, corrected for few or unequal clusters.

    After Bell and McCaffrey (2002): clusters are scaled up by their leverage, and the degrees of
    freedom count only the clusters that carry the comparison.
    """

    def __init__(self, rows: Rows, comparison: Floats, cluster_controls: int = 0) -> None:
        """`comparison` is each row's part in the raw comparison, such as the centred treatment."""
        self.rows = rows
        self._scale: Floats | float = 1.0
        shares = comparison**2 / (rows.weights @ comparison**2)
        if rows.clusters is None:
            self.degrees = max(1.0, 1 / float(rows.weights @ shares**2) - 2)
            return
        sizes = np.bincount(rows.clusters, rows.weights)
        between = rows.independent(comparison) ** 2 / sizes / (rows.weights @ comparison**2)
        # Controls that are constant in each cluster matter only to a comparison between clusters.
        leverage = sizes / rows.total + between + cluster_controls * between.mean()
        self._scale = 1 / np.sqrt(1 - np.minimum(leverage, 0.9))
        carriers = 1 / float(np.square(rows.independent(shares)).sum())
        self.degrees = max(1.0, carriers * (1 - float(leverage.mean())))

    @cached_property
    def multiplier(self) -> float:
        return float(stdtrit(self.degrees, 0.975))

    def parts(self, influence: Floats) -> Floats:
        return self.rows.independent(influence) * self._scale

    def error(self, estimate: Linearised) -> float:
        return float(np.linalg.norm(self.parts(estimate.influence)))

    def score(self, estimate: Linearised) -> float:
        """How many standard errors the estimate is from zero."""
        return abs(estimate.value) / max(self.error(estimate), 1e-12 * abs(estimate.value), 1e-300)

    def is_clear(self, estimate: Linearised) -> bool:
        return self.score(estimate) > self.multiplier
