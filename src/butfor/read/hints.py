"""A word tends to keep one use through a story, which settles sentences that are unclear alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from butfor.read.labels import Tag
from butfor.read.phrases import stem, to_phrase
from butfor.read.sentences import Word
from butfor.read.tagger import Hints, Masked, skim

_STARTS = (Tag.FIRST, Tag.EFFECT, Tag.TOPIC)
_Words = tuple[str, ...]


class Usage:
    """How the tagger takes each word of a story, when it sees one sentence at a time."""

    def __init__(self, sentences: Sequence[Sequence[Word]]) -> None:
        texts = [tuple(word.text for word in words) for words in sentences]
        as_unit, as_mention = Counter[str](), Counter[_Words]()
        for text, words in zip(texts, sentences, strict=True):
            mentions, counted = skim(Masked.of(words))
            as_unit.update(text[at] for at in counted)
            as_mention.update(text[each.start : each.end] for each in mentions)
        in_mention = Counter(word for mention in as_mention.elements() for word in mention)
        single = [each for each in map(to_phrase, as_mention.elements()) if len(each[0]) == 1]
        as_name = Counter(stem(phrase[0]) for phrase, _ in single)

        units = {word for word, count in as_unit.items() if count >= in_mention[word]}
        self._names = {name for name, count in as_name.items() if count > 1} - {*map(stem, units)}
        # Where there are non-members, members are not all that is counted.
        self._names |= {stem(phrase[0]) for phrase, denied in single if denied}
        self._units = {word for word in units if stem(word) not in as_name}
        self._mentions = {tuple(map(stem, mention)) for mention in as_mention}
        self._wholes = sorted(
            (
                mention
                for mention, count in as_mention.items()
                if len(mention) > 1
                and not self._joins(mention)
                and 2 * count > sum(1 for text in texts for _ in _occurrences(mention, text))
            ),
            key=len,
        )

    def hints(self, words: Sequence[Word]) -> Hints:
        """In "salted roads freeze", other sentences show that roads are the thing counted."""
        text = tuple(word.text for word in words)
        found: dict[int, tuple[Tag, ...]] = {}
        for at, word in enumerate(text):
            if word in self._units:
                found[at] = (Tag.UNIT,)
            elif self._is_name(word) and not words[at].figure:
                starts_anew = at > 0 and self._is_name(text[at - 1])
                found[at] = _STARTS if starts_anew else (*_STARTS, Tag.INSIDE)
        for mention in self._wholes:
            for start in _occurrences(mention, text):
                found.setdefault(start, (*_STARTS, Tag.INSIDE))
                found |= dict.fromkeys(range(start + 1, start + len(mention)), (Tag.INSIDE,))
        for at in self._joins(text):
            found |= {at: (Tag.OUTSIDE,), at + 1: _STARTS}
        return tuple(sorted(found.items()))

    def _joins(self, text: _Words) -> list[int]:
        """Where "and" or "or" stands between two things that are mentioned on their own."""
        stems = tuple(map(stem, text))
        return [
            at
            for at, word in enumerate(text)
            if word in ("and", "or")
            and any(stems[start:at] in self._mentions for start in range(at))
            and any(stems[at + 1 : end + 1] in self._mentions for end in range(at + 1, len(text)))
        ]

    def _is_name(self, word: str) -> bool:
        denials = ("", "un", "non-", "non")
        return any(stem(word.removeprefix(denial)) in self._names for denial in denials)


def _occurrences(part: _Words, whole: _Words) -> Iterator[int]:
    return (
        at for at, word in enumerate(whole) if word == part[0] and whole[at:][: len(part)] == part
    )
