"""The words that the grammar fills its sentences with, in scenes of related variables."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent / "lexicon"


@dataclass(frozen=True, slots=True)
class Entry:
    """One way to say a state.

    The kinds are `adj`, `pred` (only after "is"), `has`, `verb`, `who` (smoker/smokers), `noun`,
    `state` (the road ~ icy), `event` (the fuse ~ blow/...), `can` (a verb after "can"), and
    `flag` (a name that is true).
    """

    kind: str
    text: str
    subject: str = ""

    def verb(self, form: int) -> str:
        """Forms count from 0: base, third person, past, participle, -ing."""
        head, _, rest = self.text.partition(" ")
        return f"{head.split('/')[form]} {rest}".strip()

    def who(self, plural: bool) -> str:
        return self.text.split("/")[-1 if plural else 0]


@dataclass(frozen=True, slots=True)
class Concept:
    names: tuple[str, ...]
    on: tuple[Entry, ...]
    off: tuple[Entry, ...] = ()


@dataclass(frozen=True, slots=True)
class Scene:
    unit: str
    units: str
    concepts: tuple[Concept, ...]
    is_people: bool = False


@cache
def scenes() -> tuple[Scene, ...]:
    found = []
    for name in ("people", "things"):
        for block in ("\n" + (_FOLDER / f"{name}.txt").read_text("utf-8")).split("\n=")[1:]:
            heading, *lines = filter(None, map(str.strip, block.splitlines()))
            unit, units = heading.split("/")
            found.append(Scene(unit, units, tuple(map(_concept, lines)), name == "people"))
    return tuple(found)


@cache
def asides() -> tuple[str, ...]:
    """Sentences that state nothing about the model."""
    return tuple(filter(None, (_FOLDER / "asides.txt").read_text("utf-8").splitlines()))


def _concept(line: str) -> Concept:
    names, on, off = (
        tuple(_entry(part.strip()) for part in field.split(";") if part.strip())
        for field in line.split("|")
    )
    return Concept(tuple(name.text for name in names), on, off)


def _entry(written: str) -> Entry:
    kind, _, rest = written.partition(" ")
    subject, _, text = rest.rpartition(" ~ ")
    return Entry(kind, text, subject)
