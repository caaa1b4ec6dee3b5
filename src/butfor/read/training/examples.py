"""Marked sentences, and the tagging that their marks stand for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from butfor.read import frames as found
from butfor.read.labels import Kind, Role, Tag, Test
from butfor.read.memory import Memory, remember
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


@dataclass(frozen=True)
class Meaning:
    """What a mention stands for in its story. One with no words is understood from earlier."""

    variable: str
    state: bool | str | None
    words: str = ""

    @property
    def is_topic(self) -> bool:
        return self.state is None

    @property
    def is_slip(self) -> bool:
        """Whether it stands for no variable."""
        return not self.variable


@dataclass
class Draft:
    marked: str
    frames: list[Frame]
    meanings: dict[str, Meaning] = field(default_factory=dict)
    """By key. A mention with none is a variable of its own."""


@dataclass(frozen=True)
class Example:
    text: str
    words: list[Word]
    tags: list[Tag]
    tagging: found.Tagging
    meanings: list[Meaning]
    """Of its own mentions."""
    memory: Memory


def label(drafts: Sequence[Draft]) -> Iterator[Example]:
    """Consecutive sentences, each with what it recalls of those before."""
    memory: Memory = ()
    meanings: list[list[Meaning]] = []
    for at, draft in enumerate(drafts):
        recalled = [meanings[each.sentence][each.mention] for each in memory]
        example = _example(draft, memory, recalled)
        meanings.append(example.meanings)
        memory = remember(memory, at, [word.text for word in example.words], example.tagging)
        yield example


def _unmarked(marked: str) -> tuple[str, list[tuple[int, int, str]]]:
    marked = re.sub(r"\s+", " ", marked).strip()
    marked = marked.replace("LPAREN", "(").replace("RPAREN", ")").replace("BAR", "|")
    marked = re.sub(r"(?<!\()\b([Aa]) (?=(?:«[^|]*\||⟦)?[aeio])", r"\1n ", marked)
    text, spans, position = "", [], 0
    for match in _MARK.finditer(marked):
        text += marked[position : match.start()]
        start, text = len(text), text + (match[2] or match[3] or "")
        spans.append((start, len(text), match[1] or ""))
        position = match.end()
    return text + marked[position:], spans


def _example(draft: Draft, memory: Memory, recalled: Sequence[Meaning]) -> Example:
    text, spans = _unmarked(draft.marked)
    words = split_words(text)
    by_key = {frame.anchor: frame for frame in draft.frames}
    frames = {found.SENTENCE: by_key.get(SENTENCE_KEY) or Frame(SENTENCE_KEY, Kind.PLAIN)}
    frames |= {at: Frame("", Kind.ASIDE) for at, word in enumerate(words) if word.figure}
    tags, mentions, keys = [Tag.OUTSIDE] * len(words), [], []
    for start, end, key in spans:
        inside = [at for at, word in enumerate(words) if start < word.end and word.start < end]
        if key.startswith("#"):
            if key in by_key and (figures := [at for at in inside if words[at].figure]):
                frames[figures[0]] = by_key[key]
            continue
        for at in inside:
            tags[at] = Tag.INSIDE if key else Tag.UNIT
        if key and inside:
            is_topic = key in draft.meanings and draft.meanings[key].is_topic
            tags[inside[0]] = Tag.TOPIC if is_topic else Tag.FIRST
            if key in by_key and inside[0] not in frames:
                tags[inside[0]], frames[inside[0]] = Tag.EFFECT, by_key[key]
            mentions.append(found.Mention(inside[0], inside[-1] + 1, is_topic=is_topic))
            keys.append(key)
    meanings = draft.meanings | {k: Meaning(k, True) for k in keys if k not in draft.meanings}
    resolved: dict[int, tuple[found.Frame, ...]] = {
        at: (_resolved(frame, keys, meanings, recalled, memory),) for at, frame in frames.items()
    }
    tagging = found.Tagging(tuple(mentions), resolved)
    return Example(text, words, tags, tagging, [meanings[key] for key in keys], memory)


def _resolved(
    frame: Frame,
    keys: Sequence[str],
    meanings: Mapping[str, Meaning],
    recalled: Sequence[Meaning],
    memory: Memory,
) -> found.Frame:
    """Keys become places. A number is elliptic if what it takes over is out of reach."""
    parts: list[found.Part] = []
    kind = frame.kind
    for key, (role, negated) in frame.roles.items():
        if key in keys:
            parts += [found.Part(at, role, negated) for at, k in enumerate(keys) if k == key]
            continue
        wanted = meanings.get(key, Meaning(key, True))
        fitting = [
            (memory[at].age, each.state != wanted.state, at)
            for at, each in enumerate(recalled)
            if each.variable == wanted.variable
            and (each.state == wanted.state or {each.state, wanted.state} == {False, True})
        ]
        if fitting:
            _, flipped, at = min(fitting)
            parts.append(found.Part(len(keys) + at, role, negated != flipped))
        elif not wanted.is_topic and frame.anchor.startswith("#") and kind is not Kind.TOTAL:
            kind = Kind.ELLIPTIC
    return found.Frame(kind, frame.test, tuple(parts))


def split_draft(draft: Draft) -> list[Draft]:
    """A draft with a `¶` in it, as its two sentences."""
    return [replace(draft, marked=part) for part in draft.marked.split("¶")]
