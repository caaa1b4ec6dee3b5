"""A model's discrete variables, numbered, with hidden causes reduced to shared noise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from copy import copy
from math import prod

import numpy as np
from numpy.typing import NDArray

from butfor.engine.gates import tabulate
from butfor.errors import LimitError
from butfor.model.events import Event, State, World
from butfor.model.expressions import Expression
from butfor.model.mechanisms import has_noise, inputs
from butfor.model.model import Model

_BINARY = (False, True)
_MAX_RELAY_STATES = 1 << 10


class Network:
    """Each cause has a smaller number than its effects.

    A hidden variable with any number of states can carry everything that it hears, so nothing is
    lost by giving its children its parents, and a noise in common (Evans, 2016). A continuous
    variable is treated the same way, which forgets its formula: that can only widen an answer.

    `relayed` names hidden variables that a query holds at their natural value. They stay, as
    copies of their parents. `unexplained` names variables whose mechanism is to be ignored.
    """

    def __init__(
        self,
        model: Model,
        *,
        relayed: Collection[str] = (),
        unexplained: Collection[str] = (),
    ) -> None:
        self.model = model
        self.names: list[str] = []
        self.index: dict[str, int] = {}
        self.states: list[tuple[State, ...]] = []
        self.sizes: list[int] = []
        self.parents: list[tuple[int, ...]] = []
        self.functions: dict[int, NDArray[np.intp]] = {}
        """For a variable with a mechanism: its state, for each state of its parents."""
        self.noises: dict[int, frozenset[Hashable]] = {}
        """For a confounded variable: the hidden causes that it shares with others."""
        self.blurred: set[int] = set()
        """Variables that depend on a continuous one, and so on more than is recorded here."""

        graph, index = model.graph, self.index
        hidden = model.stateless | model.continuous
        sources: dict[str, set[Hashable]] = {}
        for number, pair in enumerate(graph.confounded):
            for name in pair:
                sources.setdefault(name, set()).add(("link", number))
        passed_on: dict[str, tuple[int, ...]] = {}
        for name in graph.order:
            causes = graph.parents[name]
            if hidden and not hidden.isdisjoint(causes):
                heard = (passed_on[c] if c in hidden else (index[c],) for c in causes)
                parents = tuple(dict.fromkeys(parent for some in heard for parent in some))
                sources.setdefault(name, set()).update(*(sources[c] for c in causes if c in hidden))
            else:
                parents = tuple([index[cause] for cause in causes])
            if name in hidden:
                sources.setdefault(name, set()).add(name)
                passed_on[name] = (self._relay(name, parents),) if name in relayed else parents
                continue
            states = model.categories.get(name, _BINARY)
            mechanism = model.mechanisms.get(name)
            if mechanism is not None and _is_discrete(mechanism, hidden):
                if name in unexplained:
                    parents = tuple(index[source] for source in inputs(mechanism))
                else:
                    parents, outcomes = tabulate(self, name, mechanism, states)
                    self.functions[len(self.names)] = outcomes
            elif mechanism is not None or (hidden and not model.continuous.isdisjoint(causes)):
                self.blurred.add(len(self.names))
            index[name] = self._add(name, states, parents)
        if sources:
            self._share(sources)

    def unconfounded(self) -> Network:
        """The same variables and edges, with no noise in common."""
        network = copy(self)
        network.noises = {}
        return network

    def add_gate(self, name: str, parents: tuple[int, ...], outcomes: NDArray[np.intp]) -> int:
        gate = self._add(name, tuple(map(str, range(outcomes.max() + 1))), parents)
        self.functions[gate] = outcomes
        return gate

    def allowed(self, event: Event) -> tuple[int, ...]:
        """The states, by number, in which an event holds."""
        states = self.states[self.index[event.variable]]
        state = states.index(event.state)
        if event.relation == "=":
            return (state,)
        return tuple(other for other in range(len(states)) if other != state)

    def event(self, variable: int, state: int, world: World = ()) -> Event:
        return Event(self.names[variable], self.states[variable][state], world=world)

    def ancestors(self, variables: Iterable[int], cut: Collection[int] = ()) -> set[int]:
        """The variables and all their causes, never looking past one in `cut`."""
        reached = set(variables)
        frontier = list(reached)
        for variable in frontier:
            if variable not in cut:
                for parent in self.parents[variable]:
                    if parent not in reached:
                        reached.add(parent)
                        frontier.append(parent)
        return reached

    def ties(self, variable: int) -> tuple[Hashable, ...]:
        """Keys that two variables have in common just when their noise is not independent."""
        return (("own", variable), *self.noises.get(variable, ()))

    def _add(self, name: str, states: tuple[State, ...], parents: tuple[int, ...]) -> int:
        self.names.append(name)
        self.states.append(states)
        self.sizes.append(len(states))
        self.parents.append(parents)
        return len(self.names) - 1

    def _relay(self, name: str, parents: tuple[int, ...]) -> int:
        shape = [self.sizes[parent] for parent in parents]
        if prod(shape) > _MAX_RELAY_STATES:
            raise LimitError(
                f"the parents of the latent mediator {name} have {prod(shape):,} joint states; "
                f"the limit is {_MAX_RELAY_STATES:,}"
            )
        self.index[name] = self.add_gate(name, parents, np.arange(prod(shape)).reshape(shape))
        return self.index[name]

    def _share(self, sources: dict[str, set[Hashable]]) -> None:
        random = {
            self.index[name]: heard
            for name, heard in sources.items()
            if name in self.index and self.index[name] not in self.functions
        }
        hearers = Counter(source for heard in random.values() for source in heard)
        for variable, heard in random.items():
            if shared := frozenset(source for source in heard if hearers[source] > 1):
                self.noises[variable] = shared


def _is_discrete(mechanism: Expression, hidden: frozenset[str]) -> bool:
    return not has_noise(mechanism) and (not hidden or hidden.isdisjoint(inputs(mechanism)))
