"""Mechanisms, from sentences that say when something happens."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from butfor.model.expressions import And, Expression, Not, Or, Variable
from butfor.model.statements import Mechanism
from butfor.read.claims import PROBABILITY_KINDS, Claim
from butfor.read.draft import Draft
from butfor.read.labels import Kind, Role
from butfor.read.naming import Names

_RULES = (Kind.RULE_ALL, Kind.RULE_ANY)
_CAUSES = (Kind.CAUSES_ALL, Kind.CAUSES_ANY)


def state_rules(draft: Draft, used: Sequence[Claim], names: Names, decides: bool) -> None:
    """`decides` is for a question that wants to know what happens, rather than how often.

    A bare "A causes B" is a mechanism only then, and only if B has no probabilities.
    """
    measured = {
        name
        for claim in used
        if claim.kind in PROBABILITY_KINDS
        for name in names.variables(claim, Role.TARGET)
    }
    unread = {remark.span for remark in draft.unread}
    rules: dict[str, list[Claim]] = defaultdict(list)
    for claim in used:
        if claim.kind in (*_RULES, *_CAUSES) and claim.span not in unread:
            effect = names.variables(claim, Role.TARGET)[0]
            is_firm = decides or claim.kind is Kind.CAUSES_ANY
            if claim.kind in _RULES or (is_firm and effect not in measured):
                rules[effect].append(claim)
    loose = []
    for effect, claims in rules.items():
        exact = [claim for claim in claims if claim.kind in _RULES]
        draft.state(
            Mechanism(effect, _expression(exact or claims, names)), (exact or claims)[0].span
        )
        loose += [effect] * (not exact)
    if loose:
        draft.assumptions.append(
            f"The stated causes of {', '.join(loose)} always work, and there are no others."
        )


def _expression(claims: Sequence[Claim], names: Names) -> Expression:
    """True when any rule for the effect fires, and no rule against it does."""
    sides: dict[object, list[Expression]] = {True: [], False: []}
    for claim in claims:
        causes = [
            Variable(each.variable) if each.state else Not(Variable(each.variable))
            for each in names.settings(claim, Role.CAUSE)
        ]
        joined = _join(Or if claim.kind in (Kind.CAUSES_ANY, Kind.RULE_ANY) else And, causes)
        sides[names.settings(claim, Role.TARGET)[0].state].append(joined)
    against = [each.operand if isinstance(each, Not) else Not(each) for each in sides[False]]
    return _join(And, [_join(Or, sides[True]), *against] if sides[True] else against)


def _join(kind: type[And] | type[Or], operands: Sequence[Expression]) -> Expression:
    distinct = tuple(dict.fromkeys(operands))
    return distinct[0] if len(distinct) == 1 else kind(distinct)
