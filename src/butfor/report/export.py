"""Tables and plots as files for a spreadsheet or a paper."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from butfor.errors import InputError
from butfor.files import PathLike, write_file
from butfor.report.plots import IntervalPlot
from butfor.report.tables import Table, file_stem


def forms(block: Table | IntervalPlot) -> dict[str, str]:
    """The content of each of its files, by suffix."""
    if isinstance(block, IntervalPlot):
        return {"svg": block.svg()}
    return {"csv": block.csv(), "md": block.markdown(), "tex": block.latex()}


def export_tables(blocks: Iterable[object], folder: PathLike) -> list[Path]:
    """Write each table and plot among the blocks, under a name made from its title."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    written, taken = [], Counter[str]()
    for block in blocks:
        if isinstance(block, Table | IntervalPlot):
            for suffix, content in forms(block).items():
                stem = file_stem(block.title)
                taken[name := f"{stem}.{suffix}"] += 1
                path = Path(folder, name if taken[name] == 1 else f"{stem}_{taken[name]}.{suffix}")
                write_file(path, content)
                written.append(path)
    return written
