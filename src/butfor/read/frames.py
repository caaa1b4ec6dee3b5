"""What the tagger finds in a sentence: its mentions, and the part that each plays for an anchor."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from butfor.read.labels import Kind, Role, Test

SENTENCE = -1
"""The anchor that stands for the whole sentence."""
_FARTHEST, _RECALLED = 5, 1000
_OVERRULED = 3.0


@dataclass(frozen=True, slots=True)
class Mention:
    """Words `start` to `end`, and the word for the unit that they are said of, if any."""

    start: int
    end: int
    unit: int | None = None
    chance: float = 1.0
    is_topic: bool = False


@dataclass(frozen=True, slots=True)
class Part:
    mention: int
    """Its place among the sentence's own mentions, which are followed by those recalled."""
    role: Role
    negated: bool


@dataclass(frozen=True, slots=True)
class Frame:
    """One reading of an anchor. `cost` is how far its log-probability is below the best one's."""

    kind: Kind
    test: Test
    parts: tuple[Part, ...]
    cost: float = 0.0
    doubt: float = 0.0
    """Minus its own log-probability."""


@dataclass(frozen=True, slots=True)
class Tagging:
    mentions: tuple[Mention, ...]
    frames: dict[int, tuple[Frame, ...]]
    """By anchor: the best reading, and then the next likeliest."""
    overlooked: tuple[int, ...] = ()
    """Words in no mention that might well belong in one."""


Frames = Mapping[int, tuple[Frame, ...]]
"""The readings of each anchor."""


def led_by(readings: Sequence[Frame], leader: Frame) -> tuple[Frame, ...]:
    """A reading that the words call for goes first. The tagger's own stay open, at a cost."""
    others = (each for each in readings if each.parts != leader.parts)
    return (leader, *(replace(each, cost=each.cost + _OVERRULED) for each in others))


def find_topics(
    mentions: Sequence[Mention], is_topic: Sequence[bool], frames: Iterable[Frame]
) -> dict[int, int]:
    """The topic of each state that has one. `is_topic` covers the recalled mentions too.

    A topic heads all the targets that have no nearer one, and in any other role its nearest state.
    """

    def distance(topic: int, state: int) -> int:
        if topic >= len(mentions):
            return _RECALLED + mentions[state].end - mentions[state].start
        gap = mentions[state].start - mentions[topic].end
        return gap if gap >= 0 else 4 * (mentions[topic].start - mentions[state].end) + 1

    found: dict[int, int] = {}
    for frame in frames:
        for role in {part.role for part in frame.parts}:
            playing = [part.mention for part in frame.parts if part.role is role]
            topics = [at for at in playing if is_topic[at]]
            states = [at for at in playing if not is_topic[at] and at < len(mentions)]
            pairs = sorted((distance(t, s), t, s) for t in topics for s in states)
            for apart, topic, state in pairs:
                if role is not Role.TARGET and _FARTHEST < apart < _RECALLED:
                    continue
                if topic in topics and found.setdefault(state, topic) == topic:
                    topics = [at for at in topics if at != topic or role is Role.TARGET]
    return found
