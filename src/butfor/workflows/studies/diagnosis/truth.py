"""What is known of a generated item, in the forms that marking needs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from butfor.engine import solve
from butfor.errors import ButforError
from butfor.generator.domain import Domain, built_in_names, find_domain
from butfor.methods.graphing.sketch import Link, Sketch
from butfor.model.item import Item
from butfor.model.model import Model
from butfor.model.notation import parse_model, parse_query
from butfor.model.query import Comparison, Expectation, Probability, Quantity, Query


@dataclass(frozen=True)
class Truth:
    item: Item

    @cached_property
    def model(self) -> Model:
        return parse_model(self.item.model)

    @cached_property
    def query(self) -> Query:
        return parse_query(self.item.query, self.model)

    @property
    def quantity(self) -> Probability | Expectation | None:
        """What is asked for, or set against a limit. A choice has no one quantity."""
        asked = self.query.left if isinstance(self.query, Comparison) else self.query
        if isinstance(asked, Probability | Expectation) and not self.item.options:
            return asked
        return None

    @cached_property
    def nodes(self) -> Mapping[str, str]:
        """The node that each variable counts as.

        A measure and its threshold, such as profit and being profitable, are one node, since a
        reader may fairly list either or both.
        """
        graph, nodes = self.model.graph, {name: name for name in Sketch.of_model(self.model).names}
        for measure in self.model.continuous:
            if len(graph.children[measure]) == 1:
                nodes[measure] = graph.children[measure][0]
        return nodes

    @cached_property
    def edges(self) -> tuple[Link, ...]:
        merged = ((self.nodes[a], self.nodes[b]) for a, b in Sketch.of_model(self.model).edges)
        return tuple(dict.fromkeys(edge for edge in merged if edge[0] != edge[1]))

    @cached_property
    def relevant(self) -> frozenset[str]:
        """The nodes that the question names, and their causes. No other can change the answer."""
        words = re.findall(r"\w+", " ".join((self.item.query, *self.item.option_queries)))
        named = set(words).intersection(self.model.variables)
        return frozenset(self.nodes[name] for name in self.model.graph.ancestors(*named))

    @cached_property
    def bystanders(self) -> tuple[str, ...]:
        """What hearsay says goes with the outcome. They are not in the graph."""
        added = (name for change in self.changes("IV") for name in change["variables"])
        return tuple(name for name in added if name not in self.nodes)

    @cached_property
    def domain(self) -> Domain | None:
        return find_domain(self.item.domain) if self.item.domain in built_in_names() else None

    def changes(self, kind: str) -> list[Mapping[str, Any]]:
        return [each.change for each in self.item.noise if each.type == kind]

    def wordings(self, name: str) -> list[str]:
        """The ways in which the story may speak of a variable."""
        concept = self.domain.concepts.get(name) if self.domain else None
        if concept is None:
            return [name]
        levels = [" ".join(concept.levels.values())] if name in self.model.categories else []
        return [name, concept.phrase, *levels]

    def with_premise(self, overruling: bool) -> Model | None:
        """The model if the question's own number overruled the story's, or were passed over."""
        for change in self.changes("QP"):
            before, after = (change[side].split("\n") for side in ("before", "after"))
            rest = [line for line in self.item.model.split("\n") if line not in before + after]
            return parse_model("\n".join(rest + (after if overruling else before)))
        return None


def span(model: Model, quantity: Quantity) -> tuple[float, float] | None:
    """The least and the greatest value, if the engine finds any."""
    try:
        answer = solve(model, quantity)
    except ButforError:
        return None
    return None if answer.low is None or answer.high is None else (answer.low, answer.high)
