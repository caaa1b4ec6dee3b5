"""An llm whose calls are made by a cluster's workers.

The conversations, the retries, the budget and the reply store stay in this process. So a run is
the one that it would be alone, and a worker that dies takes only its calls in flight with it.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any, NamedTuple, TypeAlias

from butfor.errors import ButforError
from butfor.integrations.ray_cluster import (
    MOST_DEATHS,
    Cluster,
    explained,
    placed,
    unpack,
    unwrapped,
)
from butfor.llm.backend import Halt, Llm, TryAgain
from butfor.llm.batch import BatchLlm
from butfor.llm.driver import Unfinished
from butfor.llm.local import LocalLlm
from butfor.llm.messages import Reply, Request
from butfor.version import __version__

_CALLS_FOR_A_WORKER = 4
"""To a server, at once. A worker takes more when the cluster has too few CPUs."""
_SECONDS_WITHOUT_A_WORKER = 1800

_Actor: TypeAlias = Any
_Answer: TypeAlias = tuple[list[Reply] | Exception, list[str]]
"""With the llm's warnings."""


def hosted(llm: Llm, cluster: Cluster) -> Llm:
    """A batch makes no calls, so it stays as it is."""
    return llm if isinstance(llm, BatchLlm) else _HostedLlm(llm, cluster)


class LlmWorker:
    """The actor. Ray stores a constructor's arguments, so the llm and its key come afterwards."""

    def open(self, version: str, parcel: bytes) -> ButforError | None:
        try:
            self._llm: Llm = unpack(version, parcel)
            self._llm.open()
        except ButforError as error:
            return placed(error)
        return None

    def complete(self, requests: Sequence[Request]) -> _Answer:
        try:
            return self._llm.complete(requests), self._llm.warnings
        except (TryAgain, Halt, ButforError) as failure:
            return failure, self._llm.warnings


class _HostedLlm(Llm):
    def __init__(self, llm: Llm, cluster: Cluster) -> None:
        super().__init__(llm.settings)
        self._llm, self._cluster, self.width = llm, cluster, llm.width
        self._crew: _Crew | None = None
        self._needs: dict[str, float] = {"num_cpus": 0}
        if isinstance(llm, LocalLlm):
            self._workers, self._needs = _room_for_weights(cluster)
            self.concurrency = self._workers
        else:
            self._workers = min(cluster.jobs, math.ceil(llm.concurrency / _CALLS_FOR_A_WORKER))
            self.concurrency = llm.concurrency

    @property
    def source(self) -> Mapping[str, Any]:
        return self._llm.source

    def fields(self, request: Request) -> dict[str, Any]:
        return self._llm.fields(request)

    def open(self) -> None:
        if self._crew is None:
            seats = math.ceil(self.concurrency / self._workers)
            self._crew = _Crew(self._cluster, self._llm.packed(), seats, self._needs)
            for _ in range(self._workers):
                self._crew.hire()

    def close(self) -> None:
        if self._crew:
            self._crew.dismiss()
        self._crew = None

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        assert self._crew
        try:
            replies, warnings = self._crew.call(requests)
        except Unfinished as failure:
            raise Halt(str(failure)) from None
        for warning in warnings:
            self.warn(warning)
        return unwrapped(replies)


def _room_for_weights(cluster: Cluster) -> tuple[int, dict[str, float]]:
    """How many copies to load, and what each takes: a GPU, or where there is none, a node."""
    if gpus := cluster.count("GPU"):
        return gpus, {"num_cpus": 0, "num_gpus": 1}
    nodes = (each["Resources"].get("CPU", 0) for each in cluster.ray.nodes() if each["Alive"])
    cpus = list(filter(None, nodes)) or [1]
    return len(cpus), {"num_cpus": min(cpus)}


class _Arrival(NamedTuple):
    actor: _Actor
    opening: Future[ButforError | None]


class _Crew:
    """Workers that are replaced when they die. One gets calls only once it is ready.

    Ray's own restarts would keep calls waiting for a worker that has no node left to run on.
    """

    def __init__(self, cluster: Cluster, llm: Llm, seats: int, needs: Mapping[str, float]) -> None:
        self._ray, self._parcel, self._seats = cluster.ray, cluster.pack(llm), seats
        options = {"max_concurrency": seats, "scheduling_strategy": "SPREAD", **needs}
        self._kind = self._ray.remote(**options)(LlmWorker)
        self._hired: set[_Actor] = set()
        self._free: SimpleQueue[_Actor | _Arrival | Exception] = SimpleQueue()
        self._lock = Lock()
        self._deaths = 0
        """Since the last reply."""

    def hire(self) -> None:
        self._hired.add(actor := self._kind.remote())
        opening = actor.open.remote(__version__, self._parcel).future()
        # The callback runs in a thread of Ray's own, which must not call Ray.
        opening.add_done_callback(lambda _: self._free.put(_Arrival(actor, opening)))

    def dismiss(self) -> None:
        with self._lock:
            hired, self._hired = self._hired, set()
        self._free.put(Unfinished("the run has stopped"))
        for actor in hired:
            self._ray.kill(actor)

    def call(self, requests: Sequence[Request]) -> _Answer:
        while True:
            actor = self._next_free()
            with self._lock:
                if actor not in self._hired:
                    continue
                answering: Future[_Answer] = actor.complete.remote(requests).future()
            if error := answering.exception():
                self._lose(actor, error)
                continue
            self._deaths = 0
            self._free.put(actor)
            return answering.result()

    def _next_free(self) -> _Actor:
        while True:
            try:
                free = self._free.get(timeout=_SECONDS_WITHOUT_A_WORKER)
            except Empty:
                free = Unfinished("Ray has had no worker free for half an hour")
            if isinstance(free, Exception):
                self._free.put(free)  # For the other threads.
                raise free
            if not isinstance(free, _Arrival):
                return free
            self._seat(*free)

    def _seat(self, actor: _Actor, opening: Future[ButforError | None]) -> None:
        if error := opening.exception():
            self._lose(actor, error)
        elif refusal := opening.result():
            self._free.put(refusal)
        else:
            for _ in range(self._seats):
                self._free.put(actor)

    def _lose(self, actor: _Actor, error: BaseException) -> None:
        with self._lock:
            if actor not in self._hired:
                return
            self._deaths += 1
            fault = explained(error)
            is_a_bug = isinstance(error, self._ray.exceptions.RayTaskError)
            # A node may take every worker with it.
            too_many = self._deaths > len(self._hired) + MOST_DEATHS
            if is_a_bug or too_many or isinstance(fault, ButforError):
                self._free.put(fault)
                return
            self._hired.remove(actor)
            self._ray.kill(actor)  # It may only be out of reach.
            self.hire()
