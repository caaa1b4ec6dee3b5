"""Applies a function to many inputs, in this process or several, and gives the results in order."""

from __future__ import annotations

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import Any, Protocol, TypeVar

Given = TypeVar("Given")
Made = TypeVar("Made")


class Spread(Protocol):
    """It takes only a few inputs ahead, so they may be endless, and memory stays flat."""

    def __call__(
        self, function: Callable[[Given], Made], inputs: Iterable[Given], /
    ) -> Generator[Made, None, None]: ...


def in_turn(
    function: Callable[[Given], Made], inputs: Iterable[Given]
) -> Generator[Made, None, None]:
    yield from map(function, inputs)


def in_processes(
    jobs: int, function: Callable[[Given], Made], inputs: Iterable[Given]
) -> Generator[Made, None, None]:
    from concurrent.futures import Future, ProcessPoolExecutor

    pool = ProcessPoolExecutor(jobs, initializer=_begin, initargs=(function,))
    waiting: deque[Future[Made]] = deque()
    try:
        for given in inputs:
            waiting.append(pool.submit(_apply, given))
            if len(waiting) > jobs:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        pool.shutdown(cancel_futures=True)


_function: Callable[[Any], Any]


def _begin(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed outright cannot shut its pool down."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _apply(given: Any) -> Any:
    return _function(given)
