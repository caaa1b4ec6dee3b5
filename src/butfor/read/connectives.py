"""Small words whose meaning is exact, and so is read by rule: and, or, both, neither, alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from butfor.read.frames import Part
from butfor.read.labels import Kind, Role
from butfor.read.numbers import Form
from butfor.read.passages import Passage

BOTH_OR_NEITHER = {"both": True, "neither": False}
_OTHER_CAUSES = BOTH_OR_NEITHER | {"alone": False, "only": False}
_CLOSERS = frozenset(",.;:)")
_PREVENTED = re.compile(
    r"\b(?:prevent|ban+|forbid|prohibit|withh[oe]ld|eliminat|abolish|stop+(?: to)?)(?:e?[sd]?|ing)"
    r"(?: the| all| any| every| an?)?$"
)
_JUST_DENIED = re.compile(r"(?<!\bor )\bnot(?: be| been| have| get)?$")
_FREE_OF = re.compile(r"\bfree (?:of|from)$")
_DENIAL = re.compile(r"\b(?:not|no|never|without|fail\w*|lift\w*)\b|n't")
_RULE_FAMILIES = (
    (Kind.CAUSES_ALL, Kind.CAUSES_ANY),
    (Kind.RULE_ALL, Kind.RULE_ANY, Kind.RULE_MIXED),
)

Joints = tuple[tuple[str, ...], ...]
"""The words between each cause of a rule and the next, or between the targets of a number."""


def find_joints(passage: Passage, causes: Sequence[Part]) -> Joints:
    mentions = passage.tagging.mentions
    own = [mentions[part.mention] for part in causes if part.mention < len(mentions)]
    return tuple(
        tuple(word.text for word in passage.words[one.end : other.start])
        for one, other in pairwise(own)
    )


def kind_of_rule(kind: Kind, joints: Joints, passage: Passage, causes: Sequence[Part]) -> Kind:
    """Whether a rule needs all of its causes or any one is said by the words between them."""
    family = next((kinds for kinds in _RULE_FAMILIES if kind in kinds), None)
    between = {word for joint in joints for word in joint}
    if family is None or between.isdisjoint(("and", "but", "or")):
        return kind
    if "or" in between and not between.isdisjoint(("and", "but")):
        return Kind.RULE_MIXED
    # In "unless A or B" one denial covers both, so that both must be absent.
    are_denied = all(part.negated for part in causes)
    is_exception = are_denied and any(word.text == "unless" for word in passage.words)
    return family["or" in between and not is_exception]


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

    Among several shares, "not" may belong to just one, and is left to the tagger.
    """
    if part.mention >= len(passage.tagging.mentions):
        return False
    before = " ".join(w.text for w in passage.words[: passage.tagging.mentions[part.mention].start])
    has_share = any(w.figure and w.figure.form is not Form.ADVERB for w in passage.words)
    if not has_share and (denial := _JUST_DENIED.search(before)):
        return not _DENIAL.search(before[: denial.start()])
    is_prevented = part.role is Role.DO and _PREVENTED.search(before)
    return bool(is_prevented or _FREE_OF.search(before)) and not _DENIAL.search(before)
