"""Events in several worlds, laid out as one network of copies (Balke and Pearl, 1994).

Two copies of a variable that have the same parents have the same noise too, so they are one node.
A parent that is set or observed counts as its state. Worlds therefore share all they can.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from butfor.engine.network import Network
from butfor.engine.partition import linked_groups
from butfor.model.events import Event, Setting, World


class Held(NamedTuple):
    """A value that is the same in every outcome."""

    state: int


Source: TypeAlias = int | Held
"""Where a value comes from: a node, by number, or a fixed state."""

Demands: TypeAlias = dict[int, tuple[int, ...]]
"""For each node that matters, the states that it may take."""


@dataclass(frozen=True, slots=True)
class Node:
    variable: int
    parents: tuple[Source, ...]

    @property
    def free_parents(self) -> list[int]:
        return [parent for parent in self.parents if isinstance(parent, int)]


class Worlds:
    """Numbers nodes as it meets them, so that equal parts of two layouts are seen to be equal."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.nodes: list[Node] = []
        self.settled: dict[tuple[int, int], int] = {}
        """The state of a variable in a world, where its mechanism leaves no doubt."""
        self._descriptions: list[World] = []
        self._numbers: dict[Node, int] = {}
        self._worlds: list[dict[int, Source]] = []
        self._world_numbers: dict[frozenset[tuple[int, Source]], int] = {}

    def lay_out(self, events: Iterable[Event], do: tuple[Setting, ...] = ()) -> Demands | None:
        """The nodes on which the events depend, or None if the events exclude each other."""
        network = self.network
        asked: dict[int, list[tuple[int, tuple[int, ...]]]] = {}
        for event in events:
            where = self._world(event.world, do), network.allowed(event)
            asked.setdefault(network.index[event.variable], []).append(where)

        sources: dict[tuple[int, int], Source] = {}
        restricted: Demands = {}
        for variable, worlds in self._needed(asked):
            for world in worlds:
                sources[variable, world] = self._source(variable, world, sources)
            for world, allowed in asked.get(variable, ()):
                source = sources[variable, world]
                before = (
                    [source.state] if isinstance(source, Held) else restricted.get(source, allowed)
                )
                if not (possible := tuple([state for state in allowed if state in before])):
                    return None
                if isinstance(source, int):
                    restricted[source] = possible
            for world in worlds if variable in asked else ():
                source = sources[variable, world]
                if isinstance(source, int) and len(restricted.get(source, ())) == 1:
                    sources[variable, world] = Held(restricted[source][0])

        demands, frontier = restricted, list(restricted)
        for node in frontier:
            for parent in self.nodes[node].free_parents:
                if parent not in demands:
                    demands[parent] = tuple(range(network.sizes[self.nodes[parent].variable]))
                    frontier.append(parent)
        return demands

    def independent_parts(self, demands: Demands) -> list[Demands]:
        """Parts whose probabilities multiply."""

        def links(node: int) -> list[object]:
            return [node, *self.nodes[node].free_parents, *self._ties(node)]

        groups = linked_groups(sorted(demands), links)
        return [{node: demands[node] for node in group} for group in groups]

    def blocks(self, demands: Demands) -> list[list[int]]:
        """Groups of nodes that share noise, and so have one factor between them."""
        return linked_groups(sorted(demands), self._ties)

    def described(self, world: int) -> World:
        return self._descriptions[world]

    def _ties(self, node: int) -> tuple[object, ...]:
        variable = self.nodes[node].variable
        return () if variable in self.network.functions else self.network.ties(variable)

    def _world(self, world: World, do: tuple[Setting, ...]) -> int:
        """A world's number, which is above that of any world that it takes a value from."""
        network = self.network
        settings: dict[int, Source] = {}
        for part in (*do, *world):
            variable = network.index[part.variable]
            if isinstance(part, Setting):
                settings[variable] = Held(network.states[variable].index(part.state))
            else:
                settings[variable] = self._world(part.world, do)
        number = self._world_numbers.setdefault(frozenset(settings.items()), len(self._worlds))
        if number == len(self._worlds):
            self._worlds.append(settings)
            self._descriptions.append((*do, *world))
        return number

    def _needed(
        self, asked: dict[int, list[tuple[int, tuple[int, ...]]]]
    ) -> list[tuple[int, list[int]]]:
        needed: dict[int, set[int]] = {}
        pending = [(variable, world) for variable in asked for world, _ in asked[variable]]
        while pending:
            variable, world = pending.pop()
            if world in needed.setdefault(variable, set()):
                continue
            needed[variable].add(world)
            setting = self._worlds[world].get(variable)
            if setting is None:
                pending += [(parent, world) for parent in self.network.parents[variable]]
            elif isinstance(setting, int):
                pending.append((variable, setting))
        return [(variable, sorted(needed[variable])) for variable in sorted(needed)]

    def _source(self, variable: int, world: int, sources: dict[tuple[int, int], Source]) -> Source:
        setting = self._worlds[world].get(variable)
        if setting is not None:
            return setting if isinstance(setting, Held) else sources[variable, setting]
        parents = tuple([sources[parent, world] for parent in self.network.parents[variable]])
        if (function := self.network.functions.get(variable)) is not None:
            outcomes = function[
                tuple(p.state if isinstance(p, Held) else slice(None) for p in parents)
            ]
            if len(distinct := set(outcomes.flat)) == 1:
                self.settled[variable, world] = int(distinct.pop())
                return Held(self.settled[variable, world])
        node = Node(variable, parents)
        number = self._numbers.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
        return number
