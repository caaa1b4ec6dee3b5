"""A causal graph: directed edges, and pairs that share an unobserved cause."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from butfor.errors import ModelError


class CycleError(ModelError):
    """Edges that lead from a variable back to itself. `cycle` starts and ends with it."""

    def __init__(self, cycle: tuple[str, ...]) -> None:
        super().__init__(cycle)
        self.cycle = cycle

    def __str__(self) -> str:
        shown = self.cycle if len(self.cycle) <= 20 else (*self.cycle[:9], "...", *self.cycle[-9:])
        return f"the graph has a cycle: {' -> '.join(shown)}"


@dataclass(frozen=True)
class Graph:
    """An acyclic graph. Parents and children keep the order of `edges`.

    Each entry of `confounded` is a separate unobserved cause, so a pair may occur twice.
    """

    nodes: tuple[str, ...]
    edges: tuple[tuple[str, str], ...] = ()
    confounded: tuple[tuple[str, str], ...] = ()
    parents: Mapping[str, tuple[str, ...]] = field(init=False, repr=False, compare=False)
    children: Mapping[str, tuple[str, ...]] = field(init=False, repr=False, compare=False)
    order: tuple[str, ...] = field(init=False, repr=False, compare=False)
    """The nodes, each cause before its effects."""

    def __post_init__(self) -> None:
        parents: dict[str, list[str]] = {node: [] for node in self.nodes}
        children: dict[str, list[str]] = {node: [] for node in self.nodes}
        for left, right in self.edges + self.confounded:
            if left not in parents or right not in parents:
                raise ModelError(f"the link of {left} and {right} leaves the graph's nodes")
        for cause, effect in dict.fromkeys(self.edges):
            parents[effect].append(cause)
            children[cause].append(effect)
        object.__setattr__(self, "parents", {node: tuple(of) for node, of in parents.items()})
        object.__setattr__(self, "children", {node: tuple(of) for node, of in children.items()})
        object.__setattr__(self, "order", self._sort())

    def ancestors(self, *nodes: str) -> set[str]:
        """The given nodes, and all that have a directed path to one of them."""
        return _reach(nodes, self.parents)

    def descendants(self, *nodes: str) -> set[str]:
        """The given nodes, and all that one of them has a directed path to."""
        return _reach(nodes, self.children)

    @cached_property
    def spouses(self) -> Mapping[str, tuple[str, ...]]:
        """For each node, those joined to it by `<->`."""
        spouses: dict[str, dict[str, None]] = {node: {} for node in self.nodes}
        for left, right in self.confounded:
            spouses[left][right] = spouses[right][left] = None
        return {node: tuple(of) for node, of in spouses.items()}

    @cached_property
    def components(self) -> tuple[frozenset[str], ...]:
        """The groups of nodes that links of any kind and direction join."""
        parents, children, spouses = self.parents, self.children, self.spouses
        neighbours = {node: parents[node] + children[node] + spouses[node] for node in self.nodes}
        components = []
        placed: set[str] = set()
        for node in self.nodes:
            if node not in placed:
                components.append(frozenset(_reach((node,), neighbours)))
                placed |= components[-1]
        return tuple(components)

    def _sort(self) -> tuple[str, ...]:
        waiting = {node: len(parents) for node, parents in self.parents.items()}
        order = [node for node, count in waiting.items() if not count]
        for node in order:
            for child in self.children[node]:
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        if len(order) < len(waiting):
            raise CycleError(self._find_cycle(waiting))
        return tuple(order)

    def _find_cycle(self, waiting: Mapping[str, int]) -> tuple[str, ...]:
        # Every unsorted node has an unsorted parent, so walking upward must come round.
        node = next(node for node, count in waiting.items() if count)
        walk: dict[str, int] = {}
        while node not in walk:
            walk[node] = len(walk)
            node = next(parent for parent in self.parents[node] if waiting[parent])
        return (node, *reversed(list(walk)[walk[node] :]))


def _reach(start: Iterable[str], neighbours: Mapping[str, tuple[str, ...]]) -> set[str]:
    reached = set(start)
    frontier = list(reached)
    while frontier:
        for node in neighbours[frontier.pop()]:
            if node not in reached:
                reached.add(node)
                frontier.append(node)
    return reached
