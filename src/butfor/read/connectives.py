"""Small words whose meaning is exact, and so is read by rule: and, or, both, neither, alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from butfor.read.frames import Part
from butfor.read.labels import Kind, Role
from butfor.read.numbers import Form
from butfor.read.passages import Passage
from butfor.read.phrases import DENIALS
from butfor.read.quorums import find_quorum

BOTH_OR_NEITHER = {"both": True, "neither": False}
_OTHER_CAUSES = BOTH_OR_NEITHER | {"alone": False, "only": False}
_CLOSERS = frozenset(",.;:)")
_PREVENTED = re.compile(
    r"(?:\b(?:prevent|ban+|forbid|prohibit|withh[oe]ld|eliminat|abolish|stopp)(?:e?[sd]?|ing)"
    # In "give every bus stop a shelter", nothing is stopped.
    r"|(?:^|(?:,|\b(?:we|you|they|i|s?he|to|and|everyone|them)) )stops?|\ba stop to)"
    r"(?: the| all| any| every| an?)?$"
)
_JUST_DENIED = re.compile(r"(?<!\bor )\bnot(?: be| been| have| get)?$")
_FREE_OF = re.compile(r"\bfree (?:of|from)$")
_DENIAL = re.compile(r"\b(?:not|no|never|without|unless|except|fail\w*|lift\w*)\b|n't")
_OWN_DENIAL = re.compile(rf"{DENIALS.pattern}|\b(?:cannot|(?:fail|lack|miss|avoid|absen)\w*)\b")
_DENIES_BOTH = re.compile(r"(?:\b(?:not|never|cannot)|n't)(?: \w+){0,2} both\b")
_DENIES_EITHER = re.compile(r"\b(?:no|not|never|cannot|without|free (?:of|from))\b|n't")
_EXCEPT = re.compile(r"\b(?:unless|except (?:if|when|where))\b")
_CLAUSE = re.compile(r"\b(?:if|when|whenever|iff)\b")
_SEPARATELY = re.compile(r"\b(?:each|also|so (?:is|are|does|do)|things that)\b")
_DUAL = {"and": "or", "but": "or", "or": "and"}
_RULE_FAMILIES = (
    (Kind.CAUSES_ALL, Kind.CAUSES_ANY),
    (Kind.RULE_ALL, Kind.RULE_ANY, Kind.RULE_MIXED),
)

Joints = tuple[tuple[str, ...], ...]
"""The words between each cause of a rule and the next, or between the targets of a number.

Between causes, "and" and "or" are those that hold once each cause has its own sign.
"""


def find_joints(passage: Passage, parts: Sequence[Part]) -> Joints:
    own, gaps = _gaps(passage, parts)
    if own and own[0].role is Role.CAUSE:
        return tuple(tuple(each.split()) for each in _with_denials_spread(passage, own, gaps))
    return tuple(tuple(each.split()) for each in gaps[1:-1])


def _gaps(passage: Passage, parts: Sequence[Part]) -> tuple[list[Part], list[str]]:
    """The parts that are written out, and the text before, between and after them."""
    mentions = passage.tagging.mentions
    own = [part for part in parts if part.mention < len(mentions)]
    starts = [0, *(mentions[part.mention].end for part in own)]
    ends = [*(mentions[part.mention].start for part in own), len(passage.words)]
    return own, [_text(passage, *each) for each in zip(starts, ends, strict=True)]


def _text(passage: Passage, start: int, end: int) -> str:
    return " ".join(
        passage.written[at].lower() if word.figure else word.text
        for at, word in enumerate(passage.words[start:end], start)
    )


def _with_denials_spread(
    passage: Passage, causes: Sequence[Part], gaps: Sequence[str]
) -> Iterator[str]:
    """De Morgan's laws: "unless A and B" is not A or not B, "without A or B" not A and not B."""
    spans = (passage.tagging.mentions[part.mention] for part in causes)
    texts = [_text(passage, each.start, each.end) for each in spans]
    # Denied by words further off, or else denied twice.
    is_turned = [
        part.negated != bool(_OWN_DENIAL.search(f"{_EXCEPT.split(gap)[-1]} {text}"))
        for part, gap, text in zip(causes, gaps, texts, strict=False)
    ]
    is_excepted, covered = False, dict[str, str]()
    for at, (before, joint) in enumerate(pairwise(gaps[:-1])):
        if _EXCEPT.search(before):
            is_excepted = any(is_turned[at:])
        if not is_turned[at]:
            clause = _CLAUSE.split(before)[-1]
            is_spread = causes[at].negated and _DENIES_EITHER.search(clause)
            covered = {"or": "and"} if is_spread else {}
            covered = _DUAL if is_spread and _DENIES_BOTH.search(clause) else covered
        ends_exception = is_excepted and _CLAUSE.search(joint)
        is_excepted = is_excepted and not ends_exception
        if (_EXCEPT.search(joint) or ends_exception) and _DUAL.keys().isdisjoint(joint.split()):
            yield ", and"
        else:
            is_covered = causes[at + 1].negated and is_turned[at + 1]
            changes = _DUAL if is_excepted else covered if is_covered else {}
            yield " ".join(changes.get(word, word) for word in joint.split())


def kind_of_rule(kind: Kind, joints: Joints, passage: Passage, causes: Sequence[Part]) -> Kind:
    """Whether a rule needs all of its causes or any one is said by the words between them."""
    family = next((kinds for kinds in _RULE_FAMILIES if kind in kinds), None)
    between = {word for joint in joints for word in joint}
    if family is None or not joints:
        return kind
    gaps = _gaps(passage, causes)[1]
    if any(find_quorum(gap, 0) for gap in gaps):
        return Kind.RULE_MIXED
    # In "A and B each cause C", either will do.
    is_listed = kind is family[1] and "or" not in between and any(map(_SEPARATELY.search, gaps))
    if is_listed or between.isdisjoint(_DUAL):
        return kind
    # In "A, or B during C", a joint is an "and" in other words.
    is_implied = kind is Kind.RULE_MIXED and any({*_DUAL, ","}.isdisjoint(each) for each in joints)
    if "or" in between and (is_implied or not between.isdisjoint(("and", "but"))):
        return Kind.RULE_MIXED
    return family["or" in between]


def the_other_causes(passage: Passage, anchor: int) -> bool | None:
    """What "both", "neither" or "alone" says, if it ends a clause that is this number's."""
    texts = [word.text for word in passage.words]
    numbers = [at for at, word in enumerate(passage.words) if word.figure]
    for at, word in enumerate(texts) if anchor in numbers else ():
        following = [*texts[at + 1 : at + 3], "."][: 1 + (word in BOTH_OR_NEITHER)]
        ends_clause = word in _OTHER_CAUSES and _CLOSERS.intersection(following)
        if ends_clause and min(numbers, key=partial(_distance, texts, at)) == anchor:
            return _OTHER_CAUSES[word]
    return None


def _distance(texts: Sequence[str], one: int, other: int) -> tuple[int, int]:
    """The parts of a list are told apart by the commas between them."""
    between = texts[min(one, other) : max(one, other)]
    return 2 * between.count(";") + between.count(","), len(between)


def is_plainly_absent(passage: Passage, part: Part) -> bool:
    """Whether it follows "not" or "free of", or an action prevents it, and nothing else is denied.

    Among several numbers, a denial may belong to just one, and is left to the tagger.
    """
    figures = sum(bool(word.figure) for word in passage.words)
    if part.mention >= len(passage.tagging.mentions) or figures > 1:
        return False
    before = " ".join(w.text for w in passage.words[: passage.tagging.mentions[part.mention].start])
    has_share = any(w.figure and w.figure.form is not Form.ADVERB for w in passage.words)
    if not has_share and (denial := _JUST_DENIED.search(before)):
        return not _DENIAL.search(before[: denial.start()])
    is_prevented = part.role is Role.DO and _PREVENTED.search(before)
    return bool(is_prevented or _FREE_OF.search(before)) and not _DENIAL.search(before)
