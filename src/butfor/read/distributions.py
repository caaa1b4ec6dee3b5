"""A run of numbers that add up to one is one row, with one subject and one set of conditions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from butfor.read.claims import Choices, Claim, Use
from butfor.read.labels import Kind, Role
from butfor.read.phrases import Phrase, stem, stems

_ROUNDING = 0.0125
_LONGEST = 16
_BARE = 4
_OVERRULED = 1.5
_LACKING = ("avoid", "lack", "skip", "without")


def join_distributions(anchors: Sequence[Choices]) -> list[Choices]:
    joined = list(anchors)
    places = [at for at, choices in enumerate(anchors) if choices[0].kind is Kind.EQUAL]
    absences: set[frozenset[str]] = set()
    for run in _runs([anchors[at][0] for at in places]):
        claims = [anchors[places[at]][0] for at in run]
        for at, claim in zip(run, _as_one_row(claims), strict=True):
            readings = anchors[places[at]]
            if claim.uses != readings[0].uses:
                others = (replace(each, cost=each.cost + _OVERRULED) for each in readings)
                readings = (claim, *(each for each in others if each.uses != claim.uses))
            joined[places[at]] = tuple(replace(each, run=run.start) for each in readings)
            absences |= {_lacked(use) for use in claim.playing(Role.TARGET)} - {frozenset()}
    return [tuple(_with_absences(claim, absences) for claim in choices) for choices in joined]


def _runs(claims: Sequence[Claim]) -> Iterator[range]:
    start = 0
    while start < len(claims):
        end = next(_ends(claims, start), start + 1)
        if end - start > 2:
            yield range(start, end)
        start = end


def _ends(claims: Sequence[Claim], start: int) -> Iterator[int]:
    """Where a run from `start` could stop. A number for several states may count for each."""
    first = claims[start]
    sums, given = {0.0}, {use.phrase for use in first.playing(Role.GIVEN)}
    for end, claim in enumerate(claims[start : start + _LONGEST], start + 1):
        if claim.number is None or claim.is_count or not _goes_on(claim, first, given):
            return
        counts = range(1, len(claim.playing(Role.TARGET)) + 1)
        sums = {total + claim.number.value * count for total in sums for count in counts}
        after = claims[end] if end < len(claims) else None
        has_more = after and after.number and after.number.value < _ROUNDING
        if has_more and after and _goes_on(after, first, given):
            continue
        if any(abs(total - 1) < _ROUNDING for total in sums):
            yield end


def _goes_on(claim: Claim, first: Claim, given: set[Phrase]) -> bool:
    own = [use for use in claim.playing(Role.GIVEN) if not use.is_recalled]
    if claim is first:
        return True
    if claim.span != first.span and own:
        return False
    is_new = {stems(u.phrase) for u in claim.playing(Role.TARGET)} != {
        stems(u.phrase) for u in first.playing(Role.TARGET)
    }
    return (is_new or own == first.playing(Role.GIVEN)) and {u.phrase for u in own} <= given


def _as_one_row(claims: Sequence[Claim]) -> Iterator[Claim]:
    targets = [claim.playing(Role.TARGET) for claim in claims]
    shared = Counter(use.phrase for listed in targets if len(listed) > 1 for use in listed[:1])
    subject = next((use.topic for listed in targets for use in listed if use.topic), ())
    subject = subject or next((phrase for phrase, count in shared.items() if count > 1), ())
    alone = {stems(listed[0].phrase) for listed in targets if len(listed) == 1}
    for claim, listed in zip(claims, targets, strict=True):
        # No state has two numbers in one row, and the subject is no state.
        states = [u for u in listed if stems(u.phrase) not in (*alone, stems(subject))] or listed
        headed = dict.fromkeys(_headed(use, subject) for use in states)
        yield replace(claim, uses=(*claims[0].playing(Role.GIVEN, Role.DO), *headed))


def _headed(use: Use, subject: Phrase) -> Use:
    rest = tuple(word for word in use.phrase if stem(word) not in stems(subject))
    if not subject or len(rest) > _BARE or stems(subject) <= stems(use.phrase):
        return use
    return replace(use, phrase=subject + rest, topic=subject)


def _lacked(use: Use) -> frozenset[str]:
    """The stems of what it says is absent, if it does."""
    if use.phrase[1:] and stem(use.phrase[0]) in _LACKING:
        return stems(use.phrase[1:]) if not use.negated else frozenset()
    return stems(use.phrase) if use.says_no or use.negated else frozenset()


def _with_absences(claim: Claim, absences: set[frozenset[str]]) -> Claim:
    """Beside "light rain" and "heavy rain", "no rain" is a state, and denies no other."""
    if not absences:
        return claim
    uses = (
        replace(use, phrase=("none", *_core(use.phrase)), negated=False)
        if _lacked(use) in absences
        else use
        for use in claim.uses
    )
    return replace(claim, uses=tuple(uses))


def _core(phrase: Phrase) -> Phrase:
    return phrase[1:] if phrase[1:] and stem(phrase[0]) in _LACKING else phrase
