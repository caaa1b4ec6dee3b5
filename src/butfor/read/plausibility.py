"""What it costs a reading to have an odd shape: a cycle, half a table, a loose variable.

Costs are in the units of the pair scorer, log-odds. None is high enough to overrule clear wording,
since a story may really contradict itself or leave a number out.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from butfor.read.claims import PROBABILITY_KINDS, Claim
from butfor.read.edges import stated_edges
from butfor.read.labels import ASKING_KINDS, EFFECT_KINDS, QUESTION_KINDS, Kind, Role, Test
from butfor.read.phrases import stems
from butfor.read.places import Placed, Places, Roles, place
from butfor.read.table_shape import in_tables

_TWICE_IN_ONE_CLAIM, _SAID_AGAIN = 16.0, 7.0
_MALFORMED, _NO_OUTCOME = 6.0, 8.0
_NO_ONE_QUESTION = 4.0
_STRAY = 1.5
_IN_NEW_WORDS = 5.0
_IDLE, _SUPPOSED_AND_SEEN = 3.0, 4.0
_CYCLE = 4.0
_UNDRAWN_EDGE = 3.0
_UNDECLARED, _UNDECLARED_WHEN_CLOSED = 2.0, 14.0
_AGAINST_THE_GRAPH, _ACROSS_THE_GRAPH = 2.0, 1.2
_HIDDEN_BUT_MEASURED = 2.5
_NO_TABLE = 0.7
_LOOSE = 2.0
_NO_NUMBERS = 1.5
_ASKED_BUT_UNKNOWN, _ASKED_BUT_UNMEASURED = 7.0, 3.0
_RIVAL_ELSEWHERE = 4.0

_STATING_KINDS = frozenset((*PROBABILITY_KINDS, *map(Kind, EFFECT_KINDS), Kind.CONFOUNDED))
_PLACED_KINDS = _STATING_KINDS | ASKING_KINDS | {Kind.PLAIN, Kind.TOTAL, Kind.UNRELATED}
_DECLARING_KINDS = (Kind.AFFECTS, Kind.ONLY_THROUGH)
_RULE_KINDS = frozenset(kind for kind in Kind if kind >= Kind.CAUSES_ALL)
_ONE_OUTCOME = frozenset((*EFFECT_KINDS, *range(Kind.SHIFT, Kind.WHICH)))
_CONTRASTS = range(Kind.ASSOCIATION, Kind.BETTER)
_NEED_AN_OUTCOME = frozenset((*PROBABILITY_KINDS, *range(Kind.PROBABILITY, Kind.BETTER)))
_MAY_REPEAT = (
    Kind.ATE,
    Kind.ATT,
    Kind.CAUSE,
    Kind.BUT_FOR,
    Kind.PN,
    Kind.PS,
    Kind.PNS,
    Kind.ASSOCIATION,
)
_Placed = Sequence[Placed]


def oddness(claims: Sequence[Claim], places: Places) -> float:
    placed = [(claim, place(claim, places)) for claim in claims if claim.kind in _PLACED_KINDS]
    # A number whose variables are its own is set aside, whatever its shape.
    mentions = Counter(variable for _, roles in placed for variable in _variables(roles))
    connected = [
        (claim, roles)
        for claim, roles in placed
        if claim.kind is not Kind.EQUAL
        or not roles[Role.TARGET]
        or any(mentions[each] > 1 for each in _variables(roles))
    ]
    strays, placed = len(placed) - len(connected), connected
    closed = any(claim.test is Test.CLOSED for claim in claims)
    is_asked = any(claim.kind in QUESTION_KINDS or "?" in claim.span.text for claim in claims)
    return (
        sum(_within(*each) for each in placed)
        + _loose_ends(placed, closed)
        + _against_graph(placed, closed)
        + in_tables(placed)
        + _STRAY * strays
        + _IN_NEW_WORDS * _totals_in_new_words(placed)
        + _IDLE * _is_idle(placed)
        + _SUPPOSED_AND_SEEN * _supposes_what_is_seen(placed)
        + _NO_ONE_QUESTION * (sum(claim.kind in QUESTION_KINDS for claim in claims) != is_asked)
    )


def _within(claim: Claim, roles: Roles) -> float:
    """The variables of one claim differ, and a rival is usually another state of something."""
    distinct = [Role.TARGET, Role.CAUSE, Role.THROUGH, Role.HAD, Role.DO]
    cost = 0.0
    is_number = claim.kind in PROBABILITY_KINDS
    if is_number or not (roles[Role.HAD] or claim.kind in _MAY_REPEAT):
        distinct.append(Role.GIVEN)
    elif claim.kind is Kind.SHIFT:
        opposed = {each.denied() for each in roles[Role.GIVEN]}
        cost += _RIVAL_ELSEWHERE * opposed.isdisjoint(roles[Role.HAD])
    apart = [(role, each) for role in distinct for each in set(roles[role])]
    cost += _SAID_AGAIN * (sum(len(roles[role]) for role in distinct) - len(apart))
    # One number may be given for each of several states.
    listed = {(role, e.variable) if e.size > 2 and is_number else (role, e) for role, e in apart}
    variables = {each.variable for _, each in apart}
    cost += _TWICE_IN_ONE_CLAIM * (len(listed) - len(variables))
    for rival in roles[Role.VERSUS]:
        if any(rival == each for _, each in apart):
            cost += _TWICE_IN_ONE_CLAIM + _RIVAL_ELSEWHERE
        elif rival.variable not in variables:
            cost += _RIVAL_ELSEWHERE * (1 + (claim.kind is not Kind.PROBABILITY))
    if claim.kind in _NEED_AN_OUTCOME:
        cost += _NO_OUTCOME * (not roles[Role.TARGET])
    if claim.kind in _ONE_OUTCOME:
        cost += _NO_OUTCOME * (claim.kind in _CONTRASTS and not roles[Role.CAUSE])
        cost += _MALFORMED * (len(roles[Role.TARGET]) > 1)
        cost += _MALFORMED * (claim.kind in QUESTION_KINDS and len(roles[Role.CAUSE]) > 1)
    return cost


def _variables(roles: Roles, *wanted: Role) -> list[int]:
    return [each.variable for role in wanted or list(roles) for each in roles[role]]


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
            for variable, state, _ in states:
                is_condition = claim.kind in PROBABILITY_KINDS and role is Role.GIVEN
                uses[variable].add(state if is_condition else None)
    return {variable for variable, seen in uses.items() if len(seen) == 1 and None not in seen}


def _loose_ends(placed: _Placed, closed: bool) -> float:
    """Variables that turn up in one part of the story, and not where they would be expected."""
    known, declared = _named(placed, _STATING_KINDS), _named(placed, _DECLARING_KINDS)
    measured, ruled = _named(placed, PROBABILITY_KINDS), _named(placed, _RULE_KINDS)
    conditions = _named(placed, PROBABILITY_KINDS, Role.GIVEN)
    hidden = _named(placed, _PLACED_KINDS, Role.HIDDEN)
    cost = _ASKED_BUT_UNKNOWN * len((_named(placed, ASKING_KINDS) | hidden) - known)
    cost += _LOOSE * len(_named(placed, (Kind.TOTAL, Kind.UNRELATED)) - known)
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
        asked = _named(placed, ASKING_KINDS, Role.TARGET, Role.CAUSE, Role.GIVEN, Role.HAD)
        cost += _ASKED_BUT_UNMEASURED * len(asked & known - measured - ruled)
    return cost


def _totals_in_new_words(placed: _Placed) -> int:
    """A share beside a variable's table, in words found nowhere else, is likelier an aside."""
    rows = [(claim, roles) for claim, roles in placed if claim.kind is Kind.EQUAL]
    tabled = {e.variable for _, roles in rows if roles[Role.GIVEN] for e in roles[Role.TARGET]}
    totals = [
        claim for claim, roles in rows if len(claim.uses) == 1 and {*_variables(roles)} <= tabled
    ]
    return sum(
        all(
            stems(total.uses[0].phrase).isdisjoint(c.mentioned)
            for c, _ in placed
            if c.span != total.span
        )
        for total in totals
    )


def _is_idle(placed: _Placed) -> bool:
    """Whether the question observes and changes nothing, and asks for a share that is given."""
    if _named(placed, ASKING_KINDS, Role.GIVEN, Role.DO, Role.HAD, Role.VERSUS):
        return False
    asked = _named(placed, (Kind.PROBABILITY,), Role.TARGET)
    rows = [roles for claim, roles in placed if claim.kind is Kind.EQUAL]
    is_given = any({*_variables(roles)} == asked and not roles[Role.GIVEN] for roles in rows)
    return is_given and any(roles[Role.GIVEN] for roles in rows)


def _supposes_what_is_seen(placed: _Placed) -> bool:
    had, seen = (
        {each for claim, roles in placed if claim.kind in ASKING_KINDS for each in roles[role]}
        for role in (Role.HAD, Role.GIVEN)
    )
    return bool(had) and had <= seen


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
