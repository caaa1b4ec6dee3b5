"""Sorting statements into rows of tables, which are plain numbers, and everything else."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from math import nan, prod
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from butfor.engine.network import Network
from butfor.errors import LimitError
from butfor.model.events import Setting
from butfor.model.query import Probability
from butfor.model.statements import Stated

MAX_ENTRIES = 1 << 24
_AGREED = 1e-9

Array: TypeAlias = NDArray[np.float64]
Row: TypeAlias = tuple[int, tuple[int, ...]]
"""A variable, and a state for each of its parents."""
Move: TypeAlias = tuple[Stated, float]
"""A statement, and the number that it is read as having."""


class Tables:
    """The rows of unconfounded variables that are stated in full, or but for one entry.

    A row that misses a total of 1 by no more than rounding is mended, and listed in `moves`. One
    that misses it by more is left to `others`, where it is found to clash.
    """

    def __init__(self, network: Network, statements: Iterable[Stated]) -> None:
        self.network = network
        self.rows: dict[int, dict[tuple[int, ...], list[float]]] = {}
        self.others: list[Stated] = []
        self.moves: list[Move] = []
        self.arrays: dict[int, Array] = {}
        """The complete tables that have been asked for so far."""
        self._averaged: dict[tuple[int, tuple[int, ...]], Array] = {}
        entries: dict[Row, list[tuple[int, Stated]]] = {}
        for stated in statements:
            if place := _place(network, stated):
                entries.setdefault(place[0], []).append((place[1], stated))
            else:
                self.others.append(stated)
        for (variable, causes), stated_row in entries.items():
            if row := self._row(network.sizes[variable], stated_row):
                self.rows.setdefault(variable, {})[causes] = row
            else:
                self.others += [stated for _, stated in stated_row]

    def row(self, variable: int, causes: tuple[int, ...]) -> list[float] | None:
        rows = self.rows.get(variable)
        return rows.get(causes) if rows else None

    def is_complete(self, variable: int) -> bool:
        network = self.network
        if variable in self.arrays or variable in network.functions:
            return True
        needed = prod([network.sizes[parent] for parent in network.parents[variable]])
        return len(self.rows.get(variable, ())) == needed

    def array(self, variable: int) -> Array:
        """The table, with an axis for each parent and the last for the variable. Gaps are NaN."""
        if (table := self.arrays.get(variable)) is not None:
            return table
        network = self.network
        shape = [network.sizes[v] for v in (*network.parents[variable], variable)]
        if (size := prod(shape)) > MAX_ENTRIES:
            raise LimitError(
                f"the table of {network.names[variable]} has {size:,} entries; "
                f"the limit is {MAX_ENTRIES:,}"
            )
        rows = self.rows.get(variable, {})
        if variable in network.functions:
            table = (network.functions[variable][..., None] == np.arange(shape[-1])).astype(float)
        elif len(rows) * shape[-1] == size:
            table = np.array([rows[causes] for causes in sorted(rows)]).reshape(shape)
        else:
            table = np.full(shape, nan)
            for causes, row in rows.items():
                table[causes] = row
            return table
        self.arrays[variable] = table
        return table

    def averaged(self, variable: int, kept: tuple[int, ...]) -> Array:
        """The table given only the `kept` parents. The others must be independent of each other
        and of those, and each must be a root or have been averaged over all its own parents.

        Raises FloatingPointError if an entry is too small for a float.
        """
        if (table := self._averaged.get((variable, kept))) is None:
            table, all_parents = self.array(variable), self.network.parents
            for axis, parent in reversed(list(enumerate(all_parents[variable]))):
                if parent not in kept:
                    prior = (
                        self._averaged[parent, ()] if all_parents[parent] else self.array(parent)
                    )
                    with np.errstate(under="raise"):
                        table = prior @ np.moveaxis(table, axis, -2)
            self._averaged[variable, kept] = table
        return table

    def _row(self, size: int, entries: list[tuple[int, Stated]]) -> list[float] | None:
        if size == 2 and len(entries) == 1:
            state, value = entries[0][0], entries[0][1].number.value
            return [1 - value, value] if state else [value, 1 - value]
        first = dict(reversed(entries))
        if len(first) < size - 1 or any(
            abs(stated.number.value - first[state].number.value) > _AGREED
            for state, stated in entries
        ):
            return None
        values = {state: stated.number.value for state, stated in first.items()}
        excess = sum(values.values()) - 1
        if excess > _AGREED or (len(values) == size and excess < -_AGREED):
            slack = sum(stated.number.slack for stated in first.values())
            if abs(excess) > slack + _AGREED or len(first) < len(entries):
                return None
            for state, stated in sorted(first.items()):
                if stated.number.slack:
                    values[state] -= excess * stated.number.slack / slack
                    self.moves.append((stated, values[state]))
            excess = 0.0
        rest = -excess if excess < -1e-15 else 0.0
        return [values.get(state, rest) for state in range(size)]


def _place(network: Network, stated: Stated) -> tuple[Row, int] | None:
    """The row and the state, if this statement is an entry of a table."""
    probability = stated.probability
    if stated.relation != "=" or len(probability.events) != 1 or probability.do:
        return None
    event, index, states = probability.events[0], network.index, network.states
    variable = index[event.variable]
    parents = network.parents[variable]
    if (
        len(probability.given) != len(parents)
        or event.world
        or event.relation != "="
        or variable in network.noises
        or variable in network.functions
    ):
        return None
    causes = [-1] * len(parents)
    for condition in probability.given:
        parent = index[condition.variable]
        if condition.world or condition.relation != "=" or parent not in parents:
            return None
        causes[parents.index(parent)] = states[parent].index(condition.state)
    if -1 in causes:
        return None
    return (variable, tuple(causes)), states[variable].index(event.state)


def meaning(network: Network, probability: Probability) -> Probability:
    """What a statement says. A row holds even if its condition never occurs, as under `do`."""
    events, given = probability.events, probability.given
    variable = network.index[events[0].variable]
    if (
        probability.do
        or variable in network.noises
        or any(event.world or event.variable != events[0].variable for event in events)
        or any(event.world or len(network.allowed(event)) != 1 for event in given)
    ):
        return probability
    conditions = sorted(event.variable for event in given)
    parents = sorted(network.names[parent] for parent in network.parents[variable])
    is_row = conditions == parents or (
        variable in network.functions
        and conditions == sorted(network.model.graph.parents[events[0].variable])
    )
    if not is_row:
        return probability
    settings = (
        Setting(event.variable, network.states[network.index[event.variable]][state])
        for event in given
        for state in network.allowed(event)
    )
    return replace(probability, given=(), do=tuple(settings))
