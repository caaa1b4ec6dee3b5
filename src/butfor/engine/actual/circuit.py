"""Boolean gates written as clauses. Gates over constants fold away, so a circuit also evaluates."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TypeAlias

Bit: TypeAlias = int
"""A DIMACS literal: its negation is `-bit`."""

TRUE: Bit = 1
FALSE: Bit = -1

_LARGEST_DIAGRAM = 50_000


class Circuit:
    def __init__(self) -> None:
        self.clauses: list[list[Bit]] = [[TRUE]]
        self.size = TRUE
        self._gates: dict[frozenset[Bit], Bit] = {}

    def fresh(self) -> Bit:
        self.size += 1
        return self.size

    def require(self, *options: Bit) -> None:
        """At least one of the options holds."""
        if TRUE not in options:
            self.clauses.append([bit for bit in options if bit != FALSE] or [FALSE])

    def one_of(self, count: int) -> list[Bit]:
        """New bits of which exactly one holds."""
        bits, none_yet = [], TRUE
        for _ in range(count - 1):
            stop = self.fresh()
            bits.append(self.all(none_yet, stop))
            none_yet = self.all(none_yet, -stop)
        return [*bits, none_yet]

    def all(self, *bits: Bit) -> Bit:
        inputs = frozenset(bits) - {TRUE}
        if FALSE in inputs or any(-bit in inputs for bit in inputs):
            return FALSE
        if len(inputs) <= 1:
            return next(iter(inputs), TRUE)
        if inputs not in self._gates:
            gate = self._gates[inputs] = self.fresh()
            self.clauses.extend([-gate, bit] for bit in inputs)
            self.clauses.append([gate, *(-bit for bit in inputs)])
        return self._gates[inputs]

    def any(self, *bits: Bit) -> Bit:
        return -self.all(*(-bit for bit in bits))

    def choose(self, condition: Bit, then: Bit, otherwise: Bit) -> Bit:
        if then == otherwise:
            return then
        return self.any(self.all(condition, then), self.all(-condition, otherwise))

    def at_least(self, terms: Iterable[tuple[int, Bit]], threshold: int) -> Bit:
        """Whether the weights of the bits that hold add up to the threshold or more.

        Both encodings are from Eén and Sörensson, "Translating pseudo-Boolean constraints into
        SAT" (2006). The decision diagram propagates better; the adders are always small.
        """
        positive = []
        for weight, bit in terms:
            if weight < 0:
                weight, bit, threshold = -weight, -bit, threshold - weight
            if bit == TRUE:
                threshold -= weight
            elif bit != FALSE and weight:
                positive.append((weight, bit))
        positive.sort(key=lambda term: -term[0])
        return self._diagram(positive, threshold) or self._adders(positive, threshold)

    def _diagram(self, terms: Sequence[tuple[int, Bit]], threshold: int) -> Bit | None:
        """A node for each term and each amount still needed on reaching it; None if too many."""
        remaining = [*accumulate((weight for weight, _ in reversed(terms)), initial=0)][::-1]
        layers: list[set[int]] = []
        needs, size = {threshold}, 0
        for (weight, _), reachable in zip(terms, remaining, strict=False):
            layers.append({need for need in needs if 0 < need <= reachable})
            needs = layers[-1] | {need - weight for need in layers[-1]}
            size += len(layers[-1])
            if size > _LARGEST_DIAGRAM:
                return None

        below: dict[int, Bit] = {}

        def met(need: int) -> Bit:
            return TRUE if need <= 0 else below.get(need, FALSE)

        for (weight, bit), layer in zip(reversed(terms), reversed(layers), strict=True):
            below = {need: self.any(met(need), self.all(bit, met(need - weight))) for need in layer}
        return met(threshold)

    def _adders(self, terms: Sequence[tuple[int, Bit]], threshold: int) -> Bit:
        """Add the weights in binary, and compare from the lowest place up."""
        enough = TRUE
        carries: list[Bit] = []
        for place in range(sum(weight for weight, _ in terms).bit_length()):
            column = carries + [bit for weight, bit in terms if weight >> place & 1]
            carries = []
            while len(column) > 1:
                first, second, third = [*column[:3], FALSE][:3]
                differ = self.choose(first, -second, second)
                column = [*column[3:], self.choose(differ, -third, third)]
                carries.append(self.choose(differ, third, first))
            digit = column[0] if column else FALSE
            enough = (self.all if threshold >> place & 1 else self.any)(digit, enough)
        return enough
