"""Finds the text files of a knowledge base, and cuts them into passages."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from butfor.errors import InputError, LimitError
from butfor.files import read_text, suffix
from butfor.model.formats import table

MOST_BYTES = 200_000_000
MOST_WORDS = 80
"""In a passage. About as many as the encoder reads."""
SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst", ".csv", ".tsv", ".json", ".jsonl")

_TEXT_FIELDS = ("text", "contents", "content", "passage", "answer")
_REMARKS = ("#", "//", "```")
_SENTENCE_END = re.compile(r"[.!?。][\"')\]\u2019\u201d]*\Z")
_WORD = re.compile(r"\S{1,40}")
_LIST_ITEM = re.compile(r"[-*•] |\d+[.)] ")
_HEADING = re.compile(r"#{1,6} +")
_WRAPPED_AT = 50
_HEAD = 200_000


@dataclass(frozen=True)
class Passage:
    text: str
    source: str
    """The file, named from the top of the knowledge base."""


@dataclass(frozen=True)
class Files:
    texts: dict[str, Path]
    """By source, in order."""
    skipped: tuple[str, ...] = ()


def find_files(path: Path) -> Files:
    """A file of any name, or those under a folder that are named as text and are not hidden."""
    if not path.is_dir():
        if not path.is_file():
            read_text(path)  # For its message, which suggests a file of a like name.
            raise InputError(f"the knowledge base {path} must be a file or a folder")
        found = Files({path.name: path})
    else:
        named = {each.relative_to(path).as_posix(): each for each in sorted(_visible(path))}
        texts = {name: each for name, each in named.items() if suffix(each) in SUFFIXES}
        found = Files(texts, tuple(name for name in named if name not in texts))
    if not found.texts:
        raise InputError(f"{path} holds no text files ({', '.join(SUFFIXES)})")
    if sum(each.stat().st_size for each in found.texts.values()) > MOST_BYTES:
        raise _too_large()
    return found


def read_passages(files: Files) -> list[Passage]:
    """A passage that occurs twice is kept once."""
    passages: dict[str, Passage] = {}
    left = MOST_BYTES
    for source, path in files.texts.items():
        text = read_text(path, MOST_BYTES)
        if (left := left - len(text)) < 0:
            raise _too_large()
        for piece in (piece for unit in _units(text, path) for piece in _pieces(unit)):
            passages.setdefault(piece, Passage(piece, source))
    return list(passages.values())


def _too_large() -> LimitError:
    return LimitError(f"the knowledge base is too large: the limit is {MOST_BYTES:,} bytes of text")


def _visible(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(parent, name) for name in names if not name.startswith((".", "~$")))
        yield from filter(Path.is_file, paths)


def _units(text: str, path: Path) -> Iterator[str]:
    if suffix(path).startswith(".json"):
        return _records(text, path)
    return _cells(text, path) if suffix(path) in (".csv", ".tsv") else _paragraphs(text)


def _cells(text: str, path: Path) -> Iterator[str]:
    """The column of text, if a header names one. Otherwise each line counts whole."""
    if not text.strip():
        return
    delimiter, start, header = table.find_header(text[:_HEAD], _TEXT_FIELDS, str(path))
    names = [table.fold(cell) for cell in header]
    if not (places := [names.index(name) for name in _TEXT_FIELDS if name in names]):
        yield from _paragraphs(text)
        return
    for line, cells in table.records(text, delimiter, str(path)):
        if line > start and cells != header:
            yield from cells[places[0] : places[0] + 1]


def _paragraphs(text: str) -> Iterator[str]:
    """Lines stand alone unless they are wrapped prose. A heading joins what follows it."""
    heading = ""
    for block in re.split(r"\n\s*\n", text):
        lines = [line.strip() for line in block.split("\n") if re.search(r"\w", line)]
        while lines and (marks := _HEADING.match(lines[0])):
            heading = f"{lines.pop(0)[marks.end() :]}: "
        for unit in [" ".join(lines)] if _is_wrapped(lines) else lines:
            yield heading + unit
            heading = ""


def _is_wrapped(lines: Sequence[str]) -> bool:
    full = lines[:-1]
    if not full or sum(bool(_LIST_ITEM.match(line)) for line in lines) > len(full) / 2:
        return False
    ended = sum(bool(_SENTENCE_END.search(line)) for line in full)
    shortest, longest = min(map(len, full)), max(map(len, lines))
    runs_on = any(line[0].islower() for line in lines[1:])
    return runs_on and ended <= len(full) / 2 and shortest >= max(_WRAPPED_AT, 0.6 * longest)


def _records(text: str, path: Path) -> Iterator[str]:
    try:
        rows = [json.loads(text)]
    except (ValueError, RecursionError):
        lines = ((n, line.strip(" \t,\ufeff")) for n, line in enumerate(text.split("\n"), 1))
        filled = ((n, line) for n, line in lines if line and not line.startswith(_REMARKS))
        rows = [_row(line, f"{path}, line {number}") for number, line in filled]
    waiting = rows[::-1]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            fields = {name.strip().lower(): part for name, part in value.items()}
            named = (fields[name] for name in _TEXT_FIELDS if name in fields)
            texts = " ".join(part for part in value.values() if isinstance(part, str))
            nested = [part for part in value.values() if isinstance(part, list | dict)]
            waiting.append(next(named, [texts, *nested]))
        elif isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, str):
            yield value.encode(errors="replace").decode()


def _row(line: str, place: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise InputError(f"{place}: this is not valid JSON") from None


def _pieces(text: str) -> Iterator[str]:
    """Runs of at most `MOST_WORDS` words, which end with a sentence where they can."""
    words = _WORD.findall(text)
    start = 0
    while start < len(words):
        end = min(start + MOST_WORDS, len(words))
        if end < len(words):
            ends = range(end, start + MOST_WORDS // 4, -1)
            end = next((each for each in ends if _SENTENCE_END.search(words[each - 1])), end)
        yield " ".join(words[start:end])
        start = end
