"""The user's documents: which there are, when each was published, and which are left out."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Any

from butfor.audit.shortcuts.terms import tokens
from butfor.errors import ButforError, InputError
from butfor.evaluate.datasets.layout import digest
from butfor.evaluate.datasets.records import Record, read_source
from butfor.files import read_text, suffix
from butfor.model.suggestions import quote
from butfor.workflows.probe.dates import Dated, date_in_path, read_date
from butfor.workflows.probe.markup import DATES, Page, from_html, from_markdown, from_text

FEWEST_CHARACTERS = 200
MOST_CHARACTERS = 1_000_000
PART_CHARACTERS = 15_000
"""The longest article in CausalProbe. A longer document is asked about part by part."""
RECORD = "probe.json"
"""The file that marks a folder as this command's output, which holds no documents."""

_READERS: Mapping[str, Callable[[str], Page]] = {
    **dict.fromkeys((".txt", ".text", ""), from_text),
    **dict.fromkeys((".md", ".markdown", ".mdx"), from_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), from_html),
}
_ROWS = (".jsonl", ".ndjson", ".json")
_TEXTS = ("text", "body", "content", "article", "maintext", "document", "markdown", "html")


class Omission(StrEnum):
    UNREADABLE = "unreadable"
    UNDATED = "undated"
    TOO_OLD = "too old"
    TOO_SHORT = "too short"
    REPEATED = "repeated"


@dataclass(frozen=True)
class Skipped:
    source: str
    reason: Omission
    detail: str


@dataclass(frozen=True)
class Document:
    source: str
    """Its path within the folder that was given, and for a row `#` and its id or number."""
    text: str
    title: str | None = None
    url: str | None = None
    dated: Dated | None = None
    stated_date: str = ""
    """As it was written, even if that could not be read."""

    def parts(self) -> Iterator[str]:
        """All of the text, in parts of like length that end with a paragraph where they can."""
        rest = self.text
        while len(rest) > PART_CHARACTERS:
            size = len(rest) // (len(rest) // PART_CHARACTERS + 1)
            ends = (rest.rfind(mark, size // 2, size) + 1 for mark in ("\n\n", ". ", "\n", " "))
            end = next(filter(None, ends), size)
            yield rest[:end].strip()
            rest = rest[end:]
        yield rest.strip()


@dataclass
class Corpus:
    documents: list[Document] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def read_corpus(paths: Sequence[Path], after: date | None = None) -> Corpus:
    """The documents of files and folders that were published later than `after`."""
    corpus, found = Corpus(), list[Document]()
    for path, name in _files(paths, corpus.skipped):
        try:
            for each in _read(path, name):
                if isinstance(each, Document):
                    found.append(each)
                else:
                    corpus.skipped.append(each)
        except ButforError as error:
            corpus.skipped.append(Skipped(name, Omission.UNREADABLE, str(error)))

    # A reprint is as old as its first printing, so the earliest copy stands for them all.
    words = [digest(" ".join(tokens(each.text))) for each in found]
    originals: dict[str, Document] = {}
    for key, each in sorted(zip(words, found, strict=True), key=lambda pair: _age(pair[1])):
        originals.setdefault(key, each)
    for key, each in zip(words, found, strict=True):
        if objection := _objection(each, originals[key], after):
            corpus.skipped.append(Skipped(each.source, *objection))
        else:
            corpus.documents.append(each)
    return corpus


def _age(document: Document) -> date:
    return document.dated.first if document.dated else date.max


def _objection(
    document: Document, original: Document, after: date | None
) -> tuple[Omission, str] | None:
    if len(document.text) < FEWEST_CHARACTERS:
        size = len(document.text)
        return (
            Omission.TOO_SHORT,
            f"it has {size} characters of text, and needs {FEWEST_CHARACTERS}",
        )
    if original is not document:
        return Omission.REPEATED, f"it has the same text as {original.source}"
    if after is None or (document.dated and document.dated.first > after):
        return None
    if document.dated and document.dated.last <= after:
        return Omission.TOO_OLD, f"it is dated {document.dated}"
    if document.dated:
        return Omission.UNDATED, f"{quote(document.stated_date)} may be before or after {after}"
    if document.stated_date:
        return Omission.UNDATED, f"{quote(document.stated_date)} cannot be read as a date"
    return Omission.UNDATED, "neither its metadata nor its name gives a date of publication"


def _files(paths: Sequence[Path], skipped: list[Skipped]) -> Iterator[tuple[Path, str]]:
    def unlisted(error: OSError) -> None:
        skipped.append(Skipped(error.filename, Omission.UNREADABLE, str(error.strerror).lower()))

    for path in dict.fromkeys(paths):
        if not os.path.exists(path):  # noqa: PTH110 (it bears any name, however long)
            raise InputError(f"there is no file or folder {path}")
        root = Path() if paths[1:] else path if path.is_dir() else path.parent
        if not path.is_dir():
            yield path, _name(path, root)
            continue
        for folder, folders, names in os.walk(path, onerror=unlisted):
            is_output = RECORD in names
            folders[:] = [] if is_output else _visible(folders)
            for name in [] if is_output else _visible(names):
                yield Path(folder, name), _name(Path(folder, name), root)


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith((".", "__MACOSX")))


def _name(path: Path, root: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _read(path: Path, name: str) -> Iterator[Document | Skipped]:
    if not path.is_file():
        raise InputError("it is not a plain file")
    if (kind := suffix(path)) in _READERS:
        yield _document(name, _READERS[kind](read_text(path)), name)
    elif kind in _ROWS:
        for record in read_source(path, _TEXTS).records:
            try:
                yield _document(f"{name}#{record.id('id')}", _page(record), name)
            except InputError as error:
                yield Skipped(f"{name}, {record.place}", Omission.UNREADABLE, str(error))
    else:
        raise InputError("it is not named as text, Markdown, HTML or JSON Lines")


def _page(record: Record) -> Page:
    if record.problem:
        raise InputError(record.problem)
    name = next((name for name in _TEXTS if record.first(name)), "text")
    reader = {"html": from_html, "markdown": from_markdown}.get(name, from_text)
    page = reader(record.text(name).replace("\r\n", "\n").replace("\0", ""))
    nested = record.first("metadata", "meta")
    inner = Record(0, "", nested).fields if isinstance(nested, dict) else {}
    given = {name: value for name, value in (inner | record.fields).items() if value}
    return Page(page.text, {**page.fields, **given})


def _document(source: str, page: Page, file_name: str) -> Document:
    if len(page.text) > MOST_CHARACTERS:
        raise InputError(f"it is too long: the limit is {MOST_CHARACTERS:,} characters")
    stated = _first(page.fields, *DATES)
    dated = read_date(stated) if stated else date_in_path(file_name)
    title, url = _first(page.fields, "title", "headline"), _first(page.fields, "url", "og_url")
    return Document(source, page.text, title, url, dated, stated or str(dated or ""))


def _first(fields: Mapping[str, Any], *names: str) -> str | None:
    return next((" ".join(str(fields[name]).split()) for name in names if fields.get(name)), None)
