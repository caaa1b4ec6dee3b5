"""Branch and bound: a lower bound that holds wherever it is stopped, and the best point seen."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from math import inf

import numpy as np

from butfor.engine.algebra.points import Projector, fits
from butfor.engine.algebra.polynomial import Point
from butfor.engine.algebra.program import Fraction, Program
from butfor.engine.algebra.relaxation import Relaxation, Vector

BUDGET = 50_000
"""Steps of work for one end of a range. The first box is examined whatever it costs."""

GAP = 1e-6
"""A bound is sharp when a point that fits comes this close to it."""

_ROUND_OFF = 1e-13


@dataclass(frozen=True)
class End:
    """No point gives less than `bound`, which is infinite if there are no points at all."""

    bound: float
    sharp: bool
    point: Point | None


class Search:
    def __init__(self, program: Program, fraction: Fraction, budget: int = BUDGET) -> None:
        top, bottom = fraction.top, fraction.bottom
        self.program = program
        self.is_linear = program.is_linear and max(top.degree, bottom.degree) <= 1
        # Left out, the conditions cannot make a linear program seem nonlinear.
        relaxed = Program(program.equations, program.inequalities)
        if not self.is_linear and bottom.constant is None:
            within = [top - bottom * fraction.least, bottom * fraction.most - top]
            relaxed = relaxed.also(inequalities=within)
        self.relaxation = Relaxation(relaxed, [top, bottom])
        self.unknowns = self.relaxation.unknowns
        self.budget = budget
        self.box = np.array([program.limits(u) for u in self.unknowns]).reshape(-1, 2).T
        # The fraction is monotone in an unconstrained unknown of degree one: only its ends matter.
        tied = set().union(*(p.unknowns for p in (*program.equations, *program.inequalities)))
        tied.update(u for p in (top, bottom) for m in p.terms for u in m if m.count(u) > 1)
        self.ends_only = [unknown not in tied for unknown in self.unknowns]
        self._projector: Projector | None = None
        if not program.is_linear:
            self._shrink_box()

    @property
    def work(self) -> int:
        return self.relaxation.work + (self._projector.work if self._projector else 0)

    def minimise(
        self,
        fraction: Fraction,
        known: Point | None,
        value_at: Callable[[Point], float] | None = None,
        gap: float = GAP / 100,
    ) -> End:
        """Stops within `gap` of a point that fits, such as `known`.

        `fraction` is the constructor's or its negative. `value_at` stands in for it at points.
        """
        relaxation, value_at = self.relaxation, value_at or fraction.at
        top, bottom = relaxation.cost(fraction.top), relaxation.cost(fraction.bottom)
        best, best_point = (value_at(known), known) if known is not None else (inf, None)
        stop = self.work + self.budget
        ticket = count()
        boxes = [(fraction.least, next(ticket), self.box)]
        closed, visits = inf, 0
        while boxes and boxes[0][0] < best - gap and (not visits or self.work < stop):
            inherited, _, box = heapq.heappop(boxes)
            relaxation.confine(*box)
            bound, x = self._least_ratio(top, bottom, inherited, min(best, fraction.most))
            visits += 1
            if bound == inf:
                continue
            if x is None:
                closed = min(closed, bound)
                continue
            point = dict(zip(self.unknowns, x[1:].tolist(), strict=False))
            if self.is_linear and known is not None:
                # A polytope is convex, so points that meet every condition come as near as we like.
                if bottom @ x > 1e-9 and (reached := float(top @ x / (bottom @ x))) < best:
                    best, best_point = reached, known | point
                return End(min(bound, best), best - bound <= GAP, best_point)
            axis = self._worst_axis(x, box)
            if axis is None or visits.bit_count() == 1 or (best_point and visits % 6 == 0):
                found = self._project((known or {}) | point)
                if found is not None and value_at(found) < best:
                    best, best_point = value_at(found), found
            if axis is None:
                closed = min(closed, bound)
                continue
            for half in self._split(box, axis, float(x[axis + 1])):
                heapq.heappush(boxes, (bound, next(ticket), half))
        bound = min(closed, best, boxes[0][0] if boxes else inf)
        return End(bound, best - bound <= GAP, best_point)

    def _least_ratio(
        self, top: Vector, bottom: Vector, least: float, ratio: float
    ) -> tuple[float, Vector | None]:
        """Lowers `ratio` until `top - ratio * bottom` cannot be negative (Dinkelbach, 1967)."""
        minimise = self.relaxation.minimise
        if not bottom[1:].any():
            bound, x = minimise(top / bottom[0])
            return max(bound, least), x
        lowest = None
        for _ in range(20):
            shortfall, x = minimise(top - ratio * bottom)
            if shortfall >= -_ROUND_OFF:
                return inf if shortfall == inf else ratio, x if lowest is None else lowest
            if x is None or bottom @ x <= 0 or top @ x >= (ratio - _ROUND_OFF) * (bottom @ x):
                break
            ratio, lowest = float(top @ x / (bottom @ x)), x
            if ratio <= least:
                return least, x
        else:
            return least, lowest
        smallest, _ = minimise(bottom)
        bound = max(ratio + shortfall / smallest, least) if smallest > 0 else least
        return bound, x if lowest is None else lowest

    def _shrink_box(self) -> None:
        """Narrows each unknown in a product to what the relaxation allows, to tighten envelopes."""
        relaxation = self.relaxation
        factors = np.union1d(relaxation.left, relaxation.right)
        columns = [c for c in factors if c <= len(self.unknowns) and not self.ends_only[c - 1]]
        while columns and self.work + 2 * len(columns) * (100 + relaxation.rows) < self.budget:
            before = (self.box[1] - self.box[0]).sum()
            relaxation.confine(*self.box)
            for column in columns:
                cost = np.zeros(len(relaxation.columns))
                cost[column] = 1.0
                low, high = relaxation.minimise(cost)[0], -relaxation.minimise(-cost)[0]
                if low > high or self.work > self.budget:
                    return
                # Left a little wide: the solver cannot tell a sliver from an empty box.
                ends = self.box[:, column - 1]
                ends[:] = np.clip([low - 1e-6, high + 1e-6], *ends)
            if (self.box[1] - self.box[0]).sum() > 0.9 * before:
                return

    def _worst_axis(self, x: Vector, box: Vector) -> int | None:
        """The unknown most to blame for products that differ from their columns."""
        relaxation = self.relaxation
        errors = abs(x[relaxation.product] - x[relaxation.left] * x[relaxation.right])
        blame = np.zeros(len(x))
        blame[relaxation.product] = errors
        shares = blame.tolist()
        for product, left, right in reversed(relaxation.products):
            shares[left] += shares[product]
            shares[right] += shares[product]
        widths = box[1] - box[0]
        scores = np.array(shares[1 : len(widths) + 1]) * widths * (1 + 3 * np.array(self.ends_only))
        return int(scores.argmax()) if scores.size and scores.max() > 1e-15 else None

    def _split(self, box: Vector, axis: int, at: float) -> tuple[Vector, Vector]:
        low, high = box[:, axis]
        below, above = box.copy(), box.copy()
        if self.ends_only[axis]:
            below[1, axis], above[0, axis] = low, high
        else:
            below[1, axis] = above[0, axis] = 0.6 * at + 0.2 * (low + high)
        return below, above

    def _project(self, point: Point) -> Point | None:
        point = dict.fromkeys(self.program.unknowns, 0.5) | point
        if self.is_linear and fits(self.program, point, tolerance=1e-9):
            return point
        self._projector = self._projector or Projector(self.program)
        found = self._projector.project(point)
        return None if found is None else point | found
