"""A word tends to keep one use through a story, which settles sentences that are unclear alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from butfor.read.inputs import Floats
from butfor.read.labels import Tag
from butfor.read.phrases import FUNCTION_WORDS, stem
from butfor.read.tagger import Hints, Masked, skim

_STARTS = [Tag.FIRST, Tag.EFFECT, Tag.TOPIC]
_NAMING = [*_STARTS, Tag.INSIDE]
_DOUBT = 0.25
"""As many uses of each kind are imagined, so that a single real one counts for little."""
_OF_THE_WORD, _OF_THE_PAIR, _OF_THE_BREAK = 1.5, 1.0, 1.2

_Key = tuple[str | None, str]


def _root(word: str) -> str:
    bare = word.removeprefix("non-")
    return stem(bare.removeprefix("un") if len(bare) > 6 else bare)


def _keys(sentence: Masked) -> Iterator[tuple[int, _Key, _Key]]:
    """For each word: itself, and itself after the word before."""
    roots = ["", *map(_root, sentence.words)]
    for at, word in enumerate(sentence.words):
        if word[0].isalpha() and at not in sentence.numbers:
            before, root = roots[at : at + 2]
            yield at, (None, root), (before, root)


class Usage:
    """How the tagger takes each word of a story, when it sees one sentence at a time."""

    def __init__(self, sentences: Sequence[Masked]) -> None:
        self._seen: dict[_Key, Floats] = defaultdict(lambda: np.zeros(len(Tag), np.float32))
        self._counted = set(sentences)
        for sentence in dict.fromkeys(sentences):
            chances = skim(sentence)
            for at, word, pair in _keys(sentence):
                self._seen[word] += chances[at]
                self._seen[pair] += chances[at]

    def is_counted(self, word: str) -> bool:
        """Whether it names the thing counted more often than a variable."""
        seen = self._seen[None, _root(word)]
        return bool(seen[Tag.UNIT] > seen[_NAMING].sum())

    def hints(self, sentence: Masked) -> Hints:
        """In "salted roads freeze", other sentences show that roads are the thing counted."""
        chances, found = skim(sentence), []
        own = chances * (sentence in self._counted)
        for at, word, pair in _keys(sentence):
            alone, after = ((self._seen[key] - own[at]).clip(0) for key in (word, pair))
            scores = np.zeros(len(Tag))
            if sentence.words[at] not in FUNCTION_WORDS:
                naming = alone[_NAMING].sum()
                scores[_NAMING] += _OF_THE_WORD * np.log1p(naming / _DOUBT)
                scores[Tag.UNIT] += _OF_THE_WORD * np.log1p(alone[Tag.UNIT] / _DOUBT)
                scores[Tag.OUTSIDE] += _OF_THE_WORD * np.log1p(alone[Tag.OUTSIDE] / _DOUBT)
                # A word that opens mentions elsewhere, and never follows this one, opens one here.
                odds = np.log1p(alone[_STARTS].sum() / _DOUBT) - np.log1p(
                    alone[Tag.INSIDE] / _DOUBT
                )
                scores[Tag.INSIDE] -= _OF_THE_BREAK * max(odds, 0) * (after.sum() < 0.5)
                scores[Tag.INSIDE] += _OF_THE_PAIR * np.log1p(after[Tag.INSIDE] / _DOUBT)
                scores[_STARTS] += _OF_THE_PAIR * np.log1p(after[_STARTS].sum() / _DOUBT)
            if np.ptp(scores) > 0.3:
                found.append((at, tuple((scores - scores.max()).clip(-6).round().tolist())))
        return tuple(found)
