"""Freely written stories and their labels. `README.md` here describes the marks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from butfor.errors import InputError
from butfor.read.labels import EFFECT_KINDS, NUMBER_KINDS, SENTENCE_KINDS, Kind, Role, Test
from butfor.read.numbers import find_figures
from butfor.read.training.examples import SENTENCE_KEY, Draft, Frame

_ROLES = {
    "t": Role.TARGET,
    "g": Role.GIVEN,
    "do": Role.DO,
    "had": Role.HAD,
    "c": Role.CAUSE,
    "vs": Role.VERSUS,
    "via": Role.THROUGH,
    "hidden": Role.HIDDEN,
}
_HEADING = re.compile(r"(\w+)(?: (\w+))? > ")
_MENTION = re.compile(r"\[(-?[a-z_])((?: [^\s:]+)*): ([^][<>{}]+)\]")
_NUMBER = re.compile(r"\{(\d)(?: (\w+))?: ([^][{}]+)\}")
_TAG = re.compile(r"(!?)([a-z_]+)([A-Z\d]?)")


@dataclass(frozen=True)
class WrittenSentence:
    draft: Draft
    mentions: tuple[tuple[str, str], ...]
    """Each mention's variable (`x` or `-x`) and its words."""


Story = tuple[WrittenSentence, ...]


@cache
def written_stories() -> tuple[Story, ...]:
    paths = sorted(Path(__file__).parent.glob("*.txt"))
    return tuple(story for path in paths for story in read_stories(path))


def read_stories(path: Path) -> Iterator[Story]:
    story: list[WrittenSentence] = []
    faults = []
    for number, line in enumerate([*path.read_text("utf-8").splitlines(), ""], 1):
        if line.strip():
            try:
                story.append(_sentence(line.strip()))
            except ValueError as error:
                faults.append(f"{path.name}, line {number}: {error}")
        elif story:
            yield tuple(story)
            story = []
    if faults:
        raise InputError("\n".join(faults))


def _kind(name: str, allowed: range) -> Kind:
    if name.upper() not in Kind.__members__ or Kind[name.upper()] not in allowed:
        raise ValueError(f"{name} is not a role or kind that can stand there")
    return Kind[name.upper()]


def _sentence(line: str) -> WrittenSentence:
    frames = {"": Frame(SENTENCE_KEY, Kind.PLAIN)}
    if heading := _HEADING.match(line):
        test = (heading[2] or "value").upper()
        if test not in Test.__members__:
            raise ValueError(f"{heading[2]} is not a test")
        frames[""] = Frame(SENTENCE_KEY, _kind(heading[1], SENTENCE_KINDS), Test[test])
        line = line[heading.end() :]
    mentions: list[tuple[str, str]] = []
    roles: list[tuple[str, str, Role, bool]] = []

    def number(match: re.Match[str]) -> str:
        words = re.sub("[<>]", "", match[3])
        if len(find_figures(words)) != 1:
            raise ValueError(f"the number rules do not find one number in {words!r}")
        kind = _kind(match[2] or "equal", NUMBER_KINDS)
        # A total or a threshold has no roles, so it may share its digit with a probability.
        anchor = f"at{match.start()}" if kind in (Kind.TOTAL, Kind.THRESHOLD) else match[1]
        if anchor in frames:
            raise ValueError(f"two numbers are marked {anchor}")
        frames[anchor] = Frame(f"#{anchor}", kind)
        return f"«#{anchor}|{words}»"

    def mention(match: re.Match[str]) -> str:
        key = f"m{len(mentions)}"
        mentions.append((match[1], match[3]))
        for written in match[2].split():
            if not (tag := _TAG.fullmatch(written)):
                raise ValueError(f"{written} is not a tag")
            if tag[2] not in _ROLES:
                if not tag[3].isupper() or tag[3] in frames:
                    raise ValueError(f"the effect {written} needs a capital of its own")
                frames[tag[3]] = Frame(key, _kind(tag[2], EFFECT_KINDS))
            roles.append((tag[3], key, _ROLES.get(tag[2], Role.TARGET), bool(tag[1])))
        return f"«{key}|{match[3]}»"

    marked = re.sub(r"<([^<>]+)>", r"⟦\1⟧", _MENTION.sub(mention, _NUMBER.sub(number, line)))
    if stray := re.search(r"[][{}]", marked):
        raise ValueError(f"a stray {stray[0]}: marks may be malformed or nested")
    for anchor, key, role, negated in roles:
        if anchor not in frames:
            raise ValueError(f"there is no anchor {anchor}")
        frames[anchor].roles[key] = (role, negated)
    for anchor, frame in frames.items():
        played = {role for role, _ in frame.roles.values()}
        if frame.kind is Kind.EQUAL and Role.TARGET not in played:
            raise ValueError(f"number {anchor} has no target")
        if frame.kind in EFFECT_KINDS and Role.CAUSE not in played:
            raise ValueError(f"effect {anchor} has no cause")
        if not anchor and frame.kind is Kind.PLAIN and played - {Role.HIDDEN}:
            raise ValueError("a tag has no anchor, but the sentence has no kind")
    return WrittenSentence(Draft(marked, list(frames.values())), tuple(mentions))
