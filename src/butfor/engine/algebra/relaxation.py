"""A linear program that contains a polynomial one, and bounds from it that hold despite round-off.

Each product becomes a column, held by its envelope over the current box (McCormick, 1976). The
solver's optimum is never trusted: a bound is computed afresh from its dual values, and holds
whatever they are (Neumaier and Shcherbina, 2004).
"""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from butfor.engine.algebra.polynomial import Monomial, Polynomial
from butfor.engine.algebra.program import Program, TooLarge

MAX_ROWS = 8_000
_MAX_PIVOT_WORK = 100_000_000
_PROOF_MARGIN = 1e-9

Vector = NDArray[np.float64]


class Relaxation:
    """Column 0 is the number 1; the unknowns come next, in order; then the products."""

    def __init__(self, program: Program, objectives: Iterable[Polynomial]) -> None:
        constraints = [*program.equations, *program.inequalities, *program.positives]
        polynomials = [*constraints, *objectives]
        self.unknowns = sorted(set().union(*(p.unknowns for p in polynomials)))
        self.columns: dict[Monomial, int] = {(): 0}
        self.columns.update({(u,): i for i, u in enumerate(self.unknowns, start=1)})
        products = []
        for monomial in sorted({m for p in polynomials for m in p.terms}):
            for length in range(2, len(monomial) + 1):
                if (prefix := monomial[:length]) not in self.columns:
                    self.columns[prefix] = column = len(self.columns)
                    products.append((column, self.columns[prefix[:-1]], self.columns[prefix[-1:]]))
        self.rows = len(constraints) + 4 * len(products)
        if self.rows > MAX_ROWS:
            raise TooLarge
        self.products = products
        self.product, self.left, self.right = np.array(products, dtype=np.intp).reshape(-1, 3).T

        # A row may name a column once, so a square's second entry goes to column 0, as a zero.
        self._is_square = self.left == self.right
        envelope = np.column_stack([self.product, self.left, self.right * ~self._is_square])
        stated = [self.columns[m] for p in constraints for m in p.terms]
        lengths = [len(p.terms) for p in constraints] + [3] * (4 * len(products))
        self._index = np.concatenate([stated, *[envelope.ravel()] * 4]).astype(np.int32)
        self._starts = np.cumsum([0, *lengths], dtype=np.int32)
        self._row_of = np.repeat(np.arange(self.rows), lengths)
        self._stated = np.array([c for p in constraints for c in p.terms.values()])
        self._is_equation = np.arange(self.rows) < len(program.equations)
        self._solver = _new_solver(_MAX_PIVOT_WORK // (len(self._index) + 1_000))
        self.work = 0
        """Steps spent so far: a deterministic measure, with a step worth a few microseconds."""

    def cost(self, polynomial: Polynomial) -> Vector:
        cost = np.zeros(len(self.columns))
        cost[[self.columns[m] for m in polynomial.terms]] = list(polynomial.terms.values())
        return cost

    def confine(self, low: Vector, high: Vector) -> None:
        """Rebuilds the envelopes for a box on the unknowns."""
        lows, highs = [1.0, *low.tolist()], [1.0, *high.tolist()]
        for _, left, right in self.products:
            lows.append(lows[left] * lows[right])
            highs.append(highs[left] * highs[right])
        self._low, self._high = floor, ceiling = np.array(lows), np.array(highs)
        # Each plane says: sign * (left - a) * (right - b) >= 0, with a and b at ends of the box.
        a = np.concatenate([ends[self.left] for ends in (floor, ceiling, floor, ceiling)])
        b = np.concatenate([ends[self.right] for ends in (floor, ceiling, ceiling, floor)])
        sign = np.repeat([1.0, -1.0], 2 * len(self.products))
        square = np.tile(self._is_square, 4)
        planes = np.column_stack([sign, -sign * (b + a * square), -sign * a * ~square])
        self._entries = np.concatenate([self._stated, planes.ravel()])
        self._floors = np.concatenate([np.zeros(self.rows - len(sign)), -sign * a * b])

        solver, width = self._solver, len(lows)
        basis = solver.getBasis()
        solver.passModel(
            *(width, self.rows, len(self._entries)),
            *(2, 1, 0.0),  # Stored by rows; minimise; no offset.
            *(np.zeros(width), floor, ceiling),
            *(self._floors, np.where(self._is_equation, 0.0, inf)),
            *(self._starts, self._index, self._entries),
            np.zeros(width, dtype=np.int32),
        )
        if basis.valid:
            solver.setBasis(basis)

    def minimise(self, cost: Vector) -> tuple[float, Vector | None]:
        """A proved lower bound, infinite if the box is empty; and the solver's point, if any."""
        solver = self._solver
        solver.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost)
        solver.run()
        pivots = max(solver.getInfoValue("simplex_iteration_count")[1], 0)
        self.work += 100 + self.rows // 2 + pivots * (1 + len(self._index) // 500)
        status = solver.getModelStatus().name
        if status == "kOptimal":
            solution = solver.getSolution()
            return self._bound(cost, np.array(solution.row_dual)), np.array(solution.col_value)
        if status == "kInfeasible":
            _, has_ray, ray = solver.getDualRay()
            if has_ray and (size := abs(ray).max()) > 0:
                proofs = (self._bound(0 * cost, sign * ray / size) for sign in (1, -1))
                if any(proof > _PROOF_MARGIN for proof in proofs):
                    return inf, None
        return self._bound(cost, np.zeros(self.rows)), None

    def _bound(self, cost: Vector, duals: Vector) -> float:
        duals = np.where(self._is_equation, duals, duals.clip(min=0))
        reduced = cost - np.bincount(self._index, self._entries * duals[self._row_of], len(cost))
        ends = np.where(reduced > 0, self._low, self._high)
        return float(duals @ self._floors + reduced @ ends)


def _new_solver(pivots: int) -> Any:
    import highspy

    solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in {
        "output_flag": False,
        "presolve": "off",  # Presolve leaves no certificate of infeasibility.
        "solver": "simplex",
        "simplex_iteration_limit": pivots,
        "primal_feasibility_tolerance": 1e-9,
        "dual_feasibility_tolerance": 1e-10,
        "small_matrix_value": 1e-12,
    }.items():
        solver.setOptionValue(option, value)
    return solver
