"""The deterministic part of a model, where every variable has finitely many values."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from butfor.engine.actual.circuit import TRUE, Circuit
from butfor.engine.actual.encoding import Cases, Encoder
from butfor.model.evaluation import Value
from butfor.model.expressions import Expression
from butfor.model.mechanisms import has_noise, inputs
from butfor.model.model import Model


@dataclass(frozen=True)
class Mechanics:
    values: Mapping[str, tuple[Value, ...]]
    """Causes come before their effects. A number has the values that its mechanism can give."""
    mechanisms: Mapping[str, Expression]
    inputs: Mapping[str, tuple[str, ...]]

    @classmethod
    def of(cls, model: Model) -> Mechanics:
        """Leaves out what is continuous with noise, and the mechanisms that read it."""
        values: dict[str, tuple[Value, ...]] = {}
        mechanisms, read = {}, {}
        for name in model.graph.order:
            expression = model.mechanisms.get(name)
            if expression is not None and not has_noise(expression):
                sources = inputs(expression)
                if all(source in values for source in sources):
                    mechanisms[name], read[name] = expression, sources
            if states := model.states(name):
                values[name] = states
            elif name in mechanisms:
                values[name] = _range(mechanisms[name], {each: values[each] for each in read[name]})
        return cls(values, mechanisms, read)

    @property
    def free(self) -> list[str]:
        """The variables that no mechanism decides."""
        return [name for name in self.values if name not in self.mechanisms]

    def deciding(self, names: Iterable[str]) -> Mechanics:
        """Only these variables, and what their mechanisms depend on."""
        kept = set(names)
        for name in reversed(list(self.values)):
            if name in kept:
                kept.update(self.inputs.get(name, ()))
        return Mechanics(
            {name: values for name, values in self.values.items() if name in kept},
            {name: rule for name, rule in self.mechanisms.items() if name in kept},
            {name: sources for name, sources in self.inputs.items() if name in kept},
        )

    def freeing(self, variable: str) -> Mechanics:
        return Mechanics(
            self.values,
            {name: rule for name, rule in self.mechanisms.items() if name != variable},
            {name: sources for name, sources in self.inputs.items() if name != variable},
        )

    def downstream_of(self, variable: str) -> list[str]:
        reached = {variable: None}
        for name in self.values:
            if any(source in reached for source in self.inputs.get(name, ())):
                reached[name] = None
        return list(reached)[1:]

    def encode(self, circuit: Circuit, held: Mapping[str, Value]) -> dict[str, Cases]:
        """Every variable's cases when some are held. Free ones that are not held stay open."""
        world: dict[str, Cases] = {}
        encoder = Encoder(circuit, world)
        for name, values in self.values.items():
            if name in held:
                world[name] = {held[name]: TRUE}
            elif name in self.mechanisms:
                world[name] = encoder.cases(self.mechanisms[name])
            else:
                world[name] = dict(zip(values, circuit.one_of(len(values)), strict=True))
        return world

    def run(self, held: Mapping[str, Value]) -> dict[str, Value]:
        """Every variable's value when some, among them all the free ones, are held."""
        world = self.encode(Circuit(), held)
        return {
            name: next(value for value in self.values[name] if cases.get(value) == TRUE)
            for name, cases in world.items()
        }


def _range(expression: Expression, sources: Mapping[str, tuple[Value, ...]]) -> tuple[Value, ...]:
    circuit = Circuit()
    world = Mechanics(sources, {}, {}).encode(circuit, {})
    return tuple(sorted(Fraction(value) for value in Encoder(circuit, world).cases(expression)))
