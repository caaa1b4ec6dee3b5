"""A word tends to keep one use through a story, which settles sentences that are unclear alone."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations, product

import numpy as np

from butfor.read.inputs import Floats
from butfor.read.labels import Tag
from butfor.read.phrases import COPULAS, FUNCTION_WORDS, stem
from butfor.read.tagger import Hints, Masked, find_mentions, skim

_STARTS = [Tag.FIRST, Tag.EFFECT, Tag.TOPIC]
_NAMING = [*_STARTS, Tag.INSIDE]
_DOUBT = 0.25
"""As many uses of each kind are imagined, so that a single real one counts for little."""
_OF_THE_WORD, _OF_THE_PAIR, _OF_THE_BREAK = 1.5, 1.0, 1.2
_OF_A_PARTING = 7.0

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


def _roots(sentence: Masked) -> list[list[tuple[int, str]]]:
    """The naming words of each mention, with their places."""
    return [
        [(at, _root(sentence.words[at])) for at in range(each.start, each.end)]
        for each in find_mentions(sentence.words, skim(sentence))
    ]


def _naming(mention: Sequence[tuple[int, str]]) -> frozenset[str]:
    return frozenset(root for _, root in mention) - FUNCTION_WORDS


def _partings(sentence: Masked) -> set[tuple[str, str, bool]]:
    """Each two words in its mentions, and whether they are in different ones."""
    mentions = list(map(_naming, _roots(sentence)))
    shared = {root for one, other in permutations(mentions, 2) for root in one & other}
    return {
        (first, second, one is not other)
        for one, other in product(mentions, repeat=2)
        for first, second in product(one - shared, other - shared)
    }


class Usage:
    """How the tagger takes each word of a story, when it sees one sentence at a time."""

    def __init__(self, sentences: Sequence[Masked]) -> None:
        self._seen: dict[_Key, Floats] = defaultdict(lambda: np.zeros(len(Tag), np.float32))
        self._counted = set(sentences)
        self._wholes: set[frozenset[str]] = set()
        self._parted = Counter[tuple[str, str, bool]]()
        for sentence in dict.fromkeys(sentences):
            chances = skim(sentence)
            for at, word, pair in _keys(sentence):
                self._seen[word] += chances[at]
                self._seen[pair] += chances[at]
            self._parted.update(_partings(sentence))
            self._wholes.update(map(_naming, _roots(sentence)))

    def is_counted(self, word: str) -> bool:
        """Whether it names the thing counted more often than a variable."""
        seen = self._seen[None, _root(word)]
        return bool(seen[Tag.UNIT] > seen[_NAMING].sum())

    def hints(self, sentence: Masked) -> Hints:
        """In "salted roads freeze", other sentences show that roads are the thing counted."""
        chances, found = skim(sentence), []
        own = chances * (sentence in self._counted)
        joints = set(self._joints(sentence))
        breaks = {*self._breaks(sentence), *(at + 1 for at in joints)}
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
            scores[Tag.INSIDE] -= _OF_A_PARTING * (at in breaks)
            scores[Tag.OUTSIDE] += 2 * _OF_A_PARTING * (at in joints)
            if np.ptp(scores) > 0.3:
                found.append((at, tuple((scores - scores.max()).clip(-16).round().tolist())))
        return tuple(found)

    def _joints(self, sentence: Masked) -> Iterator[int]:
        """Where "and" or "or" stands between two things that are mentioned on their own."""
        for mention in _roots(sentence):
            for cut, (at, root) in enumerate(mention):
                sides = {_naming(mention[:cut]), _naming(mention[cut + 1 :])}
                if root in ("and", "or") and sides <= self._wholes:
                    yield at

    def _breaks(self, sentence: Masked) -> Iterator[int]:
        """Where a mention seems to run two variables together: "damp pots crack" is two."""
        own = _partings(sentence) if sentence in self._counted else set()

        def apart(one: str, other: str) -> int:
            """In how many more of the other sentences they are two mentions than one."""
            split, joined = ((one, other, each) for each in (True, False))
            return self._parted[split] - (split in own) - self._parted[joined] + (joined in own)

        for mention in _roots(sentence):
            if not COPULAS.isdisjoint(sentence.words[at] for at, _ in mention):
                continue
            words = [(at, root) for at, root in mention if root not in FUNCTION_WORDS]
            words = [(at, root) for at, root in words if not self.is_counted(sentence.words[at])]
            for cut in range(1, len(words)):
                across = [apart(a, b) for _, a in words[:cut] for _, b in words[cut:]]
                if min(across) >= 0 and across[0] > 0:
                    yield words[cut][0]
                    break
