"""Makes the calls to one llm: several at once, again after a failure, and within a budget."""

from __future__ import annotations

import random
from collections.abc import Sequence
from itertools import count
from queue import SimpleQueue
from threading import Event, Thread
from typing import NamedTuple, TypeAlias

from butfor.llm.backend import Halt, Llm, TryAgain
from butfor.llm.messages import Ending, Exchange, Reply, Request
from butfor.llm.settings import Limits
from butfor.llm.store import ReplyStore

FIRST_WAIT = 0.25
_LONGEST_BACKOFF = 30.0
_TRIES_TO_CONNECT = 4
_FAILURES_BEFORE_HASTE = 8
"""After so many calls in a row have used up their retries, each of the rest gets one try."""
_FAILURES_BEFORE_HALT = 200
_FEWEST_WORDS_TO_JUDGE = 500


class Call(NamedTuple):
    key: str
    request: Request
    repeat: int


Answered: TypeAlias = list[tuple[str, Reply | None]]
"""By key. `None` is a call that was not made, because the caller has halted."""


class Caller:
    def __init__(self, llm: Llm, store: ReplyStore, limits: Limits) -> None:
        self._llm, self._store, self._limits = llm, store, limits
        self.halted: str | None = None
        self.answered: list[str] = []
        self.failures: dict[str, Reply] = {}
        """Calls that used up their retries. They are not stored, so the next run asks again."""
        self._failures_in_a_row = 0
        self._stop = Event()
        self._queued: list[Call] = []
        self._jobs: SimpleQueue[list[Call] | None] = SimpleQueue()
        self._done: SimpleQueue[Answered | BaseException] = SimpleQueue()
        self._workers = self._begun = 0

    @property
    def appetite(self) -> int:
        """How many calls should be waiting, to keep the llm busy."""
        width, concurrency = self._llm.width, self._llm.concurrency
        return 2 * concurrency if width == 1 else (7 + concurrency) * width

    def may_call(self) -> bool:
        budget = self._limits.token_budget
        if budget is not None and self._store.tokens >= budget:
            self._halt(f"the budget of {budget:,} tokens is spent; raise --token-budget")
        return not self._stop.is_set()

    def submit(self, call: Call) -> None:
        self._llm.open()
        if self._llm.concurrency == 1 or self._llm.width > 1:
            self._queued.append(call)
        else:
            self._begin([call])

    def wait(self) -> Answered:
        """The next calls to end."""
        if self._queued and self._llm.concurrency == 1:
            return self._make(self._next_batch())
        while self._queued and self._begun < self._llm.concurrency:
            self._begin(self._next_batch())
        if isinstance(answered := self._done.get(), BaseException):
            raise answered
        self._begun -= 1
        return answered

    def rest(self) -> None:
        """Drop the calls that have not begun, and let the threads go."""
        jobs, self._jobs, self._done, self._queued = self._jobs, SimpleQueue(), SimpleQueue(), []
        for _ in range(self._workers):
            jobs.put(None)
        self._workers = self._begun = 0

    def keep(self, call: Call, reply: Reply) -> None:
        llm, request = self._llm, call.request
        about = {"llm": llm.source, "request": llm.fields(request), "sample": request.sample}
        self._store.add(Exchange(request, reply, call.key), about | {"repeat": call.repeat})
        self.answered.append(call.key)
        words = request.text.count(" ")
        if words > _FEWEST_WORDS_TO_JUDGE and 0 < reply.prompt_tokens < 0.8 * words:
            llm.warn(
                "the server counts fewer tokens than a prompt has words, so it may be cutting "
                "prompts short; give it a longer context"
            )

    def _begin(self, calls: list[Call]) -> None:
        self._jobs.put(calls)
        self._begun += 1
        if self._workers < self._llm.concurrency:
            self._workers += 1
            # A daemon, so that Ctrl-C need not wait for a slow reply.
            Thread(target=self._work, args=(self._jobs, self._done), daemon=True).start()

    def _next_batch(self) -> list[Call]:
        """The oldest call and those nearest to it in length, which waste the least padding."""
        if self._llm.width > 1:
            length = len(self._queued[0].request.text)
            nearest = sorted(self._queued, key=lambda call: abs(len(call.request.text) - length))
            batch = nearest[: self._llm.width]
            taken = {call.key for call in batch}
            self._queued = [call for call in self._queued if call.key not in taken]
            return batch
        return [self._queued.pop(0)]

    def _work(
        self, jobs: SimpleQueue[list[Call] | None], done: SimpleQueue[Answered | BaseException]
    ) -> None:
        while (calls := jobs.get()) and jobs is self._jobs:
            try:
                done.put(self._make(calls))
            except BaseException as error:
                done.put(error)

    def _make(self, calls: Sequence[Call]) -> Answered:
        for tries in count(1):
            if not self.may_call():
                break
            try:
                replies = self._llm.complete([call.request for call in calls])
            except Halt as halt:
                self._halt(str(halt))
            except TryAgain as failure:
                if failure.unreachable and tries >= self._tries_to_connect():
                    self._halt(f"{failure}; check that the server is running")
                elif tries > self._retries():
                    return self._give_up(calls, f"{failure} (tried {tries} times)")
                else:
                    self._stop.wait(_backoff(tries) if failure.wait is None else failure.wait)
            else:
                self._failures_in_a_row = 0
                # Stored before this thread calls again: a kill loses only what is in flight.
                for call, reply in zip(calls, replies, strict=True):
                    self.keep(call, reply)
                return [(call.key, self._store.get(call.key)) for call in calls]
        return [(call.key, None) for call in calls]

    def _retries(self) -> int:
        return self._limits.retries if self._failures_in_a_row < _FAILURES_BEFORE_HASTE else 0

    def _tries_to_connect(self) -> int:
        """A server that has answered may be restarting; one that never has is likely not there."""
        tries = self._limits.retries + 1
        return tries if self.answered else min(tries, _TRIES_TO_CONNECT)

    def _give_up(self, calls: Sequence[Call], reason: str) -> Answered:
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _FAILURES_BEFORE_HALT:
            self._halt(f"{_FAILURES_BEFORE_HALT} requests in a row have failed: {reason}")
        reply = Reply(ending=Ending.FAILED, reason=reason)
        self.failures.update((call.key, reply) for call in calls)
        return [(call.key, reply) for call in calls]

    def _halt(self, reason: str) -> None:
        self.halted = self.halted or reason
        self._stop.set()


def _backoff(tries: int) -> float:
    return min(FIRST_WAIT * 2.0 ** (tries - 1), _LONGEST_BACKOFF) * random.uniform(0.5, 1)
