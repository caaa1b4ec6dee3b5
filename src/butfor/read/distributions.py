"""A run of numbers that add up to one is one row, with one subject and one set of conditions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from butfor.read.absences import with_absences
from butfor.read.claims import Choices, Claim, Use
from butfor.read.labels import Kind, Role
from butfor.read.numbers import ROUNDING
from butfor.read.phrases import Phrase, is_degree, stem, stems
from butfor.read.runs import HABIT, Counts, find_runs

_BARE = 4
"""A state of more words than this has a subject of its own."""
_OVERRULED = 1.5


def join_distributions(anchors: Sequence[Choices]) -> list[Choices]:
    joined = list(anchors)
    numbers = [at for at, choices in enumerate(anchors) if choices[0].kind is Kind.EQUAL]
    runs = find_runs([anchors[at][0] for at in numbers])
    rows: list[list[Use]] = []
    for start, (claims, counts) in runs.items():
        run = numbers[start : start + len(counts)]
        has_rest = sum(each.number.value for each in claims if each.number) < 1 - ROUNDING
        is_sure = sum(counts) > 2 or len(runs) >= HABIT or has_rest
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


def _repeats_target(first: Claim, second: Claim | None = None) -> bool:
    ours, theirs = ({*each.playing(Role.TARGET)} if each else set() for each in (first, second))
    return len(ours) == 1 and ours < theirs


def _as_one_row(claims: Sequence[Claim], counts: Counts) -> Iterator[Claim]:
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
    if len(states) > 2 and [(e.phrase, e.negated) for e in states[0]] == [(subject, False)]:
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


def _subject(targets: Sequence[Sequence[Use]], counts: Counts) -> Phrase:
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
