"""The query that a question asks, with what other sentences observe or suppose."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from butfor.model.events import Event, Setting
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
from butfor.read.claims import Claim, Use
from butfor.read.draft import Unreadable
from butfor.read.labels import Kind, Role, Test
from butfor.read.naming import Names, events, opposite

_EFFECTS: dict[Kind, Literal["ate", "att", "nde", "nie", "pn", "ps", "pns"]] = {
    Kind.ATE: "ate",
    Kind.INFLUENCES: "ate",
    Kind.ATT: "att",
    Kind.NDE: "nde",
    Kind.NIE: "nie",
    Kind.PN: "pn",
    Kind.PS: "ps",
    Kind.PNS: "pns",
}


class Question:
    def __init__(self, claim: Claim, claims: Sequence[Claim], names: Names, graph: Graph) -> None:
        self.claim, self.names, self.graph = claim, names, graph
        self.options = [each for each in claims if each.kind is Kind.OPTION]
        cases = [*(each for each in claims if each.kind is Kind.CASE), claim]
        self.given, self.do, self.had = (
            tuple(dict.fromkeys(each for case in cases for each in names.settings(case, role)))
            for role in (Role.GIVEN, Role.DO, Role.HAD)
        )

    def query(self) -> Query:
        kind, test = self.claim.kind, self.claim.test
        if kind in (Kind.PROBABILITY, Kind.HOLDS):
            return self._probability()
        if kind is Kind.BETTER:
            return BetterAdjustment(self._option(Role.LABEL), self._option(Role.VERSUS))
        target = self._only(Role.TARGET)
        outcome = events([target])
        if kind is Kind.SHIFT:
            self._require(bool(self.had or self.do), "it does not say what would be different")
            return self._contrast(self._chance([target]), Probability(outcome, events(self.given)))
        cause = self._only(Role.CAUSE)
        self._require(cause.variable != target.variable, "its cause and its effect are the same")
        if kind is Kind.CAUSE:
            return ActualCause("cause", cause, outcome[0])
        if kind is Kind.ADJUSTS:
            return Adjusts(cause.variable, target.variable, self._through(self.claim))
        if kind is Kind.INDEPENDENT:
            self._require(test is not Test.DENIED, "a graph can show independence, not dependence")
            given = tuple(each.variable for each in self.given)
            return Independent(cause.variable, target.variable, given)
        is_natural = kind in (Kind.NDE, Kind.NIE)
        self._require(
            is_natural or not (self.do or self.had), "it mixes an effect with a supposition"
        )
        if kind is Kind.ASSOCIATION:
            rest = [each for each in self.given if each.variable != cause.variable]
            seen = (
                Probability(outcome, events([each, *rest])) for each in (cause, opposite(cause))
            )
            return self._contrast(*seen)
        return self._effect(cause, outcome[0])

    def _require(self, holds: bool, otherwise: str) -> None:
        if not holds:
            raise Unreadable(self.claim.span, f"the question was not understood: {otherwise}")

    def _only(self, role: Role) -> Setting:
        found = self.names.settings(self.claim, role)
        what = "outcome" if role is Role.TARGET else "cause"
        self._require(len(found) == 1, f"it should name one {what}, and {len(found)} were found")
        return found[0]

    def _through(self, claim: Claim) -> tuple[str, ...]:
        return self.names.variables(claim, Role.THROUGH)

    def _chance(self, targets: Sequence[Setting]) -> Probability:
        settings = self.do + self.had
        changed = {each.variable for each in settings}
        self._require(len(changed) == len(settings), "it sets one variable in two ways")
        affected = self.graph.descendants(*changed)
        # What has been observed came before the intervention, so it belongs to the actual world.
        if self.had or any(each.variable in affected for each in self.given):
            return Probability(events(targets, settings), events(self.given))
        seen = {each.variable for each in self.given}
        self._require(all(each.variable not in seen for each in targets), "it asks what it gives")
        return Probability(events(targets), events(self.given), settings)

    def _probability(self) -> Query:
        targets = self.names.settings(self.claim, Role.TARGET)
        self._require(bool(targets), "no outcome was found in it")
        self._require(not self.claim.playing(Role.CAUSE, Role.THROUGH), "part of it was left over")
        chance, test = self._chance(targets), self.claim.test
        if self.claim.kind is Kind.HOLDS:
            return Comparison(chance, ">", 0.5)
        if test is Test.CERTAIN:
            return Comparison(chance, ">=", 1.0)
        rivals = self.names.settings(self.claim, Role.VERSUS)
        if rivals and rivals != tuple(map(opposite, targets)):
            return self._contrast(chance, self._chance(rivals))
        return self._tested(chance, 0.5)

    def _effect(self, cause: Setting, outcome: Event) -> Query:
        kind, baseline = _EFFECTS[self.claim.kind], opposite(cause)
        if self.claim.kind is Kind.INFLUENCES:
            # Whom we look at changes what goes together, but not what affects what.
            effect = Effect(kind, cause, baseline, outcome)
            return Comparison(effect, "=" if self.claim.test is Test.DENIED else "!=", 0.0)
        if self.claim.test is Test.DENIED:
            outcome = Event(outcome.variable, not outcome.state)
        if kind in ("ate", "att") and self.given == (cause,):
            kind = "att"
        elif kind in ("ate", "att") and self.given:
            given = events(dict.fromkeys([*self.given, *([cause] if kind == "att" else [])]))
            worlds = (
                Event(outcome.variable, outcome.state, world=(each,)) for each in (cause, baseline)
            )
            return self._tested(Difference(*(Probability((each,), given) for each in worlds)), 0.0)
        mediators: tuple[str, ...] = ()
        if kind in ("nde", "nie"):
            between = self.graph.descendants(cause.variable) & self.graph.ancestors(
                outcome.variable
            )
            between -= {cause.variable, outcome.variable}
            mediators = self._through(self.claim) or tuple(sorted(between))
            self._require(bool(mediators), "nothing lies between its cause and its effect")
            self._require(not self.given, "it asks for a natural effect within a group")
        return self._tested(Effect(kind, cause, baseline, outcome, mediators), 0.0)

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
