"""An answer as someone states it: in a reply, or as a data set's gold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from string import ascii_uppercase
from typing import Any


class Form(StrEnum):
    """The form of answer that a question wants."""

    YES_NO = "yes-no"
    NUMBER = "number"
    CHOICE = "choice"
    CHOICES = "choices"
    TEXT = "text"


class Kind(StrEnum):
    YES = "yes"
    NO = "no"
    NUMBER = "number"
    RANGE = "range"
    OPTIONS = "options"
    TEXT = "text"
    UNDETERMINED = "undetermined"
    CONTRADICTORY = "contradictory"


@dataclass(frozen=True)
class StatedAnswer:
    kind: Kind
    low: float | None = None
    high: float | None = None
    """The ends of a range. For a number they are equal."""
    options: tuple[int, ...] = ()
    """Counted from 0, in order."""
    texts: tuple[str, ...] = ()
    """Free text. A gold may have several, of which any is right."""
    percent: bool = field(default=False, compare=False)
    """Whether the numbers were written as percentages, and so have been divided by 100."""

    @classmethod
    def verdict(cls, yes: bool) -> StatedAnswer:
        return cls(Kind.YES if yes else Kind.NO)

    @classmethod
    def number(cls, value: float) -> StatedAnswer:
        return cls(Kind.NUMBER, value, value)

    @classmethod
    def range(cls, low: float, high: float) -> StatedAnswer:
        return cls(Kind.NUMBER if low == high else Kind.RANGE, min(low, high), max(low, high))

    @classmethod
    def option(cls, *indices: int) -> StatedAnswer:
        return cls(Kind.OPTIONS, options=tuple(sorted(set(indices))))

    @classmethod
    def text(cls, *texts: str) -> StatedAnswer:
        return cls(Kind.TEXT, texts=texts)

    @property
    def value(self) -> float | None:
        return self.low if self.kind is Kind.NUMBER else None

    def written(self, labels: Sequence[str] = ()) -> str:
        """As a reply might end: `yes`, `0.25`, `0.1 to 0.4`, `A, C`."""
        match self.kind:
            case Kind.NUMBER:
                return f"{self.low:.10g}"
            case Kind.RANGE:
                return f"{self.low:.10g} to {self.high:.10g}"
            case Kind.OPTIONS:
                return ", ".join(labels[i] if labels else letter(i) for i in self.options)
            case Kind.TEXT:
                return self.texts[0] if self.texts else ""
        return self.kind.value

    def __str__(self) -> str:
        return self.written()

    def to_row(self) -> dict[str, Any]:
        parts = {name: getattr(self, name) for name in ("kind", "low", "high", "options", "texts")}
        return {name: value for name, value in parts.items() if value not in (None, ())}

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> StatedAnswer:
        options, texts = tuple(row.get("options", ())), tuple(row.get("texts", ()))
        return cls(Kind(row["kind"]), row.get("low"), row.get("high"), options, texts)


UNDETERMINED = StatedAnswer(Kind.UNDETERMINED)
CONTRADICTORY = StatedAnswer(Kind.CONTRADICTORY)


def letter(index: int) -> str:
    """A to Z, then AA and so on."""
    rest, last = divmod(index, len(ascii_uppercase))
    return (letter(rest - 1) if rest else "") + ascii_uppercase[last]
