"""Keeps other sites, and oversized or endless requests, away from the routes."""

from __future__ import annotations

import re

import anyio
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BYTES = 1_000_000
UPLOAD_SECONDS = 10.0

# Any port, so that a tunnel works. A hostile site that points its own name at 127.0.0.1 can
# choose the port, but cannot make the browser send one of these names.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"  # The browser itself then refuses text as markup.
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.response = JSONResponse({"message": message}, status, {"Connection": "close"})


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        async def receive_again() -> Message:
            return waiting.pop() if waiting else await receive()

        try:
            _check_sender(scope["method"], Headers(scope=scope))
            waiting = [await _whole_body(receive)]
        except _RefusedError as refusal:
            return await refusal.response(scope, receive, send_with_headers)
        return await self.app(scope, receive_again, send_with_headers)


def _check_sender(method: str, headers: Headers) -> None:
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        raise _RefusedError(403, "this page is served only as 127.0.0.1 or localhost")
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}".lower():
        raise _RefusedError(403, "requests from other sites are refused")
    # A browser lets another site post a form or plain text unasked, but never JSON.
    kind = headers.get("content-type", "").partition(";")[0].strip().lower()
    if method == "POST" and kind != "application/json":
        raise _RefusedError(415, "the request must be JSON")


async def _whole_body(receive: Receive) -> Message:
    """Counted as it arrives, since a declared length may be absent."""
    body = bytearray()
    with anyio.move_on_after(UPLOAD_SECONDS):
        while (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            if len(body) > MAX_BYTES:
                advice = "`butfor solve` takes larger models"
                raise _RefusedError(413, f"the text is over {MAX_BYTES:,} bytes; {advice}")
            if not message.get("more_body"):
                return {**message, "body": bytes(body)}
        return message
    raise _RefusedError(408, f"the request did not arrive within {UPLOAD_SECONDS:g} seconds")
