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
from butfor.read.phrases import DENIALS

_EFFECTS: dict[Kind, Literal["nde", "nie", "pn", "ps", "pns"]] = {
    Kind.NDE: "nde",
    Kind.NIE: "nie",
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
_LEFT_OVER = "part of it was left over"
_AFTERWARDS = re.compile(r"\b(?:afterwards?|after (?:that|this)|once that is done)\b", re.I)
_LOWEST = re.compile(
    r"\b(?:(?<!at )least|less) (?:likely|probabl[ey]|common|often|frequent)\b"
    r"|\b(?:lowe|smalle)(?:st|r) (?:chance|probability|likelihood|risk|share|rate)\b"
    r"|\b(?:most (?:unlikely|improbable)|unlikeliest|rarest)\b"
)
_HIGHEST = re.compile(r"\b(?:(?:most|more) (?:likely|probabl[ey])|likelie(?:st|r)|highest|best)\b")
_PERHAPS_LOWEST = re.compile(
    r"\b(?:(?<!at )least|wors[et]|lowest|smallest|fewest|unlikel\w+|not likely)\b"
)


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
        kind = self.claim.kind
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
        # "What does salting do directly, if we salt?" only names its cause twice.
        repeats = kind in (Kind.NDE, Kind.NIE, Kind.CDE, Kind.ADJUSTS, *ACTUAL_KINDS)
        supposed = [e for e in self.do + self.had if not (repeats and e.variable == cause.variable)]
        is_controlled = kind is Kind.NDE and "controlled" in self.claim.span.text.lower()
        if kind is Kind.CDE or (is_controlled and supposed):
            return self._controlled(cause, target, supposed)
        self._require(not supposed, "it mixes an effect with a supposition")
        if kind in (Kind.ADJUSTS, Kind.INDEPENDENT):
            return self._of_the_graph(cause.variable, target.variable)
        if kind in (Kind.NDE, Kind.NIE):
            return self._natural(cause, target)
        # Adjusting for what the cause does not reach leaves its effect as it is.
        reached = self.graph.descendants(cause.variable)
        is_effect = kind in (Kind.ATE, Kind.ATT, Kind.INFLUENCES)
        is_harmless = is_effect and all(each.variable not in reached for each in self.held)
        self._require(is_harmless or not self.held, _LEFT_OVER)
        if kind in ACTUAL_KINDS:
            actual = ActualCause(ACTUAL_KINDS[kind], self.set([cause])[0], target)
            return self._tested(actual, 0.0) if self.claim.number else actual
        if kind is Kind.ASSOCIATION:
            rest = [each for each in self.given if each.variable != cause.variable]
            sides = (cause, self._rival(cause))
            return self._contrast(*(Probability((target,), (each, *rest)) for each in sides))
        if kind in (Kind.PN, Kind.PS, Kind.PNS):
            return self._tested(self._causation(cause, target), 0.5)
        return self._effect(cause, target)

    def choices(self) -> list[tuple[Span, Quantity]]:
        """What each answer on offer is worth. The right one is worth most."""
        offered = [each for each in self.claims if each.kind is Kind.CHOICE]
        self._require(len(offered) > 1, "the answers that it offers were not found")
        return [(each.span, self._worth(self.names.events(each, *Role))) for each in offered]

    def _worth(self, offered: tuple[Event, ...]) -> Quantity:
        self._require(bool(offered), "one of the answers that it offers was not understood")
        kind, lowest = self.claim.kind, self._wants_lowest()
        if kind is Kind.WHICH:
            named = self.names.variables(self.claim, Role.TARGET, Role.CAUSE)
            self._require({*named} <= {each.variable for each in offered}, _LEFT_OVER)
            self._require(not lowest or len(offered) == 1, "it asks for the rarest combination")
            return self._chance([opposite(offered[0])] if lowest else offered)
        target = self._only(Role.TARGET)
        if kind is Kind.WHICH_ACTION:
            return self._chance([opposite(target) if lowest else target], offered)
        self._require(len(offered) == 1, "it offers two reasons as one")
        self._require(not (lowest or self.do or self.had or self.held), _LEFT_OVER)
        return self._necessity(offered[0], target, target)

    def _wants_lowest(self) -> bool:
        """The least likely answer is the one whose opposite is worth most."""
        text = " ".join(self.claim.span.text.lower().split())
        named = {word for use in self.claim.uses for word in use.phrase}
        plain, vague = (
            [each for each in words.findall(text) if named.isdisjoint(each.split())]
            for words in (_LOWEST, _PERHAPS_LOWEST)
        )
        if not (plain or vague or self.claim.test is Test.BELOW):
            return False
        # The tagger may have turned the outcome round already, as it does for "prevent".
        is_turned = any(use.negated for use in self.claim.playing(Role.TARGET))
        is_clear = plain and not _HIGHEST.search(text) and (DENIALS.search(text) or not is_turned)
        self._require(bool(is_clear), "it is not clear whether it wants the highest or the lowest")
        return True

    def _known(self, *more: Event) -> tuple[Event, ...]:
        known = tuple(dict.fromkeys((*self.given, *more)))
        is_possible = all(opposite(each) not in known for each in known)
        self._require(is_possible, "it observes one variable in two ways")
        return known

    def _necessity(self, cause: Event, effect: Event, *seen: Event) -> Probability:
        """The chance that the cause was there, and that the effect would be gone without it."""
        undone = in_world([opposite(effect)], self.set([self._rival(cause)]))
        known = self._known(*seen)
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

    def _chance(self, targets: Sequence[Event], offered: tuple[Event, ...] = ()) -> Probability:
        actions = self.set(dict.fromkeys(self.do + self.had + offered))
        changed = {each.variable for each in actions}
        self._require(len(changed) == len(actions), "it sets one variable in two ways")
        self._require(bool(actions or not self.held), _LEFT_OVER)
        is_idle = bool(self.had) and {*self.had} <= {*self.given} and not (self.do or offered)
        self._require(not is_idle, "it supposes only what is said to be so")
        given, affected = self._known(), self.graph.descendants(*changed)
        # What has been observed came before the intervention, unless it is said to come after.
        is_before = not _AFTERWARDS.search(self.claim.span.text)
        if self.had or self.held or (is_before and any(e.variable in affected for e in given)):
            return Probability(in_world(targets, (*actions, *self._naturals(offered))), given)
        seen = {each.variable for each in given}
        self._require(all(each.variable not in seen for each in targets), "it asks what it gives")
        return Probability(tuple(targets), given, actions)

    def _naturals(self, offered: tuple[Event, ...]) -> World:
        """Mediators held as they would have been without the action."""
        if not self.held:
            return ()
        seen = {each.variable: each for each in self.given}
        undone = self.set(
            opposite(each)
            if isinstance(each.state, bool)
            else seen.get(each.variable, opposite(each))
            for each in self.do + self.had + offered
        )
        return tuple(Natural(each.variable, undone) for each in self.held)

    def _probability(self) -> Query:
        targets = self.names.events(self.claim, Role.TARGET)
        self._require(bool(targets), "no outcome was found in it")
        self._require(not self.claim.playing(Role.CAUSE), _LEFT_OVER)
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

    def _of_the_graph(self, cause: str, outcome: str) -> Query:
        """To look within a group is to adjust for it."""
        if self.claim.kind is Kind.ADJUSTS:
            named = self.names.variables(self.claim, Role.THROUGH, Role.GIVEN)
            return Adjusts(cause, outcome, tuple(e for e in named if e not in (cause, outcome)))
        is_denied = self.claim.test is Test.DENIED
        self._require(not is_denied, "a graph can show independence, not dependence")
        given = dict.fromkeys(each.variable for each in self.given + self.held)
        return Independent(cause, outcome, tuple(given))

    def _ends(self, cause: Event, outcome: Event) -> tuple[Setting, Setting, Event]:
        """The treatment, its baseline and the outcome, turned round for "does it reduce"."""
        treatment, baseline = self.set([cause, self._rival(cause)])
        return treatment, baseline, opposite(outcome) if self.claim.test is Test.DENIED else outcome

    def _effect(self, cause: Event, outcome: Event) -> Query:
        if self.claim.kind is Kind.INFLUENCES:
            # Whom we look at changes what goes together, but not what affects what.
            treatment, baseline = self.set([cause, self._rival(cause)])
            effect = Effect("ate", treatment, baseline, outcome)
            return Comparison(effect, "=" if self.claim.test is Test.DENIED else "!=", 0.0)
        given = self._known(cause) if self.claim.kind is Kind.ATT else self.given
        if given in ((), (cause,)):
            return self._tested(Effect("att" if given else "ate", *self._ends(cause, outcome)), 0.0)
        return self._in_group(cause, outcome, given)

    def _in_group(
        self, cause: Event, outcome: Event, given: tuple[Event, ...], *held: Setting
    ) -> Query:
        treatment, baseline, outcome = self._ends(cause, outcome)
        sides = (in_world([outcome], (each, *held)) for each in (treatment, baseline))
        return self._tested(Difference(*(Probability(each, given) for each in sides)), 0.0)

    def _controlled(self, cause: Event, outcome: Event, supposed: Sequence[Event]) -> Query:
        fixed = {each.variable for each in supposed}
        held = self.set(
            dict.fromkeys([*supposed, *(e for e in self.held if e.variable not in fixed)])
        )
        self._require(bool(held), "it does not say what is held fixed")
        fixed = {cause.variable, *(each.variable for each in held)}
        self._require(len(fixed) > len(held), "it sets one variable in two ways")
        if self.given:
            return self._in_group(cause, outcome, self._known(), *held)
        return self._tested(Effect("cde", *self._ends(cause, outcome), held=held), 0.0)

    def _natural(self, cause: Event, outcome: Event) -> Query:
        below = self.graph.descendants(cause.variable) - {cause.variable}
        above = self.graph.ancestors(outcome.variable) - {outcome.variable}
        named = tuple(dict.fromkeys(each.variable for each in self.held))
        mediators = named or tuple(sorted(below & above))
        self._require(bool(mediators), "nothing lies between its cause and its effect")
        self._require(not self.given, "it asks for a natural effect within a group")
        effect = Effect(_EFFECTS[self.claim.kind], *self._ends(cause, outcome), mediators)
        return self._tested(effect, 0.0)

    def _causation(self, cause: Event, outcome: Event) -> Quantity:
        """Necessity, sufficiency or both. Within a group, each is spelt out."""
        kind = _EFFECTS[self.claim.kind]
        treatment, baseline, outcome = self._ends(cause, outcome)
        implied = {"pn": (cause, outcome), "ps": (self._rival(cause), opposite(outcome))}.get(
            kind, ()
        )
        if {*self.given} <= {*implied}:
            return Effect(kind, treatment, baseline, outcome)
        made, undone = in_world([outcome], (treatment,)), in_world([opposite(outcome)], (baseline,))
        return Probability(
            {"pn": undone, "ps": made}.get(kind, made + undone), self._known(*implied)
        )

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
