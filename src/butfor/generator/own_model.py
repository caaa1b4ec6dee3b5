"""A user's own model in place of the first three stages. Stories tell parts of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random

from butfor.errors import InputError
from butfor.files import PathLike
from butfor.generator.domain import Concept, Scene, identifier
from butfor.generator.graphs import Skeleton
from butfor.generator.story import Node, Table
from butfor.model.formats import load
from butfor.model.formats.complete_tables import Untabled, complete_tables
from butfor.model.graph import Graph
from butfor.model.model import Model

_MOST_ENTRIES = 128
_HIDDEN = ("an outside influence", "a background condition", "a shared history")
_BYSTANDERS = ("be logged on a Monday", "have an even file number", "be kept in a blue folder")


@dataclass(frozen=True)
class OwnModel:
    name: str
    scene: Scene
    graph: Graph
    nodes: Mapping[str, Node]
    closures: Mapping[str, frozenset[str]]
    """Each variable that a story can hold, with all its causes."""

    @classmethod
    def of(cls, source: Model | PathLike, most_nodes: int) -> OwnModel:
        model = source if isinstance(source, Model) else load(str(source))
        origin = "the model" if isinstance(source, Model) else str(source)
        try:
            tables = complete_tables(model)
        except Untabled as error:
            raise InputError(
                f"cannot make stories of {origin}: they need complete tables, and {error.args[0]}"
            ) from None
        graph = model.graph
        nodes = {name: _node(model, name, tables[name]) for name in graph.order}
        small = {n for n in nodes if len(tables[n]) * len(model.states(n)) <= _MOST_ENTRIES}
        closures = {
            name: frozenset(causes)
            for name in graph.order
            if len(causes := graph.ancestors(name)) <= most_nodes and causes <= small
        }
        if not any(len(closure) > 1 for closure in closures.values()):
            raise InputError(
                f"cannot make stories of {origin}: it has no effect that, with all its causes, "
                f"fits in {most_nodes} nodes and tables of {_MOST_ENTRIES} entries"
            )
        hidden = tuple(noun for noun in _HIDDEN if identifier(noun) not in nodes)
        scene = Scene("case", "cases", False, "from one population", hidden, _BYSTANDERS)
        name = "model" if isinstance(source, Model) else Path(source).name.partition(".")[0]
        return cls(name, scene, graph, nodes, closures)

    def draw(self, rng: Random, size: int) -> tuple[Skeleton, dict[str, Node]]:
        """A connected part of about `size` nodes, with all their causes, so no table changes."""
        closures = self.closures
        effects = [name for name, closure in closures.items() if len(closure) > 1]
        outcome = rng.choice([name for name in effects if len(closures[name]) <= size] or effects)
        part = closures[outcome]
        treatment = rng.choice([name for name in closures if name in part and name != outcome])
        while more := [
            c for c in closures.values() if c & part and len(part) < len(c | part) <= size
        ]:
            part |= rng.choice(more)
        nodes = {name: self.nodes[name] for name in closures if name in part}
        edges = tuple((cause, name) for name, node in nodes.items() for cause in node.parents)
        return Skeleton("given", Graph(tuple(nodes), edges), treatment, outcome), nodes


def _node(model: Model, name: str, table: Mapping[tuple[bool | str, ...], list[float]]) -> Node:
    levels = {state: f'have "{name}" at "{state}"' for state in model.categories.get(name, ())}
    concept = Concept(f'"{name}"', f'be marked "{name}"', levels)
    # Twelve places drop the float error in an entry that was found as one less the others.
    rows = {row: tuple(round(each, 12) for each in chances) for row, chances in table.items()}
    parents = model.graph.parents[name]
    return Node(name, concept, model.states(name), parents, Table(parents, rows))
