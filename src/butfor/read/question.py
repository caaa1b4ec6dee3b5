"""The query that a question asks, with what other sentences observe or suppose."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from butfor.model.events import Event, Natural, Setting, World
from butfor.model.graph import Graph
from butfor.model.query import (
    ActualCause,
    Adjusts,
    BetterAdjustment,
    Comparison,
    Difference,
    Effect,
    Independent,
    Probability,
    Quantity,
    Query,
)
from butfor.model.reading import Span
from butfor.read.claims import Claim, Use
from butfor.read.draft import Unreadable
from butfor.read.labels import Kind, Role, Test
from butfor.read.naming import Names, in_world, opposite, settings

_EFFECTS: dict[Kind, Literal["ate", "att", "nde", "nie", "cde", "pn", "ps", "pns"]] = {
    Kind.ATE: "ate",
    Kind.INFLUENCES: "ate",
    Kind.ATT: "att",
    Kind.NDE: "nde",
    Kind.NIE: "nie",
    Kind.CDE: "cde",
    Kind.PN: "pn",
    Kind.PS: "ps",
    Kind.PNS: "pns",
}
ACTUAL_KINDS: dict[Kind, Literal["cause", "but_for", "responsibility"]] = {
    Kind.CAUSE: "cause",
    Kind.BUT_FOR: "but_for",
    Kind.RESPONSIBILITY: "responsibility",
}
CHOOSING_KINDS = (Kind.WHICH, Kind.WHICH_ACTION, Kind.WHICH_REASON)
_AFTERWARDS = re.compile(r"\b(?:afterwards?|after (?:that|this)|once that is done)\b", re.I)


class Question:
    def __init__(self, claim: Claim, claims: Sequence[Claim], names: Names, graph: Graph) -> None:
        self.claim, self.claims, self.names, self.graph = claim, claims, names, graph
        self.options = [each for each in claims if each.kind is Kind.OPTION]
        cases = [*(each for each in claims if each.kind is Kind.CASE), claim]
        self.given, self.do, self.had, self.held = (
            tuple(dict.fromkeys(each for case in cases for each in names.events(case, role)))
            for role in (Role.GIVEN, Role.DO, Role.HAD, Role.THROUGH)
        )
        # "We ran a campaign. What if we run it for all?" observes nothing.
        self.given = tuple(each for each in self.given if each not in self.do)

    def query(self) -> Query:
        kind, test = self.claim.kind, self.claim.test
        if kind in (Kind.PROBABILITY, Kind.HOLDS):
            return self._probability()
        if kind is Kind.BETTER:
            return BetterAdjustment(self._option(Role.LABEL), self._option(Role.VERSUS))
        target = self._only(Role.TARGET)
        if kind is Kind.SHIFT:
            self._require(bool(self.had or self.do), "it does not say what would be different")
            return self._contrast(self._chance([target]), Probability((target,), self.given))
        cause = self._only(Role.CAUSE)
        self._require(cause.variable != target.variable, "its cause and its effect are the same")
        if kind in ACTUAL_KINDS:
            return ActualCause(ACTUAL_KINDS[kind], self.set([cause])[0], target)
        if kind is Kind.ADJUSTS:
            return Adjusts(cause.variable, target.variable, self._through(self.claim))
        if kind is Kind.INDEPENDENT:
            self._require(test is not Test.DENIED, "a graph can show independence, not dependence")
            given = tuple(each.variable for each in self.given)
            return Independent(cause.variable, target.variable, given)
        may_suppose = kind in (Kind.NDE, Kind.NIE, Kind.CDE)
        self._require(
            may_suppose or not (self.do or self.had), "it mixes an effect with a supposition"
        )
        if kind is Kind.ASSOCIATION:
            rest = [each for each in self.given if each.variable != cause.variable]
            sides = (cause, self._rival(cause))
            return self._contrast(*(Probability((target,), (each, *rest)) for each in sides))
        return self._effect(cause, target)

    def choices(self) -> list[tuple[Span, Quantity]]:
        """What each answer on offer is worth. The right one is worth most."""
        offered = [each for each in self.claims if each.kind is Kind.CHOICE]
        self._require(len(offered) > 1, "the answers that it offers were not found")
        return [(each.span, self._worth(self.names.events(each, *Role))) for each in offered]

    def _worth(self, offered: tuple[Event, ...]) -> Quantity:
        self._require(bool(offered), "one of the answers that it offers was not understood")
        if self.claim.kind is Kind.WHICH:
            return self._chance(offered)
        target = self._only(Role.TARGET)
        if self.claim.kind is Kind.WHICH_ACTION:
            return Probability((target,), self.given, self.set(offered))
        self._require(len(offered) == 1, "it offers two reasons as one")
        return self._necessity(offered[0], target, (*self.given, target))

    def _necessity(self, cause: Event, effect: Event, given: Iterable[Event]) -> Probability:
        """The chance that the cause was there, and that the effect would be gone without it."""
        undone = in_world([opposite(effect)], self.set([self._rival(cause)]))
        known = tuple(dict.fromkeys(given))
        return Probability(undone if cause in known else (cause, *undone), known)

    def _require(self, holds: bool, otherwise: str) -> None:
        if not holds:
            raise Unreadable(self.claim.span, f"the question was not understood: {otherwise}")

    def set(self, events: Iterable[Event]) -> tuple[Setting, ...]:
        found = settings(events)
        self._require(found is not None, "it does not say which of several states is meant")
        return found or ()

    def _only(self, role: Role) -> Event:
        found = self.names.events(self.claim, role)
        what = "outcome" if role is Role.TARGET else "cause"
        self._require(len(found) == 1, f"it should name one {what}, and {len(found)} were found")
        return found[0]

    def _rival(self, cause: Event) -> Event:
        """What a cause is compared with."""
        named = self.names.events(self.claim, Role.VERSUS)
        others = [each for each in named if each.variable == cause.variable and each != cause]
        return others[0] if others else opposite(cause)

    def _through(self, claim: Claim) -> tuple[str, ...]:
        return self.names.variables(claim, Role.THROUGH)

    def _chance(self, targets: Sequence[Event]) -> Probability:
        actions = self.set(dict.fromkeys(self.do + self.had))
        changed = {each.variable for each in actions}
        self._require(len(changed) == len(actions), "it sets one variable in two ways")
        self._require(bool(actions or not self.held), "part of it was left over")
        is_idle = bool(self.had) and {*self.had} <= {*self.given} and not self.do
        self._require(not is_idle, "it supposes only what is said to be so")
        is_possible = all(opposite(each) not in self.given for each in self.given)
        self._require(is_possible, "it observes one variable in two ways")
        affected = self.graph.descendants(*changed)
        # What has been observed came before the intervention, unless it is said to come after.
        is_before = not _AFTERWARDS.search(self.claim.span.text)
        if self.had or self.held or (is_before and any(e.variable in affected for e in self.given)):
            return Probability(in_world(targets, (*actions, *self._naturals())), self.given)
        seen = {each.variable for each in self.given}
        self._require(all(each.variable not in seen for each in targets), "it asks what it gives")
        return Probability(tuple(targets), self.given, actions)

    def _naturals(self) -> World:
        """Mediators held as they would have been without the action."""
        if not self.held:
            return ()
        seen = {each.variable: each for each in self.given}
        undone = self.set(
            opposite(each)
            if isinstance(each.state, bool)
            else seen.get(each.variable, opposite(each))
            for each in self.do + self.had
        )
        return tuple(Natural(each.variable, undone) for each in self.held)

    def _probability(self) -> Query:
        targets = self.names.events(self.claim, Role.TARGET)
        self._require(bool(targets), "no outcome was found in it")
        self._require(not self.claim.playing(Role.CAUSE), "part of it was left over")
        chance, test = self._chance(self._either(targets)), self.claim.test
        if self.claim.kind is Kind.HOLDS:
            return Comparison(chance, ">", 0.5)
        if test is Test.CERTAIN:
            return Comparison(chance, ">=", 1.0)
        rivals = self.names.events(self.claim, Role.VERSUS)
        if rivals and rivals != tuple(map(opposite, targets)):
            return self._contrast(chance, self._chance(rivals))
        return self._tested(chance, 0.5)

    def _either(self, targets: Sequence[Event]) -> Sequence[Event]:
        """Several states of one variable are asked for as "none of the others"."""
        variables = {each.variable for each in targets}
        if len(variables) == len(targets):
            return targets
        states = self.names.all_states(targets[0].variable)
        self._require(
            len(variables) == 1 and {*targets} < {*states}, "it asks for two states at once"
        )
        return [opposite(each) for each in states if each not in targets]

    def _effect(self, cause: Event, outcome: Event) -> Query:
        kind = _EFFECTS[self.claim.kind]
        if kind == "nde" and self.do and "controlled" in self.claim.span.text.lower():
            kind = "cde"
        if kind == "pn" and {*self.given} - {cause, outcome}:
            return self._tested(self._necessity(cause, outcome, (*self.given, cause, outcome)), 0.5)
        treatment, baseline = self.set([cause, self._rival(cause)])
        if self.claim.kind is Kind.INFLUENCES:
            # Whom we look at changes what goes together, but not what affects what.
            effect = Effect(kind, treatment, baseline, outcome)
            return Comparison(effect, "=" if self.claim.test is Test.DENIED else "!=", 0.0)
        if self.claim.test is Test.DENIED:
            outcome = opposite(outcome)
        if kind in ("ate", "att") and self.given == (cause,):
            kind = "att"
        elif kind in ("ate", "att") and self.given:
            given = tuple(dict.fromkeys([*self.given, *([cause] if kind == "att" else [])]))
            sides = (in_world([outcome], (each,)) for each in (treatment, baseline))
            return self._tested(Difference(*(Probability(each, given) for each in sides)), 0.0)
        mediators: tuple[str, ...] = ()
        if kind in ("nde", "nie"):
            ends = {cause.variable, outcome.variable}
            below, above = (
                self.graph.descendants(cause.variable),
                self.graph.ancestors(outcome.variable),
            )
            mediators = self._through(self.claim) or tuple(sorted(below & above - ends))
            self._require(bool(mediators), "nothing lies between its cause and its effect")
            self._require(not self.given, "it asks for a natural effect within a group")
        held = self.set(self.do or self.held) if kind == "cde" else ()
        self._require(bool(held) or kind != "cde", "it does not say what is held fixed")
        effect = Effect(kind, treatment, baseline, outcome, mediators, held)
        return self._tested(effect, 0.5 if kind in ("pn", "ps", "pns") else 0.0)

    def _tested(self, quantity: Quantity, level: float) -> Query:
        if self.claim.test not in (Test.ABOVE, Test.BELOW):
            self._require(self.claim.number is None, "a number in it was left over")
            return quantity
        relation: Literal["<", ">"] = ">" if self.claim.test is Test.ABOVE else "<"
        return Comparison(
            quantity, relation, self.claim.number.value if self.claim.number else level
        )

    def _contrast(self, left: Quantity, right: Quantity) -> Query:
        if self.claim.test in (Test.ABOVE, Test.BELOW) and self.claim.number is None:
            return Comparison(left, ">" if self.claim.test is Test.ABOVE else "<", right)
        return self._tested(Difference(left, right), 0.0)

    def _option(self, role: Role) -> Adjusts:
        wanted = {_label(use) for use in self.claim.playing(role)}
        found = [
            each for each in self.options if wanted & set(map(_label, each.playing(Role.LABEL)))
        ]
        self._require(len(found) == 1, "it names a method that the story does not describe")
        ends = [
            next(
                (
                    names
                    for each in (self.claim, *self.options)
                    if (names := self.names.variables(each, end))
                ),
                (),
            )
            for end in (Role.CAUSE, Role.TARGET)
        ]
        self._require(all(len(names) == 1 for names in ends), "it names no one cause and effect")
        return Adjusts(ends[0][0], ends[1][0], self._through(found[0]))


def _label(use: Use) -> str:
    return use.phrase[-1]
