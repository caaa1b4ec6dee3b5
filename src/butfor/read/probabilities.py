"""Statements of probability, from the claims that have numbers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Literal

from butfor.model.events import Event
from butfor.model.notation import write_statement
from butfor.model.query import Probability
from butfor.model.reading import Remark
from butfor.model.statements import Stated
from butfor.read.claims import PROBABILITY_KINDS, Claim
from butfor.read.counts import Counts
from butfor.read.diagnostics import guesses_condition
from butfor.read.draft import Draft, Unreadable
from butfor.read.labels import Kind, Role
from butfor.read.naming import Names, settings
from butfor.read.salvage import LARGE, Numbered, misfits

_RELATIONS: dict[Kind, Literal["=", "<=", ">="]] = {
    Kind.EQUAL: "=",
    Kind.AT_LEAST: ">=",
    Kind.AT_MOST: "<=",
}
_MOST_ROWS_OF_A_NUMBER = 256


def state_probabilities(
    draft: Draft, used: Sequence[Claim], everything: Sequence[Claim], names: Names
) -> None:
    totals = [claim for claim in everything if claim.kind is Kind.TOTAL]
    counts = Counts([*totals, *used], names)
    claims = [claim for claim in used if claim.kind in PROBABILITY_KINDS]
    supposed = {_row(claim, names) for claim in claims if claim.replaces}
    numbers: list[Numbered] = []
    is_large = len(claims) >= LARGE
    for claim in claims:
        if not claim.replaces and _row(claim, names) in supposed:
            draft.replaced.append(Remark(claim.span, "the question supposes another number"))
            continue
        try:
            numbers += [(claim, each) for each in _statements(claim, used, names, counts)]
        except Unreadable as problem:
            is_valid = claim.number is not None and 0 <= claim.number.value <= 1
            (draft.unusable if is_large and is_valid else draft.unread).append(problem.remark)
    left_out = misfits(numbers, bool(draft.unusable)) if is_large else {}
    draft.unusable += [Remark(claim.span, reason) for claim, reason in left_out.items()]
    for claim, statement in numbers:
        if claim not in left_out:
            draft.state(statement, claim.span)
    if guessed := [write_statement(each) for claim, each in numbers if guesses_condition(claim)]:
        lead = "The story does not say what its test is for, so its rates are read as"
        draft.assumptions.append(f"{lead}: {'; '.join(guessed)}.")
    if not any(claim.kind is Kind.UNKNOWN for claim in everything):
        _state_group_sizes(draft, used, totals, names, counts)


def _row(claim: Claim, names: Names) -> tuple[object, ...]:
    conditions = (frozenset(names.events(claim, role)) for role in (Role.GIVEN, Role.DO))
    return names.variables(claim, Role.TARGET), *conditions


def _statements(
    claim: Claim, used: Sequence[Claim], names: Names, counts: Counts
) -> Iterator[Stated]:
    targets, given = (names.events(claim, role) for role in (Role.TARGET, Role.GIVEN))
    do, number = settings(names.events(claim, Role.DO)), counts.share(claim)
    if number is None:
        raise Unreadable(claim.span, f"it is not clear how many cases {claim.written} is out of")
    if not 0 <= number.value <= 1:
        raise Unreadable(
            claim.span, f"{claim.written} is not a probability: it must lie between 0 and 100%"
        )
    if claim.every_cause is not None and targets:
        given += tuple(Event(name, claim.every_cause) for name in _both(claim, used, names))
    leftover = claim.playing(Role.HAD, Role.CAUSE, Role.VERSUS, Role.THROUGH)
    unclear = Unreadable(claim.span, f"it is not clear what {claim.written} is the chance of")
    if not targets or leftover or do is None or any(map(names.names_no_state, claim.uses)):
        raise unclear
    sides = [[*islice(_each_state(each), _MOST_ROWS_OF_A_NUMBER + 1)] for each in (targets, given)]
    if len(sides[0]) * len(sides[1]) > _MOST_ROWS_OF_A_NUMBER:
        reason = (
            f"{claim.written} is given for over {_MOST_ROWS_OF_A_NUMBER} combinations of states"
        )
        raise Unreadable(claim.span, reason)
    for events, conditions in product(*sides):
        involved = [each.variable for each in events + conditions] + [each.variable for each in do]
        if len(set(involved)) < len(involved):
            raise unclear
        yield Stated(Probability(events, conditions, do), number, _RELATIONS[claim.kind])


def _each_state(events: Sequence[Event]) -> Iterator[tuple[Event, ...]]:
    """A number given for several states of one variable holds for each of them."""
    listed: dict[object, list[Event]] = defaultdict(list)
    for event in events:
        is_listed = isinstance(event.state, str) and event.relation == "="
        listed[event.variable if is_listed else event].append(event)
    return product(*listed.values())


def _both(claim: Claim, used: Sequence[Claim], names: Names) -> Sequence[str]:
    """The conditions that the other rows of this claim's table have."""
    target = names.variables(claim, Role.TARGET)
    found = {
        name
        for other in used
        if names.variables(other, Role.TARGET) == target
        for name in names.variables(other, Role.GIVEN, Role.CAUSE)
    } - set(names.variables(claim, Role.GIVEN))
    own = claim.playing(Role.GIVEN)
    if len(found) > 2 or found & {*names.categories} or (len(found) < 2 and not own):
        raise Unreadable(claim.span, 'it is not clear which two things "both" or "neither" means')
    return sorted(found)


def _state_group_sizes(
    draft: Draft, used: Sequence[Claim], totals: Sequence[Claim], names: Names, counts: Counts
) -> None:
    """Groups that are all counted give their own shares, unless the story gives those too."""
    claims = [*(claim for claim in used if claim.kind in PROBABILITY_KINDS), *totals]
    measured = {name for claim in claims for name in names.variables(claim, Role.TARGET)}
    asked = {name for claim in used for name in names.variables(claim)}
    tables = {tuple(sorted(names.variables(claim, Role.GIVEN))) for claim in claims}
    for variables in sorted(tables, key=lambda each: (-len(each), each)):
        if variables and measured.isdisjoint(variables) and asked.issuperset(variables):
            for events, number, span in counts.group_shares(variables):
                draft.state(Stated(Probability(tuple(events)), number), span, assumed=True)
                measured.update(variables)
