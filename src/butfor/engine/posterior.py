"""The common case, kept lean: one world, and a complete table for every variable that matters."""

from __future__ import annotations

from typing import Any

import numpy as np

from butfor.engine.elimination import Scope, Table, contract
from butfor.engine.tables import Tables
from butfor.model.query import Probability

_ALL = slice(None)
_FEW_VARIABLES = 10


class ImpossibleEvidence(Exception):
    """The conditions of a query have probability 0 in every model that fits."""


def posterior(tables: Tables, probability: Probability) -> float | None:
    """The probability of one event, or None if this is not the common case."""
    network = tables.network
    index, states = network.index, network.states
    if len(probability.events) != 1 or probability.events[0].world:
        return None
    event = probability.events[0]
    target = index[event.variable]
    forced = {index[s.variable]: states[index[s.variable]].index(s.state) for s in probability.do}
    known: dict[int, Any] = dict(forced)
    for condition in probability.given:
        variable = index[condition.variable]
        if condition.world or condition.relation != "=" or variable in known:
            return None
        known[variable] = states[variable].index(condition.state)
    if target in known:
        return None

    try:
        factors = _factors(tables, target, dict(known), forced, len(states) > _FEW_VARIABLES)
    except FloatingPointError:
        factors = _factors(tables, target, known, forced, fold=False)
    if factors is None:
        return None
    weights: list[float] = contract(*factors, (target,))[0].tolist()
    if (total := sum(weights)) <= 0:
        raise ImpossibleEvidence
    return sum([weights[state] for state in network.allowed(event)]) / total


def _factors(
    tables: Tables, target: int, known: dict[int, Any], forced: dict[int, int], fold: bool
) -> tuple[list[Scope], list[Table]] | None:
    """The tables of the variables that matter, cut down to what is known."""
    all_parents = tables.network.parents
    reached = {target, *known}
    entangled = reached.copy()
    relevant = list(reached.difference(forced))
    for variable in relevant:
        for parent in all_parents[variable]:
            if parent in reached:
                entangled.add(parent)
            else:
                reached.add(parent)
                relevant.append(parent)
    if not all(map(tables.is_complete, reached.difference(forced, tables.arrays))):
        return None

    # A tree of causes that reaches the rest by one edge has the same effect in every query, so it
    # is summed into its child's table once.
    folded: set[int] = set()
    scopes: list[Scope] = []
    factors: list[Table] = []
    for variable in sorted(relevant):
        parents = all_parents[variable]
        if folded.isdisjoint(parents):
            table = tables.array(variable)
        else:
            parents = tuple([parent for parent in parents if parent not in folded])
            table = tables.averaged(variable, parents)
        if fold and not parents and variable not in entangled:
            folded.add(variable)
            continue
        scope = (*parents, variable)
        if not known.keys().isdisjoint(scope):
            table = table[tuple([known.get(v, _ALL) for v in scope])]
            scope = tuple([v for v in scope if v not in known])
        if scope == (variable,) != (target,) and np.count_nonzero(table) == 1:
            # A variable that can have only one state is as good as observed.
            known[variable] = int(table.argmax())
        elif scope:
            scopes.append(scope)
            factors.append(table)
        elif table <= 0:
            raise ImpossibleEvidence
    return scopes, factors
