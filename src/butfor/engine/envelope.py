"""Sound bounds for a model with too many unknowns to write out.

Nodes are summed out from the last effect back to the first cause. Wherever a row is not stated, an
adversary picks the state, knowing everything upstream. No real model can do worse.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from math import inf, log, prod

import numpy as np

from butfor.engine.expansion import Expander
from butfor.engine.knowledge import Knowledge
from butfor.engine.tables import MAX_ENTRIES, Array
from butfor.engine.terms import Term, opposite, sum_within
from butfor.engine.worlds import Demands
from butfor.model.query import Probability

_MAX_FRONTIER = 1 << 20


def envelope(knowledge: Knowledge, terms: Sequence[Term]) -> tuple[float, float]:
    return sum_within(terms, partial(_conditional, Expander(knowledge.unknowns)))


def _conditional(expander: Expander, probability: Probability) -> tuple[float, float]:
    worlds, events, given = expander.worlds, probability.events, probability.given
    rival = (opposite(events[0]),) if len(events) == 1 and given else ()
    top, other = (worlds.lay_out(some + given, probability.do) for some in (events, rival))
    if top is None:
        return 0.0, 0.0
    if other is None:
        return 1.0, 1.0
    tops, others = worlds.independent_parts(top), worlds.independent_parts(other)
    least, most = _log_limits(expander, [part for part in tops if part not in others])
    fewest, commonest = _log_limits(expander, [part for part in others if part not in tops])
    if rival:
        fewest, commonest = np.logaddexp(most, fewest), np.logaddexp(least, commonest)
    low = float(np.exp(min(least - commonest, 0))) if least > -inf else 0.0
    return low, float(np.exp(min(most - fewest, 0))) if fewest > -inf else 1.0


def _log_limits(expander: Expander, parts: list[Demands]) -> tuple[float, float]:
    return (
        sum(_log_extreme(expander, part, greatest=False) for part in parts),
        sum(_log_extreme(expander, part, greatest=True) for part in parts),
    )


def _log_extreme(expander: Expander, demands: Demands, greatest: bool) -> float:
    nodes, network = expander.worlds.nodes, expander.tables.network
    copies = Counter(nodes[node].variable for node in demands)
    waiting = Counter(parent for node in demands for parent in nodes[node].free_parents)
    ready = [node for node in demands if not waiting[node]]
    frontier: list[int] = []
    values, scale = np.ones(()), 0.0
    while ready:
        node = min(ready, key=lambda n: len(set(nodes[n].free_parents).difference(frontier)))
        ready.remove(node)
        variable, parents = nodes[node].variable, nodes[node].free_parents
        axes = [*dict.fromkeys(n for n in (*frontier, *parents) if n != node), node]
        if prod(len(demands[n]) for n in axes) > _MAX_FRONTIER or len(axes) > 30:
            return 0.0 if greatest else -inf
        values = _aligned(values, frontier, axes)
        # Any state outside those demanded is a failure, which the adversary may prefer.
        escapes = len(demands[node]) < network.sizes[variable]
        chosen = values.max(-1) if greatest else values.min(-1) * (not escapes)
        entries = prod(network.sizes[v] for v in (*network.parents[variable], variable))
        if variable in network.functions or (copies[variable] == 1 and entries <= MAX_ENTRIES):
            scope, table = expander.sliced(expander.tables.array(variable), node, demands)
            mean = (_aligned(table, scope, axes) * values).sum(-1)
            chosen = np.where(np.isnan(mean), chosen, mean)
        peak = float(chosen.max())
        if peak <= 0:
            return -inf
        frontier, values, scale = axes[:-1], np.asarray(chosen / peak), scale + log(peak)
        for parent in parents:
            waiting[parent] -= 1
            if not waiting[parent]:
                ready.append(parent)
    return scale


def _aligned(table: Array, scope: Sequence[int], axes: list[int]) -> Array:
    """The table with its axes in the order of `axes`, and of length 1 where it has none."""
    sizes = dict(zip(scope, table.shape, strict=True))
    order = [scope.index(axis) for axis in axes if axis in sizes]
    return table.transpose(order).reshape([sizes.get(axis, 1) for axis in axes])
