"""What the formats of `butfor export` share.

`trl_sft.py` here is `--to trl-sft`. Such a file has a function `export(job: Export)`.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from butfor.errors import InputError
from butfor.evaluate.datasets import DataSet
from butfor.files import replacing
from butfor.methods.base import Scalar

_LARGEST_EXACT = 2**53


@dataclass(frozen=True)
class Export:
    data: DataSet
    path: Path
    method: str | None
    """`direct` or `cot`, whose prompts are used. `None` leaves it to the format."""
    tell: Callable[[str], object]
    """Takes a sentence for standard error."""

    def write_rows(self, rows: Iterable[Mapping[str, object]], version: int) -> None:
        """As JSON Lines. A canary goes wherever its set's text goes."""
        canary = {"canary": self.data.canary} if self.data.canary else {}
        count = 0
        with replacing(self.path) as write:
            for row in rows:
                line = json.dumps({"format": version, **row, **canary}, ensure_ascii=False)
                write(f"{line}\n".encode(errors="replace"))
                count += 1
        self.wrote(count, self.path)

    def wrote(self, count: int, path: Path) -> None:
        self.tell(f"wrote {count:,} {'row' if count == 1 else 'rows'} to {path}")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"cannot make the folder {path}: a file is in the way") from None
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from None


def uniform(rows: Sequence[Mapping[str, Scalar]]) -> list[dict[str, Scalar]]:
    """The rows as Arrow needs them: each with every column, and a column of mixed types as text."""
    table: list[dict[str, Scalar]] = [{} for _ in rows]
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = [row.get(name) for row in rows]
        kinds = {_kind(cell) for cell in cells if cell is not None}
        as_text = len(kinds) > 1 or "text" in kinds
        for row, cell in zip(table, cells, strict=True):
            row[name] = str(cell) if as_text and cell is not None else cell
    return table


def _kind(cell: str | float) -> str:
    if isinstance(cell, bool):
        return "truth"
    too_long = isinstance(cell, int) and abs(cell) > _LARGEST_EXACT
    return "text" if too_long or isinstance(cell, str) else "number"
