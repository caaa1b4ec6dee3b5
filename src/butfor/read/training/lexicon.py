"""The words that the grammar fills its sentences with: written scenes, and invented ones."""

from __future__ import annotations

import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

_FOLDER = Path(__file__).parent / "lexicon"


@dataclass(frozen=True, slots=True)
class Entry:
    """One way to say a state.

    The kinds are `adj`, `pred` (only after "is"), `has`, `verb`, `who` (smoker/smokers), `noun`,
    `state` (the road ~ icy), `event` (the fuse ~ blow/...), and `flag` (a name that is true).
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


def invented_scene(rng: Random, vocabulary: Sequence[str]) -> Scene:
    """A scene whose names mean nothing, so that only a sentence's form can give their roles."""
    noun = rng.choice(("event", "factor", "signal", "variable", "node", "switch", "condition"))
    letter = rng.choice(string.ascii_lowercase)
    styles = (
        lambda: _nonsense(rng),
        lambda: _nonsense(rng),
        lambda: _nonsense(rng),
        lambda: rng.choice(vocabulary),
        lambda: f"{letter}{rng.randrange(13)}",
        lambda: rng.choice(string.ascii_uppercase),
        lambda: f"{rng.choice(vocabulary)} {noun}",
        lambda: f"{noun} {rng.choice(string.ascii_uppercase)}",
        lambda: rng.choice((" ", " ", "_", " of ", " by ")).join(rng.sample(vocabulary, 2)),
    )
    invent = rng.choice(styles)
    concepts = tuple(
        Concept((name,), tuple(Entry(kind, name) for kind in ("noun", "flag", "pred", "has")))
        for name in (invent() for _ in range(12))
    )
    model = rng.choice(scenes())
    return Scene(model.unit, model.units, concepts, model.is_people)


def _nonsense(rng: Random) -> str:
    onsets = [*"bcdfghjklmnpqrstvwxyz", "bl", "cr", "dr", "fl", "gr", "pl", "sk", "sn", "tr", ""]
    word = "".join(rng.choice(onsets) + rng.choice("aeiouy") for _ in range(rng.choice((1, 1, 2))))
    return word + "".join(rng.choices("bdfgklmnpqrtvxz", k=rng.choice((0, 1, 1, 2)) or len(word) < 4))
