"""One file's rows as a frame: delimited text, Parquet, or records from JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from butfor.errors import InputError
from butfor.files import read_text
from butfor.model.formats.table import find_header, fold, is_comment, records
from butfor.model.suggestions import quote

MAX_BYTES = 2_000_000_000

_LARGE = 2_000_000
"""Bytes. Above this, a regular CSV file is worth handing to Arrow."""
_HEAD = 200_000
_DEEPEST = 3


@dataclass(frozen=True)
class Sheet:
    frame: pd.DataFrame
    """The wanted columns only. The index counts lines, or else rows, from 1."""
    columns: tuple[str, ...]
    """Every column's name."""
    notes: tuple[str, ...] = ()
    semicolons: bool = False
    """Semicolons part the cells, so a comma may well be the decimal mark."""
    is_log: bool = False
    """A run of ours or another harness's log, whose columns have known meanings."""


def read_delimited(path: Path, wanted: Collection[str]) -> Sheet:
    if path.is_file() and path.stat().st_size > _LARGE and (sheet := _by_arrow(path, wanted)):
        return sheet
    text = read_text(path, MAX_BYTES)
    delimiter, start, header = find_header(text[:_HEAD], list(wanted), str(path))
    places = _places(header, wanted, path)
    rows: dict[int, list[str]] = {}
    for line, cells in records(text, delimiter, str(path)):
        if line <= start or cells == header or is_comment(cells):
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: this row has {len(cells)} cells, "
                f"and the header {len(header)}"
            )
        cells += [""] * (len(header) - len(cells))
        rows[line] = [cells[place] for place in places]
        last = cells
    notes = []
    if rows and fold(last[0]).rstrip(":") in ("total", "totals", "grand_total") and "" in last:
        notes.append(f"Line {rows.popitem()[0]} of {path} is a row of totals, and is left out.")
    frame = pd.DataFrame(
        list(rows.values()), index=list(rows), columns=[header[place] for place in places]
    )
    return Sheet(frame, tuple(filter(None, header)), tuple(notes), delimiter == ";")


def _by_arrow(path: Path, wanted: Collection[str]) -> Sheet | None:
    """None for any file that is not regular, which the slower reader then mends or explains."""
    from pyarrow import ArrowException, csv  # type: ignore[import-untyped]

    with suppress(ArrowException, OSError, InputError):
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            head = stream.read(_HEAD)
        delimiter, start, header = find_header(head, list(wanted), str(path))
        names = [str(place) for place in range(len(header))]
        if (places := _places(header, wanted, path)) and "\0" not in head and "\n# " not in head:
            table = csv.read_csv(
                path,
                csv.ReadOptions(skip_rows=start, column_names=names),
                csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
                csv.ConvertOptions(include_columns=[names[place] for place in places]),
            )
            if "binary" not in map(str, table.schema.types):
                table = table.rename_columns([header[place] for place in places])
                frame = table.to_pandas()
                frame.index += start + 1
                if not all((frame[name] == name).any() for name in frame):  # A second header.
                    return Sheet(frame, tuple(filter(None, header)), semicolons=delimiter == ";")
    return None


def _places(header: list[str], wanted: Collection[str], path: Path) -> list[int]:
    places = [place for place, cell in enumerate(header) if fold(cell) in wanted]
    for name, count in Counter(header[place] for place in places).items():
        if count > 1:
            raise InputError(f"{path}: {count} columns are named {quote(name)}")
    return places


def read_parquet(path: Path, wanted: Collection[str]) -> Sheet:
    from pyarrow import ArrowException, parquet

    try:
        file = parquet.ParquetFile(path)
        names = _flat(file.schema_arrow.empty_table()).column_names
        chosen = [name for name in names if fold(name) in wanted]
        table = _flat(file.read(chosen))
        kept = [name for name in table.column_names if name in chosen]
        frame = table.select(kept).to_pandas(ignore_metadata=True)
    except (ArrowException, OSError) as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from None
    for name in frame.columns[frame.dtypes == "object"]:
        frame[name] = frame[name].map(_cell)
    frame.index = pd.RangeIndex(1, file.metadata.num_rows + 1)
    return Sheet(frame, tuple(names))


def _flat(table: Any) -> Any:
    for _ in range(_DEEPEST):
        table = table.flatten()
    return table


def from_records(rows: Iterable[tuple[int, Mapping[str, Any]]], wanted: Collection[str]) -> Sheet:
    """Numbered records, in which a nested field is the column `outer.inner`."""
    is_wanted: dict[str, bool] = {}
    kept: dict[int, dict[str, Any]] = {}
    for line, record in rows:
        row = kept[line] = {}
        for name, value in _fields(record, "", _DEEPEST):
            if name not in is_wanted:
                is_wanted[name] = fold(name) in wanted
            if is_wanted[name]:
                row[name] = _cell(value)
    return Sheet(pd.DataFrame(list(kept.values()), index=list(kept)), tuple(is_wanted))


def _fields(record: Mapping[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth:
            yield from _fields(value, f"{prefix}{name}.", depth - 1)
        else:
            yield prefix + name, value


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Iterable) and not isinstance(value, dict | bytes):
        return ",".join(map(str, value))
    return str(value)


def parse_json(text: str | bytes, place: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = f", line {error.lineno}" if "\n" in error.doc.rstrip() else ""
        raise InputError(f"{place}{line}: this is not JSON ({error.msg})") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: this is not JSON ({error})") from None
