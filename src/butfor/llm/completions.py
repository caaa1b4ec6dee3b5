"""The Chat Completions protocol, as the services that claim it really speak it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from butfor.llm.backend import Halt, TryAgain
from butfor.llm.messages import Ending, Reply
from butfor.llm.reasoning import reply_from_text

LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")

_NO_CREDIT = re.compile(r"insufficient[_ ](quota|credits?|balance)|credit balance|billing_hard")
_BAD_KEY = re.compile(r"(invalid|incorrect)[_ ](x-)?api[_ -]key|api[_ ]key[_ ](not valid|invalid)")
_FILTERED = re.compile(r"invalid_prompt|content_policy|content_filter|moderation|flagged")
_TOO_LONG = re.compile(r"context[_ ](length|size|window)|prompt is too long|max_model_len")
_COUNTS_THE_REPLY = re.compile(r"max_(completion_)?tokens|in the (completion|output)|output tokens")
_PASSING = (408, 409, 425, 429)
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_WITHHELD = ("content_filter", "refusal", "safety", "recitation", "prohibited_content")


@dataclass(frozen=True)
class Complaint:
    """An error from a service."""

    status: int
    message: str
    code: str = ""
    field: str = ""

    def __str__(self) -> str:
        code = f" ({self.code})" if self.code else ""
        return f"HTTP {self.status}{code}: {' '.join(self.message.split())[:300]}"

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(f"{self.code} {self.message}".lower()))

    def named(self, fields: Iterable[str]) -> str | None:
        """The one of these fields that it blames."""
        for field in fields:
            if re.search(rf"\b{re.escape(field)}\b", self.field or self.message):
                return field
        return None

    @property
    def wants_room(self) -> bool:
        """Whether the prompt might fit, had it not to leave room for the longest reply."""
        return self.says(_TOO_LONG) and self.says(_COUNTS_THE_REPLY)

    def settle(self, wait: float | None = None) -> Reply:
        """The reply, if this request will never fare better. Else raises `Halt` or `TryAgain`."""
        if self.status == 402 or self.says(_NO_CREDIT):
            raise Halt(f"the account has no credit left ({self})")
        if self.status == 401 or self.says(_BAD_KEY):
            raise Halt(f"the service does not accept the key ({self})")
        if self.status in (400, 403) and self.says(_FILTERED):
            return Reply(ending=Ending.REFUSED, reason=str(self))
        if self.status == 403:
            raise Halt(f"the key has no access ({self})")
        if self.status in (404, 405) or "model_not_found" in self.code:
            raise Halt(f"there is no such llm, or the base URL is wrong; most end in /v1 ({self})")
        if self.status in _PASSING or (self.status >= 500 and not self.says(_TOO_LONG)):
            raise TryAgain(str(self), wait)
        return Reply(ending=Ending.FAILED, reason=str(self))


def find_complaint(status: int, body: Any) -> Complaint | None:
    """The error in a body, whatever the status says."""
    if isinstance(body, list) and body:  # Gemini wraps its errors in an array.
        body = body[0]
    choice = _first_choice(body)
    error = _object(body).get("error") or choice.get("error")
    if status < 300 and not error:  # OpenRouter reports late failures inside a 200.
        if choice.get("finish_reason") == "error":
            return Complaint(502, "the llm failed while it was writing")
        if isinstance(choice.get("message"), dict) or choice.get("finish_reason"):
            return None
        return Complaint(502, "the response holds no reply")
    details = _object(error) or _object(body)
    code = details.get("code")
    if status < 300:
        numbered = str(code).isdecimal() and 400 <= int(str(code)) < 600
        rejected = details.get("type") == "invalid_request_error"
        status = int(str(code)) if numbered else 400 if rejected else 502
    names = (each for each in (code, details.get("type")) if isinstance(each, str))
    message = details.get("message") or details.get("detail") or error or body or "no reason given"
    field = str(details.get("param") or "")
    return Complaint(status, str(message), ", ".join(dict.fromkeys(names)), field)


def read_completion(body: Any, sent: Mapping[str, Any]) -> Reply:
    """The reply in a body that holds no complaint."""
    body = body[0] if isinstance(body, list) else body
    choice, usage = _first_choice(body), _object(body.get("usage"))
    message = _object(choice.get("message"))
    finish = str(choice.get("finish_reason") or "").lower()
    text = _text(message.get("content"))
    written = _count(usage.get("completion_tokens"))
    limit = next((sent[name] for name in LIMIT_FIELDS if name in sent), None)
    ending, reason = Ending.COMPLETE, ""
    if message.get("refusal") or finish in _WITHHELD:
        ending, reason = Ending.REFUSED, _text(message.get("refusal")) or f"withheld: {finish}"
    elif finish in _CUT_OFF or (written == limit and not (text and finish)):
        ending, reason = Ending.CUT_OFF, "the reply reached the token limit"
    thoughts = (message.get(f"reasoning{suffix}") for suffix in ("", "_content", "_details"))
    reply = Reply(
        ending=ending,
        reason=reason,
        reasoning=next(filter(None, map(_text, thoughts)), ""),
        prompt_tokens=_count(usage.get("prompt_tokens")),
        completion_tokens=written,
        logprobs=_logprobs(_object(choice.get("logprobs")).get("content")),
        raw={"sent": {name: sent[name] for name in sent if name != "messages"}, "body": body},
    )
    return reply_from_text(text, reply)


class Dialect:
    """The fields that one service has turned out to reject."""

    def __init__(self, limit_fields: tuple[str, ...] = LIMIT_FIELDS) -> None:
        self._limit_fields = limit_fields
        self._rejected: set[str] = set()

    def body(self, name: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        body = {"model": name, **fields}
        limit = body.pop("max_tokens", None)
        for field in self._limit_fields:
            if limit and field not in self._rejected:
                body.setdefault(field, limit)
                break
        return {field: value for field, value in body.items() if field not in self._rejected}

    def learn(self, complaint: Complaint, sent: Mapping[str, Any]) -> str | None:
        """The field of `sent` that a complaint names, which is never sent again."""
        if complaint.status not in (400, 422):
            return None
        if complaint.says(_TOO_LONG) or complaint.says(_FILTERED):
            return None
        if field := complaint.named(each for each in sent if each not in ("model", "messages")):
            self._rejected.add(field)
        return field

    def has_learnt(self, complaint: Complaint) -> bool:
        return complaint.named(self._rejected) is not None

    def loss(self, field: str) -> str | None:
        """A warning, unless another field does the rejected one's work."""
        if field in LIMIT_FIELDS and not self._rejected.issuperset(LIMIT_FIELDS):
            return None
        return f"the service rejects `{field}`, so requests go without it"


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _first_choice(body: Any) -> dict[str, Any]:
    choices = _object(body).get("choices")
    return _object(choices[0]) if isinstance(choices, list) and choices else {}


def _count(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < 1e12 else 0


def _text(content: Any) -> str:
    """A string, nothing, or a list of typed parts."""
    if isinstance(content, list):
        parts = (each if isinstance(each, str) else _object(each).get("text") for each in content)
        return "".join(part for part in parts if isinstance(part, str))
    return "" if content is None else str(content)


def _logprobs(tokens: Any) -> list[tuple[str, float]] | None:
    try:
        return [(str(each["token"]), float(each["logprob"])) for each in tokens]
    except (TypeError, KeyError, ValueError):
        return None
