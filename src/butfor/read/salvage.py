"""In a story of large tables, the few numbers that were plainly misread are left out.

They are listed as unusable, so that an answer is given only if it is exact without them.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import prod

from butfor.model.statements import Stated
from butfor.read.claims import Claim

LARGE = 14
"""The numbers that a story must have for any to be left out."""
_TABLE = 4
_ROUNDING = 0.0125

Numbered = tuple[Claim, Stated]


def misfits(numbers: Sequence[Numbered]) -> Iterator[tuple[Claim, str]]:
    tables: dict[str, list[Numbered]] = defaultdict(list)
    for claim, stated in numbers:
        events = stated.probability.events
        if len(events) > 1 and claim.run is not None:
            yield claim, "it is one of a list of states, but seems to name two things"
        tables[events[0].variable].append((claim, stated))
    for table in tables.values():
        conditions = [frozenset(e.variable for e in each.probability.given) for _, each in table]
        usual, count = Counter(conditions).most_common(1)[0]
        if count >= _TABLE and 2 * count > len(table):
            for (claim, _), own in zip(table, conditions, strict=True):
                if own != usual:
                    yield claim, "its conditions are not those of the rest of its table"
        yield from _in_rows(table)
        yield from _told_twice(table)


def _told_twice(table: Sequence[Numbered]) -> Iterator[tuple[Claim, str]]:
    """Where one row has two sets of numbers and another has none, a condition was misread."""
    entries: dict[object, set[float]] = defaultdict(set)
    for _, stated in table:
        entry = stated.probability.events, frozenset(stated.probability.given)
        entries[entry].add(stated.number.value)
    rows = {frozenset(stated.probability.given) for _, stated in table}
    states = Counter(event.variable for event in frozenset().union(*rows))
    twice = {
        frozenset(stated.probability.given)
        for _, stated in table
        if len(entries[stated.probability.events, frozenset(stated.probability.given)]) > 1
    }
    if len(rows) < prod(max(count, 2) for count in states.values()):
        for claim, stated in table:
            if frozenset(stated.probability.given) in twice:
                yield claim, "its row seems to be given twice, and another not at all"


def _in_rows(table: Sequence[Numbered]) -> Iterator[tuple[Claim, str]]:
    """A story may contradict itself, but hardly within one list of states."""
    rows: dict[object, list[Numbered]] = defaultdict(list)
    for claim, stated in table:
        place = claim.span if claim.run is None else claim.run
        rows[place, frozenset(stated.probability.given)].append((claim, stated))
    for row in rows.values():
        events = [stated.probability.events for _, stated in row]
        total = sum(stated.number.value for _, stated in row)
        if len(set(events)) < len(events) or total > 1 + _ROUNDING:
            yield from ((claim, "the states of its list were not told apart") for claim, _ in row)
