"""What whole rows of numbers say for or against one way of joining phrases into a variable.

This is arithmetic, and so is surer than wording. Sets of rows are the bits of an integer.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from itertools import combinations
from operator import or_

from butfor.read.claims import Claim
from butfor.read.labels import Kind, Role
from butfor.read.phrases import Phrase

_ONE_ROW = 4.0
_TWO_NUMBERS_FOR_A_STATE = 9.0
_ITS_OWN_CONDITION = 7.0
_TWO_CONDITIONS = 4.0
_NEVER_LISTED_TOGETHER = 2.0
_NEVER_LISTED = 4.0
_MORE_THAN_ANY_ROW = 5.0
_NO_TABLE_OF_ITS_OWN, _MANY_ROWS = 9.0, 8


class Rows:
    def __init__(self, claims: Sequence[Claim], phrases: Sequence[Phrase]) -> None:
        index = {phrase: at for at, phrase in enumerate(phrases)}
        self._as_state: dict[int, int] = defaultdict(int)
        self._as_condition: dict[int, int] = defaultdict(int)
        self._measured: set[int] = set()
        for claim in claims:
            for use in claim.playing(Role.TARGET, Role.GIVEN) if claim.kind is Kind.EQUAL else ():
                at, is_target = index[use.phrase], use.role is Role.TARGET
                if is_target:
                    self._measured.add(at)
                if claim.run is not None and not (is_target and use.negated):
                    (self._as_state if is_target else self._as_condition)[at] |= 1 << claim.run
        widths = Counter(c.run for c in claims if c.run is not None for _ in c.playing(Role.TARGET))
        self._at_least = [
            _union(1 << run for run, width in widths.items() if width >= least)
            for least in range(1, max(widths.values(), default=0) + 1)
        ]
        """The rows that list one state or more, two or more, and so on."""
        self._has_many = _union(self._as_state.values()).bit_count() >= _MANY_ROWS

    def cost(self, group: Collection[Collection[int]]) -> float:
        """`group` has the phrases for each state."""
        if not self._as_state:
            return 0.0
        states = [[self._as_state.get(at, 0) for at in cell] for cell in group]
        conditions = [self._as_condition.get(at, 0) for cell in group for at in cell]
        listed = list(map(_union, states))
        cost = (_TWO_NUMBERS_FOR_A_STATE * sum(map(_repeats, states))) - _ONE_ROW * _repeats(listed)
        cost += _ITS_OWN_CONDITION * (_union(listed) & _union(conditions)).bit_count()
        cost += _TWO_CONDITIONS * _repeats(conditions)
        if self._has_many and any(conditions) and all(map(self._measured.isdisjoint, group)):
            cost += _NO_TABLE_OF_ITS_OWN
        if len(group) > 2 and any(listed):
            apart = sum(not one & other for one, other in combinations(filter(None, listed), 2))
            cost += _NEVER_LISTED_TOGETHER * apart
            rows = _union(listed)
            widest = sum(bool(rows & each) for each in self._at_least)
            cost += _MORE_THAN_ANY_ROW * max(len(group) - widest, 0) * (rows.bit_count() > 2)
            cost += _NEVER_LISTED * sum(map(self._measured.isdisjoint, group))
        return cost


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def _repeats(sets: Sequence[int]) -> int:
    """How often a row turns up again."""
    return sum(each.bit_count() for each in sets) - _union(sets).bit_count()
