"""Traces a stated probability to the numbers of the story that it comes from."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeAlias

from butfor.model.events import Event, Setting
from butfor.model.statements import Number, Stated
from butfor.read.with_llm.mentions import Kind, Mention
from butfor.read.with_llm.working import Working

Row: TypeAlias = tuple[frozenset[str], frozenset[Event], frozenset[Setting]]
"""The variables that a probability is about, what is seen, and what is done."""

_MOST_COUNTS = 24
"""Among more, some ratio of their sums and differences would fit any number."""
_FACES = 6
_DIE = re.compile(r"di[ec]", re.IGNORECASE)
_BEYOND_CHANCE = 1e-6
_FINE_ROUNDING = 0.001


@dataclass(frozen=True)
class Trace:
    """One way in which the story gives a number."""

    mentions: tuple[Mention, ...]
    number: Number
    """As exact as the story has it, which an llm's 0.333 for "a third" is not."""
    distance: int = 0
    """From 0, for a number that is there as it is, upwards with the steps that derive it."""
    is_worked_out: bool = False


def same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)


def is_long(number: Number) -> bool:
    """Whether it has too many digits to fit a ratio by chance."""
    return 0 < number.slack < _BEYOND_CHANCE


def traces(
    stated: Stated, row: Sequence[Stated], states: int, mentions: Sequence[Mention]
) -> Iterator[Trace]:
    """Every way to get the statement's number from these mentions.

    Its variable has so many `states`, and `row` is all that is stated under the same conditions.
    """
    written = stated.number
    shares = [each for each in mentions if each.kind is Kind.SHARE]
    for each in shares:
        if _fits(written, each.number):
            yield Trace((each,), each.number)
        is_near = abs(1 - each.number.value - written.value) < _FINE_ROUNDING
        if is_near and _fits(written, rest := _complement(each.number)):
            yield Trace((each,), rest, 1)
    for each in mentions:
        implied = map(Number, _implied(each, states))
        yield from (Trace((each,), number, 2) for number in implied if _fits(written, number))
    yield from _counted(written, [each for each in mentions if each.kind is Kind.AMOUNT])
    yield from _remainder(stated, row, shares)


def worked_out(written: Number, working: str, mentions: Sequence[Mention]) -> Trace | None:
    """The trace of a number that the llm has shown how to reach from those of the story."""
    try:
        sum_ = Working(working)
    except ValueError:
        return None
    numeric = [each for each in mentions if each.kind in (Kind.SHARE, Kind.AMOUNT)]
    used = []
    for operand in sum_.operands:
        # "10 points more" adds 10%.
        found = (m for scale in (1, 100) for m in numeric if same(m.number.value, operand * scale))
        if not (mention := next(found, None)):
            return None
        used.append(mention)
    if not _fits(written, Number(sum_.value)):
        return None
    exact = written if same(written.value, sum_.value) else Number(sum_.value)
    return Trace(tuple(used), exact, is_worked_out=True)


def _fits(written: Number, true: Number) -> bool:
    """A fraction may be rounded, to three places or more. A decimal must be copied."""
    if same(written.value, true.value):
        return True
    is_fine = 0 < written.slack < _FINE_ROUNDING and not true.slack
    return is_fine and abs(written.value - true.value) <= written.slack + 1e-12


def _share(part: int, total: int) -> Number:
    return Number(part / total, counts=(part, total))


def _complement(number: Number) -> Number:
    if number.counts:
        part, total = number.counts
        return _share(total - part, total)
    rest = 1 - number.value
    return replace(number, value=round(rest, 15) if number.slack else rest)


def _implied(mention: Mention, states: int) -> list[float]:
    if mention.kind is Kind.CERTAINTY or (mention.owed and mention.span.text in ("0", "1")):
        return [0, 1]
    if mention.kind is not Kind.EVENNESS:
        return []
    if _DIE.search(mention.span.text):
        return [faces / _FACES for faces in range(1, _FACES)]
    return [1 / states]


def _counted(written: Number, amounts: Sequence[Mention]) -> Iterator[Trace]:
    """A count out of a total. Either may be what is left of another, or the sum of two."""
    counts = {int(m.number.value): m for m in amounts if m.number.value % 1 == 0}
    counts = {count: mention for count, mention in counts.items() if count > 0}
    if written.value in (0, 1) and not written.counts:
        return
    if len(counts) > _MOST_COUNTS and not written.counts:
        return
    parts: dict[int, tuple[Mention, ...]] = {count: (m,) for count, m in counts.items()}
    if len(counts) <= _MOST_COUNTS:
        for small, large in combinations(sorted(counts), 2):
            for derived in (large - small, large + small):
                parts.setdefault(derived, (counts[small], counts[large]))
    if written.counts:
        part, total = written.counts
        if total in parts and (part in parts or part == 0):
            yield Trace(parts.get(part, ()) + parts[total], written, 3)
        return
    # A short decimal is some ratio by chance, so it may draw on two figures and no words.
    figures = [count for count, mention in counts.items() if mention.span.text[0].isdigit()]
    usable = parts if is_long(written) else {count: parts[count] for count in figures}
    for total in {*usable, *(map(sum, combinations(figures, 2)))}:
        part = round(written.value * total)
        if not 0 < part < total or not _fits(written, number := _share(part, total)):
            continue
        # Any two of the part, the rest and the total fix the share.
        given = [
            usable[count] for count in dict.fromkeys((part, total, total - part)) if count in usable
        ]
        if len(given) > 1:
            yield Trace(given[0] + given[1], number, 3 + (not {part, total} <= usable.keys()))


def _remainder(stated: Stated, row: Sequence[Stated], shares: Sequence[Mention]) -> Iterator[Trace]:
    """What the other states of the same variable leave over: "and the rest go by bus"."""
    rivals = [each.number for each in row if each.probability != stated.probability]
    if len(rivals) < 2 or not same(stated.number.value, 1 - sum(each.value for each in rivals)):
        return
    found = [next((m for m in shares if _fits(rival, m.number)), None) for rival in rivals]
    if all(found):
        yield Trace(tuple(filter(None, found)), stated.number, 4)


def row_of(stated: Stated) -> Row:
    chance = stated.probability
    return subject_of(stated), frozenset(chance.given), frozenset(chance.do)


def subject_of(stated: Stated) -> frozenset[str]:
    return frozenset(event.variable for event in stated.probability.events)
