"""Mechanisms as lookup tables. A wide one becomes a chain of small gates, not one huge table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from butfor.errors import LimitError
from butfor.model import expressions as e
from butfor.model.events import OPERATORS, State

if TYPE_CHECKING:
    from butfor.engine.network import Network

_GATE_SIZE = 128
_MAX_SIZE = 1 << 18


@dataclass(frozen=True)
class _Piece:
    """Part of an expression: its value for each state of its inputs, which are in rising order."""

    inputs: tuple[int, ...]
    values: NDArray[Any]


def tabulate(
    network: Network, name: str, expression: e.Expression, states: tuple[State, ...]
) -> tuple[tuple[int, ...], NDArray[np.intp]]:
    """A mechanism's inputs and the state it gives for each. Adds any gates to the network."""
    piece = _Tabulator(network, name).piece(expression)
    outcomes = np.zeros(piece.values.shape, dtype=np.intp)
    for index, state in enumerate(states[1:], start=1):
        outcomes[piece.values == state] = index
    return piece.inputs, outcomes


def _exact(number: float) -> NDArray[np.object_]:
    """A Python integer or fraction, so that sums neither round nor overflow."""
    if abs(number) < 1e15 and number == int(number):
        return np.array(int(number), dtype=object)
    from butfor.model.evaluation import rational  # `fractions` is slow to import.

    return np.array(rational(number), dtype=object)


@dataclass(frozen=True)
class _Tabulator:
    network: Network
    name: str

    def piece(self, expression: e.Expression) -> _Piece:
        match expression:
            case e.Variable(name):
                variable = self.network.index[name]
                return _Piece((variable,), np.array(self.network.states[variable]))
            case e.Is(name, state):
                return self._apply(lambda values: values == state, self.piece(e.Variable(name)))
            case e.Constant(value) | e.Normal(value, _):
                return _Piece(
                    (), np.array(value) if isinstance(value, bool | str) else _exact(value)
                )
            case e.Not(operand):
                return self._apply(np.logical_not, self.piece(operand))
            case e.And(operands):
                return self._fold(np.logical_and, [self.piece(part) for part in operands])
            case e.Or(operands):
                return self._fold(np.logical_or, [self.piece(part) for part in operands])
            case e.Compare(left, relation, right):
                return self._apply(OPERATORS[relation], self.piece(left), self.piece(right))
            case e.Sum(terms):
                scaled = [
                    self._apply(
                        partial(np.multiply, _exact(weight), dtype=object), self.piece(term)
                    )
                    for weight, term in terms
                ]
                return self._fold(partial(np.add, dtype=object), [_Piece((), _exact(0)), *scaled])
            case e.IfElse(then, condition, otherwise):
                return self._apply(np.where, *map(self.piece, (condition, then, otherwise)))

    def _fold(self, function: Callable[..., Any], pieces: list[_Piece]) -> _Piece:
        return reduce(lambda left, right: self._apply(function, left, right), pieces)

    def _apply(self, function: Callable[..., Any], *pieces: _Piece) -> _Piece:
        sizes = self.network.sizes
        if prod(sizes[i] for i in {i for piece in pieces for i in piece.inputs}) > _GATE_SIZE:
            pieces = tuple(self._gate(p) if len(p.inputs) > 1 else p for p in pieces)
        inputs = tuple(sorted({i for piece in pieces for i in piece.inputs}))
        if (size := prod(sizes[i] for i in inputs)) > _MAX_SIZE:
            raise LimitError(
                f"the mechanism of {self.name} needs a table of {size:,} entries; "
                f"the limit is {_MAX_SIZE:,}"
            )
        aligned = [
            piece.values.reshape([sizes[i] if i in piece.inputs else 1 for i in inputs])
            for piece in pieces
        ]
        return _Piece(inputs, np.asarray(function(*aligned)))

    def _gate(self, piece: _Piece) -> _Piece:
        values, outcomes = np.unique(piece.values, return_inverse=True)
        gate = self.network.add_gate(
            f"part {len(self.network.names)} of {self.name}",
            piece.inputs,
            outcomes.reshape(piece.values.shape),
        )
        return _Piece((gate,), values)
