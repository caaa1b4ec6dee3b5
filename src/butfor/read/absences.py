"""Beside "light rain" and "heavy rain", "no rain" is a state, and denies no other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from butfor.read.claims import Choices, Use
from butfor.read.phrases import Phrase, is_degree, stem, stems

_SHUNNING = frozenset(map(stem, ("avoid", "lack", "skip")))
_LACKING = _SHUNNING | {*map(stem, ("without", "no", "none", "nil", "absent", "nonexistent"))}
_ALIKE = 0.6


def with_absences(anchors: Sequence[Choices], rows: Sequence[Sequence[Use]]) -> list[Choices]:
    """`rows` are lists of the states of one variable."""
    absent = {_lacked(use) for row in rows for use in row} - {()}
    others = {stems(use.phrase) for row in rows for use in row if not _lacked(use)}

    @cache
    def is_state(lacked: Phrase) -> bool:
        ours = stems(lacked)
        shares = (len(ours & stems(each)) / len(ours | stems(each)) for each in absent)
        return lacked in absent or (ours not in others and max(shares) >= _ALIKE)

    def named(use: Use) -> Use:
        if (lacked := _lacked(use)) and is_state(lacked):
            return replace(use, phrase=("none", *lacked), negated=False)
        return use

    if not absent:
        return list(anchors)
    return [
        tuple(replace(claim, uses=tuple(map(named, claim.uses))) for claim in choices)
        for choices in anchors
    ]


def _lacked(use: Use) -> Phrase:
    """What it says is absent, if it does."""
    rest = tuple(word for word in use.phrase if stem(word) not in _LACKING)
    if rest != use.phrase:
        return () if use.negated and stem(use.phrase[0]) in _SHUNNING else rest
    return rest if (use.says_no or use.negated) and not any(map(is_degree, rest)) else ()
