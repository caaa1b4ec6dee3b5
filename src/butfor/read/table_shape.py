"""What it costs a reading that its numbers do not fall into whole, consistent tables."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from butfor.read.labels import Kind, Role
from butfor.read.numbers import ROUNDING
from butfor.read.places import Place, Placed

_CLASH = 5.0
_GAP, _FURTHER_GAP = 1.5, 0.4
_JOINT = 1.2
_SPLIT_RUN = 3.5
_RAGGED = 1.5
_TOLD_TWICE = 2.0

_Row = dict[Place | None, float]
"""The chance of each state of a table's target. A count stands under None."""


def alternatives(given: Sequence[Place]) -> Iterator[tuple[Place, ...]]:
    """The rows that "when it rains or snows, and the road is salted" speaks for."""
    by_variable = defaultdict(list)
    for each in dict.fromkeys(given):
        by_variable[each.variable].append(each)
    return product(*by_variable.values())


def in_tables(placed: Sequence[Placed]) -> float:
    cost, elliptic = _split_runs(placed), Counter[int]()
    widest = Counter[int]()
    for claim, roles in placed:
        for target in roles[Role.TARGET] if claim.kind is Kind.EQUAL else ():
            widest[target.variable] = max(widest[target.variable], len(roles[Role.GIVEN]))
    tables: dict[tuple[object, frozenset[tuple[int, int]]], dict[frozenset[Place], _Row]] = {}
    for claim, roles in placed:
        targets, given = roles[Role.TARGET], roles[Role.GIVEN]
        if claim.kind is not Kind.EQUAL or not claim.number or not targets:
            continue
        if roles[Role.DO] or claim.replaces:
            continue
        if claim.every_cause is not None and len(given) < widest[targets[0].variable]:
            elliptic[targets[0].variable] += 1
            continue
        value, is_count = claim.number.value, claim.is_count
        is_joint = any(each.variable != targets[0].variable for each in targets)
        # "Always" and "never" settle several rows at once, so they need not fit a table.
        if value in (0, 1) and not claim.written[0].isdigit() and targets[0].size == 2:
            cost += _CLASH * (is_joint and value == 1 and not given)
            continue
        cost += _JOINT * is_joint
        subject: object = frozenset(targets) if is_joint else targets[0].variable
        conditions = frozenset((each.variable, each.size) for each in given)
        table = tables.setdefault((subject, conditions), {})
        for key in [given] if len(given) == len(conditions) else alternatives(given):
            row = table.setdefault(frozenset(key), {})
            for state in [None] if is_joint or is_count else targets:
                differs = abs(row.setdefault(state, value) - value) > ROUNDING
                cost += _CLASH * (differs and not is_count)
    conditioned = [subject for subject, conditions in tables if conditions]
    cost += _RAGGED * (len(conditioned) - len(set(conditioned)))
    cost += _TOLD_TWICE * sum((subject, frozenset()) in tables for subject in set(conditioned))
    for (subject, conditions), table in tables.items():
        covered = sum(prod(e.size - 1 if e.state < 0 else 1 for e in key) for key in table)
        covered += elliptic[subject] if conditions and isinstance(subject, int) else 0
        missing = max(prod(size for _, size in conditions) - covered, 0)
        cost += _GAP * min(missing, 2) + _FURTHER_GAP * min(max(missing - 2, 0), 3 * len(table))
        cost += sum(map(_in_row, table.values()))
    return cost


def _split_runs(placed: Sequence[Placed]) -> float:
    """Numbers in a row that add up to one are likely to be the states of one variable."""
    runs: dict[int, list[int]] = defaultdict(list)
    for claim, roles in placed:
        if claim.run is not None:
            runs[claim.run] += [each.variable for each in roles[Role.TARGET]]
    strays = (len(run) - max(Counter(run).values()) for run in runs.values() if run)
    return _SPLIT_RUN * sum(strays)


def _in_row(row: _Row) -> float:
    states = {state: value for state, value in row.items() if state and state.state >= 0}
    if not states:
        return 0.0
    size, spare = next(iter(states)).size, 1 - sum(states.values())
    if spare < -ROUNDING or (spare > ROUNDING and len(states) == size):
        return _CLASH
    return _GAP * (spare > ROUNDING and len(states) < size - 1)
