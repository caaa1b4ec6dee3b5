"""Variable elimination, on arrays of floats or of polynomials."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import frexp, ldexp, prod
from string import ascii_letters
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from butfor.engine.algebra.polynomial import Polynomial
from butfor.engine.algebra.program import TooLarge
from butfor.errors import LimitError

MAX_TABLE = 1 << 26
"""Entries in one intermediate table: 512 MiB of floats."""
MAX_WORK = 1 << 31
"""Entries visited in all."""
MAX_POLYNOMIAL_WORK = 300_000
"""Products of terms, when the entries are polynomials."""

_ONE_STEP = 256
_MAX_OPERANDS = 8
_RESCALE_EVERY = 8

Scope: TypeAlias = tuple[int, ...]
Table: TypeAlias = NDArray[Any]


@dataclass(frozen=True, slots=True)
class Step:
    """Multiply some tables and sum down to `scope`. The result is numbered after all before it."""

    operands: tuple[int, ...]
    subscripts: str
    scope: Scope
    size: int


def contract(
    scopes: Sequence[Scope], tables: Sequence[Table], keep: Scope = ()
) -> tuple[Table, int]:
    """The product of the tables, summed down to `keep`, as an array and a power of two.

    The power is kept apart so that the probability of much evidence does not underflow.
    """
    steps = plan(tuple(scopes), tuple([table.shape for table in tables]), keep)
    symbolic = any(table.dtype == object for table in tables)
    live: list[Any] = list(tables)
    exponent = work = 0
    for step in steps:
        operands = [live[operand] for operand in step.operands]
        for operand in step.operands:
            live[operand] = None
        if symbolic and any(operand.dtype == object for operand in operands):
            work += _polynomial_work(step, operands)
            if work > MAX_POLYNOMIAL_WORK:
                raise TooLarge
            result = np.asarray(np.einsum(step.subscripts, *operands), dtype=object)
        else:
            result = np.einsum(step.subscripts, *operands, optimize=step.size > 20_000)
        if len(steps) > _RESCALE_EVERY:
            shift = frexp(_magnitude(result))[1]
            if shift < -32:
                result, exponent = np.asarray(result * ldexp(1.0, -shift)), exponent + shift
        live.append(result)
    return live[-1], exponent


def _magnitude(table: Table) -> float:
    if table.dtype == object:
        return max(Polynomial.of(entry).magnitude for entry in table.flat)
    return float(table.max())


def _polynomial_work(step: Step, operands: list[Table]) -> int:
    if step.size > MAX_POLYNOMIAL_WORK:
        raise TooLarge
    lengths = [
        np.reshape([len(getattr(entry, "terms", "1")) for entry in table.flat], table.shape)
        for table in operands
    ]
    return int(np.einsum(step.subscripts, *lengths, dtype=float).sum())


@lru_cache(maxsize=512)
def plan(scopes: tuple[Scope, ...], shapes: tuple[Scope, ...], keep: Scope) -> list[Step]:
    """Steps that always sum out next the variable whose table would be smallest."""
    sizes: dict[int, int] = {}
    holders: dict[int, set[int]] = {}
    neighbours: dict[int, set[int]] = {}
    for number, scope in enumerate(scopes):
        for variable, size in zip(scope, shapes[number], strict=True):
            if variable in sizes:
                holders[variable].add(number)
                neighbours[variable].update(scope)
            else:
                sizes[variable], holders[variable] = size, {number}
                neighbours[variable] = set(scope)
    planner = _Planner(list(scopes), sizes)
    live = set(range(len(scopes)))
    if prod(sizes.values()) > _ONE_STEP:
        size_of = sizes.__getitem__
        weights = {v: prod(map(size_of, near)) for v, near in neighbours.items() if v not in keep}
        queue = [(weight, variable) for variable, weight in weights.items()]
        heapq.heapify(queue)
        while queue:
            weight, variable = heapq.heappop(queue)
            if weights.get(variable) != weight:
                continue
            bucket, near = holders[variable], neighbours[variable]
            gone = {v for v in near if v in weights and holders[v] <= bucket}
            scope = tuple(sorted(near - gone))
            result = planner.add(sorted(bucket), scope)
            live -= bucket
            live.add(result)
            for other in gone:
                del weights[other]
            for other in scope:
                holders[other] -= bucket
                holders[other].add(result)
                around = neighbours[other]
                around.update(scope)
                around -= gone
                if other in weights:
                    weights[other] = weight = prod(map(size_of, around))
                    heapq.heappush(queue, (weight, other))
    planner.add(sorted(live), keep)
    return planner.steps


class _Planner:
    def __init__(self, scopes: list[Scope], sizes: dict[int, int]) -> None:
        self.scopes = scopes
        self.sizes = sizes
        self.steps: list[Step] = []
        self.work = 0

    def add(self, operands: list[int], scope: Scope) -> int:
        scopes = self.scopes
        while len(operands) > _MAX_OPERANDS:
            operands.sort(key=lambda operand: len(scopes[operand]))
            batches = [
                operands[i : i + _MAX_OPERANDS] for i in range(0, len(operands), _MAX_OPERANDS)
            ]
            operands = [
                self.add(batch, tuple({v: 0 for operand in batch for v in scopes[operand]}))
                for batch in batches
            ]
        involved = {variable: 0 for operand in operands for variable in scopes[operand]}
        size = prod(map(self.sizes.__getitem__, involved))
        self.work += size
        if size > MAX_TABLE or self.work > MAX_WORK or len(involved) > len(ascii_letters):
            raise LimitError(
                f"exact inference needs a table of {size:,} entries over {len(involved)} "
                f"variables, and {self.work:,} entries so far; the limits are {MAX_TABLE:,} "
                f"and {MAX_WORK:,}"
            )
        letter = dict(zip(involved, ascii_letters, strict=False)).__getitem__
        inputs = ",".join(["".join(map(letter, scopes[operand])) for operand in operands])
        subscripts = f"{inputs}->{''.join(map(letter, scope))}"
        self.steps.append(Step(tuple(operands), subscripts, scope, size))
        scopes.append(scope)
        return len(scopes) - 1
