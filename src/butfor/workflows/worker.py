"""Runs a server's work in a second process, which, unlike a thread, can be stopped on time."""

from __future__ import annotations

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

import anyio
from anyio import to_thread

from butfor.errors import ButforError, LimitError

T = TypeVar("T")

_START_SECONDS = 600
"""For starting and preparing. The reader's first use downloads its encoder."""
_GRACE_SECONDS = 1.0
_POLL_SECONDS = 0.1


class WorkerError(Exception):
    """The work failed for a reason other than its input."""


class Worker:
    """One process, kept warm between jobs and replaced after a job that had to be stopped."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._turn = anyio.Lock()
        self._running: tuple[BaseProcess, Connection] | None = None
        self._prepared: set[Callable[[], object]] = set()

    async def run(self, job: Callable[[], T], prepare: Callable[[], object] = tuple) -> T:
        """What `job` returns or raises. Both functions must pickle.

        `prepare` runs once in each process, outside the time limit.
        """
        async with self._turn:
            if prepare not in self._prepared:
                await self._exchange(prepare, _START_SECONDS)
                self._prepared.add(prepare)
            return await self._exchange(job, self.seconds)

    def stop(self) -> None:
        if self._running:
            process, pipe = self._running
            process.kill()
            process.join()
            pipe.close()
        self._running = None
        self._prepared.clear()

    async def _exchange(self, job: Callable[[], T], seconds: float) -> T:
        pipe = self._pipe()
        result: T | Exception
        try:
            with anyio.fail_after(seconds):
                await to_thread.run_sync(pipe.send, job)
                while not await to_thread.run_sync(pipe.poll, _POLL_SECONDS):
                    pass
            result = pipe.recv()
        except TimeoutError:
            self.stop()
            raise LimitError(
                f"the work was stopped after {seconds:g} seconds; --time-limit allows more"
            ) from None
        except (EOFError, OSError):
            self.stop()
            raise WorkerError("the process that does the work ended") from None
        except anyio.get_cancelled_exc_class():
            with anyio.CancelScope(shield=True):
                await to_thread.run_sync(self._abandon, pipe)
            raise
        if isinstance(result, Exception):
            raise result
        value: T = result
        return value

    def _abandon(self, pipe: Connection) -> None:
        """Nobody wants the result. A job that is nearly done is cheaper to wait for than to end."""
        with suppress(EOFError, OSError):
            if pipe.poll(_GRACE_SECONDS):
                pipe.recv()
                return
        self.stop()

    def _pipe(self) -> Connection:
        if self._running is None:
            context = multiprocessing.get_context("spawn")  # Forking a threaded server is unsafe.
            ours, theirs = context.Pipe()
            process = context.Process(target=partial(_serve, theirs), daemon=True)
            process.start()
            theirs.close()
            self._running = (process, ours)
        return self._running[1]


def load_reader() -> None:
    """Prepares for stories."""
    from butfor.read import answer_story

    answer_story("Rain causes floods. It rains 20% of the time. How likely is rain?")


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends this.
    os.dup2(2, 1)  # The server's standard output may carry a protocol.
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_attempt(pipe.recv()))


def _attempt(job: Callable[[], Any]) -> Any:
    try:
        return job()
    except ButforError as error:
        return error
    except Exception as error:
        traceback.print_exc()
        return WorkerError(f"{type(error).__name__}: {error}")
