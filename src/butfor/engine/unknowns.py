"""The numbers that describe a structural model, as far as any probability can depend on them.

A *response* is the state that a variable takes when its parents are set to given states. Every
probability, in any number of worlds, is a polynomial in the probabilities of sets of responses.
Two choices make that polynomial unique, so that whatever can cancel does: a response in its first
state is written as one less the others, and responses that share no noise are written as a product
(the Moebius parameters of Drton and Richardson, 2008, extended across worlds).
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import TypeAlias

from butfor.engine.algebra.polynomial import Point, Polynomial
from butfor.engine.algebra.program import TooLarge
from butfor.engine.partition import linked_groups
from butfor.engine.tables import Row, Tables
from butfor.model.events import Setting
from butfor.model.query import Probability

Response: TypeAlias = tuple[Row, int]
Responses: TypeAlias = tuple[Response, ...]
"""Sorted, and with no row twice."""
Clique: TypeAlias = frozenset[Row]

_MAX_CLIQUE = 256
_MAX_CELLS = 1_024
_MAX_TERMS = 1_024


class Unknowns:
    """Gives a number to each set of responses whose probability the tables do not hold."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.network = tables.network
        self.meanings: list[Responses] = []
        self.fixed: Mapping[int, float] = {}
        self._numbers: dict[Responses, int] = {}
        self._cache: dict[Responses, Polynomial | float] = {}

    def fork(self, fixed: Mapping[int, float]) -> Unknowns:
        """A copy in which some unknowns have values. What it goes on to number stays its own."""
        fork = Unknowns(self.tables)
        fork.meanings, fork._numbers, fork.fixed = self.meanings.copy(), self._numbers.copy(), fixed
        return fork

    @property
    def expansions(self) -> int:
        """How many sets of responses have been written out so far."""
        return len(self._cache)

    def probability(self, responses: Iterable[Response]) -> Polynomial | float:
        """The probability that all the responses hold at once."""
        states: dict[Row, int] = {}
        for row, state in responses:
            stated = self.tables.row(*row)
            if stated and stated[state] == 1:
                continue
            if states.setdefault(row, state) != state or (stated and stated[state] == 0):
                return 0.0
        return self._joint(tuple(sorted(states.items())))

    def _joint(self, responses: Responses) -> Polynomial | float:
        if (known := self._cache.get(responses)) is None:
            known = self._cache[responses] = self._expand(responses)
        return known

    def _expand(self, responses: Responses) -> Polynomial | float:
        if not responses:
            return 1.0
        if len(responses) == 1 and (stated := self.tables.row(*responses[0][0])):
            return stated[responses[0][1]]
        if self._size(row for row, state in responses if not state) > _MAX_TERMS:
            raise TooLarge
        groups = linked_groups(responses, lambda response: self.network.ties(response[0][0]))
        if len(groups) > 1:
            return prod((self._joint(tuple(group)) for group in groups), start=1.0)
        for place, (row, state) in enumerate(responses):
            if state == 0:
                before, after = responses[:place], responses[place + 1 :]
                total = self._joint(before + after)
                for other in range(1, self.network.sizes[row[0]]):
                    total = total - self.probability((*before, (row, other), *after))
                return total
        number = self._numbers.setdefault(responses, len(self.meanings))
        if number == len(self.meanings):
            self.meanings.append(responses)
        return self.fixed[number] if number in self.fixed else Polynomial.unknown(number)

    def cliques(self, unknowns: Iterable[int]) -> tuple[set[Clique], set[Row]]:
        """Sets of rows whose joint distributions must exist, and the rows where that is not enough.

        Distributions on the cliques of a chordal graph that agree where they overlap are the
        margins of one distribution (Vorob'ev, 1962). One hidden cause can produce any such; several
        cannot, and cliques too large to write out are left out.
        """
        contexts = sorted({tuple(row for row, _ in self.meanings[u]) for u in unknowns})
        cliques: set[Clique] = set()
        loose: set[Row] = set()
        for group in linked_groups(contexts, lambda context: context):
            rows = {row for context in group for row in context}
            chosen = self._triangulate(group)
            common = set.intersection(*(set(self.network.ties(variable)) for variable, _ in rows))
            if chosen is None or not common:
                loose |= rows
            cliques.update(self._largest_affordable(group) if chosen is None else chosen)
        return cliques, loose

    def cells(self, cliques: Iterable[Clique]) -> list[Polynomial]:
        """The probability of each joint outcome of each clique, none of which can be negative."""
        cells = []
        for rows in sorted(map(sorted, cliques)):
            sizes = [self.network.sizes[variable] for variable, _ in rows]
            if sizes != [2]:
                outcomes = product(*map(range, sizes))
                cells += [self.probability(zip(rows, states, strict=True)) for states in outcomes]
        return [Polynomial.of(cell) for cell in cells]

    def neutral(self, unknowns: Iterable[int], given: Point) -> Point:
        """`given`, extended: an open row is even, and responses are independent."""
        return {
            unknown: given[unknown]
            if unknown in given
            else prod(self.margin(response, given) for response in self.meanings[unknown])
            for unknown in unknowns
        }

    def margin(self, response: Response, point: Point) -> float:
        """The probability of one response at a point, or an even share if that does not say."""
        row, state = response
        if stated := self.tables.row(*row):
            return stated[state]
        size = self.network.sizes[row[0]]
        if state == 0:
            return 1 - sum(self.margin((row, other), point) for other in range(1, size))
        number = self._numbers.get((response,), -1)
        return self.fixed.get(number, point.get(number, 1 / size))

    def as_probability(self, responses: Sequence[Response]) -> Probability:
        """The probability of some responses, as it would be stated."""
        network = self.network
        events = []
        for (variable, causes), state in responses:
            parents = list(map(network.event, network.parents[variable], causes))
            if len(responses) == 1 and variable not in network.noises:
                return Probability((network.event(variable, state),), tuple(parents))
            world = tuple(Setting(parent.variable, parent.state) for parent in parents)
            events.append(network.event(variable, state, world))
        return Probability(tuple(events))

    def _size(self, rows: Iterable[Row]) -> int:
        return prod(self.network.sizes[variable] for variable, _ in rows)

    def _triangulate(self, contexts: list[tuple[Row, ...]]) -> list[Clique] | None:
        neighbours: dict[Row, set[Row]] = {}
        for context in contexts:
            for row in context:
                neighbours.setdefault(row, set()).update(context)
        cliques: list[Clique] = []
        cells = 0
        while neighbours:
            row = min(neighbours, key=lambda row: len(neighbours[row]))
            clique = frozenset(neighbours.pop(row))
            if not any(clique <= earlier for earlier in cliques):
                cliques.append(clique)
                cells += self._size(clique)
            if self._size(clique) > _MAX_CLIQUE or cells > _MAX_CELLS:
                return None
            for other in clique - {row}:
                neighbours[other] = (neighbours[other] | clique) - {row}
        return cliques

    def _largest_affordable(self, contexts: list[tuple[Row, ...]]) -> list[Clique]:
        """Some of the contexts, taken as they are. Smaller ones stand in for those too large."""
        limit = _MAX_CLIQUE
        while True:
            kept: list[Clique] = []
            cells = 0
            for context in sorted(contexts, key=len, reverse=True):
                size = self._size(context)
                if size <= limit and not any(larger.issuperset(context) for larger in kept):
                    kept.append(frozenset(context))
                    cells += size
                    if cells > 2 * _MAX_CELLS:
                        break
            else:
                return kept
            limit //= 2
