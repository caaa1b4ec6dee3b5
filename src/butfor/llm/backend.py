"""The interface that a back end fills."""

from __future__ import annotations

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from butfor.llm.messages import Reply, Request
from butfor.llm.settings import LlmSettings


class TryAgain(Exception):
    """A failure that may pass."""

    def __init__(self, reason: str, wait: float | None = None, unreachable: bool = False) -> None:
        super().__init__(reason)
        self.wait = wait
        """The seconds that the service asks for."""
        self.unreachable = unreachable


class Halt(Exception):
    """A failure that every other request would meet too, such as a bad key."""


class Llm(ABC):
    """It is cheap to make, and can be pickled until it is opened."""

    width = 1
    """The most requests that one call of `complete` takes."""
    concurrency = 1
    """How many calls of `complete` may run at once."""
    default_max_tokens = 4096

    def __init__(self, settings: LlmSettings) -> None:
        self.settings = settings
        self.name = settings.name or settings.spec
        self.warnings: list[str] = []

    @abstractmethod
    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        """A reply to each request. May raise `TryAgain` or `Halt`."""

    def open(self) -> None:  # noqa: B027
        """Connect, or load the weights. It is called only if a reply is needed."""

    def close(self) -> None:  # noqa: B027
        """Free what `open` took."""

    def packed(self) -> Llm:
        """Itself for another machine, with what it takes from this one. That may hold a key."""
        return self

    @property
    def source(self) -> Mapping[str, Any]:
        """All that decides a reply, apart from the request."""
        return {"spec": self.settings.spec}

    def fields(self, request: Request) -> dict[str, Any]:
        """The whole request, as Chat Completions names its parts."""
        own = self.settings
        temperature = own.temperature if request.temperature is None else request.temperature
        fields = {
            "messages": list(request.messages),
            "temperature": None if temperature is None else float(temperature),
            "max_tokens": request.max_tokens or own.max_tokens or self.default_max_tokens,
            "logprobs": request.logprobs or None,
            **own.extra,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def key(self, request: Request, repeat: int = 0) -> str:
        whole = [self.source, self.fields(request), request.sample, repeat]
        return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()[:32]

    def describe(self) -> dict[str, Any]:
        """Its settings, for a run to keep."""
        fields = self.fields(Request(()))
        del fields["messages"]
        return {"name": self.name, **self.source, **fields}

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def open_llm(llm: Llm | LlmSettings | str) -> Llm:
    if isinstance(llm, Llm):
        return llm
    settings = LlmSettings(llm) if isinstance(llm, str) else llm
    match settings.parts()[0]:
        case "openai":
            from butfor.llm.server import ServerLlm

            return ServerLlm(settings)
        case "batch":
            from butfor.llm.batch import BatchLlm

            return BatchLlm(settings)
    from butfor.llm.local import LocalLlm

    return LocalLlm(settings)
