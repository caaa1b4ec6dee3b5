"""A marked sentence, and the labels that its marks give each word."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from butfor.read.labels import Kind, Role, Tag, Test
from butfor.read.sentences import Word, split_words

SENTENCE_KEY = "S"
_MARK = re.compile(r"«([^|»]+)\|([^»]*)»|⟦([^⟧]*)⟧")


@dataclass
class Frame:
    """What one anchor states. Roles map a mention's key to its role, and whether it is denied."""

    anchor: str
    kind: Kind
    test: Test = Test.VALUE
    roles: dict[str, tuple[Role, bool]] = field(default_factory=dict)


@dataclass
class Draft:
    marked: str
    frames: list[Frame]


@dataclass(frozen=True)
class Example:
    words: list[Word]
    tags: list[Tag]
    frames: dict[int, Frame]
    """By the position of the anchor's word. The sentence itself is -1."""
    keys: list[str]
    """For each word, the key of the mention that holds it, if any."""


def label(draft: Draft) -> Example:
    marked = re.sub(r"\s+", " ", draft.marked).strip()
    marked = marked.replace("LPAREN", "(").replace("RPAREN", ")").replace("BAR", "|")
    marked = re.sub(r"\b([Aa]) (?=(?:«[^|]*\||⟦)?[aeio])", r"\1n ", marked)
    text, spans, position = "", [], 0
    for match in _MARK.finditer(marked):
        text += marked[position : match.start()]
        start, text = len(text), text + (match[2] or match[3] or "")
        spans.append((start, len(text), match[1] or ""))
        position = match.end()
    words = split_words(text + marked[position:])
    by_key = {frame.anchor: frame for frame in draft.frames}
    frames = {-1: by_key.get(SENTENCE_KEY) or Frame(SENTENCE_KEY, Kind.PLAIN)}
    frames |= {at: Frame("", Kind.ASIDE) for at, word in enumerate(words) if word.figure}
    tags, keys = [Tag.OUTSIDE] * len(words), [""] * len(words)
    for start, end, key in spans:
        inside = [at for at, word in enumerate(words) if start < word.end and word.start < end]
        if key.startswith("#"):
            figures = [at for at in inside if words[at].figure]
            if key in by_key and figures:
                frames[figures[0]] = by_key[key]
            continue
        for at in inside:
            tags[at], keys[at] = (Tag.INSIDE if key else Tag.UNIT), key
        if key and key in by_key and inside[0] not in frames:
            tags[inside[0]], frames[inside[0]] = Tag.EFFECT, by_key[key]
        elif key:
            tags[inside[0]] = Tag.FIRST
    return Example(words, tags, frames, keys)
