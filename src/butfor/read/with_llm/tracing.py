"""Traces a stated probability to the numbers of the story that it comes from."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations

from butfor.model.events import Event, Setting
from butfor.model.model import Model
from butfor.model.statements import Number, Stated
from butfor.read.with_llm.mentions import Kind, Mention
from butfor.read.with_llm.working import Working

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


def traces(stated: Stated, model: Model, mentions: Sequence[Mention]) -> Iterator[Trace]:
    """Every way to get the statement's number from these mentions, the plainest first."""
    written = stated.number
    shares = [each for each in mentions if each.kind is Kind.SHARE]
    amounts = [each for each in mentions if each.kind is Kind.AMOUNT]
    ways = [Trace((each,), each.number) for each in shares]
    ways += (Trace((each,), _complement(each.number), 1) for each in shares)
    for each in mentions:
        ways += (Trace((each,), Number(value), 2) for value in _implied(each, stated, model))
    yield from (way for way in ways if _fits(written, way.number))
    yield from _counted(written, amounts)
    yield from _remainder(stated, model, shares)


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


def _complement(number: Number) -> Number:
    if number.counts:
        part, total = number.counts
        return Number((total - part) / total, counts=(total - part, total))
    rest = 1 - number.value
    return replace(number, value=round(rest, 15) if number.slack else rest)


def _implied(mention: Mention, stated: Stated, model: Model) -> list[float]:
    if mention.kind is Kind.CERTAINTY or (mention.owed and mention.span.text in ("0", "1")):
        return [0, 1]
    if mention.kind is not Kind.EVENNESS:
        return []
    if _DIE.search(mention.span.text):
        return [faces / _FACES for faces in range(1, _FACES)]
    return [1 / (len(model.states(stated.probability.events[0].variable)) or 2)]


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
    is_long = 0 < written.slack < _BEYOND_CHANCE
    figures = [count for count, mention in counts.items() if mention.span.text[0].isdigit()]
    for one, other in permutations(parts if is_long else figures, 2):
        for part, total in ((one, other), (other - one, other), (one, one + other)):
            number = Number(part / total, counts=(part, total))
            if 0 < part < total and _fits(written, number):
                yield Trace(parts[one] + parts[other], number, 3 + (part != one or total != other))


def _remainder(stated: Stated, model: Model, shares: Sequence[Mention]) -> Iterator[Trace]:
    """What the other states of the same variable leave over: "and the rest go by bus"."""
    rivals = [each for each in same_row(stated, model) if each.probability != stated.probability]
    found = [next((m for m in shares if _fits(rival.number, m.number)), None) for rival in rivals]
    given = tuple(filter(None, found))
    rest = 1 - sum(mention.number.value for mention in given)
    if len(given) == len(rivals) > 1 and _fits(stated.number, Number(rest)):
        yield Trace(given, stated.number, 4)


def same_row(stated: Stated, model: Model) -> list[Stated]:
    """The statements about the same variable under the same conditions."""
    return [each for each in model.stated if row_of(each) == row_of(stated)]


def row_of(stated: Stated) -> tuple[frozenset[str], frozenset[Event], frozenset[Setting]]:
    chance = stated.probability
    return subject_of(stated), frozenset(chance.given), frozenset(chance.do)


def subject_of(stated: Stated) -> frozenset[str]:
    return frozenset(event.variable for event in stated.probability.events)
