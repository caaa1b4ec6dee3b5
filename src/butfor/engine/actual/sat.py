"""A SAT solver that follows a growing circuit and stops when its budget is spent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from butfor.engine.actual.circuit import Bit, Circuit


class OutOfBudget(Exception):
    """The search has used all the work that it was allowed."""


@dataclass
class Budget:
    """Work left for one query, in steps rather than seconds so that answers are reproducible."""

    conflicts: int = 100_000
    propagations: int = 50_000_000
    """A call also pays for the size of its circuit, which limits a search of many easy calls."""


class Solver:
    def __init__(self, circuit: Circuit, budget: Budget) -> None:
        from pysat.solvers import Minisat22  # type: ignore[import-untyped]

        self._circuit = circuit
        self._budget = budget
        self._solver = Minisat22()
        self._loaded = 0

    def solve(self, assumptions: Sequence[Bit] = (), prefer: Sequence[Bit] = ()) -> set[Bit] | None:
        """The literals that hold in some solution, or None if there is no solution."""
        budget, clauses = self._budget, self._circuit.clauses
        budget.propagations -= 4 * self._circuit.size + 1_000
        if budget.conflicts <= 0 or budget.propagations <= 0:
            raise OutOfBudget
        self._solver.append_formula(clauses[self._loaded :])
        self._loaded = len(clauses)

        self._solver.set_phases(prefer)
        self._solver.conf_budget(budget.conflicts)
        self._solver.prop_budget(budget.propagations)
        before = self._solver.accum_stats()
        solved = self._solver.solve_limited(assumptions)
        after = self._solver.accum_stats()
        budget.conflicts -= after["conflicts"] - before["conflicts"]
        budget.propagations -= after["propagations"] - before["propagations"]
        if solved is None:
            raise OutOfBudget
        if not solved:
            return None
        # The solver has not met the bits that no clause mentions. Any value does for them.
        model = self._solver.get_model()
        return {*model, *range(-self._circuit.size, -len(model))}

    def core(self) -> set[Bit]:
        """Assumptions that were enough to make the last call fail."""
        return set(self._solver.get_core() or ())
