"""Questions that repeat one another, exactly or nearly, and options that do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np

from butfor.audit.shortcuts.terms import tokens
from butfor.evaluate.question import Question

_NEAR = 0.8
"""The share of pairs of neighbouring words that two texts must have in common."""
_BANDS, _BAND_WIDTH = 16, 5
_MOST_COMPARED = 8
"""Earlier questions in one bucket. Sets made from a template would otherwise be quadratic."""


@dataclass(frozen=True)
class Duplicates:
    kind: str
    """`same`, `conflicting` (with other answers), `near` (across families) or `options`."""
    groups: Sequence[tuple[str, ...]]
    """Ids."""


def find_duplicates(questions: Sequence[Question]) -> tuple[list[Duplicates], list[Question]]:
    """What repeats, and the questions without their repeats."""
    equal = defaultdict(list)
    for each in questions:
        options = frozenset(map(_plain, each.options))
        equal[_plain(f"{each.context} {each.question}"), options].append(each)
    distinct = [group[0] for group in equal.values()]

    found = defaultdict(list)
    for group in equal.values():
        if group[1:]:
            kind = "same" if len(set(map(_gold, group))) == 1 else "conflicting"
            found[kind].append(tuple(each.id for each in group))
    for each in distinct:
        if len({" ".join(option.split()) for option in each.options}) < len(each.options):
            found["options"].append((each.id,))
    found["near"] = _near(distinct)
    return [Duplicates(kind, groups) for kind, groups in found.items() if groups], distinct


def _plain(text: str) -> str:
    return " ".join(token for token in tokens(text) if token not in ".,;:?\"'")


def _gold(question: Question) -> object:
    return frozenset(_plain(question.options[at]) for at in question.gold.options) or question.gold


def _near(questions: Sequence[Question]) -> list[tuple[str, ...]]:
    """Each question that is like an earlier one of another family, grouped with it.

    MinHash (Broder, 1997) proposes the pairs, and each is then checked.
    """
    multipliers = np.random.default_rng(0).integers(2**63, size=(_BANDS * _BAND_WIDTH, 1))
    multipliers = multipliers.astype(np.uint64) * np.uint64(2) + np.uint64(1)
    buckets: dict[bytes, list[int]] = defaultdict(list)
    groups: dict[int, list[str]] = defaultdict(list)
    shingles = list(map(_shingles, questions))
    for place, (question, own) in enumerate(zip(questions, shingles, strict=True)):
        least = (multipliers * np.fromiter(own, np.uint64)).min(axis=1).reshape(_BANDS, -1)
        mine = [buckets[band.tobytes()] for band in least]
        for other in sorted({at for bucket in mine for at in bucket[-_MOST_COMPARED:]}):
            if questions[other].family != question.family:
                shared = len(own & shingles[other])
                if shared >= _NEAR * (len(own) + len(shingles[other]) - shared):
                    groups[other].append(question.id)
                    break
        else:
            for bucket in mine:
                bucket.append(place)
    return [(questions[first].id, *later) for first, later in sorted(groups.items())]


def _shingles(question: Question) -> set[int]:
    text = _plain(" ".join((question.context, question.question, *sorted(question.options))))
    pairs = pairwise(["", *text.split(), ""])
    return {crc32(" ".join(pair).encode(errors="replace")) for pair in pairs}
