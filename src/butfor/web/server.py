"""Serves the page on the loopback address."""

import os
import socket

import uvicorn

from butfor.errors import InputError
from butfor.web.app import make_app

_LOOPBACK = "127.0.0.1"
_MOST_CONNECTIONS = 64


def listen(port: int) -> socket.socket:
    """Port 0 is any that is free."""
    try:
        return socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", None)
        reason = os.strerror(number).lower() if number else "ports run from 0 to 65535"
        raise InputError(f"cannot listen on port {port}: {reason}") from None


def address(listener: socket.socket) -> str:
    return f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"


def make_server(seconds: float) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    settings = uvicorn.Config(
        make_app(seconds),
        log_level="warning",
        ws="none",
        proxy_headers=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(settings)
