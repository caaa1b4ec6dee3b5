"""Writing a probability as a ratio of polynomials in the unknowns."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import frexp, ldexp, prod
from typing import TypeAlias

import numpy as np

from butfor.engine.algebra.polynomial import Polynomial
from butfor.engine.algebra.program import Allowance, Fraction
from butfor.engine.elimination import Scope, Table, contract
from butfor.engine.network import Network
from butfor.engine.posterior import ImpossibleEvidence
from butfor.engine.terms import Term
from butfor.engine.unknowns import Response, Unknowns
from butfor.engine.worlds import Demands, Held, Worlds
from butfor.model.events import Event, Setting

_STEPS = 500_000
_STEPS_PER_VARIABLE = 500
_STEPS_PER_NODE = 15

_Part: TypeAlias = tuple[tuple[int, tuple[int, ...]], ...]
_Scaled: TypeAlias = tuple[Polynomial, int]
"""A polynomial, and the power of two that multiplies it."""


def full_allowance(network: Network) -> Allowance:
    return Allowance(_STEPS + _STEPS_PER_VARIABLE * len(network.names))


class Expander:
    """Raises TooLarge rather than overspend its allowance."""

    def __init__(self, unknowns: Unknowns, allowance: Allowance | None = None) -> None:
        self.allowance = allowance or full_allowance(unknowns.network)
        self.unknowns = unknowns
        self.tables = unknowns.tables
        self.worlds = Worlds(unknowns.network)
        self._values: dict[_Part, _Scaled] = {}
        self._layouts: dict[object, list[_Part] | None] = {}

    def fraction(self, terms: Sequence[Term]) -> tuple[Fraction, list[Polynomial]]:
        """A sum of terms with the same conditions, and what must be positive for those to occur.

        Factors common to the conditions and every term are cancelled before they are multiplied
        out. That is what makes a stated conditional probability linear, and drops idle evidence.
        """
        given, do = terms[0].probability.given, terms[0].probability.do
        below = self._parts(given, do)
        if below is None:
            raise ImpossibleEvidence
        conditions = [self._value(part)[0] for part in below]
        if any(not condition.terms for condition in conditions):
            raise ImpossibleEvidence
        above = [
            (term.weight, parts)
            for term in terms
            if (parts := self._parts(term.probability.events + given, do)) is not None
        ]
        common = set(below).intersection(*(parts for _, parts in above))
        bottom, bottom_exponent = self._product([part for part in below if part not in common])
        top = Polynomial.of(0.0)
        for weight, parts in above:
            value, exponent = self._product([part for part in parts if part not in common])
            top += value * ldexp(weight / bottom.magnitude, exponent - bottom_exponent)
        weights = [term.weight for term in terms]
        least, most = sum(min(w, 0) for w in weights), sum(max(w, 0) for w in weights)
        open_conditions = [c.normalised() for c in conditions if c.constant is None]
        return Fraction(top, bottom.normalised(), least, most), open_conditions

    def total(self, demands: Demands) -> Polynomial:
        """The probability that the demands are met."""
        parts = self.worlds.independent_parts(demands)
        value, exponent = self._product([tuple(part.items()) for part in parts])
        return value * ldexp(1.0, exponent)

    def _parts(self, events: tuple[Event, ...], do: tuple[Setting, ...]) -> list[_Part] | None:
        if not events:
            return []
        if (key := (events, do)) not in self._layouts:
            demands = self.worlds.lay_out(events, do)
            self.allowance.spend(_STEPS_PER_NODE * len(demands or ()))
            self._layouts[key] = (
                None
                if demands is None
                else [tuple(part.items()) for part in self.worlds.independent_parts(demands)]
            )
        return self._layouts[key]

    def _product(self, parts: list[_Part]) -> _Scaled:
        total, exponent = Polynomial.of(1.0), 0
        for part in parts:
            value, power = self._value(part)
            self.allowance.spend(len(total.terms) * len(value.terms))
            total = total * value
            shift = frexp(total.magnitude)[1]
            total, exponent = total * ldexp(1.0, -shift), exponent + power + shift
        return total, exponent

    def _value(self, part: _Part) -> _Scaled:
        if part not in self._values:
            demands = dict(part)
            factors = [self.factor(block, demands) for block in self.worlds.blocks(demands)]
            scopes, tables = zip(*factors, strict=True)
            total, exponent = (
                (tables[0], 0) if scopes == ((),) else contract(scopes, tables, (), self.allowance)
            )
            self._values[part] = Polynomial.of(total.item()), exponent
        return self._values[part]

    def factor(self, block: list[int], demands: Demands) -> tuple[Scope, Table]:
        """The probability of a block's responses, for each state of the nodes that it touches."""
        nodes = self.worlds.nodes
        if len(block) == 1 and self.tables.is_complete(nodes[block[0]].variable):
            return self.sliced(self.tables.array(nodes[block[0]].variable), block[0], demands)
        touched = dict.fromkeys(n for node in block for n in (*nodes[node].free_parents, node))
        scope = tuple(node for node in touched if len(demands[node]) > 1)
        shape = [len(demands[node]) for node in scope]
        self.allowance.spend(_STEPS_PER_NODE * len(block) * prod(shape))
        entries = []
        for states in product(*(demands[node] for node in touched)):
            needs = self.responses(block, dict(zip(touched, states, strict=True)))
            before = self.unknowns.expansions
            entries.append(self.unknowns.probability(needs))
            self.allowance.spend(_STEPS_PER_NODE * len(block) * (self.unknowns.expansions - before))
        symbolic = any(isinstance(entry, Polynomial) for entry in entries)
        return scope, np.array(entries, dtype=object if symbolic else float).reshape(shape)

    def responses(self, block: list[int], states: dict[int, int]) -> list[Response]:
        """What it takes for the nodes of a block to have the given states."""
        responses = []
        for number in block:
            node = self.worlds.nodes[number]
            causes = [p.state if isinstance(p, Held) else states[p] for p in node.parents]
            responses.append(((node.variable, tuple(causes)), states[number]))
        return responses

    def sliced(self, table: Table, number: int, demands: Demands) -> tuple[Scope, Table]:
        """A variable's table, cut down to the states that one of its nodes can meet."""
        scope: list[int] = []
        for source in (*self.worlds.nodes[number].parents, number):
            allowed = (source.state,) if isinstance(source, Held) else demands[source]
            if isinstance(source, Held) or len(allowed) == 1:
                table = np.asarray(table.take(allowed[0], axis=len(scope)))
                continue
            if len(allowed) < table.shape[len(scope)]:
                table = table.take(allowed, axis=len(scope))
            scope.append(source)
        return tuple(scope), table
