"""The standard normal on an interval, accurate far into the tails."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

_UNDERFLOW = 30.0  # In standard deviations. erfc reaches zero near 38.
_erfc = np.vectorize(math.erfc, otypes=[float])
_quantile = np.vectorize(NormalDist().inv_cdf, otypes=[float])


def log_density(point: float) -> float:
    return -(point * point + math.log(math.tau)) / 2


def log_tail(point: float) -> float:
    """The logarithm of the chance of exceeding the point."""
    if point < _UNDERFLOW:
        return math.log(math.erfc(point / math.sqrt(2)) / 2)
    return log_density(point) - math.log(_hazard(point))


def _hazard(point: float) -> float:
    """The density over the tail, far out, by Laplace's continued fraction."""
    result = point
    for depth in range(12, 0, -1):
        result = point + depth / result
    return result


def log_mass_and_mean(low: float, high: float) -> tuple[float, float]:
    """The logarithm of the chance of the interval, and the mean within it."""
    if low < -high:
        log_mass, mean = log_mass_and_mean(-high, -low)
        return log_mass, -mean
    if high - low < 1e-6:
        middle = (low + high) / 2
        return log_density(middle) + math.log(high - low), middle
    if low >= _UNDERFLOW and high == math.inf:
        return log_tail(low), _hazard(low)
    log_mass = log_tail(low) + math.log(-math.expm1(log_tail(high) - log_tail(low)))
    return log_mass, math.exp(log_density(low) - log_mass) - math.exp(log_density(high) - log_mass)


def draw_between(low: Floats, high: Floats, uniform: Floats) -> tuple[Floats, Floats]:
    """The chance of each interval, and the point within it at the given quantile."""
    # Chances near 0 keep their digits and those near 1 do not, so mirror into the lower half.
    mirrored = low > -high
    start = _erfc(-np.where(mirrored, -high, low) / math.sqrt(2)) / 2
    end = _erfc(-np.where(mirrored, -low, high) / math.sqrt(2)) / 2
    mass = np.maximum(end - start, 0.0)
    share = np.where(mirrored, 1 - uniform, uniform)
    point = _quantile(np.clip(start + share * mass, 1e-320, 1 - 1e-16))
    return mass, np.where(mirrored, -point, point)
