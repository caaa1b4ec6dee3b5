"""The cases that the `actual` lines allow: one, unless they leave something open."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import pairwise

from butfor.engine.actual.circuit import FALSE, TRUE, Bit, Circuit
from butfor.engine.actual.encoding import Cases, Encoder
from butfor.engine.actual.mechanics import Mechanics
from butfor.engine.actual.sat import Budget, OutOfBudget, Solver
from butfor.engine.actual.symmetry import interchangeable
from butfor.model.evaluation import Value, exactly
from butfor.model.events import Setting
from butfor.model.model import Model
from butfor.model.statements import Actual, Mechanism, Statement


def completions(
    model: Model, mechanics: Mechanics, wanted: Collection[str], budget: Budget
) -> Iterator[dict[str, Value]]:
    """Each way that the wanted variables, and all that decides them, can have turned out."""
    stated = _stated(model, mechanics)
    relevant = mechanics.deciding(wanted)
    circuit = Circuit()
    encoded = mechanics.deciding([*relevant.values, *(setting.variable for setting in stated)])
    held = {s.variable: exactly(s.state) for s in stated if s.variable not in mechanics.mechanisms}
    world = encoded.encode(circuit, held)
    facts = circuit.all(*(world[s.variable].get(exactly(s.state), FALSE) for s in stated))
    if facts == FALSE:
        return

    def case(true: set[Bit]) -> dict[str, Value]:
        return {
            name: next(value for value in values if world[name].get(value) in true)
            for name, values in relevant.values.items()
        }

    if circuit.size == 1:
        yield case({TRUE})
        return
    circuit.require(facts)
    # Cases that only swap interchangeable variables give one answer, so one of them will do.
    for group in interchangeable(encoded, {}, apart_from={*wanted, *held}):
        for earlier, later in pairwise(group) if len(encoded.values[group[0]]) == 2 else ():
            state = encoded.values[earlier][1]
            circuit.require(world[earlier][state], -world[later][state])
    solver = Solver(circuit, budget)
    while (true := solver.solve()) is not None:
        found = case(true)
        yield found
        circuit.require(*(-world[name][found[name]] for name in relevant.free))


def find_clash(model: Model, mechanics: Mechanics) -> tuple[Statement, ...]:
    """Mechanisms and actual values that cannot all hold, and none of which can be spared."""
    circuit = Circuit()
    world: dict[str, Cases] = Mechanics(mechanics.values, {}, {}).encode(circuit, {})
    encoder = Encoder(circuit, world)
    claims: dict[Mechanism | Setting, Bit] = {}
    for name, expression in mechanics.mechanisms.items():
        cases = encoder.cases(expression).items()
        claims[Mechanism(name, expression)] = circuit.any(
            *(circuit.all(world[name][value], bit) for value, bit in cases)
        )
    for setting in _stated(model, mechanics):
        claims[setting] = world[setting.variable].get(exactly(setting.state), FALSE)

    solver = Solver(circuit, Budget())
    needed = list(dict.fromkeys(claims.values()))
    with suppress(OutOfBudget):
        for spared in [None, *needed]:
            if spared is None or spared in needed:
                rest = [bit for bit in needed if bit != spared]
                if solver.solve(rest) is None:
                    core = solver.core()
                    needed = [bit for bit in rest if bit in core] or rest
    claim_of = {bit: claim for claim, bit in claims.items()}
    clash = [claim_of[bit] for bit in needed]
    settings = tuple(claim for claim in clash if isinstance(claim, Setting))
    return (*(claim for claim in clash if isinstance(claim, Mechanism)), Actual(settings))


def _stated(model: Model, mechanics: Mechanics) -> list[Setting]:
    return [setting for setting in model.actual if setting.variable in mechanics.values]
