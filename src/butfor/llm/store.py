"""Every reply, written as it arrives, so that none is paid for twice."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any, Self

from butfor.files import PathLike, check_format
from butfor.llm.ledger import Ledger
from butfor.llm.messages import Ending, Exchange, Reply, Request

FORMAT = 1
FILE = "replies.jsonl"

_CHARACTERS_IN_A_TOKEN = 4


class ReplyStore:
    """Replies by key. With a folder they are kept in its file, and memory holds only places."""

    def __init__(self, folder: PathLike | None = None) -> None:
        self.folder = None if folder is None else Path(folder)
        self.tokens = 0
        """Spent on all its replies. They are estimated where a service gave no count."""
        self._ledger = self.folder and Ledger(self.folder / FILE)
        self._replies: dict[str, Reply | int] = {}
        self._lock = Lock()
        for place, exchange in _exchanges(self._ledger) if self._ledger else ():
            self._remember(exchange, place)

    def __len__(self) -> int:
        return len(self._replies)

    def get(self, key: str) -> Reply | None:
        kept = self._replies.get(key)
        if not isinstance(kept, int):
            return kept
        assert self._ledger
        return _reply(self._ledger.row_at(kept))

    def add(self, exchange: Exchange, about: Mapping[str, Any]) -> None:
        """Keep a reply. `about` holds the llm and the fields that made the key."""
        reply = dict(vars(exchange.reply))
        row = {"format": FORMAT, "key": exchange.key, **about, "raw": reply.pop("raw")}
        with self._lock:
            if self._ledger:
                self._remember(exchange, self._ledger.append(row | {"reply": reply}))
            else:
                self._remember(exchange, replace(exchange.reply, raw=None))

    def close(self) -> None:
        if self._ledger:
            self._ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _remember(self, exchange: Exchange, kept: Reply | int) -> None:
        reply = exchange.reply
        if reply.ending is not Ending.FAILED or exchange.key not in self._replies:
            self._replies[exchange.key] = kept
        if reply.tokens or not reply.text:
            self.tokens += reply.tokens
        else:
            self.tokens += len(exchange.request.text + reply.text) // _CHARACTERS_IN_A_TOKEN


def read_exchanges(folder: Path, keys: Collection[str] | None = None) -> Iterator[Exchange]:
    """The stored exchanges, or those with these keys."""
    for _, exchange in _exchanges(Ledger(folder / FILE)):
        if keys is None or exchange.key in keys:
            yield exchange


def _exchanges(ledger: Ledger) -> Iterator[tuple[int, Exchange]]:
    for place, row in ledger.rows():
        check_format(ledger.path, row.get("format", FORMAT), FORMAT)
        try:
            request = Request(row["request"]["messages"], sample=row["sample"])
            exchange = Exchange(request, _reply(row), row["key"])
        except (ValueError, KeyError, TypeError):
            continue
        yield place, exchange


def _reply(row: Mapping[str, Any]) -> Reply:
    return Reply(**row["reply"] | {"ending": Ending(row["reply"]["ending"])})
