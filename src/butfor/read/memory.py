"""The mentions of earlier sentences that a later one may take over without naming them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from butfor.read.frames import Tagging, find_topics
from butfor.read.inputs import Integers
from butfor.read.labels import Role
from butfor.read.phrases import stems, to_phrase

_MOST, _OLDEST, _ACTS = 12, 5, 3
_USES = 1 + 2 * len(Role)
_SIZES = (_MOST, _OLDEST + 1, 2, 3, *(_USES,) * _ACTS)
CUE_COUNT, CUES_EACH, ECHO_COUNT = sum(_SIZES), len(_SIZES), 1 + _USES


@dataclass(frozen=True, slots=True)
class Recalled:
    sentence: int
    mention: int
    stems: frozenset[str]
    """With those of its topic. Mentions with the same stems are remembered once."""
    is_topic: bool
    age: int = 0
    """Sentences since it was last named or taken over."""
    uses: tuple[int, ...] = (0,) * _ACTS
    """Its role and sign for each of the last few anchors, the latest first."""


Memory = tuple[Recalled, ...]
"""The latest first."""


def _own_stems(words: Sequence[str], start: int, end: int) -> frozenset[str]:
    phrase, denied = to_phrase(words[start:end])
    return stems(phrase) | ({"non-"} if denied else set())


def remember(memory: Memory, sentence: int, words: Sequence[str], tagging: Tagging) -> Memory:
    """The memory after a sentence, which was tagged with `memory`."""
    own = [
        Recalled(sentence, at, _own_stems(words, each.start, each.end), each.is_topic)
        for at, each in enumerate(tagging.mentions)
    ]
    acts = [frames[0] for _, frames in sorted(tagging.frames.items()) if frames[0].parts]
    known = [*own, *memory]
    for state, topic in find_topics(tagging.mentions, [e.is_topic for e in known], acts).items():
        known[state] = replace(known[state], stems=known[state].stems | known[topic].stems)
    played = [
        {known[part.mention].stems: 1 + 2 * part.role + part.negated for part in frame.parts}
        for frame in reversed(acts)
    ]
    earlier = {each.stems: each.uses for each in memory}
    latest: dict[frozenset[str], Recalled] = {}
    for each in (*reversed(known[: len(own)]), *memory):
        uses = (*(act.get(each.stems, 0) for act in played), *earlier.get(each.stems, each.uses))
        is_fresh = each.sentence == sentence or any(each.stems in act for act in played)
        age = 0 if is_fresh else each.age + 1
        latest.setdefault(each.stems, replace(each, age=age, uses=uses[:_ACTS]))
    kept = sorted(latest.values(), key=lambda each: each.age)[:_MOST]
    return tuple(each for each in kept if each.age <= _OLDEST)


def cues(memory: Memory, words: Sequence[str]) -> Integers:
    """For each recalled mention, the rows of the cue table that describe it to this sentence."""
    here = stems(tuple(words))
    rows = [
        (rank, each.age, each.is_topic, bool(each.stems & here) + (each.stems <= here), *each.uses)
        for rank, each in enumerate(memory)
    ]
    starts = np.cumsum(_SIZES) - _SIZES
    found: Integers = np.array(rows, np.int64).reshape(-1, CUES_EACH) + starts
    return found


def echoes(memory: Memory, words: Sequence[str]) -> Integers:
    """For each word and end marker: 0 if it is new, and else its last use in a recalled mention."""
    used = {
        root: 1 + next(filter(None, each.uses), 0)
        for each in reversed(memory)
        for root in each.stems
    }
    found = [max(used.get(root, 0) for root in stems((word,))) for word in words]
    return np.array([0, *found, 0], np.int64)
