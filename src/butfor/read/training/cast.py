"""Give the letters of one template their conditions, and turn its frames into labels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from butfor.read.labels import Kind, Role, Test
from butfor.read.training.examples import SENTENCE_KEY, Frame
from butfor.read.training.forms import Condition
from butfor.read.training.lexicon import Concept, Scene

_NEVER_NEGATED = "abcdefpqrABCPQ"
_GROUP_SIZES = {
    **dict.fromkeys("GH", (1,) * 10 + (2,) * 7 + (3,)),
    **dict.fromkeys("AB", (1,) * 7 + (2,) * 5 + (3,)),
    **dict.fromkeys("CPQX", (2, 2, 2, 2, 3)),
    **dict.fromkeys("YZ", (1,) * 6 + (2, 2, 3)),
    **dict.fromkeys("LM", (1, 2, 3, 4, 5, 6)),
}


class Cast:
    """The conditions that play the letters of one template."""

    def __init__(self, rng: Random, scene: Scene, suffix: str) -> None:
        self.rng = rng
        self.scene = scene
        self.suffix = suffix
        self.unused: list[Concept] = []
        self.letters: dict[str, list[Condition]] = {}
        self.slots: dict[str, list[Condition]] = {}

    def _fresh(self, letter: str) -> Condition:
        self.unused = self.unused or self.rng.sample(self.scene.concepts, len(self.scene.concepts))
        concept = self.unused.pop()
        entries = concept.off if concept.off and self.rng.random() < 0.3 else concept.on
        rate = 0 if letter in _NEVER_NEGATED else 0.25 if letter in "yYX" else 0.42
        return Condition("", concept, entries, self.rng.random() < rate)

    def slot(self, name: str) -> list[Condition]:
        letter = name.strip("~0123456789")
        if letter not in self.letters:
            size = self.rng.choice(_GROUP_SIZES.get(letter, (1,)))
            self.letters[letter] = [self._fresh(letter) for _ in range(size)]
        if name not in self.slots:
            self.slots[name] = [
                replace(
                    self._opposite(each) if "~" in name else each, key=f"{name}{at}{self.suffix}"
                )
                for at, each in enumerate(self.letters[letter])
            ]
        return self.slots[name]

    def written(self, name: str) -> str:
        """The key of a mention that the template spells out itself. A `~` marks it as denied."""
        key = f"{name}{self.suffix}"
        self.slots[name] = [Condition(key, self.scene.concepts[0], (), "~" in name)]
        return key

    def _opposite(self, condition: Condition) -> Condition:
        concept = condition.concept
        if concept.off and not condition.negated and self.rng.random() < 0.5:
            other = concept.off if condition.entries is concept.on else concept.on
            return replace(condition, entries=other)
        return replace(condition, negated=not condition.negated)

    def _mentions(self, name: str) -> Iterator[tuple[str, bool]]:
        """A slot that is not written, as with "otherwise", is its opposite's mention, denied."""
        opposite = name[1:] if name.startswith("~") else f"~{name}"
        if name in self.slots:
            yield from ((each.key, each.negated) for each in self.slots[name])
        elif opposite in self.slots:
            yield from ((each.key, not each.negated) for each in self.slots[opposite])

    def frames(self, spec: str) -> Iterator[Frame]:
        anchor, kind, *parts = spec.split()
        frame = Frame(anchor, Kind[kind.upper()])
        for part in parts:
            role, _, names = part.partition("=")
            if not names:
                frame.test = Test[role.upper()]
            for name in filter(None, names.split(",")):
                for key, negated in self._mentions(name):
                    frame.roles.setdefault(key, (Role[role.upper()], negated))
        if anchor == SENTENCE_KEY:
            yield frame
        elif anchor.startswith("#"):
            yield replace(frame, anchor=anchor + self.suffix)
        else:
            for key, negated in self._mentions(anchor):
                yield replace(frame, anchor=key, roles=frame.roles | {key: (Role.TARGET, negated)})
