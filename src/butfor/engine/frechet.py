"""Bounds on a probability that spans several worlds, from what is known of each world alone.

These are Fréchet's inequalities. They hold however large the model, and for `pn`, `ps` and `pns` of
an unconfounded treatment they are the bounds of Tian and Pearl.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from butfor.engine.terms import Term, sum_within
from butfor.model.events import Event, World
from butfor.model.graph import Graph
from butfor.model.query import Probability

_RARE = 1e-4
"""Dividing by less would magnify round-off past what the bounds may be off by."""

Lookup: TypeAlias = Callable[[Probability], float | None]


def frechet(graph: Graph, terms: Sequence[Term], lookup: Lookup) -> tuple[float, float]:
    return sum_within(terms, lambda probability: _limits(graph, probability, lookup))


def _limits(graph: Graph, probability: Probability, lookup: Lookup) -> tuple[float, float]:
    events, given, do = probability.events, probability.given, probability.do
    changed = {part.variable for event in events + given for part in event.world}
    # Any of the evidence could be kept as a condition in every world. What no change reaches is
    # the most that leaves each world's probability known.
    shared = tuple(
        event
        for event in given
        if not event.world and changed & graph.ancestors(event.variable) <= {event.variable}
    )
    rest = tuple(event for event in given if event not in shared)
    worlds: dict[World, tuple[Event, ...]] = {}
    for event in events + rest:
        worlds[event.world] = (*worlds.get(event.world, ()), event)
    if len(worlds) < 2:
        return 0.0, 1.0
    evidence = lookup(Probability(rest, shared, do)) if rest else 1.0
    if evidence is None or evidence < _RARE:
        return 0.0, 1.0
    chances = [lookup(Probability(some, shared, do)) for some in worlds.values()]
    least = 1 - sum(1 - (chance or 0.0) for chance in chances)
    most = min([evidence, *(chance for chance in chances if chance is not None)])
    return max(least, 0.0) / evidence, most / evidence
