"""In a story of large tables, the few numbers that were plainly misread are left out.

They are listed as unusable, so that an answer is given only if it is exact without them.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import prod

from butfor.model.events import Event
from butfor.model.statements import Stated
from butfor.read.claims import Claim
from butfor.read.numbers import ROUNDING

LARGE = 14
"""The numbers that a story must have for any to be left out."""
_TABLE = 4

Numbered = tuple[Claim, Stated]


def misfits(numbers: Sequence[Numbered], is_shaky: bool) -> dict[Claim, str]:
    """`is_shaky` if some number was misread already. A clash is then no fault of the story's."""
    tables: dict[str, list[Numbered]] = defaultdict(list)
    found = {}
    for claim, stated in numbers:
        events = stated.probability.events
        if len(events) > 1 and (claim.run is not None or is_shaky):
            found[claim] = "it is one of a list of states, but seems to name two things"
        elif not stated.probability.do:
            tables[events[0].variable].append((claim, stated))
    for table in tables.values():
        found |= {**dict(_odd_conditions(table, is_shaky)), **dict(_in_rows(table))}
        found |= _told_twice([each for each in table if each[0] not in found], is_shaky)
    return misfits(numbers, is_shaky=True) if found and not is_shaky else found


def _odd_conditions(table: Sequence[Numbered], is_shaky: bool) -> Iterator[tuple[Claim, str]]:
    conditions = [frozenset(e.variable for e in each.probability.given) for _, each in table]
    usual, count = Counter(conditions).most_common(1)[0]
    if is_shaky or (count >= _TABLE and 2 * count > len(table)):
        for (claim, _), own in zip(table, conditions, strict=True):
            if own != usual:
                yield claim, "its conditions are not those of the rest of its table"


def _told_twice(table: Sequence[Numbered], is_shaky: bool) -> Iterator[tuple[Claim, str]]:
    """Where one row has two sets of numbers and another has none, a condition was misread."""
    rows: dict[frozenset[Event], list[Numbered]] = defaultdict(list)
    for claim, stated in table:
        rows[frozenset(stated.probability.given)].append((claim, stated))
    states = Counter(event.variable for event in frozenset().union(*rows))
    if is_shaky or len(rows) < prod(max(count, 2) for count in states.values()):
        for row in rows.values():
            entries = {(e.probability.events, e.number.value) for _, e in row if e.relation == "="}
            is_repeated = len(dict(entries)) < len(entries)
            if is_repeated or sum(value for _, value in entries) > 1 + ROUNDING:
                yield from ((claim, "its row seems to be given twice") for claim, _ in row)


def _in_rows(table: Sequence[Numbered]) -> Iterator[tuple[Claim, str]]:
    """A story may contradict itself, but hardly within one list of states."""
    rows: dict[object, list[Numbered]] = defaultdict(list)
    for claim, stated in table:
        place = claim.span if claim.run is None else claim.run
        rows[place, frozenset(stated.probability.given)].append((claim, stated))
    for row in rows.values():
        events = [stated.probability.events for _, stated in row]
        total = sum(stated.number.value for _, stated in row)
        if len(set(events)) < len(events) or total > 1 + ROUNDING:
            yield from ((claim, "the states of its list were not told apart") for claim, _ in row)
