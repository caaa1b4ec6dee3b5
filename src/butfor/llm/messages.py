"""What is sent to an llm, and what comes back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal, TypedDict


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


def system(content: str) -> Message:
    return {"role": "system", "content": content}


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def assistant(content: str) -> Message:
    return {"role": "assistant", "content": content}


@dataclass(frozen=True)
class Request:
    """One call. What is left as `None` comes from the llm's own settings."""

    messages: Sequence[Message]
    step: str = ""
    """Names the call in a transcript. It is not sent."""
    sample: int = 0
    """Equal requests share one reply, unless they differ in this number."""
    temperature: float | None = None
    max_tokens: int | None = None
    logprobs: bool = False

    @classmethod
    def of(cls, prompt: str | Sequence[Message] | Request, step: str = "") -> Request:
        if isinstance(prompt, Request):
            return replace(prompt, step=step) if step else prompt
        return cls((user(prompt),) if isinstance(prompt, str) else tuple(prompt), step)

    @property
    def text(self) -> str:
        """All the messages as one string."""
        return "\n\n".join(message["content"] for message in self.messages)


class Ending(StrEnum):
    COMPLETE = "complete"
    CUT_OFF = "cut_off"
    REFUSED = "refused"
    FAILED = "failed"


@dataclass(frozen=True)
class Reply:
    text: str = ""
    """What the llm said, without its reasoning blocks."""
    ending: Ending = Ending.COMPLETE
    reasoning: str = ""
    reason: str = ""
    """Why it is not complete."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    logprobs: Sequence[tuple[str, float]] | None = None
    """Each token with its log-probability, where they were asked for and are given."""
    raw: Mapping[str, Any] | None = None
    """The service's own body, and the settings really sent. Only the store's file keeps it."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def complete_text(self) -> str:
        """The text, or `Unusable` for a reply that was cut off, refused or failed."""
        if self.ending is not Ending.COMPLETE:
            raise Unusable(self.reason, self.ending.value)
        return self.text


class Unusable(Exception):
    """Ends a conversation without a result. It is an outcome to count, not a fault."""

    def __init__(self, reason: str, outcome: str = "unparsed") -> None:
        super().__init__(reason, outcome)
        self.reason = reason
        self.outcome = outcome
        """`unparsed`, `cut_off`, `refused` or `failed`."""

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True)
class Exchange:
    request: Request
    reply: Reply
    key: str = ""
    """Where the store keeps them."""
