"""What was made of a story, and which words each part came from."""

from __future__ import annotations

from dataclasses import dataclass

from butfor.model.model import Model
from butfor.model.query import Quantity, Query
from butfor.model.statements import Statement


@dataclass(frozen=True, slots=True)
class Span:
    """Characters `start` to `end` of the story, and their text."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Source:
    """A statement and its sentence. An `assumed` one was suggested there, but not stated."""

    statement: Statement
    span: Span
    assumed: bool = False


@dataclass(frozen=True, slots=True)
class Remark:
    """A sentence that gave no statement, and why."""

    span: Span
    reason: str


@dataclass(frozen=True, slots=True)
class Reading:
    """A story as a model and a query. With anything `unread`, it holds only what was understood."""

    model: Model
    query: Query | None = None
    question: Span | None = None
    sources: tuple[Source, ...] = ()
    set_aside: tuple[Remark, ...] = ()
    unread: tuple[Remark, ...] = ()
    choices: tuple[tuple[Span, Quantity], ...] = ()
    """The answers that a "which" question offers, and what each is worth."""
