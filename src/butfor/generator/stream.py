"""The items of a set, in order, from one process or several."""

from __future__ import annotations

import os
import signal
import threading
from collections import deque
from collections.abc import Generator
from contextlib import closing
from itertools import count, islice

from butfor.errors import ButforError
from butfor.generator.families import family
from butfor.generator.options import Order, Recipe
from butfor.model.item import Item

_ROWS_IN_A_BATCH = 64


def items(order: Order) -> Generator[Item, None, None]:
    first = order.start // order.recipe.family_size
    if order.jobs == 1:
        rows = (row for number in count(first) for row in family(order.recipe, number, order.start))
    else:
        rows = _in_parallel(order, first)
    with closing(rows):
        yield from islice(rows, order.n)


def _in_parallel(order: Order, first: int) -> Generator[Item, None, None]:
    from concurrent.futures import Future, ProcessPoolExecutor

    size = max(1, min(_ROWS_IN_A_BATCH, order.n // order.jobs) // order.recipe.family_size)
    pool = ProcessPoolExecutor(order.jobs, initializer=_begin, initargs=(order.recipe,))
    waiting: deque[Future[tuple[list[Item], Exception | None]]] = deque()
    try:
        for number in count(first, size):
            waiting.append(pool.submit(_batch, range(number, number + size), order.start))
            # A short queue keeps every process busy, and memory flat however slow the consumer.
            if len(waiting) > order.jobs:
                rows, error = waiting.popleft().result()
                yield from rows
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


def _batch(numbers: range, start: int) -> tuple[list[Item], Exception | None]:
    """An error is handed back with the rows before it, since it may lie beyond the set's end."""
    rows: list[Item] = []
    try:
        for number in numbers:
            rows += family(_recipe, number, start)
    except ButforError as error:
        return rows, error
    return rows, None
