"""Reads the two commonest kinds of line without a tokenizer, several times faster.

A shortcut gives exactly what the parser would, or gives up and leaves the line to it.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from butfor.model.events import Event
from butfor.model.notation.numbers import slack_of
from butfor.model.notation.tokens import RESERVED
from butfor.model.query import Probability
from butfor.model.statements import Edge, Number, Stated

_ROW = re.compile(r"P\(([^|()]+)(?:\|([^|()]+))?\) = (0\.[0-9]{1,20})").fullmatch
_SLACKS = tuple(slack_of(length - len("0.")) for length in range(23))


def _is_plain(word: str) -> bool:
    return word.isidentifier() and word.isascii() and word not in RESERVED


def plain_edges(line: str) -> list[Edge] | None:
    """`a -> b -> c`."""
    names = line.split(" -> ")
    if len(names) > 1 and all(map(_is_plain, names)):
        return list(map(Edge, names, names[1:]))
    return None


class PlainRows:
    """`P(a | b, not c, d=high) = 0.25`. The rows of one model share their events."""

    def __init__(self, categories: Mapping[str, tuple[str, ...]]) -> None:
        self._categories = categories
        self._events: dict[str, Event] = {}

    def read(self, line: str) -> Stated | None:
        if not (match := _ROW(line)):
            return None
        targets, conditions, digits = match.groups()
        events = self._read_events(targets)
        given = self._read_events(conditions) if conditions else ()
        if events is None or given is None:
            return None
        value = float(digits)
        number = Number(value, _SLACKS[len(digits)] if 0 < value < 1 else 0.0)
        return Stated(Probability(events, given), number)

    def _read_events(self, text: str) -> tuple[Event, ...] | None:
        events = []
        for part in text.split(","):
            part = part.strip()
            event = self._events.get(part) or self._read_event(part)
            if event is None:
                return None
            events.append(event)
        return tuple(events)

    def _read_event(self, text: str) -> Event | None:
        name = text.removeprefix("not ")
        if _is_plain(name) and name not in self._categories:
            event = Event(name, name == text)
        else:
            name, _, state = text.partition("=")
            declared = state in self._categories.get(name, ())
            if not (declared and _is_plain(name) and _is_plain(state)):
                return None
            event = Event(name, state)
        self._events[text] = event
        return event
