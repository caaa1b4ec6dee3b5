"""Numbers that describe how the words of each two phrases in a story relate."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from butfor.read.embedding import Embedded
from butfor.read.inputs import Floats
from butfor.read.phrases import Likeness, Phrase, leaning, likeness, stem


def resemblances(phrases: Sequence[Phrase], embedded: Sequence[Embedded]) -> Floats:
    """Entry i, j says how far phrase j accounts for the words of phrase i."""
    words = [word for each in embedded for word in each.words]
    sizes = np.array([len(each.words) for each in embedded])
    starts = np.cumsum(sizes) - sizes
    distinct, index = np.unique(words, return_inverse=True)
    kinds = np.array([[likeness(a, b) for b in distinct.tolist()] for a in distinct.tolist()])
    kinds = kinds[np.ix_(index, index)]
    vectors = np.concatenate([each.each for each in embedded])

    def best(by_words: np.ndarray) -> np.ndarray:
        """For each word and each phrase, the most over that phrase's words."""
        return np.maximum.reduceat(by_words, starts, axis=1)

    def total(by_word: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_word.astype(np.float32), starts, axis=0)

    closest, cosines = -best(-kinds), vectors @ vectors.T
    matched = (closest == Likeness.SAME) | (closest == Likeness.KIN)
    left = closest == Likeness.UNRELATED
    # A word in many of a story's phrases says little about any two of them.
    rarity = 1 / matched.sum(axis=1, keepdims=True)
    leanings = np.array([leaning(word) for word in words])[:, None]
    is_figure = np.array([word[0].isdigit() or len(word) == 1 for word in words])[:, None]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    both_left = left[:, owners] & left[:, owners].T
    lengths, spelling = sizes[:, None], _spelling(words)
    wholes = np.stack([each.whole for each in embedded])
    columns = [
        *(np.minimum(total(closest == kind), 2) / 2 for kind in Likeness),
        total(matched) / lengths,
        total(left) / lengths,
        total(matched) == lengths,
        total(matched * rarity) / total(rarity),
        np.maximum.reduceat(matched * rarity, starts),
        *(np.minimum(total(~matched & each), 1) for each in (leanings > 0, leanings < 0)),
        np.minimum(total(left & (leanings == 0)), 1),
        np.minimum(total(~matched & is_figure), 1),
        np.minimum(total(matched & is_figure), 1),
        matched[starts],
        matched[starts + sizes - 1],
        total(best(cosines)) / lengths,
        np.minimum.reduceat(best(cosines), starts),
        np.maximum.reduceat(best(cosines * both_left), starts),
        np.maximum.reduceat(best(spelling * both_left), starts),
        wholes @ wholes.T,
        np.array([[_abbreviates(one, other) for other in phrases] for one in phrases]),
        np.array([[_are_siblings(one, other) for other in phrases] for one in phrases]),
        np.minimum(lengths, 6) / 6,
        np.array([[each.foreign] for each in embedded]),
    ]
    shape = (len(sizes), len(sizes))
    return np.stack([np.broadcast_to(each, shape) for each in columns], -1).astype(np.float32)


def _spelling(words: Sequence[str]) -> np.ndarray:
    """The share of their three-letter runs that each two words have in common."""
    runs = [_runs(word) for word in words]
    known = {run: at for at, run in enumerate(frozenset().union(*runs))}
    has = np.zeros((len(words), len(known)), np.float32)
    for row, each in enumerate(runs):
        has[row, [known[run] for run in each]] = len(each) ** -0.5
    return has @ has.T


@lru_cache(maxsize=65536)
def _runs(word: str) -> frozenset[str]:
    padded = f" {stem(word)}  "
    return frozenset(padded[at : at + 3] for at in range(len(padded) - 3))


def _abbreviates(short: Phrase, long: Phrase) -> bool:
    initials = "".join(word[0] for word in long) if len(long) > 1 else ""
    return any(len(word) > 1 and word in initials for word in short)


def _are_siblings(first: Phrase, second: Phrase) -> bool:
    """Compounds that differ only in their first part, as "full-time" and "part-time" do."""
    return any(
        one != other and one.rpartition("-")[2] == other.rpartition("-")[2]
        for one in first
        if "-" in one
        for other in second
        if "-" in other
    )
