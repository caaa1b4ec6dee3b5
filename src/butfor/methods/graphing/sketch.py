"""What has been drawn from a story: variables, edges and numbers, none of them checked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from random import Random
from typing import Any, TypeAlias

from butfor.model.graph import CycleError, Graph
from butfor.model.model import Model
from butfor.model.notation import write_statement
from butfor.model.statements import Mechanism, Stated

Link: TypeAlias = tuple[str, str]
"""A cause and its effect."""


@dataclass(frozen=True)
class Variable:
    name: str
    meaning: str = ""
    latent: bool = False
    value: str = ""
    """What the question observes of it, or does to it."""


@dataclass(frozen=True)
class Sketch:
    variables: tuple[Variable, ...]
    edges: tuple[Link, ...] = ()
    numbers: tuple[str, ...] = ()
    """Probabilities and rules, a line each, meant to be in the notation."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @classmethod
    def of_model(cls, model: Model) -> Sketch:
        """The truth. Each `<->` becomes a latent variable with two edges."""
        variables = [Variable(name, latent=name in model.latent) for name in model.variables]
        edges = list(dict.fromkeys(model.graph.edges))
        for left, right in dict.fromkeys(model.graph.confounded):
            hidden = f"common_cause_of_{left}_and_{right}"
            variables.append(Variable(hidden, latent=True))
            edges += [(hidden, left), (hidden, right)]
        numbers = (each for each in model.statements if isinstance(each, Stated | Mechanism))
        return cls(tuple(variables), tuple(edges), tuple(map(write_statement, numbers)))

    def with_shuffled_names(self, random: Random) -> Sketch:
        """The same shape of graph, with every name moved to another node."""
        names = random.sample(self.names, len(self.names))
        moved = dict(zip(names, names[1:] + names[:1], strict=True))
        return replace(self, edges=tuple((moved[a], moved[b]) for a, b in self.edges))

    def to_steps(self) -> dict[str, Any]:
        return {
            "variables": [asdict(variable) for variable in self.variables],
            "graph": [list(edge) for edge in self.edges],
            "numbers": list(self.numbers),
        }

    @classmethod
    def from_steps(cls, steps: Mapping[str, Any]) -> Sketch:
        variables = tuple(Variable(**each) for each in steps["variables"])
        edges = tuple((cause, effect) for cause, effect in steps["graph"])
        return cls(variables, edges, tuple(steps["numbers"]))


def cycle_in(links: Iterable[Link]) -> tuple[str, ...]:
    """The names along one cycle, or nothing."""
    edges = tuple(links)
    try:
        Graph(tuple(dict.fromkeys(name for edge in edges for name in edge)), edges)
    except CycleError as error:
        return error.cycle
    return ()


def without_cycles(surest_first: Iterable[Link]) -> tuple[Link, ...]:
    """Each link that closes no cycle with the surer ones."""
    kept: list[Link] = []
    for link in dict.fromkeys(surest_first):
        if not cycle_in((*kept, link)):
            kept.append(link)
    return tuple(kept)
