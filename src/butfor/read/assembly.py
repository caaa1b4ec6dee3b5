"""Stage 4: turn one candidate reading into a model and a query."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import Literal

from butfor.errors import ModelError
from butfor.model.events import Setting
from butfor.model.graph import CycleError, Graph
from butfor.model.model import Model
from butfor.model.notation import write_setting, write_statement
from butfor.model.query import Probability, Query
from butfor.model.reading import Reading, Remark, Span
from butfor.model.statements import (
    Actual,
    Binary,
    Confounded,
    Edge,
    Latent,
    Mechanism,
    Stated,
)
from butfor.read.claims import PROBABILITY_KINDS, Claim
from butfor.read.draft import Draft, Unreadable
from butfor.read.edges import stated_edges, suggested_edges
from butfor.read.labels import EFFECT_KINDS, Kind, Role, Test
from butfor.read.naming import Names, events
from butfor.read.phrases import stems
from butfor.read.question import Question
from butfor.read.rules import state_rules
from butfor.read.selection import bearing_on, find_question, set_aside, unusable
from butfor.read.variables import Candidate

_RELATIONS: dict[Kind, Literal["=", "<=", ">="]] = {
    Kind.EQUAL: "=",
    Kind.AT_LEAST: ">=",
    Kind.AT_MOST: "<=",
}
_ABOUT_THE_GRAPH = (Kind.ADJUSTS, Kind.BETTER, Kind.INDEPENDENT, Kind.INFLUENCES)


@dataclass(frozen=True)
class Assembled:
    reading: Reading
    assumptions: tuple[str, ...]
    unusable: tuple[Remark, ...]
    used: tuple[Claim, ...]
    """The claims that the model and the query were made from."""
    unused: tuple[Claim, ...]
    """The claims with a possible probability that was left out."""


def assemble(candidate: Candidate) -> Assembled:
    return _Assembly(candidate).finish()


class _Assembly:
    def __init__(self, candidate: Candidate) -> None:
        self.claims = candidate.claims
        self.names = Names(candidate)
        self.draft = Draft()
        self.question: Claim | None = None
        self.used: list[Claim] = []
        self.denied: set[tuple[str, str]] = set()

    def finish(self) -> Assembled:
        draft, query = self.draft, None
        try:
            self.question = find_question(self.claims)
        except Unreadable as problem:
            draft.unread.append(problem.remark)
        self.used = bearing_on(self.question, self.claims, self.names)
        for claim in self.used:
            try:
                self._state(claim)
            except Unreadable as problem:
                draft.unread.append(problem.remark)
        decides = self.question is not None and self.question.kind in (Kind.HOLDS, Kind.CAUSE)
        state_rules(draft, self.used, self.names, decides)
        try:
            query = self._connect_and_ask()
        except Unreadable as problem:
            draft.unread.append(problem.remark)
        sources = tuple(sorted(draft.sources, key=lambda source: source.span.start))
        reading = Reading(
            Model(tuple(source.statement for source in sources)),
            query,
            self.question.span if self.question else None,
            sources,
            tuple(set_aside(self.claims, self.used)),
            tuple(dict.fromkeys(draft.unread)),
        )
        unused = tuple(each for each in self.claims if each.written and each not in self.used)
        return Assembled(
            reading,
            tuple(draft.assumptions),
            (*draft.unusable, *unusable(self.claims)),
            tuple(self.used),
            unused,
        )

    def _state(self, claim: Claim) -> None:
        names, draft = self.names, self.draft
        targets = names.variables(claim, Role.TARGET)
        for name in names.variables(claim, Role.HIDDEN):
            draft.state(Latent(name), claim.span)
        if claim.kind in PROBABILITY_KINDS:
            self._state_probability(claim)
        elif claim.kind is Kind.CONFOUNDED:
            for pair in combinations(targets, 2):
                draft.state(Confounded(*pair), claim.span)
        elif claim.kind is Kind.UNRELATED:
            self.denied.update(permutations(targets, 2))
        elif claim.kind is Kind.RULE_MIXED:
            raise Unreadable(claim.span, 'only rules with "and" alone or "or" alone are read')
        elif claim.kind in EFFECT_KINDS:
            causes, through = (names.variables(claim, role) for role in (Role.CAUSE, Role.THROUGH))
            if not causes or len(targets) != 1 or targets[0] in causes:
                if claim.kind is Kind.NO_EFFECT:
                    return
                raise Unreadable(claim.span, "its cause and its effect could not be told apart")
            if claim.kind in (Kind.NO_EFFECT, Kind.ONLY_THROUGH):
                self.denied.update((cause, targets[0]) for cause in causes)
            for edge in stated_edges(claim.kind, causes, through, targets[0]):
                self._state_edge(Edge(*edge), claim.span)

    def _graph(self) -> Graph:
        nodes = dict.fromkeys(name for claim in self.used for name in self.names.variables(claim))
        statements = [source.statement for source in self.draft.sources]
        edges = [(each.cause, each.effect) for each in statements if isinstance(each, Edge)]
        return Graph(tuple(nodes), tuple(edges))

    def _state_edge(self, edge: Edge, span: Span) -> None:
        graph = self._graph()
        try:
            Graph(graph.nodes, (*graph.edges, (edge.cause, edge.effect)))
        except CycleError as error:
            raise Unreadable(span, str(error)) from error
        self.draft.state(edge, span)

    def _state_probability(self, claim: Claim) -> None:
        targets, given, do = (
            self.names.settings(claim, role) for role in (Role.TARGET, Role.GIVEN, Role.DO)
        )
        if claim.number is None or not 0 <= claim.number.value <= 1:
            raise Unreadable(
                claim.span, f"{claim.written} is not a probability: it must lie between 0 and 100%"
            )
        if not targets and not given:
            self.draft.unusable.append(
                Remark(claim.span, f"it is not clear what {claim.written} is the chance of")
            )
            return
        if claim.every_cause is not None and targets:
            given += tuple(Setting(name, claim.every_cause) for name in self._both(claim))
        involved = [each.variable for each in targets + given + do]
        leftover = claim.playing(Role.HAD, Role.CAUSE, Role.VERSUS, Role.THROUGH)
        if not targets or leftover or len(set(involved)) < len(involved):
            raise Unreadable(claim.span, f"it is not clear what {claim.written} is the chance of")
        probability = Probability(events(targets), events(given), do)
        self.draft.state(Stated(probability, claim.number, _RELATIONS[claim.kind]), claim.span)

    def _both(self, claim: Claim) -> Sequence[str]:
        """The two conditions that the other rows of this claim's table have."""
        target = self.names.variables(claim, Role.TARGET)
        found = {
            name
            for other in self.used
            if self.names.variables(other, Role.TARGET) == target
            for name in self.names.variables(other, Role.GIVEN, Role.CAUSE)
        } - set(self.names.variables(claim, Role.GIVEN))
        if len(found) != 2:
            raise Unreadable(
                claim.span, 'it is not clear which two things "both" or "neither" means'
            )
        return sorted(found)

    def _connect_and_ask(self) -> Query | None:
        draft = self.draft
        ruled = {
            each.statement.variable
            for each in draft.sources
            if isinstance(each.statement, Mechanism)
        }
        graph = self._graph()
        closed = any(claim.test is Test.CLOSED for claim in self.claims)
        settled = {name for edge in graph.edges for name in edge} if closed else set()
        denied = self.denied | {(name, effect) for effect in ruled for name in graph.nodes}
        numbers = [source for source in draft.sources if isinstance(source.statement, Stated)]
        for source in suggested_edges(numbers, graph, denied, settled):
            draft.state(source.statement, source.span, assumed=True)
        if self.question is None or draft.unread:
            return None

        model = Model(tuple(source.statement for source in draft.sources))
        told = {*model.variables, *(name for pair in self.denied for name in pair)}
        for claim in self.used:
            if claim.kind in (self.question.kind, Kind.CASE, Kind.OPTION):
                self._check_known(claim, told)
        for name in sorted(told - {*model.variables}):
            draft.state(Binary(name), self.question.span)
        question = Question(self.question, self.used, self.names, self._graph())
        query = question.query()
        if self.question.kind is Kind.CAUSE:
            asked = self.names.settings(self.question, Role.CAUSE, Role.TARGET)
            seen = {each.variable: each for each in (*asked, *question.given)}
            draft.state(Actual(tuple(seen.values())), self.question.span)
        observed = {each.variable for each in (*question.given, *question.do, *question.had)}
        for name in sorted(observed & model.stateless):
            draft.state(Binary(name), self.question.span)
        try:
            Model(tuple(source.statement for source in draft.sources)).check(query)
        except ModelError as error:
            raise Unreadable(self.question.span, str(error)) from error
        self._note_assumed_links()
        if self.question.kind not in _ABOUT_THE_GRAPH:
            self._note_bare_names(self.question)
        return query

    def _check_known(self, claim: Claim, told: set[str]) -> None:
        for use in claim.variable_uses:
            if self.names.setting(use).variable not in told:
                phrase = " ".join(use.phrase)
                raise Unreadable(
                    claim.span, f'nothing else in the story was found to be about "{phrase}"'
                )

    def _note_assumed_links(self) -> None:
        assumed = [write_statement(each.statement) for each in self.draft.sources if each.assumed]
        if assumed:
            self.draft.assumptions.append(
                f"Links not stated, but taken from the probabilities: {'; '.join(assumed)}."
            )

    def _note_bare_names(self, question: Claim) -> None:
        """An effect of "age" has a sign only once it is known which age is meant."""
        for use in question.playing(Role.CAUSE, Role.TARGET):
            state = stems(self.names.chosen(use))
            if not self.names.states[use.phrase] and not stems(use.phrase) & state:
                meant = write_setting(self.names.setting(replace(use, negated=False)))
                self.draft.assumptions.append(f'"{" ".join(use.phrase)}" is read as {meant}.')
