"""Find the runs of numbers that add up to one, and so list the states of one variable."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from butfor.read.claims import Claim, Use
from butfor.read.labels import Role
from butfor.read.numbers import ROUNDING
from butfor.read.phrases import stems

HABIT = 3
"""With this many runs in a story, two numbers that add up to one are no coincidence."""
_LONGEST = 24
_AND_THE_REST = re.compile(r"(?:\band|[,;]) the (?:rest|remainder|others)\b")

Counts = tuple[int, ...]
"""For each number of a run, how many states it is given for."""
_GoesOn = Callable[[Claim, Sequence[Claim]], bool]


def find_runs(numbers: Sequence[Claim]) -> dict[int, tuple[list[Claim], Counts]]:
    """By the place of each run's first number."""
    by_sentence = groupby(numbers, lambda claim: claim.span)
    claims = [claim for _, own in by_sentence for claim in _as_states(list(own))]
    runs = dict(_runs(claims, _goes_on))
    if sum(len(counts) > 2 for counts in runs.values()) >= HABIT:
        runs = dict(_runs(claims, _may_go_on))
    runs = dict(sorted((dict(_runs_with_a_rest(claims)) | runs).items()))
    return {start: (claims[start : start + len(counts)], counts) for start, counts in runs.items()}


def _runs_with_a_rest(claims: Sequence[Claim]) -> Iterator[tuple[int, Counts]]:
    """In "half are red, 30% white and the rest black", the last state needs no number."""
    for span, own in groupby(enumerate(claims), lambda each: each[1].span):
        places, listed = zip(*own, strict=True)
        targets = {tuple(each.playing(Role.TARGET)) for each in listed}
        is_short = sum(each.number.value for each in listed if each.number) < 1 - ROUNDING
        is_list = len(targets) == len(listed) > 1 and all(len(each) == 1 for each in targets)
        is_one_row = len({frozenset(each.playing(Role.GIVEN)) for each in listed}) == 1
        if is_list and is_short and is_one_row and _AND_THE_REST.search(span.text):
            yield places[0], (1,) * len(listed)


def _as_states(claims: list[Claim]) -> list[Claim]:
    """In "20% go by road, 30% by rail and 50% by sea", the ways are no conditions."""
    first, *rest = claims
    given, targets = ({*first.playing(role)} for role in (Role.GIVEN, Role.TARGET))
    extras = [[use for use in each.playing(Role.GIVEN) if use not in given] for each in rest]
    is_whole = abs(sum(each.number.value for each in claims if each.number) - 1) < ROUNDING
    is_ragged = all(
        len(extra) == 1 and given < {*each.uses} and {*each.playing(Role.TARGET)} <= targets
        for each, extra in zip(rest, extras, strict=True)
    )
    if not (len(claims) > 2 and is_whole and is_ragged):
        return claims
    shared = {*rest[0].playing(Role.TARGET)} if len(targets) > 1 else set()
    conditions = first.playing(Role.GIVEN)
    return [
        replace(first, uses=tuple(use for use in first.uses if use not in shared) or first.uses),
        *(
            replace(each, uses=(*conditions, replace(state, role=Role.TARGET)))
            for each, (state,) in zip(rest, extras, strict=True)
        ),
    ]


def _runs(claims: Sequence[Claim], goes_on: _GoesOn) -> Iterator[tuple[int, Counts]]:
    start = 0
    while start < len(claims):
        counts = _run_from(claims[start : start + _LONGEST + 1], goes_on)
        if sum(counts) > 1:
            yield start, counts
        start += len(counts) or 1


def _run_from(claims: Sequence[Claim], goes_on: _GoesOn) -> Counts:
    """The shortest run that opens these claims, if any does."""
    sums: dict[float, Counts] = {0.0: ()}
    for at, claim in enumerate(claims[:_LONGEST]):
        if claim.number is None or claim.is_count or not goes_on(claim, claims[:at]):
            break
        # Where two ways give one sum, the later stands, which counts more states.
        sums = {
            round(total + claim.number.value * count, 6): (*counts, count)
            for total, counts in sums.items()
            for count in _possible_counts(claim, claims[:at])
            if total < 1 + ROUNDING
        }
        tail = [e for e in claims[at + 1 : at + 2] if e.number and e.number.value < ROUNDING]
        if tail and _goes_on(tail[0], claims[: at + 1]):
            continue
        best = min(sums, key=lambda total: abs(total - 1), default=0.0)
        if abs(best - 1) < ROUNDING:
            is_other_case = at == 1 and not {*_own(claim)} <= {*claims[0].playing(Role.GIVEN)}
            return () if is_other_case else sums[best]
    return ()


def _possible_counts(claim: Claim, before: Sequence[Claim]) -> range:
    """In a sentence of its own, the chance "of A and B" is a joint one, unless it is for each."""
    is_apart = all(each.span != claim.span for each in before)
    targets = claim.playing(Role.TARGET)
    if _has_and(claim) and any(use.negated for use in targets):
        return range(0)
    return range(1 + (is_apart and _has_and(claim)), len(targets) + 1)


def _has_and(claim: Claim) -> bool:
    return any("and" in joint for joint in claim.joints)


def _goes_on(claim: Claim, before: Sequence[Claim]) -> bool:
    if not before:
        return True
    first = before[0]
    if claim.span != before[-1].span and _own(claim):
        return False
    ours, theirs, last = ({*each.playing(Role.TARGET)} for each in (claim, first, before[-1]))
    given, conditions = (each.playing(Role.GIVEN, Role.DO) for each in (first, claim))
    is_part_of_first = {use.phrase for use in theirs} <= {use.phrase for use in conditions}
    is_other_row = ours == last and {*conditions} != {*before[-1].playing(Role.GIVEN, Role.DO)}
    is_other_action = any(use.role is Role.DO and use not in given for use in conditions)
    is_next_cell = _has_and(claim) and _has_and(before[-1]) and ours & last
    if (theirs and is_part_of_first) or is_other_row or is_other_action or is_next_cell:
        return False
    if {stems(use.phrase) for use in ours} == {stems(use.phrase) for use in theirs}:
        return ours != theirs and {*conditions} <= {*given}
    # In a long list, a state may be taken for the condition of those that follow it.
    listed = {use.phrase for each in before[1:] for use in each.playing(Role.TARGET)}
    return {use.phrase for use in _own(claim)} <= listed | {use.phrase for use in given}


def _may_go_on(claim: Claim, before: Sequence[Claim]) -> bool:
    """In a story full of rows, a sentence's numbers for different targets are one row too."""
    is_new = all(each.playing(Role.TARGET) != claim.playing(Role.TARGET) for each in before)
    return _goes_on(claim, before) or (is_new and claim.span == before[-1].span)


def _own(claim: Claim) -> list[Use]:
    return [use for use in claim.playing(Role.GIVEN) if not use.is_recalled]
