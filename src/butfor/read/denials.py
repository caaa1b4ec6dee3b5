"""A denial that is written out reaches the reading, even where the tagger missed it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from butfor.read.frames import SENTENCE, Frame, Frames, Part, led_by
from butfor.read.labels import Kind, Role
from butfor.read.passages import Passage
from butfor.read.phrases import DENIALS

_DENIES_NEXT = re.compile(
    r"(?:^| )(?:no|never|(?<!or )not|\w+n't|without|neither|nor|(?:absence|lack|free) of(?: both)?)"
    r"(?: (?:an?|any|the|be|been|have))?$"
)
_DENIES_A_LIST = re.compile(r"\b(?:without|absence of)(?: both| any| either)?$")
_STANDS_ALONE = re.compile(r"\b(?:those|ones|who|that) (?:without|\w+n't|\w+ not)$")
_TURNS_IT_BACK = re.compile(r"\b(?:no|not|never|nor|unless|except|rather|instead|than)\b|n't")
_DENIES_A_LINK = re.compile(rf"{DENIALS.pattern}|\b(?:cannot|none|un\w+|in\w+ent|irrelevant)\b")
_CHANCE_OF_NOT = frozenset(
    (noun, "of", "not") for noun in ("chance", "probability", "likelihood", "risk")
)
_TRUTH: dict[tuple[str, ...], bool] = {("is", "true"): True, ("is", "false"): False}
_KINDS = (Kind.EQUAL, Kind.CASE, Kind.PROBABILITY)


def with_denials(passage: Passage, frames: Frames) -> Frames:
    """The readings of each anchor, led by one whose signs are those of the words."""
    found = dict(frames)
    for anchor, mention in dict.fromkeys(_missed(passage, frames)):
        best = found[anchor][0]
        parts = tuple(_flipped(each) if each.mention == mention else each for each in best.parts)
        found[anchor] = led_by(found[anchor], replace(best, parts=parts))
    for anchor, readings in frames.items():
        if readings[0].kind is Kind.NO_EFFECT and _is_denied_later(passage, readings[0]):
            found[anchor] = (replace(readings[0], kind=Kind.AFFECTS),)
    return found


def _is_denied_later(passage: Passage, link: Frame) -> bool:
    """In "damp makes pots crack, and cracks cause no damp", the first link stands."""
    mentions, words = passage.tagging.mentions, [word.text for word in passage.words]
    ends = {p.role: mentions[p.mention].end for p in link.parts if p.mention < len(mentions)}
    if not 0 < ends.get(Role.CAUSE, 0) < ends.get(Role.TARGET, 0):
        return False
    end = ends[Role.TARGET]
    clause_end = words.index(",", end) if "," in words[end:] else len(words)
    before, after = " ".join(words[:clause_end]), " ".join(words[clause_end:])
    return bool(DENIALS.search(after)) and not _DENIES_A_LINK.search(before)


def _flipped(part: Part) -> Part:
    return replace(part, negated=not part.negated)


def _missed(passage: Passage, frames: Frames) -> Iterator[tuple[int, int]]:
    """Each anchor and mention that has the wrong sign."""
    words = [word.text for word in passage.words]
    plain = {anchor: best for anchor, (best, *_) in frames.items() if best.kind in _KINDS}
    for at, mention in enumerate(passage.tagging.mentions):
        parts = {a: p for a, best in plain.items() for p in best.parts if p.mention == at}
        denied = [anchor for anchor, part in parts.items() if part.negated]
        if mention.is_topic or passage.named[at].denied:
            continue
        value = _TRUTH.get(tuple(words[mention.end : mention.end + 2]))
        if value is not None and len(parts) == 1 and "not" not in words:
            yield from ((anchor, at) for anchor, part in parts.items() if part.negated == value)
            continue
        if not denied and _follows_denial(passage, at, plain):
            yield from ((anchor, at) for anchor in parts)
        outcomes = [anchor for anchor, part in parts.items() if part.role is Role.TARGET]
        if outcomes and outcomes == denied and _borrows_denial(passage, at, plain):
            yield from ((anchor, at) for anchor in outcomes if anchor != SENTENCE)
        for anchor in {*outcomes} - {*denied}:
            if words[max(anchor - 2, 0) : max(anchor, 0)] == ["all", "but"]:
                yield anchor, at
        # In "a 95% chance of not cracking, and 5% of doing so", the two may have been swapped.
        number = mention.start - 4
        is_led = number > SENTENCE and tuple(words[number + 1 : mention.start]) in _CHANCE_OF_NOT
        if is_led and number in {*parts} - {*denied}:
            yield from ((a, at) for a in (number, *denied) if parts[a].role is Role.TARGET)


def _borrows_denial(passage: Passage, at: int, anchors: Mapping[int, Frame]) -> bool:
    """In "5% of the pots that we don't glaze crack", the denial is the condition's alone."""
    words, mentions = [word.text for word in passage.words], passage.tagging.mentions
    start, end = mentions[at].start, mentions[at].end
    given = {p.mention for e in anchors.values() for p in e.parts if p.negated and p.mention != at}
    is_next = at - 1 in given and mentions[at - 1].end == start
    is_elided = words[max(start - 2, 0) : start] in (["without", "have"], ["without", "are"])
    is_last = words[end:] in ([], ["."])
    return (is_next or is_elided) and is_last and not DENIALS.search(" ".join(words[start:end]))


def _follows_denial(passage: Passage, at: int, anchors: Mapping[int, Frame]) -> bool:
    words, mentions = [word.text for word in passage.words], passage.tagging.mentions
    roles = {part.role for best in anchors.values() for part in best.parts if part.mention == at}
    # In "she went without a hat and caught cold", only the hat is denied.
    is_number = any(best.kind is Kind.EQUAL for best in anchors.values())
    joiners = (["or"], ["and"]) if is_number or "both" in words else (["or"],)
    first, is_target = at, Role.TARGET in roles
    while first and words[mentions[first - 1].end : mentions[first].start] in joiners:
        first -= 1
    # The "no" of "no damp pot cracks" is a number.
    spoken = ["#" if place in anchors else word for place, word in enumerate(words)]
    for start, pattern in ((at, _DENIES_NEXT), (first, _DENIES_A_LIST)):
        before = " ".join(spoken[: mentions[start].start])
        if found := pattern.search(before):
            if is_target and _STANDS_ALONE.search(before):
                return False
            clause = re.split(r"[,;]|\b(?:and|but|neither)\b", before[: found.start()])[-1]
            return not _TURNS_IT_BACK.search(clause)
    return False
