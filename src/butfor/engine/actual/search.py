"""The search for a cause under the modified Halpern-Pearl definition.

Halpern, "A modification of the Halpern-Pearl definition of causality" (2015). A set of variables
*suffices* when other values for them undo the effect while some others are frozen at their actual
values (AC2). A cause is a set that suffices while no proper subset does (AC3).

In the clauses every variable takes any value, and counts as changed when that value is neither its
actual one nor what its mechanism gives. A model of the clauses is then a set that suffices.
Minimality quantifies over all subsets, so it is checked by refinement: propose a set that holds the
event, shrink it, and if the event drops out, rule out every superset of what is left.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from butfor.engine.actual.circuit import FALSE, TRUE, Bit, Circuit
from butfor.engine.actual.encoding import Cases, Encoder
from butfor.engine.actual.mechanics import Mechanics
from butfor.engine.actual.sat import Budget, OutOfBudget, Solver
from butfor.engine.actual.symmetry import interchangeable
from butfor.model.evaluation import Value
from butfor.model.events import Event


@dataclass(frozen=True, slots=True)
class Witness:
    """A cause, and a world that shows it: the effect is undone there."""

    changed: tuple[str, ...]
    world: Mapping[str, Value]


@dataclass(frozen=True, slots=True)
class Finding:
    witness: Witness | None
    finished: bool = True
    """False if the budget ran out, so that a cause, or a smaller one, may have been missed."""
    smaller_causes: tuple[tuple[str, ...], ...] = ()
    """Causes without the event, which made the sets that hold it fail minimality."""


def find_cause(
    mechanics: Mechanics,
    actual: Mapping[str, Value],
    variable: str,
    effect: Event,
    budget: Budget,
    *,
    smallest: bool,
) -> Finding:
    """Find a cause of the effect that holds the variable."""
    search = _Search(mechanics, actual, variable, effect, budget)
    best: Witness | None = None
    try:
        if (alone := search.alone()) is not None:
            return Finding(alone)
        limit = TRUE
        while (found := search.find(limit)) is not None:
            best = found
            if not smallest or len(best.changed) == 2:
                break
            limit = search.fewer_than(len(best.changed))
    except OutOfBudget:
        return Finding(best, finished=False)
    return Finding(best, smaller_causes=tuple(search.smaller_causes))


class _Search:
    def __init__(
        self,
        mechanics: Mechanics,
        actual: Mapping[str, Value],
        variable: str,
        effect: Event,
        budget: Budget,
    ) -> None:
        self._variable = variable
        self._circuit = circuit = Circuit()
        self._solver = Solver(circuit, budget)
        self._world: dict[str, Cases] = {}
        self._changed: dict[str, Bit] = {}
        self._unchanged: list[Bit] = []
        self.smaller_causes: list[tuple[str, ...]] = []

        encoder = Encoder(circuit, self._world)
        for name, values in mechanics.values.items():
            expression = mechanics.mechanisms.get(name)
            natural = {actual[name]: TRUE} if expression is None else encoder.cases(expression)
            if name == effect.variable:
                self._world[name] = natural
                continue
            taken = dict(zip(values, circuit.one_of(len(values)), strict=True))
            self._world[name] = taken
            self._changed[name] = circuit.any(
                *(
                    circuit.all(taken[v], -natural.get(v, FALSE))
                    for v in values
                    if v != actual[name]
                )
            )
            self._unchanged += [taken[actual[name]], -self._changed[name]]
        circuit.require(-encoder.holds(effect))

        self._promising = circuit.all(
            self._changed[variable],
            self._effect_returns(mechanics, actual, effect),
            *(
                circuit.any(self._changed[earlier], -self._changed[later])
                for group in interchangeable(mechanics, actual, apart_from=[variable])
                for earlier, later in pairwise(group)
            ),
        )

    def _effect_returns(
        self, mechanics: Mechanics, actual: Mapping[str, Value], effect: Event
    ) -> Bit:
        """Whether the effect is back once the event is restored and all that is actual is frozen.

        Every cause passes this test of minimality, and most other sets fail it. Having it in the
        clauses saves ruling out a chain of preempted backups one link at a time.
        """
        circuit = self._circuit
        world = dict(self._world)
        world[self._variable] = {actual[self._variable]: TRUE}
        encoder = Encoder(circuit, world)
        for name in mechanics.downstream_of(self._variable):
            natural, taken = encoder.cases(mechanics.mechanisms[name]), self._world[name]
            if name == effect.variable:
                world[name] = natural
                continue
            held = circuit.any(self._changed[name], taken[actual[name]])
            world[name] = {
                value: circuit.choose(held, bit, natural.get(value, FALSE))
                for value, bit in taken.items()
            }
        return encoder.holds(effect)

    def alone(self) -> Witness | None:
        return self._suffices([-bit for n, bit in self._changed.items() if n != self._variable])

    def fewer_than(self, size: int) -> Bit:
        return -self._circuit.at_least(((1, bit) for bit in self._changed.values()), size)

    def find(self, limit: Bit) -> Witness | None:
        while (witness := self._suffices([self._promising, limit])) is not None:
            # Keep the event for as long as possible, and then see whether it is needed.
            for demand in (self._promising, TRUE):
                while smaller := self._suffices([demand, *self._within(witness.changed)]):
                    witness = smaller
            if self._variable in witness.changed:
                return witness
            self.smaller_causes.append(witness.changed)
            self._circuit.require(*(-self._changed[name] for name in witness.changed))
        return None

    def _within(self, names: Iterable[str]) -> list[Bit]:
        """Assumptions under which only a proper subset of the names is changed."""
        inside = set(names)
        not_all = -self._circuit.all(*(self._changed[name] for name in inside))
        return [*(-bit for name, bit in self._changed.items() if name not in inside), not_all]

    def _suffices(self, assumptions: Sequence[Bit]) -> Witness | None:
        true = self._solver.solve(assumptions, prefer=self._unchanged)
        if true is None:
            return None
        return Witness(
            tuple(name for name, bit in self._changed.items() if bit in true),
            {
                name: next(value for value, bit in cases.items() if bit in true)
                for name, cases in self._world.items()
            },
        )
