"""Result tables, runs and logs, one or several, gathered into one table."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from butfor.audit import logs
from butfor.audit.sheets import (
    MAX_BYTES,
    Sheet,
    from_records,
    parse_json,
    read_delimited,
    read_parquet,
)
from butfor.errors import InputError
from butfor.evaluate.run import FORMAT, Run
from butfor.files import check_format, read_lines, read_text, suffix
from butfor.model.formats.table import fold
from butfor.model.suggestions import quote

SOURCE = "source"
"""The column that names each row's file, where the files have no such column themselves."""

_LOG_PATTERNS = ("results.jsonl", "samples_*.jsonl", "*.eval", "*.json")
_RUN = {"format", "item", "llm", "method", "outcome", "correct"}
_MOST_LISTED = 30
_UNFINISHED = "The run in {} did not finish."
_OUR_WORDS = {"model": "llm", "prompt": "method"} | dict.fromkeys(
    ("acc", "accuracy", "score"), "correct"
)


@dataclass(frozen=True)
class Results:
    frame: pd.DataFrame
    """Indexed by file and line."""
    columns: tuple[str, ...]
    notes: tuple[str, ...] = ()
    semicolons: bool = False
    is_log: bool = False

    def find(self, name: str) -> str | None:
        """The column with this name, give or take case and spacing."""
        if name in self.columns:
            return name
        alike = self._folded.get(fold(name), [])
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str) -> str:
        if (column := self.find(name)) is not None:
            return column
        ours = _OUR_WORDS.get(fold(name), "")
        near = [ours] if ours in self._folded else get_close_matches(fold(name)[:80], self._folded)
        meant = " or ".join(quote(column) for folded in near for column in self._folded[folded])
        listed = ", ".join(map(quote, self.columns[:_MOST_LISTED]))
        more = ", ..." * (len(self.columns) > _MOST_LISTED)
        advice = f"; did you mean {meant}?" if meant else "."
        raise InputError(f"there is no column {quote(name)}{advice} The columns are {listed}{more}")

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        folded: dict[str, list[str]] = {}
        for column in self.columns:
            folded.setdefault(fold(column), []).append(column)
        return folded


def read_results(paths: Sequence[Path], names: Collection[str]) -> Results:
    """The rows of all the files. Only the named columns are kept, since replies can be long."""
    wanted = set(map(fold, names))
    files = [file for path in paths for file in _files(path)]
    if len({file.resolve() for file in files}) < len(files):
        raise InputError("a file is given twice, which would count its rows twice")
    sheets = [_read(file, wanted) for file in files]
    for file, sheet in zip(files, sheets, strict=True):
        if not len(sheet.frame.index):
            raise InputError(f"{file} has no rows")
    columns = list(sheets[0].columns)
    frames = []
    for sheet in sheets:
        spellings = {fold(name): name for name in columns if name not in sheet.columns}
        renamed = {name: spellings.get(fold(name), name) for name in sheet.columns}
        columns += [name for name in renamed.values() if name not in columns]
        frames.append(sheet.frame.rename(columns=renamed))
    if len(files) > 1 and SOURCE not in map(fold, columns):
        columns.append(SOURCE)
        labelled = zip(frames, _labels(files), strict=True)
        frames = [frame.assign(**{SOURCE: label}) for frame, label in labelled]
    return Results(
        pd.concat(frames, keys=list(map(str, files))),
        tuple(columns),
        tuple(note for sheet in sheets for note in sheet.notes),
        any(sheet.semicolons for sheet in sheets),
        all(sheet.is_log for sheet in sheets),
    )


def _labels(files: list[Path]) -> list[str]:
    """The shortest names that tell the files apart."""
    for labels in ([f.stem for f in files], [f.resolve().parent.name for f in files]):
        if len(set(labels)) == len(files):
            return labels
    return list(map(str, files))


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (run := path / "results.jsonl").exists():
        return [run]
    if (path / "settings.json").exists() and (path / "replies.jsonl").exists():
        Run(path).results()  # It says how to go on.
    found = sorted(file for pattern in _LOG_PATTERNS for file in path.rglob(pattern))
    if found := [file for file in found if file.suffix != ".json" or b'"eval"' in _opening(file)]:
        return found
    raise InputError(f"{path} holds no run, lm-eval sample log or Inspect log; name the files")


def _opening(path: Path) -> bytes:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(400)
    return b""


def _read(path: Path, wanted: Collection[str]) -> Sheet:
    opening, kind = _opening(path), suffix(path)
    if opening.startswith(b"PAR1") or (opening and kind == ".parquet"):
        return read_parquet(path, wanted)
    if opening.startswith(b"PK\x03\x04"):
        return _inspect(logs.read_inspect_zip(path), path, wanted)
    if kind not in (".json", ".jsonl", ".ndjson") and not opening.lstrip().startswith(b"{"):
        return read_delimited(path, wanted)
    rows = _json_rows(path, plain=opening.startswith(b'{"'))
    if (first := next(rows, None)) is None:
        raise InputError(f"{path} has no rows")
    if logs.is_inspect(first[1]):
        return _inspect(first[1], path, wanted)
    if logs.is_lm_eval(first[1]):
        samples = logs.lm_eval_records(path, chain([first], rows))
        return replace(from_records(samples, wanted), is_log=True)
    if {"results", "configs"} <= first[1].keys():
        raise InputError(
            f"{path} holds only lm-eval's averages; give its folder or its samples_*.jsonl "
            "files, which --log_samples writes"
        )
    sheet = from_records(chain([first], rows), wanted)
    if not first[1].keys() >= _RUN:
        return sheet
    if isinstance(version := first[1]["format"], int):  # A user's own may name a prompt's format.
        check_format(path, version, FORMAT)
    notes = (_UNFINISHED.format(path.parent),) if _is_unfinished(path) else ()
    return replace(sheet, notes=(*sheet.notes, *notes), is_log=True)


def _is_unfinished(results: Path) -> bool:
    with suppress(InputError):
        return results.name == "results.jsonl" and not Run(results.parent).settings.get("finished")
    return False


def _inspect(log: logs.Record, path: Path, wanted: Collection[str]) -> Sheet:
    sheet = from_records(logs.inspect_records(log, path), wanted)
    notes = () if log.get("status") == "success" else (_UNFINISHED.format(path),)
    return replace(sheet, notes=notes, is_log=True)


def _json_rows(path: Path, plain: bool) -> Iterator[tuple[int, logs.Record]]:
    """The objects of JSON Lines, or of one JSON document. Plain UTF-8 lines are streamed."""
    lines = read_lines(path) if plain else read_text(path, MAX_BYTES).split("\n")
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    if (first := next(filled, None)) is None:
        return
    second = next(filled, None)
    values: Iterator[tuple[int, Any]]
    if second and _is_object(first[1]):
        numbered = chain([first, second], filled)
        values = ((n, parse_json(line, f"{path}, line {n}")) for n, line in numbered)
    else:
        # Blank lines are put back, so that an error names the right one.
        kept = dict(chain(filter(None, (first, second)), filled))
        text = "\n".join(kept.get(n, "").rstrip("\n") for n in range(1, max(kept) + 1))
        values = enumerate(_listed(parse_json(text, str(path))), 1)
    for number, value in values:
        if not isinstance(value, dict):
            raise InputError(f"{path}, line {number}: a row is a JSON object, as in {{...}}")
        yield number, value


def _is_object(line: str) -> bool:
    with suppress(json.JSONDecodeError, RecursionError):
        return isinstance(json.loads(line), dict)
    return False


def _listed(document: Any) -> list[Any]:
    """The rows of a document: itself, or the one list of objects that it wraps."""
    if isinstance(document, dict) and not logs.is_inspect(document):
        lists = [v for v in document.values() if isinstance(v, list) and v and type(v[0]) is dict]
        return lists[0] if len(lists) == 1 else [document]
    return document if isinstance(document, list) else [document]
