"""Stage 2: find the mentions in a sentence, and the role of each for every anchor."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import log

import numpy as np

from butfor.read.base import load_base
from butfor.read.clauses import whole_clauses
from butfor.read.decoding import Scores, decode, relative
from butfor.read.encoder import Encoder, softmax
from butfor.read.frames import SENTENCE, Frame, Mention, Tagging
from butfor.read.inputs import Floats, Pieces, to_pieces
from butfor.read.labels import EFFECT_KINDS, NUMBER_KINDS, SENTENCE_KINDS, Kind, Tag, Test
from butfor.read.memory import Memory, cues, echoes
from butfor.read.phrases import FUNCTION_WORDS
from butfor.read.sentences import Word
from butfor.read.weights import TAGGER_FILE, unpack, weights_folder

Hints = tuple[tuple[int, tuple[float, ...]], ...]
"""By word, what the rest of the story adds to the score of each tag."""

_IN_MENTION = [Tag.FIRST, Tag.EFFECT, Tag.INSIDE, Tag.TOPIC]
_BATCH, _MOST_KEPT = 16, 1024
_DOUBT = 3.0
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


_encoded: dict[Masked, tuple[Pieces, Floats]] = {}


def encode_all(sentences: Sequence[Masked]) -> dict[Masked, tuple[Pieces, Floats]]:
    """Each with a state for every word. Those encoded lately are not encoded again."""
    found = {each: known for each in sentences if (known := _encoded.get(each))}
    fresh = [each for each in dict.fromkeys(sentences) if each not in found]
    if len(_encoded) + len(fresh) > _MOST_KEPT:
        _encoded.clear()
    for start in range(0, len(fresh), _BATCH):
        batch = fresh[start : start + _BATCH]
        split = [to_pieces(load_base().tokenizer, each.words, each.numbers) for each in batch]
        for each, pieces, states in zip(batch, split, _encoder().encode_each(split), strict=True):
            found[each] = pieces, pieces.pooling() @ states
    _encoded.update(found)
    return found


def _encode(sentence: Masked) -> tuple[Pieces, Floats]:
    return _encoded.get(sentence) or encode_all([sentence])[sentence]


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
    mentions = tuple(whole_clauses(find_mentions(sentence.words, tags), sentence.words, numbers))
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
    anchors = [anchor + 1 for anchor in kinds]
    focused = encoder.refocus(states, echoes(memory, sentence.words), recalled, pieces, anchors)
    roles, denials = (encoder.linear(head, focused[:, 1:]) for head in ("role", "negated"))
    chances = softmax(roles)
    mentions = tuple(part for each in mentions for part in _parted(each, chances, sentence.words))
    after = len(states) - 1
    places = [
        *mentions,
        *(Mention(at, at + 1, is_topic=each.is_topic) for at, each in enumerate(memory, after)),
    ]
    pooling = np.zeros((len(places), roles.shape[1]), np.float32)
    for row, each in enumerate(places):
        pooling[row, each.start : each.end] = 1 / (each.end - each.start)
    frames = {}
    for row, (anchor, allowed) in enumerate(kinds.items()):
        own = focused[row, anchor + 1]
        tests = encoder.linear("test", own) if anchor == SENTENCE else None
        scores = Scores(
            encoder.linear("kind", own), tests, pooling @ roles[row], pooling @ denials[row]
        )
        readings = decode(scores, allowed, places)
        if anchor not in numbers and anchor in effects:
            # It may be no effect at all.
            either, neither = np.logaddexp(0, [-effects[anchor], effects[anchor]]).tolist()
            readings = [replace(each, cost=each.cost + either) for each in readings]
            readings.append(Frame(Kind.PLAIN, Test.VALUE, (), neither))
        frames[anchor] = relative(readings)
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
        if (differ & is_clear).any() and not any({*words[s]} <= FUNCTION_WORDS for s in sides):
            yield from (replace(mention, end=at), replace(mention, start=at, unit=None))
            return
    yield mention


def _in_mention(chances: Floats) -> float:
    return float(chances[_IN_MENTION].sum())


def _effect_odds(tags: Floats, mention: Mention) -> float:
    most = tags[mention.start : mention.end].max(axis=0) + 1e-9
    return log(most[Tag.EFFECT] / most[Tag.FIRST])


def find_mentions(words: Sequence[str], tags: Floats) -> tuple[Mention, ...]:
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
    return tuple(each for each in mentions if _names_something(each, words, each.end in starts))


def _names_something(mention: Mention, words: Sequence[str], leads_another: bool) -> bool:
    own = [word for word in words[mention.start : mention.end] if word[0].isalnum()]
    if not own or not FUNCTION_WORDS.issuperset(own):
        return bool(own)
    # A variable may be called A, and a state "some".
    return own[-1] in ("a", "i", "no", "some") and not leads_another and mention.chance > 0.9
