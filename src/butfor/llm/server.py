"""`openai:NAME`: any server that speaks Chat Completions."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from butfor.errors import InputError
from butfor.llm.backend import Halt, Llm, TryAgain
from butfor.llm.completions import LIMIT_FIELDS, Dialect, find_complaint, read_completion
from butfor.llm.messages import Ending, Reply, Request
from butfor.llm.settings import LlmSettings, public_address

if TYPE_CHECKING:
    from openai import OpenAI

DEFAULT_CONCURRENCY = 8
LONGEST_WAIT = 120

_OPENAI = "https://api.openai.com/v1"
_KEEP_THE_WHOLE_PROMPT = {
    "transforms": [],
    "plugins": [{"id": "context-compression", "enabled": False}],
}
"""OpenRouter otherwise cuts the middle out of a prompt that is long for its llm."""
_PLACEHOLDER = re.compile(r".{0,7}|[A-Za-z][a-z]{0,14}")
"""A key such as "anything" is no secret, and a reply may hold the word by chance."""


class ServerLlm(Llm):
    def __init__(self, settings: LlmSettings) -> None:
        address = settings.base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI
        super().__init__(replace(settings, base_url=address))
        self.concurrency = settings.concurrency or DEFAULT_CONCURRENCY
        self._url = urlsplit(address)
        self._address = public_address(address).removesuffix("/chat/completions")
        self._dialect = Dialect()
        self._client: OpenAI | None = None
        self._secrets: list[str] = []
        self._brought_key: str | None = None

    @property
    def source(self) -> Mapping[str, Any]:
        return {"spec": self.settings.spec, "base_url": self._address}

    def fields(self, request: Request) -> dict[str, Any]:
        routed = self._url.hostname == "openrouter.ai"
        return (_KEEP_THE_WHOLE_PROMPT if routed else {}) | super().fields(request)

    def packed(self) -> Llm:
        copy = ServerLlm(self.settings)
        copy._brought_key = self._key()
        return copy

    def open(self) -> None:
        if self._client:
            return
        key = self._key() if self._brought_key is None else self._brought_key
        query = dict(parse_qsl(self._url.query))
        hidden = [key, self._url.password or "", *query.values()]
        self._secrets = [each for each in hidden if not _PLACEHOLDER.fullmatch(each)]

        import openai

        path = self._url.path.rstrip("/").removesuffix("/chat/completions")
        self._client = openai.OpenAI(
            api_key=key or "none",  # Local servers want no key, but the SDK does.
            base_url=self._url._replace(path=path, query="", fragment="").geturl(),
            default_query=query or None,
            timeout=openai.Timeout(self.settings.timeout, connect=min(10, self.settings.timeout)),
            max_retries=0,  # The SDK would retry exhausted credit, and miss errors inside a 200.
        )

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client, self._secrets = None, []

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._reply(self.fields(request)) for request in requests]

    def _key(self) -> str:
        variable = self.settings.key_variable or "OPENAI_API_KEY"
        key = os.environ.get(variable, "").strip()
        if not key and self.settings.key_variable:
            raise InputError(f"the variable that is named for the key of {self.name} is not set")
        if not key and self._address == _OPENAI:
            raise InputError(f"{self.name} needs a key in {variable}, or --base-url for a server")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"the key in {variable} holds characters that no key has")
        return key

    def _reply(self, fields: dict[str, Any]) -> Reply:
        while True:  # Each turn drops a field, so it ends.
            sent = self._dialect.body(self.settings.parts()[1], fields)
            status, headers, body = self._post(sent)
            if not (complaint := find_complaint(status, body)):
                return read_completion(body, sent)
            if complaint.wants_room and fields.keys() & LIMIT_FIELDS:
                fields = {name: fields[name] for name in fields if name not in LIMIT_FIELDS}
            elif field := self._dialect.learn(complaint, sent):
                if loss := self._dialect.loss(field):
                    self.warn(loss)
            else:
                break
        try:
            return replace(complaint.settle(_wait(headers)), raw={"body": body})
        except TryAgain as failure:
            if headers.get("x-should-retry") == "false":
                return Reply(ending=Ending.FAILED, reason=str(failure), raw={"body": body})
            if failure.wait and failure.wait > LONGEST_WAIT:
                raise Halt(f"the service asks to wait {failure.wait:,.0f} s ({failure})") from None
            raise

    def _post(self, sent: Mapping[str, Any]) -> tuple[int, Mapping[str, str], Any]:
        import openai

        assert self._client
        headers: Mapping[str, str] = {}
        try:
            # As text, because the SDK's types fit neither every service nor errors inside a 200.
            status, text = 200, self._client.post("/chat/completions", body=sent, cast_to=str)
        except openai.APIStatusError as error:
            status, headers, text = error.status_code, error.response.headers, error.response.text
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            unreachable = type(cause).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError")
            reason = self._redacted(f"no response from {self._address}: {cause or error}")
            raise TryAgain(reason, unreachable=unreachable) from None
        except UnicodeEncodeError:
            status, text = 400, "the prompt holds half of a character"
        text = self._redacted(text)
        try:
            return status, headers, json.loads(text, parse_constant=lambda _: None)
        except (ValueError, RecursionError):
            return status, headers, text

    def _redacted(self, text: str) -> str:
        for secret in self._secrets:  # Some services repeat the key in their errors.
            text = text.replace(secret, "[key]")
        return text


def _wait(headers: Mapping[str, str]) -> float | None:
    """The seconds that a response asks for: in milliseconds, in seconds or as a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
