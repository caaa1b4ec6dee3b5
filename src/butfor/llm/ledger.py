"""A JSON Lines file that only grows, and outlasts a kill. A row is found again by its place."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import IO, Any

from butfor.errors import InputError

_SECONDS_BETWEEN_SYNCS = 5.0


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stream: IO[bytes] | None = None
        self._lock = Lock()
        self._synced = time.monotonic()

    def rows(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each row, after its place. A line torn by a crash is passed over."""
        if not self.path.exists():
            return
        with self._trying("read"), self.path.open("rb") as stream:
            place = 0
            for line in stream:
                if row := _row(line):
                    yield place, row
                place += len(line)

    def row_at(self, place: int) -> dict[str, Any]:
        with self._trying("read"), self.path.open("rb") as stream:
            stream.seek(place)
            if row := _row(stream.readline()):
                return row
        raise InputError(f"{self.path} was changed while it was in use")

    def append(self, row: Mapping[str, Any]) -> int:
        line = f"{json.dumps(row, default=str)}\n".encode()
        with self._lock, self._trying("write"):
            if self._stream is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._stream = self.path.open("a+b")
                _end_the_last_line(self._stream)
            place = self._stream.seek(0, os.SEEK_END)
            self._stream.write(line)
            self._stream.flush()  # This outlasts a kill; the sync outlasts a power cut.
            if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                os.fsync(self._stream.fileno())
                self._synced = time.monotonic()
            return place

    def close(self) -> None:
        with self._lock:
            if self._stream:
                self._stream.close()
            self._stream = None

    @contextmanager
    def _trying(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot {verb} {self.path}: {error.strerror}") from None


def _row(line: bytes) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def _end_the_last_line(stream: IO[bytes]) -> None:
    """Drop what a crash left of a line, or end it if only its line end is missing."""
    if not stream.seek(0, os.SEEK_END):
        return
    stream.seek(-1, os.SEEK_END)
    if stream.read(1) == b"\n":
        return
    stream.seek(0)
    last = next(line for line in stream if not line.endswith(b"\n"))
    if _row(last):
        stream.write(b"\n")
    else:
        stream.truncate(stream.tell() - len(last))
