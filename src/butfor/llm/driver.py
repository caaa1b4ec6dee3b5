"""Holds any number of conversations with one llm, asking only for what the store lacks."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, cast

from butfor.llm.backend import Llm
from butfor.llm.batch import BatchLlm
from butfor.llm.caller import Call, Caller
from butfor.llm.conversation import Conversation, T, in_lists
from butfor.llm.messages import Ending, Exchange, Reply, Request, Unusable
from butfor.llm.progress import Progress
from butfor.llm.settings import Limits
from butfor.llm.store import ReplyStore


class Unfinished(Exception):
    """Replies are still wanted. The message says why, and how to go on."""


@dataclass
class Done(Generic[T]):
    """A conversation that has ended, with a `value` or a `failure`."""

    index: int
    value: T | None = None
    failure: Unusable | None = None
    exchanges: list[Exchange] = field(default_factory=list)


@dataclass
class _Talk(Generic[T]):
    conversation: Generator[Sequence[Request], Any, T]
    done: Done[T]
    calls: list[Call] | None = None
    replies: dict[str, Reply | None] = field(default_factory=dict)
    awaited: int = 0


class Driver:
    def __init__(
        self, llm: Llm, store: ReplyStore | None = None, limits: Limits | None = None
    ) -> None:
        self.llm = llm
        self.store = ReplyStore() if store is None else store
        self.limits = limits or Limits()
        self._caller = Caller(llm, self.store, self.limits)
        self._awaited: dict[str, list[_Talk[Any]]] = {}
        self._seen: set[str] = set()
        self._needed: set[str] = set()
        self._batch_note: str | None = None
        self.reused = 0
        """Replies that were in the store already."""
        if isinstance(llm, BatchLlm):
            llm.read_deliveries(self.store.folder)

    @property
    def calls(self) -> int:
        """New replies."""
        return len(self._caller.answered)

    @property
    def needed(self) -> int:
        """Requests that are known to be wanted, and were not made."""
        return len(self._needed)

    @property
    def halted(self) -> bool:
        return bool(self._needed and self._caller.halted)

    @property
    def warnings(self) -> list[str]:
        return [f"{self.llm.name}: {warning}" for warning in self.llm.warnings]

    @property
    def unfinished(self) -> str | None:
        """Why running the same again would do more."""
        reason = None
        if self._needed:
            dry = f"{self.needed:,} requests would be made first" if self.limits.dry_run else None
            reason = dry or self._batch_note or self._caller.halted
        elif failures := self._caller.failures:
            example = next(iter(failures.values())).reason
            reason = f"{len(failures):,} of the requests kept failing, as with {example}"
        return reason and f"{self.llm.name}: {reason}"

    def run(
        self,
        conversations: Iterable[Conversation[T]],
        total: int | None = None,
        label: str = "",
        repeat: int = 0,
    ) -> Iterator[Done[T]]:
        """The conversations as they end. Those left without a reply are not among them.

        Another `repeat` gets other samples of the same requests.
        """
        progress = Progress(total, label)
        try:
            for done in self._run(conversations, repeat):
                progress.advance()
                yield done
        finally:
            progress.close()
            self._caller.rest()
            self._awaited.clear()
        if isinstance(self.llm, BatchLlm) and not self.limits.dry_run:
            self._batch_note = self.llm.write_requests()

    def gather(
        self, conversations: Iterable[Conversation[T]], label: str = ""
    ) -> list[T | Unusable]:
        """Every result, in order. Raises `Unfinished` if any is left without a reply."""
        listed = list(conversations)
        ended = sorted(self.run(listed, len(listed), label), key=lambda done: done.index)
        if len(ended) < len(listed):
            raise Unfinished(self.unfinished)
        return [done.failure or cast(T, done.value) for done in ended]

    def one(self, conversation: Conversation[T]) -> T:
        """Raises `Unusable` or `Unfinished`."""
        [result] = self.gather([conversation])
        if isinstance(result, Unusable):
            raise result
        return result

    def _run(self, conversations: Iterable[Conversation[T]], repeat: int) -> Iterator[Done[T]]:
        for index, conversation in enumerate(conversations):
            yield from self._advance(_Talk(in_lists(conversation), Done(index)), repeat)
            while len(self._awaited) >= self._caller.appetite:
                yield from self._hear(repeat)
        while self._awaited:
            yield from self._hear(repeat)

    def _hear(self, repeat: int) -> Iterator[Done[Any]]:
        for key, reply in self._caller.wait():
            if reply is None:
                self._needed.add(key)
            for talk in self._awaited.pop(key):
                talk.replies[key] = reply
                talk.awaited -= 1
                if not talk.awaited:
                    yield from self._advance(talk, repeat)

    def _advance(self, talk: _Talk[T], repeat: int) -> Iterator[Done[T]]:
        """Take a conversation as far as the replies at hand allow."""
        while not talk.awaited and None not in talk.replies.values():
            heard = None
            if talk.calls is not None:
                heard = [cast(Reply, talk.replies[call.key]) for call in talk.calls]
                for call, reply in zip(talk.calls, heard, strict=True):
                    talk.done.exchanges.append(Exchange(call.request, reply, call.key))
            try:
                requests = talk.conversation.send(heard)
            except StopIteration as end:
                talk.done.value = end.value
            except Unusable as failure:
                talk.done.failure = failure.with_traceback(None)
            else:
                talk.calls = [Call(self.llm.key(each, repeat), each, repeat) for each in requests]
                talk.replies = {}
                for call in talk.calls:
                    self._request(call, talk)
                continue
            yield talk.done
            return

    def _request(self, call: Call, talk: _Talk[Any]) -> None:
        if call.key not in self._awaited:
            if reply := self._at_hand(call):
                talk.replies[call.key] = reply
                return
            if self.limits.dry_run or isinstance(self.llm, BatchLlm) or not self._caller.may_call():
                self._needed.add(call.key)
                talk.replies[call.key] = None
                return
            self._caller.submit(call)
        self._awaited.setdefault(call.key, []).append(talk)
        talk.awaited += 1

    def _at_hand(self, call: Call) -> Reply | None:
        reply = self.store.get(call.key) or self._caller.failures.get(call.key)
        if call.key not in self._seen:
            self._seen.add(call.key)
            if reply and reply.ending is Ending.FAILED and self.limits.retry_failed:
                reply = None
            self.reused += reply is not None
        if reply is None and isinstance(self.llm, BatchLlm):
            reply = self.llm.delivered(call.key, call.request)
            if reply and not self.limits.dry_run:
                self._caller.keep(call, reply)
        return reply
