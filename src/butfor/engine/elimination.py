"""Variable elimination, on arrays of floats or of polynomials."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from itertools import chain
from math import frexp, ldexp, log, prod
from string import ascii_letters
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from butfor.engine.algebra.polynomial import Polynomial
from butfor.engine.algebra.program import Allowance
from butfor.errors import LimitError

MAX_TABLE = 1 << 26
"""Entries in one intermediate table: 512 MiB of floats."""
MAX_WORK = 1 << 31
"""Entries visited in all."""

_LETTERS = "".join(sorted(ascii_letters))
_ONE_STEP = 256
"""So few joint states are summed in one call, as a call costs more than their arithmetic."""
_ONE_SYMBOLIC_STEP = 16
_WORK_PER_VARIABLE = 300
_LARGE_STEP = 16_384
_MAX_OPERANDS = 12
_MAX_AXES = 32
_RESCALE_AFTER = 12
_TINY = 1e-150
"""What underflow takes from a result above this is lost far beyond its last digit."""

Scope: TypeAlias = tuple[int, ...]
Table: TypeAlias = NDArray[Any]
Step: TypeAlias = tuple[list[int], str, int]
"""Which tables to multiply, the subscripts that sum them down, and how many entries that visits.

Each result is numbered after all the tables and results before it.
"""


class Plan(NamedTuple):
    steps: list[Step]
    order: list[int]
    """The variables, as they are summed out."""


def contract(
    scopes: Sequence[Scope],
    tables: Sequence[Table],
    keep: Scope = (),
    allowance: Allowance | None = None,
) -> tuple[Table, int]:
    """The product of the tables, summed down to `keep`, as an array and a power of two.

    The power is kept apart so that the probability of much evidence does not underflow. Tables
    that hold polynomials need an allowance.
    """
    shapes = tuple([table.shape for table in tables])
    steps = plan(tuple(scopes), shapes, keep, _ONE_SYMBOLIC_STEP if allowance else _ONE_STEP).steps
    symbolic = allowance is not None and any(table.dtype.hasobject for table in tables)
    rescale = symbolic and len(tables) > _RESCALE_AFTER
    live: list[Any] = list(tables)
    exponent = 0
    for numbers, subscripts, size in steps:
        operands = [live[number] for number in numbers]
        if allowance and any(operand.dtype.hasobject for operand in operands):
            allowance.spend(size)
            allowance.spend(_products(subscripts, operands))
            result = np.asarray(np.einsum(subscripts, *operands), dtype=object)
        elif size < _LARGE_STEP:
            result = np.einsum(subscripts, *operands)
        else:
            result = np.einsum(subscripts, *operands, optimize=True)
            for number in numbers:
                live[number] = None
        if rescale and len(numbers) > 1 and (shift := frexp(_magnitude(result))[1]) < -32:
            result, exponent = np.asarray(result * ldexp(1.0, -shift)), exponent + shift
        live.append(result)
    if not symbolic and _magnitude(live[-1]) < _TINY and _can_underflow(tables):
        return _without_underflow(tables, steps)
    return live[-1], exponent


def _can_underflow(tables: Sequence[Table]) -> bool:
    return sum(log(table.min(initial=1.0, where=table > 0)) for table in tables) < log(1e-300)


def _without_underflow(tables: Sequence[Table], steps: Sequence[Step]) -> tuple[Table, int]:
    """The same steps, slowly, with a power of two for each entry.

    One power for a whole table is not enough: a thousand signs of one state make the others
    vanish beside it, though the next thousand signs may bring them back.
    """
    live: dict[int, tuple[Table, Table]] = dict(enumerate(map(np.frexp, tables)))
    for result, (numbers, subscripts, _) in enumerate(steps, start=len(tables)):
        words, kept = subscripts.split("->")
        axes = "".join(dict.fromkeys(kept + words.replace(",", "")))
        digits: Table = np.ones(())
        powers: Table = np.zeros((), dtype=np.int32)
        for number, word in zip(numbers, words.split(","), strict=True):
            reorder = f"{word}->{''.join(axis for axis in axes if axis in word)}"
            spread = tuple(slice(None) if axis in word else None for axis in axes)
            factor, power = (np.einsum(reorder, part)[spread] for part in live.pop(number))
            digits, powers = digits * factor, powers + power
        summed = tuple(range(len(kept), len(axes)))
        digits, common = _common_power(digits, powers, summed)
        digits, powers = np.frexp(digits.sum(summed))
        live[result] = digits, np.where(digits > 0, powers + common.squeeze(summed), 0)
    digits, common = _common_power(*live.popitem()[1], None)
    return digits, common.item() if digits.any() else 0


def _common_power(digits: Table, powers: Table, axes: Scope | None) -> tuple[Table, Table]:
    """The entries as multiples of the greatest power along the axes, and that power."""
    common = np.max(powers, axes, keepdims=True, initial=-(1 << 30), where=digits > 0)
    return np.asarray(np.ldexp(digits, powers - common)), common


def _magnitude(table: Table) -> float:
    if table.dtype.hasobject:
        return max(Polynomial.of(entry).magnitude for entry in table.flat)
    # Callers ask only whether all entries are small, and the first is quick to get.
    return first if (first := float(table.item(0))) > 1e-9 else float(table.max())


def _products(subscripts: str, operands: list[Table]) -> int:
    """How many products of terms a step on polynomials will form."""
    lengths = [
        np.reshape(
            [len(entry.terms) if isinstance(entry, Polynomial) else 1.0 for entry in table.flat],
            table.shape,
        )
        for table in operands
    ]
    return int(np.einsum(subscripts, *lengths, dtype=float).sum())


@lru_cache(maxsize=64)
def plan(
    scopes: tuple[Scope, ...], shapes: tuple[Scope, ...], keep: Scope, one_step: int = 1
) -> Plan:
    """The steps, in the first order that proves cheap enough.

    On small networks planning takes longer than the arithmetic. So each variable is a character
    and each scope a string, which is also the form that `einsum` wants.
    """
    sizes = dict(zip(chain(*scopes), chain(*shapes), strict=True))
    variables = [*sorted(sizes.keys() - keep), *keep]
    alphabet = _LETTERS + "".join(map(chr, range(256, 256 + len(variables) - len(_LETTERS))))
    letter = dict(zip(variables, alphabet, strict=False)).__getitem__
    words = ["".join(map(letter, scope)) for scope in scopes]
    size_of = dict(zip(alphabet, map(sizes.__getitem__, variables), strict=False)).__getitem__
    summed, kept = alphabet[: len(sizes) - len(keep)], "".join(map(letter, keep))
    fits_alphabet = len(variables) <= len(_LETTERS)
    if fits_alphabet and (quick := _in_order(words[:], size_of, summed, kept, one_step)):
        return Plan(quick, variables[: len(summed)])
    steps = _Steps(words, size_of)
    order = _smallest_first(steps, kept)
    return Plan(
        steps.steps, list(map(dict(zip(alphabet, variables, strict=False)).__getitem__, order))
    )


def _in_order(
    words: list[str], size_of: Callable[[str], int], summed: str, kept: str, one_step: int
) -> list[Step] | None:
    """Sums out causes before their effects. Gives up once a better order would be worth finding."""
    buckets: defaultdict[str, list[int]] = defaultdict(list)
    for number, word in enumerate(words):
        buckets[min(word) if word else "~"].append(number)
    steps: list[Step] = []
    allowance = _WORK_PER_VARIABLE * len(summed)
    remaining = prod(map(size_of, summed + kept))
    for name in summed:
        if remaining <= one_step:
            break
        remaining //= size_of(name)
        bucket = buckets.pop(name)
        inputs = ",".join([words[number] for number in bucket])
        names = "".join(sorted(set(inputs))).lstrip(",")
        size = prod(map(size_of, names))
        allowance -= size
        if allowance < 0 or len(bucket) > _MAX_OPERANDS:
            return None
        buckets[names[1:2] or "~"].append(len(words))
        words.append(names[1:])
        steps.append((bucket, f"{inputs}->{names[1:]}", size))
    rest = list(chain(*buckets.values()))
    if len(rest) > _MAX_OPERANDS:
        return None
    return [*steps, (rest, f"{','.join([words[number] for number in rest])}->{kept}", remaining)]


def _smallest_first(steps: _Steps, kept: str) -> list[str]:
    """Always sums out next the variable whose table would be smallest. Returns the order."""
    size_of = steps.size_of
    unused = set(range(len(steps.words)))
    holders: defaultdict[str, list[int]] = defaultdict(list)
    neighbours: defaultdict[str, set[str]] = defaultdict(set)
    for number, word in enumerate(steps.words):
        for name in word:
            holders[name].append(number)
            neighbours[name].update(word)
    weights = {n: prod(map(size_of, near)) for n, near in neighbours.items() if n not in kept}
    queue = sorted(zip(weights.values(), weights, strict=True))
    order = []
    while weights:
        weight, name = heappop(queue)
        if weights.get(name) != weight:
            continue
        # A neighbour that touches nothing further costs no more to sum out in the same step.
        near = neighbours[name]
        gone = sorted([n for n in near if n in weights and neighbours[n] <= near])
        bucket = unused.intersection(chain(*map(holders.__getitem__, gone)))
        near.difference_update(gone)
        result = steps.add(sorted(bucket), "".join(sorted(near)), weight)
        unused -= bucket
        unused.add(result)
        order += gone
        for other in gone:
            del weights[other]
        for other in near:
            holders[other].append(result)
            if other in weights:
                around = neighbours[other]
                around |= near
                around.difference_update(gone)
                weights[other] = weight = prod(map(size_of, around))
                heappush(queue, (weight, other))
    steps.add(sorted(unused), kept)
    return order


class _Steps:
    def __init__(self, words: list[str], size_of: Callable[[str], int]) -> None:
        self.words = words
        self.size_of = size_of
        self.steps: list[Step] = []
        self.work = 0

    def add(self, operands: list[int], result: str, size: int = 0) -> int:
        words = self.words
        while len(operands) > _MAX_OPERANDS:
            operands.sort(key=lambda operand: len(words[operand]))
            starts = range(0, len(operands), _MAX_OPERANDS)
            batches = [operands[start : start + _MAX_OPERANDS] for start in starts]
            operands = [self.add(batch, self._union(batch)) for batch in batches]
        size = size or prod(map(self.size_of, self._union(operands)))
        self.work += size
        subscripts = f"{','.join([words[operand] for operand in operands])}->{result}"
        if size > MAX_TABLE or self.work > MAX_WORK or not subscripts.isascii():
            names = self._union(operands)
            if size > MAX_TABLE or self.work > MAX_WORK or len(names) > _MAX_AXES:
                raise LimitError(
                    f"exact inference needs a table of {size:,} entries over {len(names)} "
                    f"variables, and at least {self.work:,} in all; the limits are "
                    f"{MAX_TABLE:,} and {MAX_WORK:,}"
                )
            subscripts = subscripts.translate(str.maketrans(names, ascii_letters[: len(names)]))
        self.steps.append((operands, subscripts, size))
        words.append(result)
        return len(words) - 1

    def _union(self, operands: list[int]) -> str:
        return "".join(sorted(set().union(*[self.words[operand] for operand in operands])))
