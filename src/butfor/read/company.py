"""Numbers that describe how each two phrases stand to each other in a story's claims."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from itertools import pairwise, permutations, product

import numpy as np

from butfor.read.claims import PROBABILITY_KINDS, Claim, Use
from butfor.read.inputs import Floats
from butfor.read.labels import EFFECT_KINDS, QUESTION_KINDS, Kind, Role
from butfor.read.numbers import ROUNDING
from butfor.read.phrases import Phrase


class _Tie(IntEnum):
    ITSELF = 0
    CONDITION = auto()
    CAUSE = auto()
    ASKED_WITH = auto()
    BOTH_TARGETS = auto()
    BOTH_CONDITIONS = auto()
    RIVALS = auto()
    ONE_SENTENCE = auto()
    ONE_TOPIC = auto()
    NEXT_TARGET = auto()
    NEXT_CONDITION = auto()
    SWAPPED_CONDITION = auto()
    """Two rows are alike but for these."""
    SWAPPED_WITH_SIGN = auto()
    SAME_ROW = auto()
    """They are targets under the same conditions."""
    SUM_TO_ONE = auto()
    SUM_PAST_ONE = auto()
    ROWS_COMPLEMENT = auto()
    """They are targets under conditions that differ in one sign."""
    # The rest describe the first phrase alone.
    MEASURED = auto()
    HAS_PRIOR = auto()
    GIVEN = auto()
    GIVEN_DENIED = auto()
    LINKED = auto()
    RULED = auto()
    ASKED = auto()
    HIDDEN = auto()
    REPEATED = auto()
    DOUBTED = auto()
    UNSURE = auto()
    """Of the surest claim that it is in."""
    NAMED_AGAIN = auto()
    ACCOMPANIED = auto()
    """It never has its role to itself."""


def company(phrases: Sequence[Phrase], claims: Sequence[Claim]) -> Floats:
    index = {phrase: at for at, phrase in enumerate(phrases)}
    found = np.zeros((len(phrases), len(phrases), len(_Tie)), np.float32)
    np.fill_diagonal(found[:, :, _Tie.ITSELF], 1)
    for one, other, tie in (*_within(claims), *_between_rows(claims)):
        if one.phrase != other.phrase:
            found[index[one.phrase], index[other.phrase], tie] = 1
    for claim in claims:
        for use in claim.variable_uses:
            found[index[use.phrase], :, _alone(claim, use)] = 1
            found[index[use.phrase], :, _Tie.REPEATED] += 0.2
    for phrase, uses in _by_phrase(claims).items():
        found[index[phrase], :, _Tie.DOUBTED :] = (
            max(1 - max(use.chance for _, use in uses), 0) ** 0.25,
            abs(min(claim.doubt for claim, _ in uses)) ** 0.5 / 2,
            len({claim.span for claim, use in uses if not use.is_recalled}) > 1,
            all(len(claim.playing(use.role)) > 1 for claim, use in uses),
        )
    return np.minimum(found, 1)


def _by_phrase(claims: Sequence[Claim]) -> dict[Phrase, list[tuple[Claim, Use]]]:
    found = defaultdict(list)
    for claim in claims:
        for use in claim.variable_uses:
            found[use.phrase].append((claim, use))
    return found


def _alone(claim: Claim, use: Use) -> _Tie:
    if use.role is Role.HIDDEN:
        return _Tie.HIDDEN
    if claim.kind in EFFECT_KINDS:
        return _Tie.RULED if claim.names_states else _Tie.LINKED
    if claim.kind in QUESTION_KINDS or claim.kind in (Kind.CASE, Kind.CHOICE, Kind.OPTION):
        return _Tie.ASKED
    if claim.kind not in PROBABILITY_KINDS:
        return _Tie.LINKED
    if use.role is Role.TARGET:
        return _Tie.MEASURED if claim.playing(Role.GIVEN, Role.DO) else _Tie.HAS_PRIOR
    return _Tie.GIVEN_DENIED if use.negated else _Tie.GIVEN


def _within(claims: Sequence[Claim]) -> Iterator[tuple[Use, Use, _Tie]]:
    by_sentence, by_topic = defaultdict(set), defaultdict(set)
    for claim in claims:
        for use in claim.variable_uses:
            by_sentence[claim.span].add(use)
            by_topic[use.topic or use.phrase].add(use)
        for one, other in permutations(claim.variable_uses, 2):
            if Role.VERSUS in (one.role, other.role):
                yield one, other, _Tie.RIVALS
            elif one.role is other.role:
                is_target = one.role is Role.TARGET
                yield one, other, _Tie.BOTH_TARGETS if is_target else _Tie.BOTH_CONDITIONS
            elif claim.kind in PROBABILITY_KINDS and other.role is Role.TARGET:
                yield one, other, _Tie.CONDITION
            elif other.role is Role.TARGET:
                yield one, other, _Tie.CAUSE if claim.kind in EFFECT_KINDS else _Tie.ASKED_WITH
    for groups, tie in ((by_sentence, _Tie.ONE_SENTENCE), (by_topic, _Tie.ONE_TOPIC)):
        yield from ((*pair, tie) for uses in groups.values() for pair in permutations(uses, 2))


def _between_rows(claims: Sequence[Claim]) -> Iterator[tuple[Use, Use, _Tie]]:
    rows = [claim for claim in claims if claim.kind in PROBABILITY_KINDS]
    for row, next_row in pairwise(rows):
        for role, tie in ((Role.TARGET, _Tie.NEXT_TARGET), (Role.GIVEN, _Tie.NEXT_CONDITION)):
            ours, theirs = row.playing(role), next_row.playing(role)
            if len(ours) == len(theirs):
                yield from ((a, b, tie) for a, b in zip(ours, theirs, strict=True))
    but_for_one, by_row = defaultdict(set), defaultdict(list)
    by_signs: dict[object, set[tuple[Use, bool]]] = defaultdict(set)
    for claim in rows:
        given, targets = frozenset(claim.playing(Role.GIVEN)), claim.playing(Role.TARGET)
        by_row[given, None if given else claim.span].append(claim)
        for use in given:
            but_for_one[frozenset(targets), given - {use}].add(use)
            by_signs[given - {use}, use.phrase].update((each, use.negated) for each in targets)
    for one, other in (pair for uses in but_for_one.values() for pair in permutations(uses, 2)):
        is_alike = one.negated == other.negated
        yield one, other, _Tie.SWAPPED_CONDITION if is_alike else _Tie.SWAPPED_WITH_SIGN
    for signed in by_signs.values():
        for (one, denied), (other, other_denied) in permutations(signed, 2):
            if denied != other_denied:
                yield one, other, _Tie.ROWS_COMPLEMENT
    for alike in by_row.values():
        yield from _in_one_row(alike)


def _in_one_row(row: Sequence[Claim]) -> Iterator[tuple[Use, Use, _Tie]]:
    shares = {use: c.number.value for c in row if c.number for use in c.playing(Role.TARGET)}
    is_whole = abs(sum(shares.values()) - 1) < ROUNDING
    for one, other in product(shares, repeat=2):
        yield one, other, _Tie.SAME_ROW
        if is_whole or abs(shares[one] + shares[other] - 1) < 0.002:
            yield one, other, _Tie.SUM_TO_ONE
        elif 1 < shares[one] + shares[other] <= 2:
            yield one, other, _Tie.SUM_PAST_ONE
