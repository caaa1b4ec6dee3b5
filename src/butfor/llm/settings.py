"""Which llm is asked and how, and the limits on asking."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from butfor.errors import InputError
from butfor.model.suggestions import quote, suggest

BACK_ENDS = ("openai", "hf", "batch")
MOST_CONCURRENCY = 1000


@dataclass(frozen=True)
class LlmSettings:
    spec: str
    """`openai:NAME`, `hf:NAME_OR_FOLDER` or `batch:NAME`."""
    name: str = ""
    """Its label in results, if that is not the spec."""
    base_url: str | None = None
    key_variable: str | None = None
    temperature: float | None = 0.0
    """`None` leaves it to the service."""
    max_tokens: int | None = None
    concurrency: int | None = None
    """Requests in flight, or for a local llm, the size of a batch."""
    timeout: float = 600.0
    extra: Mapping[str, Any] = field(default_factory=dict)
    """More fields for each request, such as `reasoning_effort`."""
    replies: tuple[str, ...] = ()
    """For `batch:`, output files that lie outside the run's folder."""

    def __post_init__(self) -> None:
        check_range("the temperature", self.temperature, 0, 2)
        check_range("the token limit", self.max_tokens, 1)
        check_range("the concurrency", self.concurrency, 1, MOST_CONCURRENCY)
        check_range("the timeout", self.timeout, 0.001, 86_400)
        # Neither message repeats the value, which may be a key in the wrong place.
        if self.key_variable and not re.fullmatch(r"[A-Za-z_]\w*", self.key_variable):
            raise InputError("the key's variable is a name, such as OPENAI_API_KEY, not the key")
        if self.base_url is not None and not _is_address(self.base_url):
            raise InputError("the base URL must be an address such as http://localhost:8000/v1")
        if any(re.fullmatch(r"(?i)(x-)?api[_-]?key|authorization", name) for name in self.extra):
            raise InputError("a run keeps an llm's extra fields; give the key by key_variable")
        if taken := {"model", "messages", "stream", "n"} & set(self.extra):
            raise InputError(f"an llm's extra fields may not set {quote(min(taken))}")

    def parts(self) -> tuple[str, str]:
        """The back end, and its name for the llm."""
        back_end, colon, name = self.spec.partition(":")
        if back_end in BACK_ENDS and name.strip():
            return back_end, name.strip()
        hint = suggest(back_end, BACK_ENDS) if colon and back_end not in BACK_ENDS else ""
        raise InputError(
            f"an llm is openai:NAME, hf:NAME_OR_FOLDER or batch:NAME, not {quote(self.spec)}{hint}"
        )


@dataclass(frozen=True)
class Limits:
    """These decide whether a reply is had, never what it says."""

    retries: int = 6
    token_budget: int | None = None
    """For all the replies in the store, so that resuming does not renew it."""
    dry_run: bool = False
    retry_failed: bool = False
    """Ask again what the service has rejected for good, such as a prompt that was too long."""

    def __post_init__(self) -> None:
        check_range("the number of retries", self.retries, 0, 100)
        check_range("the token budget", self.token_budget, 0)


def check_range(what: str, value: float | None, low: float, high: float = math.inf) -> None:
    if value is not None and not (low <= value <= high and value != math.inf):
        allowed = f"at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise InputError(f"{what} must be {allowed}, not {value}")


def public_address(url: str) -> str:
    """Without a password or a query, either of which may hold a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
