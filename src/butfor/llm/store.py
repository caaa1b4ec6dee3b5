"""Every reply, written as it arrives, so that none is paid for twice."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import IO, Any, Self

from butfor.errors import InputError
from butfor.files import PathLike
from butfor.llm.messages import Ending, Exchange, Reply, Request

FORMAT = 1

_SECONDS_BETWEEN_SYNCS = 5.0
_CHARACTERS_IN_A_TOKEN = 4


class ReplyStore:
    """Replies by key. With a folder, they are also the lines of its `replies*.jsonl`."""

    def __init__(self, folder: PathLike | None = None, shard: str = "") -> None:
        self.folder = None if folder is None else Path(folder)
        self.tokens = 0
        """Spent on all its replies. They are estimated where a service gave no count."""
        self._name = f"replies-{shard}.jsonl" if shard else "replies.jsonl"
        self._replies: dict[str, Reply] = {}
        self._stream: IO[bytes] | None = None
        self._lock = Lock()
        self._synced = time.monotonic()
        for exchange in read_exchanges(self.folder) if self.folder else ():
            self._remember(exchange)

    def __len__(self) -> int:
        return len(self._replies)

    def get(self, key: str) -> Reply | None:
        return self._replies.get(key)

    def add(self, exchange: Exchange, about: Mapping[str, Any]) -> None:
        """Keep a reply. `about` holds the llm and the fields that made the key."""
        reply = dict(vars(exchange.reply))
        row = {"format": FORMAT, "key": exchange.key, **about, "raw": reply.pop("raw")}
        with self._lock:
            if self.folder:
                self._append(self.folder / self._name, json.dumps(row | {"reply": reply}))
            self._remember(replace(exchange, reply=replace(exchange.reply, raw=None)))

    def close(self) -> None:
        with self._lock:
            if self._stream:
                self._stream.close()
            self._stream = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _remember(self, exchange: Exchange) -> None:
        reply = exchange.reply
        if reply.ending is not Ending.FAILED or exchange.key not in self._replies:
            self._replies[exchange.key] = reply
        if reply.tokens or not reply.text:
            self.tokens += reply.tokens
        else:
            self.tokens += len(exchange.request.text + reply.text) // _CHARACTERS_IN_A_TOKEN

    def _append(self, path: Path, line: str) -> None:
        try:
            if self._stream is None:
                path.parent.mkdir(parents=True, exist_ok=True)
                self._stream = path.open("a+b")
                _end_the_last_line(self._stream)
            self._stream.write(f"{line}\n".encode())
            self._stream.flush()  # This outlasts a kill; the sync outlasts a power cut.
            if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                os.fsync(self._stream.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None


def read_exchanges(folder: Path, keys: Collection[str] | None = None) -> Iterator[Exchange]:
    """The stored exchanges, or those with these keys. A line torn by a crash is passed over."""
    for path in sorted(folder.glob("replies*.jsonl")):
        try:
            with path.open("rb") as stream:
                for line in stream:
                    exchange = _exchange(line, path)
                    if exchange and (keys is None or exchange.key in keys):
                        yield exchange
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def folder_lock(folder: PathLike) -> Iterator[Path]:
    """Make the folder and hold it. The system frees the lock however the process ends."""
    from filelock import FileLock, Timeout

    path = Path(folder)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path / ".lock")
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is using {path}; wait, or choose another folder") from None
    except FileExistsError:
        raise InputError(f"{path} is a file, and a run needs a folder") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot use the folder {path}: {str(reason).lower()}") from None
    try:
        yield path
    finally:
        lock.release()


def _exchange(line: bytes, path: Path) -> Exchange | None:
    try:
        row = json.loads(line)
        if row["format"] != FORMAT:
            raise InputError(f"{path} has format {row['format']!r}; this butfor reads {FORMAT}")
        reply = Reply(**row["reply"] | {"ending": Ending(row["reply"]["ending"])})
        request = Request(row["request"]["messages"], sample=row["sample"])
        return Exchange(request, reply, row["key"])
    except (ValueError, RecursionError, KeyError, TypeError):
        return None


def _end_the_last_line(stream: IO[bytes]) -> None:
    """Drop what a crash left of a line, or end it if only its line end is missing."""
    if not stream.seek(0, os.SEEK_END):
        return
    stream.seek(-1, os.SEEK_END)
    if stream.read(1) == b"\n":
        return
    stream.seek(0)
    last = next(line for line in stream if not line.endswith(b"\n"))
    if _exchange(last, Path(stream.name)):
        stream.write(b"\n")
    else:
        stream.truncate(stream.tell() - len(last))
