"""A run of numbers that add up to one is one row, with one subject and one set of conditions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from butfor.read.absences import with_absences
from butfor.read.claims import Choices, Claim, Use
from butfor.read.labels import Kind, Role
from butfor.read.numbers import ROUNDING
from butfor.read.phrases import Phrase, is_degree, stem, stems

_LONGEST = 24
_BARE = 4
_HABIT = 3
"""With this many rows in a story, two numbers that add up to one are no coincidence."""
_OVERRULED = 1.5

_Counts = tuple[int, ...]
"""For each number of a run, how many states it is given for."""
_GoesOn = Callable[[Claim, Sequence[Claim]], bool]


def join_distributions(anchors: Sequence[Choices]) -> list[Choices]:
    joined = list(anchors)
    places = [at for at, choices in enumerate(anchors) if choices[0].kind is Kind.EQUAL]
    by_sentence = groupby((anchors[at][0] for at in places), lambda claim: claim.span)
    numbers = [claim for _, claims in by_sentence for claim in _as_states(list(claims))]
    runs = dict(_runs(numbers, _goes_on))
    if sum(len(counts) > 2 for counts in runs.values()) >= _HABIT:
        runs = dict(_runs(numbers, _may_go_on))
    rows: list[list[Use]] = []
    for start, counts in runs.items():
        run = places[start : start + len(counts)]
        claims = numbers[start : start + len(counts)]
        is_sure = sum(counts) > 2 or len(runs) >= _HABIT
        if not (is_sure or _repeats_target(*claims)):
            continue
        row = list(_as_one_row(claims, counts))
        for at, claim in zip(run, row, strict=True):
            readings = anchors[at]
            if {*claim.uses} != {*readings[0].uses}:
                others = (replace(each, cost=each.cost + _OVERRULED) for each in readings)
                readings = (claim, *(each for each in others if each.uses != claim.uses))
            joined[at] = tuple(replace(each, run=start if is_sure else None) for each in readings)
        if sum(counts) > 2:
            rows.append([use for claim in row for use in claim.playing(Role.TARGET)])
    return with_absences(joined, rows)


def _as_states(claims: list[Claim]) -> list[Claim]:
    """In "20% go in spring, 30% in summer and 50% in autumn", the seasons are no conditions."""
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


def _repeats_target(first: Claim, second: Claim | None = None) -> bool:
    ours, theirs = ({*each.playing(Role.TARGET)} if each else set() for each in (first, second))
    return len(ours) == 1 and ours < theirs


def _runs(claims: Sequence[Claim], goes_on: _GoesOn) -> Iterator[tuple[int, _Counts]]:
    start = 0
    while start < len(claims):
        counts = _run_from(claims[start : start + _LONGEST + 1], goes_on)
        if sum(counts) > 1:
            yield start, counts
        start += len(counts) or 1


def _run_from(claims: Sequence[Claim], goes_on: _GoesOn) -> _Counts:
    """The shortest run that opens these claims, if any does."""
    sums: dict[float, _Counts] = {0.0: ()}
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


def _as_one_row(claims: Sequence[Claim], counts: _Counts) -> Iterator[Claim]:
    targets = [claim.playing(Role.TARGET) for claim in claims]
    subject = _subject(targets, counts)
    named = [stems(use.phrase) for listed in targets for use in listed]
    # The words that two states share are their subject, and no state beside another.
    targets = [
        [use for use in listed if sum(stems(use.phrase) < each for each in named) < 2] or listed
        for listed in targets
    ]
    alone = {
        (stems(use.phrase), use.negated)
        for listed, count in zip(targets, counts, strict=True)
        for use in listed
        if len(listed) == count
    }
    states = []
    for listed, count in zip(targets, counts, strict=True):
        # No state has two numbers in one row, and the subject is no state.
        taken = {(stems(subject), False), *(alone if len(listed) > count else ())}
        own = [use for use in listed if (stems(use.phrase), use.negated) not in taken] or listed
        states.append(_merged(own, count))
    subject = subject or _shared_by_degrees([use for listed in states for use in listed])
    if len(states) > 2 and [use.phrase for use in states[0]] == [subject]:
        # In "an old roof has 10%, new 60% and patched 30%", the subject holds the first state.
        states[1:] = [[_less(use, subject[0]) for use in listed] for listed in states[1:]]
        subject = subject[1:]
    votes = Counter(use for claim in claims for use in claim.uses)
    conditions = [
        max(use, replace(use, negated=not use.negated), key=votes.__getitem__)
        for use in claims[0].playing(Role.GIVEN, Role.DO)
    ]
    for claim, listed in zip(claims, states, strict=True):
        headed = dict.fromkeys(_headed(use, subject) for use in listed)
        yield replace(claim, uses=(*conditions, *headed))


def _less(use: Use, word: str) -> Use:
    phrase, topic = (
        tuple(each for each in part if each != word) for part in (use.phrase, use.topic)
    )
    return replace(use, phrase=phrase or use.phrase, topic=topic)


def _subject(targets: Sequence[Sequence[Use]], counts: _Counts) -> Phrase:
    """A topic, or else a spare target that several numbers share."""
    topics = Counter(use.topic for listed in targets for use in listed if use.topic)
    spare = Counter(
        use.phrase for listed, count in zip(targets, counts, strict=True) for use in listed[:-count]
    )
    shared = [phrase for phrase, count in spare.most_common() if count > 1]
    return max(topics, key=topics.__getitem__, default=shared[0] if shared else ())


def _merged(states: Sequence[Use], count: int) -> list[Use]:
    """Where the sum allows only `count` states, the last few mentions name one between them."""
    *kept, last = states[:count]
    words = dict.fromkeys(word for use in states[len(kept) :] for word in use.phrase)
    return [*kept, replace(last, phrase=tuple(words))]


def _shared_by_degrees(states: Sequence[Use]) -> Phrase:
    """In "no, light or heavy rain", the one state that has other words has them for all."""
    rests = {tuple(word for word in use.phrase if not is_degree(word)) for use in states}
    return max(rests) if len(rests) == 2 and () in rests else ()


def _headed(use: Use, subject: Phrase) -> Use:
    rest = tuple(word for word in use.phrase if stem(word) not in stems(subject))
    if not subject or len(rest) > _BARE or stems(subject) <= stems(use.phrase):
        return use
    return replace(use, phrase=subject + rest, topic=subject)
