"""A Chat Completions server on loopback, whose replies come from a function."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Response(NamedTuple):
    status: int
    body: object
    """JSON values, or bytes to send as they are."""
    headers: dict = {}  # noqa: RUF012


def completion(text, finish_reason="stop", usage=(10, 5), **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **message}}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "mock"}
    body["choices"] = [choice | {"finish_reason": finish_reason}]
    if usage:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        body["usage"] = dict(zip(names, (*usage, sum(usage)), strict=True))
    return Response(200, body)


def failure(status, message="it went wrong", headers=None, **error):
    """By default it asks for no wait, which keeps tests quick."""
    headers = {"retry-after-ms": "0"} if headers is None else headers
    return Response(status, {"error": {"message": message, **error}}, headers)


def prompt_of(body):
    return body["messages"][-1]["content"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.record(self, body)
        response = self.server.respond(body)
        if response is None:
            self.close_connection = True
            return
        status, sent, headers = completion(response) if isinstance(response, str) else response
        data = sent if isinstance(sent, bytes) else json.dumps(sent).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": str(len(data))}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class MockServer(ThreadingHTTPServer):
    """`respond(body)` gives a reply's text, a `Response`, or `None` to drop the connection."""

    request_queue_size = 128

    def __init__(self, respond, keep=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.bodies, self.headers, self.paths = [], [], []
        self._keep = keep

    def record(self, request, body):
        self.paths.append(request.path)
        if self._keep:
            self.bodies.append(body)
            self.headers.append(request.headers)

    def handle_error(self, *_):
        """A client that is killed leaves broken pipes."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
