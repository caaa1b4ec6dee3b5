"""How one kind of file is recognised, and how its rows become questions."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from butfor.evaluate.datasets import cells
from butfor.evaluate.datasets.records import Record, Source
from butfor.evaluate.question import Question
from butfor.files import check_format
from butfor.methods.base import Scalar

Reader: TypeAlias = Callable[[Record], Question]
"""It raises `InputError` for a faulty row."""

_FORMAT = 1
_SENTENCE_END = re.compile(r"[.!?]['\"”)]*\s+(?=['\"“]?[A-Z])")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|St|vs|[A-Z])\.$")


@dataclass(frozen=True)
class Layout:
    kind: str
    fields: str
    """The folded names, with spaces between, that together give it away."""
    read: Reader | None = None
    prepare: Callable[[Source, list[str]], Reader] | None = None
    """In place of `read`, where a row needs the rest of its file. It may add notes to the list."""
    fits: Callable[[Record], bool] = lambda record: True
    """A further test, for fields that many other files have too."""
    retold: bool = False
    """Whether families must be found among stories that are variants of each other."""


def check_row_format(record: Record) -> None:
    """For a row that butfor wrote, which may have been saved as a table since."""
    check_format("it", cells.typed(record.first("format") or _FORMAT), _FORMAT)


def split_question(text: str) -> tuple[str, str]:
    """A story, and the last sentence, which asks about it."""
    for end in reversed(list(_SENTENCE_END.finditer(text))):
        if not _ABBREVIATION.search(text[max(0, end.start() - 6) : end.start() + 1]):
            return text[: end.end()].rstrip(), text[end.end() :]
    return "", text


def digest(text: str) -> str:
    """A name for the family of all that share this text."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def columns(record: Record, names: Sequence[str]) -> dict[str, Scalar]:
    """Those of the fields that the row has, as metadata."""
    found = cells.metadata({name: record.fields[name] for name in names if name in record.fields})
    return {name: cells.typed(value) for name, value in found.items()}
