"""What the formats of `butfor export` share.

`trl_sft.py` here is `--to trl-sft`. Such a file has a function `export(job: Export)`.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from butfor.evaluate.datasets import DataSet
from butfor.files import replacing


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
        self.tell(f"wrote {count:,} {'row' if count == 1 else 'rows'} to {self.path}")
