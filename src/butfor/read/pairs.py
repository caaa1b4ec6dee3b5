"""Stage 3, first half: how likely two phrases are to name one state, or opposite states."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from butfor.read.base import load_base
from butfor.read.encoder import Encoder, softmax
from butfor.read.inputs import Floats, Pieces, to_pieces
from butfor.read.phrases import Likeness, Phrase, content, leaning, likeness
from butfor.read.weights import PAIRS_FILE, weights_folder

DIFFERENT, SAME, OPPOSITE = range(3)

_LONGEST, _BATCH = 12, 64


@dataclass(frozen=True, slots=True)
class Embedded:
    words: list[str]
    whole: Floats
    each: Floats
    foreign: float
    """The share of its words that the encoder can only spell out."""


def embed(phrases: Iterable[Phrase]) -> dict[Phrase, Embedded]:
    # The untuned encoder is used, since training on roles wears away what words mean.
    base = load_base()
    by_length = defaultdict(list)
    for phrase in sorted(set(phrases)):
        pieces = to_pieces(base.tokenizer, content(phrase)[:_LONGEST], ())
        by_length[len(pieces.ids)].append((phrase, pieces))
    embedded = {}
    for alike in by_length.values():
        for start in range(0, len(alike), _BATCH):
            batch = alike[start : start + _BATCH]
            encoded = Encoder(base.weights).encode(np.stack([pieces.ids for _, pieces in batch]))
            for (phrase, pieces), states in zip(batch, encoded, strict=True):
                embedded[phrase] = _describe(content(phrase)[:_LONGEST], pieces, states)
    return embedded


@lru_cache(maxsize=4096)
def _embed_one(phrase: Phrase) -> Embedded:
    return embed([phrase])[phrase]


def _describe(words: list[str], pieces: Pieces, states: Floats) -> Embedded:
    vectors = np.vstack([states.mean(axis=0), (pieces.pooling() @ states)[1:-1]])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    counts = np.bincount(pieces.owners)[1:-1]
    spelled = sum(
        count > len(word) / 3.5 and (count > 1 or len(word) == 1)
        for count, word in zip(counts, words, strict=True)
    )
    return Embedded(words, vectors[0], vectors[1:], spelled / len(words))


def features(one: Embedded, other: Embedded) -> Floats:
    """Match up the words, closest first, and describe the matches and what is left over."""
    candidates = sorted(
        (likeness(word, partner), at, partner_at)
        for at, word in enumerate(one.words)
        for partner_at, partner in enumerate(other.words)
    )
    left, right = list(range(len(one.words))), list(range(len(other.words)))
    matches = [0] * Likeness.UNRELATED
    for kind, at, partner_at in candidates:
        if kind is not Likeness.UNRELATED and at in left and partner_at in right:
            matches[kind] += 1
            left.remove(at)
            right.remove(partner_at)
    cosines = one.each @ other.each.T
    leftover = cosines[np.ix_(left, right)] if left and right else np.zeros((1, 1))
    shared = [
        float(one.whole @ other.whole),
        *(min(count, 2) for count in matches),
        leftover.max(),
        leftover.mean(),
        cosines.max(),
        bool(left and right),
        len(one.words) - 1 not in left and len(other.words) - 1 not in right,
    ]
    return np.array(
        [*shared, *_side(one, left, cosines), *_side(other, right, cosines.T)], np.float32
    )


def _side(phrase: Embedded, unmatched: list[int], cosines: Floats) -> list[float]:
    leanings = [leaning(phrase.words[at]) for at in unmatched]
    return [
        len(unmatched) / len(phrase.words),
        min(len(unmatched), 3) / 3,
        min(len(phrase.words), 4) / 4,
        1 in leanings,
        -1 in leanings,
        sum(not lean for lean in leanings) > 0,
        float(cosines.max(axis=1).mean()),
        phrase.foreign,
    ]


def judge(weights: Mapping[str, Floats], described: Floats) -> Floats:
    """Scores for DIFFERENT, SAME and OPPOSITE."""
    network = Encoder(weights)
    return network.linear("verdict", np.tanh(network.linear("hidden", described)))


@cache
def _weights() -> dict[str, Floats]:
    with np.load(weights_folder() / PAIRS_FILE) as stored:
        return dict(stored)


@lru_cache(maxsize=65536)
def compare(first: Phrase, second: Phrase) -> tuple[float, float, float]:
    """The chances of DIFFERENT, SAME and OPPOSITE."""
    one, other = _embed_one(first), _embed_one(second)
    both_ways = np.stack([features(one, other), features(other, one)])
    different, same, opposite = softmax(judge(_weights(), both_ways).mean(axis=0)).tolist()
    return different, same, opposite
