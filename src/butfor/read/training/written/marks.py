"""The marks of one written sentence. `README.md` here describes them."""

from __future__ import annotations

import re

from butfor.read.labels import EFFECT_KINDS, NUMBER_KINDS, SENTENCE_KINDS, Kind, Role, Test
from butfor.read.numbers import find_figures
from butfor.read.training.examples import SENTENCE_KEY, Draft, Frame, Meaning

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
_MENTION = re.compile(r" ?\[(-?[a-z_](?:\.[\w+<>-]+|=)?)((?: [^\s:]+)*):( [^][<>{}]+)?\]")
_NUMBER = re.compile(r"\{(\d\d?)(?: (\w+))?: ([^][{}]+)\}")
_TAG = re.compile(r"(!?)([a-z_]+)([A-Z]|\d*)")


def parse_sentence(line: str, prefix: str) -> Draft:
    """`prefix` keeps the keys of its mentions apart from those of other sentences."""
    frames = {"": Frame(SENTENCE_KEY, Kind.PLAIN)}
    if heading := _HEADING.match(line):
        test = (heading[2] or "value").upper()
        if test not in Test.__members__:
            raise ValueError(f"{heading[2]} is not a test")
        frames[""] = Frame(SENTENCE_KEY, _kind(heading[1], SENTENCE_KINDS), Test[test])
        line = line[heading.end() :]
    meanings: dict[str, Meaning] = {}
    roles: list[tuple[str, str, Role, bool]] = []
    totals: list[tuple[str, Frame]] = []

    def number(match: re.Match[str]) -> str:
        words = re.sub("[<>]", "", match[3])
        if len(find_figures(words)) != 1:
            raise ValueError(f"the number rules do not find one number in {words!r}")
        frame = Frame(f"#{match.start()}", _kind(match[2] or "equal", NUMBER_KINDS))
        if frame.kind in (Kind.TOTAL, Kind.THRESHOLD):
            totals.append((match[1], frame))
        elif frames.setdefault(match[1], frame) is not frame:
            raise ValueError(f"two numbers are marked {match[1]}")
        return f"«{frame.anchor}|{words}»"

    def mention(match: re.Match[str]) -> str:
        key = f"m{prefix}.{len(meanings)}"
        meanings[key] = _meaning(match[1], (match[3] or "").strip())
        for written in match[2].split():
            if not (tag := _TAG.fullmatch(written)):
                raise ValueError(f"{written} is not a tag")
            if tag[2] not in _ROLES:
                if not tag[3].isupper() or tag[3] in frames or not match[3]:
                    raise ValueError(f"the effect {written} needs words and a capital of its own")
                frames[tag[3]] = Frame(key, _kind(tag[2], EFFECT_KINDS))
            roles.append((tag[3], key, _ROLES.get(tag[2], Role.TARGET), bool(tag[1])))
        return f"{match[0].partition('[')[0]}«{key}|{match[3].strip()}»" if match[3] else ""

    marked = re.sub(r"<([^<>]+)>", r"⟦\1⟧", _MENTION.sub(mention, _NUMBER.sub(number, line)))
    if stray := re.search(r"[][{}]", marked):
        raise ValueError(f"a stray {stray[0]}: marks may be malformed or nested")
    for digit, total in totals:
        frames.setdefault(digit, total)
    for anchor, key, role, negated in roles:
        if anchor not in frames:
            raise ValueError(f"there is no anchor {anchor}")
        frames[anchor].roles[key] = (role, negated)
    for anchor, frame in frames.items():
        _check(anchor, frame, meanings)
    for digit, total in totals:
        if total.kind is Kind.TOTAL:
            total.roles = {k: v for k, v in frames[digit].roles.items() if v[0] is Role.GIVEN}
    shared = [total for digit, total in totals if frames[digit] is not total]
    return Draft(marked, [*frames.values(), *shared], meanings)


def _kind(name: str, allowed: range) -> Kind:
    if name.upper() not in Kind.__members__ or Kind[name.upper()] not in allowed:
        raise ValueError(f"{name} is not a role or kind that can stand there")
    return Kind[name.upper()]


def _meaning(written: str, words: str) -> Meaning:
    letter, _, state = written.lstrip("-").rstrip("=").partition(".")
    if written.endswith("="):
        return Meaning(letter, None, words)
    return Meaning(letter, state or not written.startswith("-"), words)


def _check(anchor: str, frame: Frame, meanings: dict[str, Meaning]) -> None:
    played = {role for key, (role, _) in frame.roles.items() if not meanings[key].is_topic}
    if frame.kind is Kind.EQUAL and Role.TARGET not in played:
        raise ValueError(f"number {anchor} has no target")
    if frame.kind in EFFECT_KINDS and Role.CAUSE not in played:
        raise ValueError(f"effect {anchor} has no cause")
    if not anchor and frame.kind is Kind.PLAIN and played - {Role.HIDDEN}:
        raise ValueError("a tag has no anchor, but the sentence has no kind")
    states = {
        (meanings[k].variable, v[0]) for k, v in frame.roles.items() if not meanings[k].is_topic
    }
    for key, (role, _) in frame.roles.items():
        if meanings[key].is_topic and (meanings[key].variable, role) not in states:
            raise ValueError(f"the topic {meanings[key].variable}= has a tag that no state has")
