"""Conversations: generators that yield requests and are sent the replies, and so do no I/O.

The same code then runs against a server, a local llm, a batch file or the reply store.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from butfor.llm.messages import Message, Reply, Request, Unusable, assistant, user

T = TypeVar("T")

Conversation: TypeAlias = Generator[Request | Sequence[Request], Any, T]
"""Yielding a `Request` gives a `Reply`; yielding a list of them gives a list, in order."""
Prompt: TypeAlias = str | Sequence[Message] | Request


def say(prompt: Prompt, step: str = "") -> Conversation[str]:
    """The text of the reply. Raises `Unusable` if it was cut off, refused or failed."""
    reply: Reply = yield Request.of(prompt, step)
    return reply.complete_text()


def say_until_parsed(
    prompt: Prompt, parse: Callable[[str], T], step: str = "", repairs: int = 1
) -> Conversation[T]:
    """What `parse` makes of the reply. When it raises `Unusable`, the llm is told why."""
    request = Request.of(prompt, step)
    for _ in range(repairs):
        text = yield from say(request)
        try:
            return parse(text)
        except Unusable as fault:
            complaint = f"That reply cannot be used: {fault}. Give the whole of it again, mended."
            messages = (*request.messages, assistant(text), user(complaint))
            request = replace(request, messages=messages)
    return parse((yield from say(request)))


def caught(conversation: Conversation[T]) -> Conversation[T | Unusable]:
    """The conversation's result, or the `Unusable` that ended it."""
    try:
        return (yield from conversation)
    except Unusable as fault:
        return fault


def together(conversations: Iterable[Conversation[T]]) -> Conversation[list[T]]:
    """The results of conversations held side by side, so that their calls share each round."""
    going = dict(enumerate(map(in_lists, conversations)))
    results: dict[int, T] = {}
    heard: dict[int, Any] = dict.fromkeys(going)
    while True:
        asked: dict[int, Sequence[Request]] = {}
        for index, replies in heard.items():
            try:
                asked[index] = going[index].send(replies)
            except StopIteration as end:
                results[index] = end.value
        if not asked:
            return [results[index] for index in going]
        answers = iter((yield [request for requests in asked.values() for request in requests]))
        heard = {index: [next(answers) for _ in requests] for index, requests in asked.items()}


def in_lists(conversation: Conversation[T]) -> Generator[Sequence[Request], Any, T]:
    """The same conversation, but it always yields a list and is sent one."""
    heard = None
    while True:
        try:
            asked = conversation.send(heard)
        except StopIteration as end:
            result: T = end.value
            return result
        heard = (yield [asked])[0] if isinstance(asked, Request) else (yield list(asked))
