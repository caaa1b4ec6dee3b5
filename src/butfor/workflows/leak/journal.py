"""The scores of the batches so far, kept in the cache until all are done."""

from __future__ import annotations

from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from butfor.errors import InputError
from butfor.files import cache_folder
from butfor.llm.ledger import Ledger

FORMAT = 1

Scores: TypeAlias = NDArray[np.float32]
"""Of a window, in two rows."""


class Journal:
    """`name` stands for all that decides the scores. A cache that cannot be used stops nothing."""

    def __init__(self, name: str) -> None:
        self._ledger = Ledger(cache_folder() / "leak" / f"{name}.jsonl")
        self._places: dict[object, int] = {}
        with suppress(InputError, OSError):
            rows = self._ledger.rows()
            self._places = {row["batch"]: at for at, row in rows if row.get("format") == FORMAT}

    def __len__(self) -> int:
        return len(self._places)

    def get(self, batch: int) -> list[Scores] | None:
        if batch not in self._places:
            return None
        texts = self._ledger.row_at(self._places[batch])["scores"]
        return [np.frombuffer(b64decode(text), "<f4").reshape(2, -1) for text in texts]

    def add(self, batch: int, scores: Sequence[Scores]) -> None:
        texts = [b64encode(each.astype("<f4").tobytes()).decode() for each in scores]
        with suppress(InputError):
            self._ledger.append({"format": FORMAT, "batch": batch, "scores": texts})

    def close(self) -> None:
        with suppress(OSError):
            self._ledger.close()

    def discard(self) -> None:
        with suppress(OSError):
            self._ledger.path.unlink()
