"""The chance that Gaussian noise meets linear conditions, and the mean of a value when it does.

Exact values are conditioned on by projection. The inequalities are then separated, one direction
of the noise at a time, as in Genz, "Numerical computation of multivariate normal probabilities"
(1992). Where the directions do not interact that is a closed form, and otherwise an integral,
which is taken over randomly shifted lattices.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, islice

import numpy as np

from butfor.engine.continuous.affine import Affine
from butfor.engine.continuous.tails import Floats, draw_between, log_density, log_mass_and_mean
from butfor.errors import LimitError
from butfor.model.events import OPERATORS, Relation

REPLICATES = 32
POINTS = 512
_TOLERANCE = 1e-9
_HUGE = 1e60
_STEEP = 0.05
_FEW_HITS = 200


@dataclass(frozen=True, slots=True)
class Condition:
    """`value relation 0`."""

    value: Affine
    relation: Relation


@dataclass(frozen=True, slots=True)
class Measure:
    """The size of a region is `exp(log_scale) * mass`; `moment / mass` is the mean within it.

    Both arrays hold one exact number, or an estimate from each of `REPLICATES` samples.
    """

    thinness: int
    """How many exact values it rests on. Any region with fewer outweighs it altogether."""
    log_scale: float
    mass: Floats
    moment: Floats
    rough: bool = False
    """Whether part of it may be too thin for the samples to find, or their spread to show."""


def measure(
    zeros: Sequence[Affine], conditions: Sequence[Condition], target: Affine, seed: int
) -> Measure | None:
    """Measure the region where `zeros` were seen to be 0 and the conditions hold; None if empty."""
    values = [*zeros, *(condition.value for condition in conditions), target]
    noises = {noise: i for i, noise in enumerate(sorted({n for v in values for n in v.loadings}))}
    constants = np.array([value.constant for value in values])
    loadings = np.zeros((len(values), len(noises)))
    for row, value in zip(loadings, values, strict=True):
        row[[noises[noise] for noise in value.loadings]] = list(value.loadings.values())
    largest = np.abs(loadings).max(axis=1, initial=0.0)
    if not np.all((np.abs(constants) + largest < _HUGE) & ((largest == 0) | (largest > 1 / _HUGE))):
        raise LimitError(f"values and deviations must lie within a factor of {_HUGE:g} of 1")
    spreads = np.linalg.norm(loadings, axis=1)
    sizes = np.abs(constants) + spreads

    def settled(row: int) -> float | None:
        """The value in the row, if it has no noise left."""
        if np.linalg.norm(loadings[row]) > _TOLERANCE * spreads[row]:
            return None
        return float(constants[row]) if abs(constants[row]) > _TOLERANCE * sizes[row] else 0.0

    thinness, log_scale = 0, 0.0
    for i in range(len(zeros)):
        if (known := settled(i)) is not None:
            if known:
                return None
            continue
        spread = float(np.linalg.norm(loadings[i]))
        direction, point = loadings[i] / spread, -constants[i] / spread
        along = loadings @ direction
        constants += along * point
        loadings -= np.outer(along, direction)
        thinness += 1
        log_scale += log_density(point) - math.log(spread)

    rows, signs = [], []
    for i, condition in enumerate(conditions, len(zeros)):
        if (known := settled(i)) is not None:
            if not OPERATORS[condition.relation](known, 0):
                return None
        elif condition.relation == "=":
            return None
        elif condition.relation != "!=":
            rows.append(i)
            signs.append(1.0 if ">" in condition.relation else -1.0)
    scale = np.array(signs) / np.linalg.norm(loadings[rows], axis=1)
    offsets, normals = constants[rows] * scale, loadings[rows] * scale[:, None]

    axes = _axes(offsets, normals)
    slopes = normals @ axes.T
    slopes[np.abs(slopes) < _TOLERANCE] = 0.0
    target_slopes = axes @ loadings[-1]
    if np.count_nonzero(slopes) == len(slopes):
        found = _closed_form(offsets, slopes, target_slopes)
    else:
        found = _sampled(offsets, slopes, target_slopes, seed)
    if found is None:
        return None
    moment = found.moment + constants[-1] * found.mass
    return Measure(thinness, log_scale + found.log_scale, found.mass, moment, found.rough)


def _axes(offsets: Floats, normals: Floats) -> Floats:
    """Orthonormal directions that span the normals, the hardest condition first.

    Drawing the rarest condition first keeps the weights of the samples even.
    """
    axes = np.zeros((0, normals.shape[1]))
    for normal in normals[np.argsort(offsets, kind="stable")]:
        rest = normal - axes.T @ (axes @ normal)
        if (length := np.linalg.norm(rest)) > _TOLERANCE:
            axes = np.vstack([axes, rest / length])
    return axes


def _limits(offsets: Floats, slopes: Floats) -> tuple[Floats, Floats]:
    """Where `offsets + slopes * z > 0` holds throughout the last axis."""
    crossings = -offsets / slopes
    return (
        crossings.max(axis=-1, where=slopes > 0, initial=-np.inf),
        crossings.min(axis=-1, where=slopes < 0, initial=np.inf),
    )


def _closed_form(offsets: Floats, slopes: Floats, target: Floats) -> Measure | None:
    log_mass = mean = 0.0
    for column, weight in zip(slopes.T, target, strict=True):
        low, high = map(float, _limits(offsets[column != 0], column[column != 0]))
        if high - low <= 1e-12:
            return None
        log_share, centre = log_mass_and_mean(low, high)
        log_mass += log_share
        mean += weight * centre
    return Measure(0, log_mass, np.ones(1), np.array([mean]))


def _sampled(offsets: Floats, slopes: Floats, target: Floats, seed: int) -> Measure | None:
    dimensions = slopes.shape[1]
    shifts = np.random.default_rng(seed).random((dimensions, REPLICATES, 1))
    last_axis = dimensions - 1 - np.argmax(slopes[:, ::-1] != 0, axis=1)
    points = np.zeros((REPLICATES, POINTS, dimensions))
    weights = np.ones((REPLICATES, POINTS))
    for axis in range(dimensions):
        rows = last_axis == axis
        low, high = _limits(offsets[rows] + points @ slopes[rows].T, slopes[rows, axis])
        uniform = np.abs(2 * ((_lattice(axis) + shifts[axis]) % 1) - 1)
        mass, points[..., axis] = draw_between(low, high, uniform)
        weights *= mass
    largest = float(weights.max())
    if largest == 0:
        if not _has_room(offsets, slopes):
            return None
        return Measure(0, -math.inf, np.zeros(REPLICATES), np.zeros(REPLICATES), rough=True)
    weights /= largest
    # A condition that barely involves its own axis is almost a step along the earlier ones.
    steep = np.abs(slopes[np.arange(len(slopes)), last_axis]).min() < _STEEP
    rough = bool(steep or weights.sum() ** 2 < _FEW_HITS * np.square(weights).sum())
    moment = (weights * (points @ target)).mean(axis=1)
    return Measure(0, math.log(largest), weights.mean(axis=1), moment, rough)


@cache
def _lattice(axis: int) -> Floats:
    """Even steps on the first axis, and multiples of the root of a prime on each later one."""
    if axis == 0:
        return np.arange(POINTS, dtype=float) / POINTS
    primes = (n for n in count(2) if all(n % d for d in range(2, math.isqrt(n) + 1)))
    return np.arange(POINTS, dtype=float) * math.sqrt(next(islice(primes, axis - 1, None))) % 1


def _has_room(offsets: Floats, slopes: Floats) -> bool:
    """Whether a region that no sample hit has an interior, and so is rare but possible."""
    import highspy

    program = highspy.Highs()  # type: ignore[no-untyped-call]
    program.silent()
    dimensions = slopes.shape[1]
    program.addVars(dimensions, np.full(dimensions, -np.inf), np.full(dimensions, np.inf))
    program.setOptionValue("primal_feasibility_tolerance", 1e-10)
    for offset, row in zip(offsets, slopes, strict=True):
        program.addRow(1e-8 - offset, np.inf, dimensions, np.arange(dimensions, dtype="i4"), row)
    program.run()
    return bool(program.getModelStatus() != highspy.HighsModelStatus.kInfeasible)
