"""Finding a point that meets a program's constraints, near a given start.

A point proves that statements are consistent, and that a bound is attained. Failing to find one
proves nothing.
"""

from __future__ import annotations

import random
from collections.abc import Mapping
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from butfor.engine.algebra.polynomial import Point
from butfor.engine.algebra.program import Program

TOLERANCE = 1e-11
FLOOR = 1e-7
"""How far above zero a condition's probability must be for a point to count."""

_STEPS = 40
_RESTARTS = 6
_MAX_ENTRIES = 100_000
_WORK = 30_000

Vector = NDArray[np.float64]


def find_point(
    program: Program, start: Mapping[int, float], shake: bool = True
) -> tuple[Point, list[Program]]:
    """A point near `start`, and the parts of the program for which none was found.

    With `shake`, the search is repeated from seeded starts further and further away.
    """
    point = {u: _clipped(start.get(u, 0.5), program.limits(u)) for u in program.unknowns}
    failed = []
    for part in program.parts():
        if fits(part, point):
            continue
        found = _search(part, point) if shake else Projector(part).project(point)
        if found is None:
            failed.append(part)
        else:
            point.update(found)
    return point, failed


def fits(program: Program, point: Point, tolerance: float = TOLERANCE) -> bool:
    return (
        all(abs(p.at(point)) <= tolerance for p in program.equations)
        and all(p.at(point) >= -tolerance for p in program.inequalities)
        and all(p.at(point) >= FLOOR for p in program.positives)
    )


def _clipped(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])


def _search(program: Program, start: Point) -> Point | None:
    projector = Projector(program)
    generator = random.Random(0)
    # Where this fails on a linear program, the solver of linear programs is the surer tool.
    for attempt in range(1 if program.is_linear else _RESTARTS):
        if projector.work > _WORK:
            break
        # An even start is often a saddle: where no cause has an effect, every slope is zero.
        spread = (0.0 if program.is_linear else 0.05) if attempt == 0 else min(0.3 * attempt, 1.0)
        shaken = {
            u: (1 - spread) * start[u] + spread * generator.uniform(*program.limits(u))
            for u in projector.unknowns
        }
        found = projector.project(shaken, floor=1e-3 if attempt % 3 < 2 else 2 * FLOOR)
        if found is not None:
            return found
    return None


class Projector:
    """Damped Gauss-Newton steps towards the constraints, each as short as it can be."""

    def __init__(self, program: Program) -> None:
        self.unknowns = sorted(program.unknowns)
        polynomials = (*program.equations, *program.inequalities, *program.positives)
        monomials = {m: i for i, m in enumerate({m: 0 for p in polynomials for m in p.terms})}
        count = len(self.unknowns)
        self.too_large = count * max(len(monomials) // 4, len(polynomials)) > _MAX_ENTRIES
        self.work = 0
        """Steps spent so far, in the units of the search's budget."""
        if self.too_large:
            return
        column = {unknown: index for index, unknown in enumerate(self.unknowns)}
        degree = max([1, *map(len, monomials)])
        # Short monomials are padded with an extra column, which always holds 1.
        padded = [[column[u] for u in m] + [count] * (degree - len(m)) for m in monomials]
        self.factors = np.array(padded, dtype=np.intp).reshape(-1, degree)
        self.others = np.array(
            [[j for j in range(degree) if j != i] for i in range(degree)], dtype=np.intp
        )
        self.slots = (self.factors + (count + 1) * np.arange(len(monomials))[:, None]).ravel()
        self.coefficients = np.zeros((len(polynomials), len(monomials)))
        for row, polynomial in zip(self.coefficients, polynomials, strict=True):
            row[[monomials[m] for m in polynomial.terms]] = list(polynomial.terms.values())
        rows = np.arange(len(polynomials))
        self.is_equation = rows < len(program.equations)
        self.is_positive = rows >= len(polynomials) - len(program.positives)
        self.low, self.high = np.array([program.limits(u) for u in self.unknowns]).reshape(-1, 2).T

    def project(self, start: Mapping[int, float], floor: float = 2 * FLOOR) -> Point | None:
        if self.too_large:
            return None
        x = np.array([start[u] for u in self.unknowns]).clip(self.low, self.high)
        target = floor * self.is_positive
        values = self._values(x) - target
        error = self._error(values)
        damping = 1e-3
        for step in range(_STEPS):
            if error <= TOLERANCE / 100:
                break
            self.work += 40 + len(x) * (len(values) + len(self.factors)) // 100
            trial = self._step(x, values, damping * error)
            trial_values = self._values(trial) - target
            trial_error = self._error(trial_values)
            if trial_error < error:
                stalled = trial_error > 0.97 * error and step > 3
                x, values, error, damping = trial, trial_values, trial_error, damping / 4
                if stalled:
                    break
            elif error <= TOLERANCE or damping > 1e3:
                break
            else:
                damping = max(30 * damping, 1e-2)
        return dict(zip(self.unknowns, x.tolist(), strict=True)) if error <= TOLERANCE else None

    def _values(self, x: Vector) -> Vector:
        values: Vector = self.coefficients @ np.append(x, 1.0)[self.factors].prod(axis=1)
        return values

    def _error(self, values: Vector) -> float:
        broken = values[self.is_equation | (values < 0)]
        return sqrt(broken @ broken)

    def _step(self, x: Vector, values: Vector, damping: float) -> Vector:
        partials = np.append(x, 1.0)[self.factors][:, self.others].prod(axis=2)
        shape = len(self.factors), len(x) + 1
        slopes = np.bincount(self.slots, partials.ravel(), shape[0] * shape[1]).reshape(shape)
        jacobian = self.coefficients @ slopes[:, :-1]
        # Steps are measured against each unknown's range, so a narrow one is the last to move.
        scale = self.high - self.low
        active = self.is_equation | (values < 0)
        trial, remaining = x, values
        for _ in range(4):
            rows = jacobian[active] * scale
            moved = trial - scale * _shortest(rows, remaining[active], damping + 1e-13)
            trial = moved.clip(self.low, self.high)
            remaining = values + jacobian @ (trial - x)
            stopped, broken = trial != moved, ~active & (remaining < 0)
            if not (stopped.any() or broken.any()):
                break
            scale, active = np.where(stopped, 0.0, scale), active | broken
        return trial


def _shortest(rows: Vector, wanted: Vector, damping: float) -> Vector:
    """The damped least-squares solution, from the smaller of its two normal equations."""
    lengths = np.sqrt((rows * rows).sum(axis=1)) + 1e-30
    rows, wanted = rows / lengths[:, None], wanted / lengths
    is_wide = rows.shape[0] <= rows.shape[1]
    gram = rows @ rows.T if is_wide else rows.T @ rows
    gram.flat[:: len(gram) + 1] += damping
    step: Vector = (
        rows.T @ np.linalg.solve(gram, wanted) if is_wide else np.linalg.solve(gram, wanted @ rows)
    )
    return step
