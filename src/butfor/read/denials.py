"""In "a 95% chance of not cracking, and 5% of doing so", the denial is the first number's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from butfor.read.frames import SENTENCE, Frame, Part
from butfor.read.labels import Role
from butfor.read.passages import Passage

_CHANCE_OF_NOT = frozenset(
    (noun, "of", "not") for noun in ("chance", "probability", "likelihood", "risk")
)
_OVERRULED = 3.0

Frames = Mapping[int, tuple[Frame, ...]]


def with_denials(passage: Passage, frames: Frames) -> Frames:
    """The readings of each anchor, led by one whose signs are those of the words."""
    found = dict(frames)
    for anchor, mention in dict.fromkeys(_missed(passage, frames)):
        best = found[anchor][0]
        parts = tuple(_flipped(each) if each.mention == mention else each for each in best.parts)
        others = (each for each in found[anchor] if each.parts != parts)
        found[anchor] = (
            replace(best, parts=parts),
            *(replace(each, cost=each.cost + _OVERRULED) for each in others),
        )
    return found


def _flipped(part: Part) -> Part:
    return replace(part, negated=not part.negated)


def _missed(passage: Passage, frames: Frames) -> Iterator[tuple[int, int]]:
    """Each anchor and mention that has the wrong sign."""
    words = [word.text for word in passage.words]
    for at, mention in enumerate(passage.tagging.mentions):
        parts = {a: p for a, (best, *_) in frames.items() for p in best.parts if p.mention == at}
        denied = [anchor for anchor, part in parts.items() if part.negated]
        lead = tuple(words[max(mention.start - 3, 0) : mention.start])
        number = mention.start - 4
        if lead in _CHANCE_OF_NOT and number != SENTENCE and number in {*parts} - {*denied}:
            yield from (
                (anchor, at) for anchor in (number, *denied) if parts[anchor].role is Role.TARGET
            )
