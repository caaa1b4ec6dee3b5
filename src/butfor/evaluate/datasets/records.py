"""The rows of a JSON, JSON Lines, CSV or Parquet file, whatever its name says it is."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from butfor.errors import InputError
from butfor.files import MAX_BYTES, read_lines, read_text
from butfor.model.formats import table

MAX_WHOLE_BYTES = 1_000_000_000
"""The limit for a file that must be read at once, which plain JSON Lines need not be."""

_HEADER_WITHIN = 50
_ROWS_AT_ONCE = 1000
_LISTS_OF_ROWS = ("examples", "evidence_query_pairs", "questions", "items", "data", "rows")
_PREAMBLE = re.compile(r"(?:\s*(?:#|//|```)[^\n]*\n)*\s*")


class NotQuestions(InputError):
    """A file of some other kind, which a folder of questions may well hold."""


@dataclass(frozen=True)
class Record:
    """A row. Its fields are found under `fold` of their names."""

    number: int
    """Among the file's rows, from 1."""
    place: str
    row: Mapping[str, Any]
    problem: str = ""
    """Why the row could not be read, if so."""

    @cached_property
    def fields(self) -> dict[str, Any]:
        return {fold(name): value for name, value in self.row.items()}

    def first(self, *names: str) -> Any:
        """The first of these fields that is not blank, or None."""
        values = map(self.fields.get, names)
        return next((value for value in values if value is not None and value != ""), None)

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        if isinstance(value, list | dict):
            raise InputError(f"its `{name}` is not text")
        if value is None or not str(value).strip():
            raise InputError(f"it has no `{name}`")
        return str(value).strip()

    def id(self, *names: str) -> str:
        """A spreadsheet's 12.0 is 12."""
        found = self.first(*names)
        return re.sub(r"^(\d+)\.0$", r"\1", str(self.number if found is None else found))


@dataclass(frozen=True)
class Source:
    path: Path
    records: Iterable[Record]
    """They can be gone through only once."""
    header: Mapping[str, Any] = field(default_factory=dict)
    """The rest of a JSON object that holds the rows."""
    delimiter: str = ""
    """Empty for JSON."""


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column's name without the differences that people make: `Ask-for ` is `ask_for`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def read_source(path: Path, columns: Collection[str] = ()) -> Source:
    """The `columns` that might occur tell a table's header from any titles above it."""
    if _is_parquet(path):
        return _parquet(path)
    if _is_large_json_lines(path):
        return Source(path, _json_lines(read_lines(path)))
    text = read_text(path, MAX_WHOLE_BYTES)
    if not text.strip():
        raise NotQuestions(f"{path} is empty")
    start = len(preamble[0]) if (preamble := _PREAMBLE.match(text)) else 0
    if not re.match(r'\{|\[\s*[{\["\]]', text[start : start + 200]):
        return _table(path, text, columns)
    try:
        return _document(path, json.loads(text[start:]))
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a set of questions") from None
    except ValueError as error:
        lines = text.split("\n")
        if any(re.fullmatch(r"\{.*\},?\s*", line) for line in lines[:_HEADER_WITHIN]):
            return Source(path, _json_lines(lines))
        raise InputError(f"{path} is not valid JSON: {error}") from None


def _is_parquet(path: Path) -> bool:
    with suppress(OSError, ValueError):
        if path.is_file():  # What is read from a pipe is gone.
            with path.open("rb") as stream:
                return stream.read(4) == b"PAR1"
    return False


def _parquet(path: Path) -> Source:
    from pyarrow import ArrowException, parquet  # type: ignore[import-untyped]

    @contextmanager
    def reading() -> Iterator[None]:
        try:
            yield
        except (ArrowException, OSError, ValueError) as error:
            raise InputError(f"{path} is not a readable Parquet file: {error}") from None

    def records() -> Iterator[Record]:
        with reading(), parquet.ParquetFile(path) as file:
            rows = (row for batch in file.iter_batches(_ROWS_AT_ONCE) for row in batch.to_pylist())
            yield from (Record(number, f"row {number}", row) for number, row in enumerate(rows, 1))

    with reading():
        canary = (parquet.read_schema(path).metadata or {}).get(b"canary")
        return Source(path, records(), {"canary": canary.decode()} if canary else {})


def _is_large_json_lines(path: Path) -> bool:
    with suppress(OSError, ValueError):
        if path.stat().st_size > MAX_BYTES:
            with path.open(encoding="utf-8-sig") as stream:
                return all(type(json.loads(stream.readline(MAX_BYTES))) is dict for _ in range(2))
    return False


def _document(path: Path, document: Any) -> Source:
    header: dict[str, Any] = {}
    rows = document
    if isinstance(document, dict):
        name = next((name for name in _LISTS_OF_ROWS if _holds_rows(document.get(name))), None)
        header, rows = (document, document.pop(name)) if name else ({}, [document])
    records = (_record(number, f"row {number}", row) for number, row in enumerate(rows, 1))
    return Source(path, records, header)


def _holds_rows(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value[:1])


def _json_lines(lines: Iterable[str]) -> Iterator[Record]:
    stripped = ((at, line.strip().strip("\ufeff,")) for at, line in enumerate(lines, 1))
    filled = (each for each in stripped if each[1] not in "[]" and each[1][0] not in "#/`")
    for number, (at, line) in enumerate(filled, 1):
        yield _record(number, f"line {at}", line)


def _record(number: int, place: str, row: Any) -> Record:
    if isinstance(row, str):  # A line, or one of MoCa's rows, which are JSON inside JSON.
        try:
            row = json.loads(row)
        except (ValueError, RecursionError):
            return Record(number, place, {}, "it is not valid JSON")
    if not isinstance(row, dict):
        return Record(number, place, {}, "it is not a JSON object")
    return Record(number, place, row)


def _table(path: Path, text: str, columns: Collection[str]) -> Source:
    delimiter, start, header = table.find_header(text[:200_000], list(columns), str(path))
    names = [fold(cell) for cell in header if fold(cell)]
    if len(set(names)) < len(names) and set(names).intersection(columns):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"{path}, line {start}: two columns are named `{twice}`")
    # A context can be a whole article.
    every_row = table.records(text, delimiter, str(path), MAX_WHOLE_BYTES)
    rows = (row for row in every_row if row[0] > start)
    return Source(path, _table_records(rows, header), delimiter=delimiter)


def _table_records(rows: Iterable[tuple[int, list[str]]], header: list[str]) -> Iterator[Record]:
    def is_data(cells: list[str]) -> bool:
        return cells != header and not (cells[0].startswith(("#", "```")) and not any(cells[1:]))

    for number, (line, cells) in enumerate((row for row in rows if is_data(row[1])), 1):
        named = zip(header, chain(cells, [""] * len(header)), strict=False)
        problem = ""
        if any(cells[len(header) :]):
            problem = f"it has {len(cells)} cells, and the header {len(header)}; quote its text"
        yield Record(number, f"line {line}", {name: cell for name, cell in named if name}, problem)
