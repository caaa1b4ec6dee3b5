"""The common case, kept lean: one world, and a complete table for every variable that matters."""

from __future__ import annotations

from typing import Any

import numpy as np

from butfor.engine.elimination import Scope, Table, contract
from butfor.engine.tables import Tables
from butfor.model.query import Probability

_ALL = slice(None)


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

    scopes: list[Scope] = []
    factors: list[Table] = []
    for variable in sorted(network.ancestors([target, *known], cut=forced).difference(forced)):
        if not tables.is_complete(variable):
            return None
        table, scope = tables.array(variable), (*network.parents[variable], variable)
        if not known.keys().isdisjoint(scope):
            table = table[tuple([known.get(v, _ALL) for v in scope])]
            scope = tuple([v for v in scope if v not in known])
        if scope:
            scopes.append(scope)
            factors.append(table)
        elif table <= 0:
            raise ImpossibleEvidence
    weights: list[float] = np.asarray(contract(scopes, factors, (target,))[0]).tolist()
    if (total := sum(weights)) <= 0:
        raise ImpossibleEvidence
    return sum([weights[state] for state in network.allowed(event)]) / total
