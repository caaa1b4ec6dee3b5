"""Stage 2: find the mentions in a sentence, and the role of each for every anchor."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import log

import numpy as np

from butfor.read.base import load_base
from butfor.read.encoder import Encoder, softmax
from butfor.read.frames import SENTENCE, Frame, Mention, Part, Tagging
from butfor.read.inputs import Floats, Pieces, to_pieces
from butfor.read.labels import EFFECT_KINDS, NUMBER_KINDS, SENTENCE_KINDS, Kind, Role, Tag, Test
from butfor.read.memory import Memory, cues
from butfor.read.phrases import FUNCTION_WORDS
from butfor.read.sentences import Word
from butfor.read.weights import TAGGER_FILE, unpack, weights_folder

Hints = tuple[tuple[int, tuple[float, ...]], ...]
"""By word, what the rest of the story adds to the score of each tag."""

_IN_MENTION = [Tag.FIRST, Tag.EFFECT, Tag.INSIDE, Tag.TOPIC]
_WORTH_A_RIVAL = 0.005
_DOUBT = 3.0
_NEVER_SURE = 5.0
_PARTING = 0.8
_OVERLOOKED = 0.2


@dataclass(frozen=True, slots=True)
class Masked:
    """A sentence as the encoder sees it. Sentences that differ only in values are tagged once."""

    words: tuple[str, ...]
    numbers: tuple[int, ...]

    @classmethod
    def of(cls, words: Sequence[Word]) -> Masked:
        numbers = tuple(at for at, word in enumerate(words) if word.figure)
        return cls(tuple(word.text for word in words), numbers)


Sources = tuple[tuple[Masked, int, int], ...]
"""For each recalled mention, its sentence, and where it starts and ends there."""


@cache
def _encoder() -> Encoder:
    return Encoder(unpack(weights_folder() / TAGGER_FILE, load_base().weights))


@lru_cache(maxsize=1024)
def _encode(sentence: Masked) -> tuple[Pieces, Floats]:
    pieces = to_pieces(load_base().tokenizer, sentence.words, sentence.numbers)
    return pieces, _encoder().words(pieces)


@lru_cache(maxsize=1024)
def skim(sentence: Masked, hints: Hints = ()) -> Floats:
    """The chance of each tag, for each word."""
    scores = _encoder().linear("tag", _encode(sentence)[1])[1:-1]
    for at, shift in hints:
        scores[at] += shift
    return softmax(scores)


@lru_cache(maxsize=8192)
def tag(sentence: Masked, hints: Hints, memory: Memory, sources: Sources) -> Tagging:
    encoder, numbers = _encoder(), sentence.numbers
    pieces, states = _encode(sentence)
    tags = skim(sentence, hints)
    mentions = _mentions(sentence.words, tags)
    effects = {
        mention.start: odds
        for mention in mentions
        if (odds := _effect_odds(tags, mention)) > -_DOUBT and not mention.is_topic
    }
    kinds = (
        {SENTENCE: SENTENCE_KINDS}
        | dict.fromkeys(effects, EFFECT_KINDS)
        | dict.fromkeys(numbers, NUMBER_KINDS)
    )
    earlier = np.array([_encode(each)[1][1:][start:end].mean(0) for each, start, end in sources])
    recalled = encoder.recall(earlier, cues(memory, sentence.words))
    focused = encoder.refocus(states, recalled, pieces, [anchor + 1 for anchor in kinds])
    roles = softmax(encoder.linear("role", focused[:, 1:]))
    mentions = tuple(part for each in mentions for part in _parted(each, roles, sentence.words))
    after = len(states) - 1
    places = [*mentions, *(Mention(at, at + 1) for at in range(after, after + len(memory)))]
    frames = {}
    for (anchor, allowed), seen in zip(kinds.items(), focused, strict=True):
        readings = list(_frames(encoder, seen, anchor, allowed, places))
        if anchor not in numbers and (odds := effects.get(anchor, _DOUBT)) < _DOUBT:
            # It may be no effect at all.
            readings = [replace(each, cost=each.cost + max(-odds, 0)) for each in readings]
            readings.append(Frame(Kind.PLAIN, Test.VALUE, (), max(odds, 0)))
        frames[anchor] = tuple(sorted(readings, key=lambda frame: frame.cost))
    inside = {at for mention in mentions for at in range(mention.start, mention.end)}
    doubtful = (at for at, chances in enumerate(tags) if _in_mention(chances) > _OVERLOOKED)
    return Tagging(mentions, frames, tuple(sorted({*doubtful} - inside)))


def _parted(mention: Mention, roles: Floats, words: Sequence[str]) -> Iterator[Mention]:
    """Words that clearly play two roles for one anchor are two mentions, whatever their tags."""
    for at in range(mention.start + 1, mention.end):
        sides = (slice(mention.start, at), slice(at, mention.end))
        first, second = (roles[:, side, 1:].mean(axis=1) for side in sides)
        differ = first.argmax(axis=1) != second.argmax(axis=1)
        is_clear = np.minimum(first.max(axis=1), second.max(axis=1)) > _PARTING
        if (differ & is_clear).any() and not any(FUNCTION_WORDS >= {*words[s]} for s in sides):
            yield from (replace(mention, end=at), replace(mention, start=at, unit=None))
            return
    yield mention


def _in_mention(chances: Floats) -> float:
    return float(chances[_IN_MENTION].sum())


def _effect_odds(tags: Floats, mention: Mention) -> float:
    most = tags[mention.start : mention.end].max(axis=0) + 1e-9
    return log(most[Tag.EFFECT] / most[Tag.FIRST])


def _mentions(words: Sequence[str], tags: Floats) -> tuple[Mention, ...]:
    mentions: list[Mention] = []
    unit = None
    for at, chances in enumerate(tags):
        chance = _in_mention(chances)
        follows = mentions and mentions[-1].end == at
        # A sign may be part of a state, as in "< 5" or "20 kg / ha", but a comma is not.
        is_sign = words[at] in "<>/:=+-" or (follows and words[at] in "().")
        if chance < 0.5 or not (words[at][0].isalnum() or is_sign):
            unit = at if chances[Tag.UNIT] > 0.5 else None if words[at] in ",;:" else unit
        elif follows and 2 * chances[Tag.INSIDE] > chance:
            last = mentions[-1]
            mentions[-1] = replace(last, end=at + 1, chance=max(last.chance, chance))
        else:
            is_topic = bool(2 * chances[Tag.TOPIC] > chance)
            mentions.append(Mention(at, at + 1, unit, chance, is_topic))
            unit = None
    starts = {mention.start for mention in mentions}
    return tuple(
        mention
        for mention in mentions
        if not FUNCTION_WORDS.issuperset(filter(_is_word, words[mention.start : mention.end]))
        # A variable may be called A.
        or (words[mention.end - 1] in ("a", "i") and mention.end not in starts and mention.chance > 0.9)
        or words[mention.end - 1] in ("no", "some")
    )


def _is_word(word: str) -> bool:
    return word[0].isalnum()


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
        if part.role is not Role.NONE:
            without, odds = playing(replace(part, role=Role.NONE)), chance / max(1 - chance, 1e-9)
            yield replace(best, parts=without, cost=min(log(odds), _NEVER_SURE))
        for role, cost in roles[part.mention][1:]:
            yield replace(best, parts=playing(replace(part, role=Role(role))), cost=cost)
        for _, cost in denials[part.mention][1:] if part.role is not Role.NONE else ():
            yield replace(best, parts=playing(replace(part, negated=not part.negated)), cost=cost)
