"""The items of a set, in order, from one process or many."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import count, islice
from typing import TypeAlias

from butfor.errors import ButforError, InputError
from butfor.generator.families import family
from butfor.generator.options import Order
from butfor.generator.spreading import Made, Spread, in_processes, in_turn
from butfor.model.item import Item

_ROWS_IN_A_BATCH = 128
_MOST_EMPTY = 100

_Batch: TypeAlias = tuple[list[list[Made]], ButforError | None]


def items(order: Order) -> Generator[Item, None, None]:
    return finished(order, unchanged)


def finished(
    order: Order, finish: Callable[[Item], Made], spread: Spread | None = None
) -> Generator[Made, None, None]:
    """What `finish` makes of each item. It runs where the item is made, to spare this process."""
    family_size, alone = order.recipe.family_size, order.jobs == 1 and not spread
    size = 1 if alone else max(1, min(_ROWS_IN_A_BATCH, order.n // order.jobs) // family_size)
    numbers = (range(first, first + size) for first in count(order.start // family_size, size))
    spread = spread or (in_turn if alone else partial(in_processes, order.jobs))
    with closing(spread(partial(_batch, order, finish), numbers)) as batches:
        yield from islice(_rows(batches), order.n)


def _batch(order: Order, finish: Callable[[Item], Made], numbers: range) -> _Batch[Made]:
    """An error is handed back with the families before it, as it may lie beyond the set's end."""
    families = []
    try:
        for number in numbers:
            families.append(list(map(finish, family(order.recipe, number, order.start))))
    except ButforError as error:
        return families, error
    return families, None


def _rows(batches: Iterable[_Batch[Made]]) -> Iterator[Made]:
    empty = 0
    for families, error in batches:
        for rows in families:
            empty = 0 if rows else empty + 1
            if empty == _MOST_EMPTY:
                raise InputError("these stories cannot take so much noise at once; lower the count")
            yield from rows
        if error:
            raise error


def unchanged(item: Item) -> Item:
    return item
