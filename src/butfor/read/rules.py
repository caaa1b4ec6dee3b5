"""Mechanisms, from sentences that say when something happens."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from butfor.model.events import Event
from butfor.model.expressions import (
    And,
    Compare,
    Constant,
    Expression,
    Is,
    Not,
    Or,
    Sum,
    Variable,
)
from butfor.model.statements import Mechanism
from butfor.read.claims import PROBABILITY_KINDS, Claim
from butfor.read.draft import Draft, Unreadable
from butfor.read.labels import Kind, Role
from butfor.read.naming import Names
from butfor.read.quorums import find_quorum

_RULES = (Kind.RULE_ALL, Kind.RULE_ANY, Kind.RULE_MIXED)
_CAUSES = (Kind.CAUSES_ALL, Kind.CAUSES_ANY)
_OPENERS = frozenset((",", ";", "either", "both", "if", "when", "else", "(", "one"))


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
        span = (exact or claims)[0].span
        try:
            if effect in names.categories:
                raise Unreadable(span, "rules are read only for effects that happen or do not")
            draft.state(Mechanism(effect, _expression(exact or claims, names)), span)
        except Unreadable as problem:
            draft.unread.append(problem.remark)
        loose += [effect] * (not exact)
    if loose:
        draft.assumptions.append(
            f"The stated causes of {', '.join(loose)} always work, and there are no others."
        )


def _expression(claims: Sequence[Claim], names: Names) -> Expression:
    """True when any rule for the effect fires, and no rule against it does."""
    sides: dict[object, list[Expression]] = {True: [], False: []}
    for claim in claims:
        sides[names.events(claim, Role.TARGET)[0].state].append(_condition(claim, names))
    against = [each.operand if isinstance(each, Not) else Not(each) for each in sides[False]]
    return _join(And, [_join(Or, sides[True]), *against] if sides[True] else against)


def _condition(claim: Claim, names: Names) -> Expression:
    causes = [_holds(names.event(use)) for use in claim.playing(Role.CAUSE)]
    if claim.kind is not Kind.RULE_MIXED:
        return _join(Or if claim.kind in (Kind.CAUSES_ANY, Kind.RULE_ANY) else And, causes)
    text = " ".join(claim.span.text.lower().split())
    quorum = find_quorum(text, len(causes))
    among_some = any(find_quorum(" ".join(joint), 0) for joint in claim.joints)
    if quorum is None or (among_some and quorum == (">=", 1)):
        return _mixed(claim, causes)
    relation, size = quorum
    is_flat = not ({"and", "or"} <= {word for joint in claim.joints for word in joint})
    # "Unless two of them hold" would have its denial on each cause, not on the count.
    is_excepted = "unless" in text and any(use.negated for use in claim.playing(Role.CAUSE))
    if among_some or is_excepted or not is_flat or size > len(causes):
        raise Unreadable(claim.span, "it is not clear which of its causes it counts")
    return Compare(Sum(tuple((1.0, each) for each in causes)), relation, Constant(size))


def _mixed(claim: Claim, causes: Sequence[Expression]) -> Expression:
    """The joint with a comma, "either" or "if" at it binds loosest: "A, or both B and C"."""
    words = [
        "or" if "or" in each else "and" if {"and", "but"} & {*each} else "" for each in claim.joints
    ]
    loosest = {
        word
        for word, joint in zip(words, claim.joints, strict=True)
        if word and _OPENERS.intersection(joint)
    }
    if len(loosest) != 1 or len(words) != len(causes) - 1 or {*words} != {"and", "or"}:
        raise Unreadable(claim.span, 'it is not clear how its "and" and its "or" are grouped')
    runs = [[causes[0]]]
    for word, cause in zip(words, causes[1:], strict=True):
        runs += [[]] if word in loosest else []
        runs[-1].append(cause)
    outer, inner = (Or, And) if "or" in loosest else (And, Or)
    return _join(outer, [_join(inner, run) for run in runs])


def _holds(event: Event) -> Expression:
    if isinstance(event.state, str):
        test = Is(event.variable, event.state)
        return test if event.relation == "=" else Not(test)
    return Variable(event.variable) if event.state else Not(Variable(event.variable))


def _join(kind: type[And | Or], operands: Sequence[Expression]) -> Expression:
    distinct = tuple(dict.fromkeys(operands))
    return distinct[0] if len(distinct) == 1 else kind(distinct)
