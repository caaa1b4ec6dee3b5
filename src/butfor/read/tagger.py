"""Stage 2: find the mentions in a sentence, and the role of each for every anchor."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import log

import numpy as np

from butfor.read.base import load_base
from butfor.read.encoder import Encoder, softmax
from butfor.read.inputs import Floats, Pieces, to_pieces
from butfor.read.labels import EFFECT_KINDS, NUMBER_KINDS, SENTENCE_KINDS, Kind, Role, Tag, Test
from butfor.read.phrases import FUNCTION_WORDS
from butfor.read.sentences import Word
from butfor.read.weights import TAGGER_FILE, unpack, weights_folder

SENTENCE = -1
"""The anchor that stands for the whole sentence."""

Hints = tuple[tuple[int, tuple[Tag, ...]], ...]
"""Tags that the rest of the story makes likelier, by word."""

_WORTH_A_RIVAL = 0.01
_DOUBT = 3.0
_HINT = 2.5
_OVERLOOKED = 0.2


@dataclass(frozen=True, slots=True)
class Mention:
    """Words `start` to `end`, and the word for the unit that they are said of, if any."""

    start: int
    end: int
    unit: int | None
    chance: float


@dataclass(frozen=True, slots=True)
class Part:
    mention: int
    role: Role
    negated: bool


@dataclass(frozen=True, slots=True)
class Frame:
    """One reading of an anchor. `cost` is how far its log-probability is below the best one's."""

    kind: Kind
    test: Test
    parts: tuple[Part, ...]
    cost: float = 0.0


@dataclass(frozen=True, slots=True)
class Tagging:
    mentions: tuple[Mention, ...]
    frames: dict[int, tuple[Frame, ...]]
    """By anchor: the best reading, and then each that differs from it in one doubtful choice."""
    units: tuple[int, ...]
    overlooked: tuple[int, ...]
    """Words in no mention that might well belong in one."""


@cache
def _encoder() -> Encoder:
    return Encoder(unpack(weights_folder() / TAGGER_FILE, load_base().weights))


def tag(words: Sequence[Word], hints: Hints = ()) -> Tagging:
    numbers = tuple(at for at, word in enumerate(words) if word.figure)
    return _tag(tuple(word.text for word in words), numbers, hints)


@lru_cache(maxsize=1024)
def _encode(words: tuple[str, ...], numbers: tuple[int, ...]) -> tuple[Pieces, Floats]:
    pieces = to_pieces(load_base().tokenizer, words, numbers)
    return pieces, _encoder().words(pieces)


@lru_cache(maxsize=8192)
def _tag(words: tuple[str, ...], numbers: tuple[int, ...], hints: Hints) -> Tagging:
    encoder = _encoder()
    pieces, states = _encode(words, numbers)
    scores = encoder.linear("tag", states)[1:-1]
    for at, favoured in hints:
        scores[at, list(favoured)] += _HINT
    tags = softmax(scores)
    mentions = _mentions(words, tags)
    effects = {
        mention.start: odds
        for mention in mentions
        if (odds := _effect_odds(tags, mention)) > -_DOUBT
    }
    kinds = (
        {SENTENCE: SENTENCE_KINDS}
        | dict.fromkeys(effects, EFFECT_KINDS)
        | dict.fromkeys(numbers, NUMBER_KINDS)
    )
    focused = encoder.refocus(states, pieces, [anchor + 1 for anchor in kinds])
    frames = {}
    for (anchor, allowed), seen in zip(kinds.items(), focused, strict=True):
        readings = list(_frames(encoder, seen, anchor, allowed, mentions))
        if anchor not in numbers and (odds := effects.get(anchor, _DOUBT)) < _DOUBT:
            # It may be no effect at all.
            readings = [replace(each, cost=each.cost + max(-odds, 0)) for each in readings]
            readings.append(Frame(Kind.PLAIN, Test.VALUE, (), max(odds, 0)))
        frames[anchor] = tuple(sorted(readings, key=lambda frame: frame.cost))
    inside = {at for mention in mentions for at in range(mention.start, mention.end)}
    doubtful = (at for at in range(len(words)) if _in_mention(tags[at]) > _OVERLOOKED)
    units = np.flatnonzero(tags[:, Tag.UNIT] > 0.5)
    return Tagging(mentions, frames, tuple(map(int, units)), tuple(sorted({*doubtful} - inside)))


def _in_mention(chances: Floats) -> float:
    return float(chances[[Tag.FIRST, Tag.EFFECT, Tag.INSIDE]].sum())


def _effect_odds(tags: Floats, mention: Mention) -> float:
    most = tags[mention.start : mention.end].max(axis=0) + 1e-9
    return log(most[Tag.EFFECT] / most[Tag.FIRST])


def _mentions(words: Sequence[str], tags: Floats) -> tuple[Mention, ...]:
    mentions: list[Mention] = []
    unit = None
    for at, chances in enumerate(tags):
        chance = _in_mention(chances)
        follows = mentions and mentions[-1].end == at
        if chance < 0.5 or not words[at][0].isalnum():
            unit = at if chances[Tag.UNIT] > 0.5 else None if words[at] in ",;:" else unit
        elif follows and 2 * chances[Tag.INSIDE] > chance:
            last = mentions[-1]
            mentions[-1] = replace(last, end=at + 1, chance=max(last.chance, chance))
        else:
            mentions.append(Mention(at, at + 1, unit, chance))
            unit = None
    starts = {mention.start for mention in mentions}
    return tuple(
        mention
        for mention in mentions
        if not FUNCTION_WORDS.issuperset(words[mention.start : mention.end])
        # A variable may be called A.
        or (len(words[mention.end - 1]) == 1 and mention.end not in starts and mention.chance > 0.9)
    )


def _ranked(scores: Floats) -> list[tuple[int, float]]:
    """The best choice and any worth a second look, each with its cost."""
    chances = softmax(scores)
    best = float(chances.max())
    likely = np.argsort(-chances)[:3]
    return [(int(at), log(best / chances[at])) for at in likely if chances[at] > _WORTH_A_RIVAL]


def _frames(
    encoder: Encoder, states: Floats, anchor: int, allowed: range, mentions: Sequence[Mention]
) -> Iterator[Frame]:
    own = states[anchor + 1]
    kinds = _ranked(encoder.linear("kind", own)[allowed.start : allowed.stop])
    tests = _ranked(encoder.linear("test", own)) if anchor == SENTENCE else [(0, 0.0)]
    role_scores, denial_scores = (encoder.linear(head, states[1:]) for head in ("role", "negated"))
    roles = [_ranked(role_scores[each.start : each.end].mean(axis=0)) for each in mentions]
    denials = [_ranked(denial_scores[each.start : each.end].mean(axis=0)) for each in mentions]
    parts = [
        Part(at, Role(role[0][0]), bool(denial[0][0]))
        for at, (role, denial) in enumerate(zip(roles, denials, strict=True))
    ]

    def playing(*changed: Part) -> tuple[Part, ...]:
        by_mention = {part.mention: part for part in (*parts, *changed)}
        return tuple(part for part in by_mention.values() if part.role is not Role.NONE)

    best = Frame(Kind(allowed.start + kinds[0][0]), Test(tests[0][0]), playing())
    yield best
    for kind, cost in kinds[1:]:
        yield replace(best, kind=Kind(allowed.start + kind), cost=cost)
    for test, cost in tests[1:]:
        yield replace(best, test=Test(test), cost=cost)
    for part in parts:
        chance = mentions[part.mention].chance
        if part.role is not Role.NONE and chance < 1 - _WORTH_A_RIVAL:
            without = playing(replace(part, role=Role.NONE))
            yield replace(best, parts=without, cost=log(chance / (1 - chance)))
        for role, cost in roles[part.mention][1:]:
            yield replace(best, parts=playing(replace(part, role=Role(role))), cost=cost)
        for _, cost in denials[part.mention][1:] if part.role is not Role.NONE else ():
            yield replace(best, parts=playing(replace(part, negated=not part.negated)), cost=cost)
