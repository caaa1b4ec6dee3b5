"""What it costs a reading to have an odd shape: a cycle, half a table, a loose variable.

Costs are in the units of the pair scorer, log-odds. None is high enough to overrule clear wording,
since a story may really contradict itself or leave a number out.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from butfor.read.claims import PROBABILITY_KINDS, Claim
from butfor.read.edges import stated_edges
from butfor.read.labels import EFFECT_KINDS, QUESTION_KINDS, Kind, Role, Test
from butfor.read.phrases import Phrase

Places = Mapping[Phrase, tuple[int, bool]]
"""For each phrase, its variable and which of the two states it names."""

_TWICE_IN_ONE_CLAIM, _SAID_AGAIN = 16.0, 7.0
_MALFORMED = 6.0
_CYCLE = 4.0
_UNDRAWN_EDGE = 3.0
_UNDECLARED, _UNDECLARED_WHEN_CLOSED = 2.0, 10.0
_AGAINST_THE_GRAPH, _ACROSS_THE_GRAPH = 2.0, 1.2
_HIDDEN_BUT_MEASURED = 2.5
_CLASH = 5.0
_GAP = 1.5
_NO_TABLE = 0.7
_LOOSE = 2.0
_JOINT = 1.2
_RAGGED = 1.5
_TOLD_TWICE = 1.0
_NO_NUMBERS = 1.5
_ASKED_BUT_UNKNOWN, _ASKED_BUT_UNMEASURED = 7.0, 3.0
_RIVAL_ELSEWHERE = 4.0
_ROUNDING = 0.011

_STATING_KINDS = frozenset((*PROBABILITY_KINDS, *map(Kind, EFFECT_KINDS), Kind.CONFOUNDED))
_ASKING_KINDS = frozenset((*map(Kind, QUESTION_KINDS), Kind.CASE, Kind.OPTION))
_PLACED_KINDS = _STATING_KINDS | _ASKING_KINDS | {Kind.PLAIN}
_DECLARING_KINDS = (Kind.AFFECTS, Kind.ONLY_THROUGH)
_RULE_KINDS = frozenset(kind for kind in Kind if kind >= Kind.CAUSES_ALL)
_MAY_REPEAT = (Kind.ATE, Kind.ATT, Kind.CAUSE, Kind.PN, Kind.ASSOCIATION)
_State = tuple[int, bool]
_Roles = dict[Role, list[_State]]
_Placed = Sequence[tuple[Claim, _Roles]]


def oddness(claims: Sequence[Claim], places: Places) -> float:
    cost = sum(claim.cost for claim in claims)
    placed: list[tuple[Claim, _Roles]] = []
    for claim in claims:
        if claim.kind in _PLACED_KINDS:
            roles: _Roles = defaultdict(list)
            for use in claim.uses:
                if use.role is not Role.LABEL and use.phrase in places:
                    variable, state = places[use.phrase]
                    roles[use.role].append((variable, state != use.negated))
            placed.append((claim, roles))
            cost += _within(claim, roles)
    closed = any(claim.test is Test.CLOSED for claim in claims)
    return cost + _loose_ends(placed, closed) + _against_graph(placed, closed) + _in_tables(placed)


def _within(claim: Claim, roles: _Roles) -> float:
    """The variables of one claim differ, and a rival is usually the opposite of something."""
    distinct = [Role.TARGET, Role.CAUSE, Role.THROUGH, Role.HAD, Role.DO]
    cost = 0.0
    if claim.kind in PROBABILITY_KINDS or not (roles[Role.HAD] or claim.kind in _MAY_REPEAT):
        distinct.append(Role.GIVEN)
    elif claim.kind is Kind.SHIFT:
        opposed = {(variable, not state) for variable, state in roles[Role.GIVEN]}
        cost += _RIVAL_ELSEWHERE * opposed.isdisjoint(roles[Role.HAD])
    apart = [state for role in distinct for state in set(roles[role])]
    cost += _SAID_AGAIN * (sum(len(roles[role]) for role in distinct) - len(apart))
    cost += _TWICE_IN_ONE_CLAIM * (len(apart) - len({variable for variable, _ in apart}))
    for variable, state in roles[Role.VERSUS]:
        if (variable, not state) not in apart:
            cost += _TWICE_IN_ONE_CLAIM if (variable, state) in apart else _RIVAL_ELSEWHERE
            cost += _RIVAL_ELSEWHERE * (claim.kind is not Kind.PROBABILITY)
    return cost + _MALFORMED * (claim.kind in _STATING_KINDS and not roles[Role.TARGET])


def _variables(roles: _Roles, *wanted: Role) -> list[int]:
    return [variable for role in wanted or list(roles) for variable, _ in roles[role]]


def _named(placed: _Placed, kinds: Collection[Kind], *roles: Role) -> set[int]:
    """The variables that claims of these kinds have in these roles, or in any."""
    return {
        variable
        for claim, played in placed
        if claim.kind in kinds
        for variable in _variables(played, *roles)
    }


def _one_sided_conditions(placed: _Placed) -> set[int]:
    """Variables named only as the condition of probabilities, and always in the same state."""
    uses = defaultdict(set)
    for claim, roles in placed:
        for role, states in roles.items():
            for variable, state in states:
                is_condition = claim.kind in PROBABILITY_KINDS and role is Role.GIVEN
                uses[variable].add(state if is_condition else None)
    return {variable for variable, seen in uses.items() if seen in ({True}, {False})}


def _loose_ends(placed: _Placed, closed: bool) -> float:
    """Variables that turn up in one part of the story, and not where they would be expected."""
    known, declared = _named(placed, _STATING_KINDS), _named(placed, _DECLARING_KINDS)
    measured, ruled = _named(placed, PROBABILITY_KINDS), _named(placed, _RULE_KINDS)
    conditions = _named(placed, PROBABILITY_KINDS, Role.GIVEN)
    hidden = _named(placed, _PLACED_KINDS, Role.HIDDEN)
    cost = _ASKED_BUT_UNKNOWN * len((_named(placed, _ASKING_KINDS) | hidden) - known)
    cost += _LOOSE * len(_one_sided_conditions(placed))
    cost += _NO_TABLE * len(conditions - _named(placed, PROBABILITY_KINDS, Role.TARGET) - hidden)
    cost += _HIDDEN_BUT_MEASURED * len(hidden & measured)
    if declared:
        # Even a closed story may give a stray number, which must not be forced onto a variable.
        mentions = Counter(variable for _, roles in placed for variable in _variables(roles))
        strays = {variable for variable in measured - conditions if mentions[variable] == 1}
        for variable in known - declared:
            cost += _UNDECLARED_WHEN_CLOSED if closed and variable not in strays else _UNDECLARED
    if measured and not closed:
        cost += _NO_NUMBERS * len(known - measured - hidden)
    if measured or ruled:
        asked = _named(placed, _ASKING_KINDS, Role.TARGET, Role.CAUSE, Role.GIVEN, Role.HAD)
        cost += _ASKED_BUT_UNMEASURED * len(asked & known - measured - ruled)
    return cost


def _edges(placed: _Placed, kinds: Collection[Kind]) -> set[tuple[int, int]]:
    return {
        edge
        for claim, roles in placed
        if claim.kind in kinds
        for effect in _variables(roles, Role.TARGET)
        for edge in stated_edges(
            claim.kind, _variables(roles, Role.CAUSE), _variables(roles, Role.THROUGH), effect
        )
    }


def _against_graph(placed: _Placed, closed: bool) -> float:
    """Cycles, and conditions or causes that do not lie above their targets."""
    drawn, ruled = _edges(placed, _DECLARING_KINDS), _edges(placed, _RULE_KINDS)
    below = _descendants(drawn | ruled)
    cost = _CYCLE * any(variable in reach for variable, reach in below.items())
    if closed and drawn:
        cost += _UNDRAWN_EDGE * len(ruled - drawn)
    directions = {
        (source, target)
        for claim, roles in placed
        if claim.kind is not Kind.PROBABILITY and claim.kind not in EFFECT_KINDS
        for source in _variables(
            roles, Role.GIVEN if claim.kind in PROBABILITY_KINDS else Role.CAUSE, Role.HAD
        )
        for target in _variables(roles, Role.TARGET)
    }
    for source, target in directions:
        if source in below and target in below and target not in below[source]:
            cost += _AGAINST_THE_GRAPH if source in below[target] else _ACROSS_THE_GRAPH
    return cost


def _descendants(edges: set[tuple[int, int]]) -> dict[int, set[int]]:
    below: dict[int, set[int]] = {variable: set() for edge in edges for variable in edge}
    for cause, effect in edges:
        reach = below[effect] | {effect}
        for variable, descendants in below.items():
            if variable == cause or cause in descendants:
                descendants |= reach
    return below


def _in_tables(placed: _Placed) -> float:
    cost = 0.0
    tables: dict[tuple[object, frozenset[int]], dict[frozenset[_State], float]] = defaultdict(dict)
    for claim, roles in placed:
        targets, row = roles[Role.TARGET], frozenset(roles[Role.GIVEN])
        if claim.kind is not Kind.EQUAL or not claim.number or not targets:
            continue
        if claim.every_cause is not None or roles[Role.DO]:
            continue
        value = claim.number.value
        subject: object = frozenset(targets)
        cost += _JOINT * (len(targets) > 1)
        if len(targets) == 1:
            subject, value = targets[0][0], value if targets[0][1] else 1 - value
        # "Always" and "never" settle several rows at once, so they need not fit a table.
        if value in (0, 1) and not claim.written[0].isdigit():
            continue
        table = tables[subject, frozenset(variable for variable, _ in row)]
        cost += _CLASH * (abs(table.setdefault(row, value) - value) > _ROUNDING)
    conditioned = [subject for subject, conditions in tables if conditions]
    cost += _RAGGED * (len(conditioned) - len(set(conditioned)))
    cost += _TOLD_TWICE * sum((subject, frozenset()) in tables for subject in set(conditioned))
    gaps = sum(min(2 ** len(key[1]) - len(table), 2) for key, table in tables.items())
    return cost + _GAP * max(gaps, 0)
