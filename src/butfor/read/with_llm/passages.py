"""Finds places in a story: its sentences, a quotation, the likely source of some names."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from difflib import SequenceMatcher

from butfor.model.reading import Span

_SENTENCE = re.compile(r"\S.*?(?:[.!?][\"'”)]*+(?=\s)|[。\uff01\uff1f]|$)", re.MULTILINE)
_MERE_SPACE = re.compile(r"(?<=[\w%,;])\n(?=\w)(?!\w+[.)] )|[^\S\n]")
"""A line end inside a sentence, or a space of any width."""
_WORD = re.compile(r"\d++(?:[.,]\d++)*+|[^\W\d_]++|%")
_ELLIPSIS = re.compile(r"\.\.\.|…")
_SHARE_OF_A_LOOSE_QUOTATION = 0.75
_STEM = 4


class Passages:
    def __init__(self, text: str) -> None:
        self.text = text
        self.unwrapped = _MERE_SPACE.sub(" ", text)
        """The text with plain spaces, and each character still in its place."""
        self.sentences = [self.span(*found.span()) for found in _SENTENCE.finditer(self.unwrapped)]
        self._starts = [sentence.start for sentence in self.sentences]
        self._stems = [stems([sentence.text]) for sentence in self.sentences]
        self._words = list(_WORD.finditer(text))
        self._folded = [word[0].casefold() for word in self._words]
        self._matcher = SequenceMatcher(b=self._folded, autojunk=False)

    def span(self, start: int, end: int) -> Span:
        return Span(start, end, self.text[start:end])

    def sentence_at(self, place: int) -> Span:
        return self.sentences[max(0, bisect_right(self._starts, place) - 1)]

    def clause_at(self, place: int) -> Span:
        """The part of a sentence between semicolons."""
        sentence = self.sentence_at(place)
        start = max(sentence.start, self.text.rfind(";", sentence.start, place) + 1)
        end = self.text.find(";", place, sentence.end)
        return self.span(start, sentence.end if end < 0 else end)

    def around(self, span: Span) -> Span:
        """The whole sentences that a span touches."""
        return self.span(self.sentence_at(span.start).start, self.sentence_at(span.end - 1).end)

    @property
    def question(self) -> Span:
        asking = (each for each in reversed(self.sentences) if "?" in each.text)
        return next(asking, self.sentences[-1])

    def find(self, quotation: str) -> list[Span]:
        """Each place that has these words, whatever their case and punctuation.

        A quotation with gaps gives the places of its pieces, and a slightly wrong one its nearest.
        """
        places = []
        for piece in _ELLIPSIS.split(quotation):
            if words := [word.casefold() for word in _WORD.findall(piece)]:
                places += self._exactly(words) or self._loosely(words)
        return places

    def likeliest_source(self, names: Iterable[str]) -> Span:
        """The sentence that has most of the words in these names, and is not the question."""
        wanted, question = stems(names), self.question
        ranked = zip(self.sentences, self._stems, strict=True)
        return max(ranked, key=lambda each: (each[0] != question, len(wanted & each[1])))[0]

    def _exactly(self, words: list[str]) -> list[Span]:
        return [
            self._of_words(at, at + len(words))
            for at, word in enumerate(self._folded)
            if word == words[0] and self._folded[at : at + len(words)] == words
        ]

    def _loosely(self, words: list[str]) -> list[Span]:
        self._matcher.set_seq1(words)
        core = self._matcher.find_longest_match()
        start = max(0, core.b - core.a - len(words) // 2)
        nearby = self._folded[start : start + 2 * len(words)]
        *runs, _ = SequenceMatcher(None, words, nearby, autojunk=False).get_matching_blocks()
        if sum(run.size for run in runs) < _SHARE_OF_A_LOOSE_QUOTATION * len(words):
            return []
        return [self._of_words(start + runs[0].b, start + runs[-1].b + runs[-1].size)]

    def _of_words(self, first: int, beyond: int) -> Span:
        return self.span(self._words[first].start(), self._words[beyond - 1].end())


def stems(texts: Iterable[str]) -> set[str]:
    return {word[:_STEM].casefold() for text in texts for word in _WORD.findall(text)}


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)
