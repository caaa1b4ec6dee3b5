"""Phrases as vectors. The untuned encoder is used, since training on roles wears meanings away."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from butfor.read.base import load_base
from butfor.read.encoder import Encoder
from butfor.read.inputs import Floats, Pieces, to_pieces
from butfor.read.phrases import Phrase, content

_LONGEST, _BATCH, _MOST_KEPT = 14, 64, 4096


@dataclass(frozen=True, slots=True)
class Embedded:
    words: list[str]
    whole: Floats
    plain: Floats
    """The mean of its word pieces before any layer, in which opposites lie further apart."""
    each: Floats
    foreign: float
    """The share of its words that the encoder can only spell out."""


_kept: dict[Phrase, Embedded] = {}


def embed(phrases: Iterable[Phrase]) -> dict[Phrase, Embedded]:
    base, wanted = load_base(), sorted(set(phrases))
    embedded = {phrase: known for phrase in wanted if (known := _kept.get(phrase))}
    fresh = [phrase for phrase in wanted if phrase not in embedded]
    for start in range(0, len(fresh), _BATCH):
        batch = {phrase: content(phrase)[-_LONGEST:] for phrase in fresh[start : start + _BATCH]}
        split = [to_pieces(base.tokenizer, words, ()) for words in batch.values()]
        described = map(_describe, batch.values(), split, Encoder(base.weights).encode_each(split))
        embedded.update(zip(batch, described, strict=True))
    if len(_kept) > _MOST_KEPT:
        _kept.clear()
    _kept.update(embedded)
    return embedded


def _describe(words: list[str], pieces: Pieces, states: Floats) -> Embedded:
    vectors = np.vstack([states.mean(axis=0), (pieces.pooling() @ states)[1:-1]])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    counts = np.bincount(pieces.owners)[1:-1]
    spelled = sum(
        count > len(word) / 3.5 and (count > 1 or len(word) == 1)
        for count, word in zip(counts, words, strict=True)
    )
    plain = load_base().weights["pieces.weight"][pieces.ids[1:-1]].mean(axis=0) - _usual_piece()
    plain /= np.linalg.norm(plain)
    return Embedded(words, vectors[0], plain, vectors[1:], spelled / len(words))


@cache
def _usual_piece() -> Floats:
    usual: Floats = load_base().weights["pieces.weight"][::7].mean(axis=0)
    return usual
