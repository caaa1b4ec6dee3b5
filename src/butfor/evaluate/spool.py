"""A run's rows end in any order. They wait on disk, to be written in the order of the questions."""

from __future__ import annotations

import json
from array import array
from collections import Counter
from collections.abc import Iterator
from typing import IO

from butfor.evaluate.run import Record

_ENCODER = json.JSONEncoder(default=str)
_MISSING = -1


class Spool:
    def __init__(self, scratch: IO[bytes], rows: int) -> None:
        self._scratch = scratch
        self._places = array("q", [_MISSING]) * rows
        self.outcomes = Counter[str]()
        self.first_failure: tuple[int, str] | None = None
        """The number of the first row that failed, and its reason."""

    def add(self, number: int, record: Record) -> None:
        self._places[number] = self._scratch.tell()
        for row in (record.result, record.transcript):
            self._scratch.write(f"{_ENCODER.encode(row)}\n".encode())
        self.outcomes[record.result["outcome"]] += 1
        if record.result["outcome"] == "failed":
            failure = number, record.result["reason"]
            self.first_failure = min(self.first_failure or failure, failure)

    def lines(self) -> Iterator[tuple[bytes, bytes]]:
        """Each row of results, with its transcript."""
        for place in self._places:
            if place != _MISSING:
                self._scratch.seek(place)
                yield self._scratch.readline(), self._scratch.readline()
