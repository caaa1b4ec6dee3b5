"""The items of a set, in order, from one process or several."""

from __future__ import annotations

import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import count, islice
from typing import TypeAlias

from butfor.errors import ButforError, InputError
from butfor.generator.families import family
from butfor.generator.options import Order, Recipe
from butfor.model.item import Item

_ROWS_IN_A_BATCH = 64
_MOST_EMPTY = 100

_Batch: TypeAlias = tuple[list[list[Item]], ButforError | None]


def items(order: Order) -> Generator[Item, None, None]:
    first = order.start // order.recipe.family_size
    if order.jobs == 1:
        families = (list(family(order.recipe, number, order.start)) for number in count(first))
    else:
        families = _in_parallel(order, first)
    with closing(families):
        yield from islice(_rows(families), order.n)


def _rows(families: Iterator[list[Item]]) -> Iterator[Item]:
    empty = 0
    for rows in families:
        empty = 0 if rows else empty + 1
        if empty == _MOST_EMPTY:
            raise InputError("these stories cannot take so much noise at once; lower the count")
        yield from rows


def _in_parallel(order: Order, first: int) -> Generator[list[Item], None, None]:
    from concurrent.futures import Future, ProcessPoolExecutor

    size = max(1, min(_ROWS_IN_A_BATCH, order.n // order.jobs) // order.recipe.family_size)
    pool = ProcessPoolExecutor(order.jobs, initializer=_begin, initargs=(order.recipe,))
    waiting: deque[Future[_Batch]] = deque()
    try:
        for number in count(first, size):
            waiting.append(pool.submit(_batch, range(number, number + size), order.start))
            # A short queue keeps every process busy, and memory flat however slow the consumer.
            if len(waiting) > order.jobs:
                families, error = waiting.popleft().result()
                yield from families
                if error:
                    raise error
    finally:
        pool.shutdown(cancel_futures=True)


_recipe: Recipe


def _begin(recipe: Recipe) -> None:
    global _recipe
    _recipe = recipe
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed outright cannot shut its pool down."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _batch(numbers: range, start: int) -> _Batch:
    """An error is handed back with the families before it, as it may lie beyond the set's end."""
    families = []
    try:
        for number in numbers:
            families.append(list(family(_recipe, number, start)))
    except ButforError as error:
        return families, error
    return families, None
