"""A word tends to keep one use through a story, which settles sentences that are unclear alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from butfor.read.labels import Tag
from butfor.read.phrases import stem, to_phrase
from butfor.read.sentences import Word
from butfor.read.tagger import Hints, tag

_STARTS = (Tag.FIRST, Tag.EFFECT)


def story_hints(sentences: Sequence[Sequence[Word]]) -> list[Hints]:
    """In "salted roads freeze", other sentences show that roads are the thing counted."""
    as_unit, in_mention, as_name = Counter[str](), Counter[str](), Counter[str]()
    denied_names: set[str] = set()
    for words in sentences:
        tagging = tag(words)
        as_unit.update(words[at].text for at in tagging.units)
        for mention in tagging.mentions:
            written = [word.text for word in words[mention.start : mention.end]]
            in_mention.update(written)
            phrase, denied = to_phrase(written)
            if len(phrase) == 1:
                as_name[stem(phrase[0])] += 1
                denied_names.update([stem(phrase[0])] * denied)
    units = {word for word, count in as_unit.items() if count >= in_mention[word]}
    names = {name for name, count in as_name.items() if count > 1} - set(map(stem, units))
    # Where there are non-members, members are not all that is counted.
    names |= denied_names
    units = {word for word in units if stem(word) not in as_name}

    def hints(words: Sequence[Word]) -> Hints:
        found: list[tuple[int, tuple[Tag, ...]]] = []
        for at, word in enumerate(words):
            if word.text in units:
                found.append((at, (Tag.UNIT,)))
            elif _is_name(word.text, names) and not word.figure:
                starts_anew = at > 0 and _is_name(words[at - 1].text, names)
                found.append((at, _STARTS if starts_anew else (*_STARTS, Tag.INSIDE)))
        return tuple(found)

    return list(map(hints, sentences))


def _is_name(word: str, names: set[str]) -> bool:
    return any(stem(word.removeprefix(prefix)) in names for prefix in ("", "un", "non-", "non"))
