"""Stage 4: turn one candidate reading into a model and a query."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations

from butfor.errors import ModelError
from butfor.model.events import Setting
from butfor.model.graph import CycleError, Graph
from butfor.model.model import Model
from butfor.model.notation import write_setting, write_statement
from butfor.model.query import Quantity, Query
from butfor.model.reading import Reading, Remark, Span
from butfor.model.statements import (
    Actual,
    Binary,
    Categorical,
    Confounded,
    Edge,
    Latent,
    Mechanism,
    Stated,
)
from butfor.read.claims import Claim
from butfor.read.draft import Draft, Unreadable
from butfor.read.edges import stated_edges, suggested_edges
from butfor.read.hidden import speaks_of_hidden_cause_of_both
from butfor.read.labels import ASKING_KINDS, EFFECT_KINDS, Kind, Role, Test
from butfor.read.naming import Names
from butfor.read.phrases import stems
from butfor.read.probabilities import state_probabilities
from butfor.read.question import ACTUAL_KINDS, CHOOSING_KINDS, Question
from butfor.read.rules import state_rules
from butfor.read.salvage import LARGE
from butfor.read.selection import (
    bearing_on,
    find_question,
    left_out,
    not_screened_off,
    set_aside,
    unusable,
)
from butfor.read.variables import Candidate

_UNSEEN = ("unobserved", "unmeasured", "unrecorded", "latent")
_NO_LINK = re.compile(
    r"\bneither\b[^.;]*\b(?:other|another)\b|\bno direct\b[^.;]*\bbetween\b", re.I
)
_ROUTE = re.compile(r"\b(?:only|solely|no other|route|path)", re.I)
_ASSUMED = {
    False: "Links not stated, but taken from the probabilities",
    True: "The counted groups are taken to be as common as their sizes suggest",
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
    relevant: tuple[Claim, ...]
    """Those on which the answer may rest. In a short story a misreading anywhere may matter."""


def assemble(candidate: Candidate) -> Assembled:
    try:
        return _Assembly(candidate).finish()
    except ModelError as error:
        unread = (Remark(candidate.claims[-1].span, f"the story makes no model: {error}"),)
        return Assembled(Reading(Model(), unread=unread), (), (), (), (), ())


class _Assembly:
    def __init__(self, candidate: Candidate) -> None:
        self.claims = candidate.claims
        self.names = Names(candidate)
        self.draft = Draft()
        if dropped := ", ".join(f'"{" ".join(each)}"' for each in candidate.dropped):
            self.draft.assumptions.append(f"Taken for background, not for a variable: {dropped}.")
        self.question: Claim | None = None
        self.used: list[Claim] = []
        self.denied: set[tuple[str, str]] = set()
        self.choices: list[tuple[Span, Quantity]] = []

    def finish(self) -> Assembled:
        draft, query = self.draft, None
        try:
            self.question = find_question(self.claims)
        except Unreadable as problem:
            draft.unread.append(problem.remark)
        draft.unread += [Remark(claim.span, claim.flaw) for claim in self.claims if claim.flaw]
        self.used = bearing_on(self.question, self.claims, self.names)
        for claim in self.used:
            try:
                self._state(claim)
            except Unreadable as problem:
                draft.unread.append(problem.remark)
        state_probabilities(draft, self.used, self.claims, self.names)
        decides = self.question is not None and self.question.kind in (Kind.HOLDS, *ACTUAL_KINDS)
        state_rules(draft, self.used, self.names, decides)
        try:
            query = self._connect_and_ask()
        except Unreadable as problem:
            draft.unread.append(problem.remark)
        sources = tuple(sorted(draft.sources, key=lambda source: source.span.start))
        read = {source.span for source in sources if isinstance(source.statement, Confounded)}
        aside = [
            *(e for e in set_aside(self.claims, self.used) if e.span not in read),
            *draft.replaced,
            *draft.unusable,
        ]
        reading = Reading(
            Model(tuple(source.statement for source in sources)),
            query,
            self.question.span if self.question else None,
            sources,
            tuple(dict.fromkeys(aside)),
            tuple(dict.fromkeys(draft.unread)),
            tuple(self.choices),
        )
        unused = tuple(each for each in left_out(self.claims, self.used) if each.written)
        return Assembled(
            reading,
            tuple(draft.assumptions),
            (*draft.unusable, *unusable(self.claims)),
            tuple(self.used),
            unused,
            self._relevant(reading.model)
            if query and len(self.used) > LARGE
            else (*self.used, *unused),
        )

    def _relevant(self, model: Model) -> tuple[Claim, ...]:
        asking = [each for each in self.used if each.kind in ASKING_KINDS]
        asked = {name for claim in asking for name in self.names.variables(claim)}
        above = model.graph.ancestors(*asked & {*model.variables})
        stating = left_out(self.used, asking)
        stating = [c for c in stating if above & {*self.names.variables(c, Role.TARGET)}]
        return (*asking, *not_screened_off(asking, stating, self.names))

    def _state(self, claim: Claim) -> None:
        names, draft = self.names, self.draft
        targets = names.variables(claim, Role.TARGET)
        for name in names.variables(claim):
            if name in names.categories:
                draft.state(Categorical(name, names.categories[name]), claim.span)
        for use in claim.variable_uses:
            if use.role is Role.HIDDEN or (use.role is Role.CAUSE and use.phrase[0] in _UNSEEN):
                draft.state(Latent(names.event(use).variable), claim.span)
        if claim.kind is Kind.CONFOUNDED:
            if len(targets) < 2:
                raise Unreadable(claim.span, "it is not clear which two things share a cause")
            for pair in combinations(targets, 2):
                draft.state(Confounded(*pair), claim.span)
            if _NO_LINK.search(claim.span.text):
                self.denied.update(permutations(targets, 2))
        elif claim.kind is Kind.UNRELATED:
            self.denied.update(permutations(targets, 2))
        elif claim.kind in EFFECT_KINDS:
            causes, through = (names.variables(claim, role) for role in (Role.CAUSE, Role.THROUGH))
            if not causes or len(targets) != 1 or targets[0] in causes:
                if claim.kind is Kind.NO_EFFECT:
                    return
                raise Unreadable(claim.span, "its cause and its effect could not be told apart")
            if claim.kind in (Kind.NO_EFFECT, Kind.ONLY_THROUGH):
                self.denied.update((cause, targets[0]) for cause in causes)
            if claim.kind is Kind.ONLY_THROUGH and not through and _ROUTE.search(claim.span.text):
                # "By no other route": the route is told elsewhere.
                return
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

    def _connect_and_ask(self) -> Query | None:
        draft = self.draft
        ruled = {
            each.statement.variable
            for each in draft.sources
            if isinstance(each.statement, Mechanism)
        }
        graph = self._graph()
        self._state_cause_of_both(graph.nodes)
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
            if claim.kind in (self.question.kind, Kind.CASE, Kind.OPTION, Kind.CHOICE):
                self._check_known(claim, told)
        for name in sorted(told - {*model.variables}):
            draft.state(Binary(name), self.question.span)
        question = Question(self.question, self.used, self.names, self._graph())
        if self.question.kind in CHOOSING_KINDS:
            self.choices = question.choices()
        queries: list[Query] = [worth for _, worth in self.choices] or [question.query()]
        if self.question.kind in ACTUAL_KINDS:
            asked = self.names.events(self.question, Role.CAUSE, Role.TARGET)
            seen = {each.variable: each for each in (*asked, *question.given)}
            draft.state(Actual(question.set(seen.values())), self.question.span)
        observed = {each.variable for each in (*question.given, *question.do, *question.had)}
        for name in sorted(observed & model.stateless):
            draft.state(Binary(name), self.question.span)
        try:
            model = Model(tuple(source.statement for source in draft.sources))
            for query in queries:
                model.check(query)
        except ModelError as error:
            raise Unreadable(self.question.span, str(error)) from error
        self._note_assumed_links()
        if self.question.kind not in _ABOUT_THE_GRAPH:
            self._note_bare_names(self.question)
        return queries[0]

    def _state_cause_of_both(self, variables: Sequence[str]) -> None:
        """With just two variables, "something unseen lies behind both" need name neither."""
        is_read = any(isinstance(e.statement, Confounded | Latent) for e in self.draft.sources)
        spans = dict.fromkeys(c.span for c in self.claims if c.kind is not Kind.BELIEF)
        for span in spans if len(variables) == 2 and not is_read else ():
            if speaks_of_hidden_cause_of_both(span.text):
                self.draft.state(Confounded(*variables), span)

    def _check_known(self, claim: Claim, told: set[str]) -> None:
        for use in claim.variable_uses:
            phrase = " ".join(use.phrase)
            if self.names.event(use).variable not in told:
                raise Unreadable(
                    claim.span, f'nothing else in the story was found to be about "{phrase}"'
                )
            if claim.names_states and self.names.names_no_state(use):
                raise Unreadable(claim.span, f'"{phrase}" has several states, and it names none')

    def _note_assumed_links(self) -> None:
        assumed = [each.statement for each in self.draft.sources if each.assumed]
        for are_numbers, lead in _ASSUMED.items():
            listed = [write_statement(e) for e in assumed if isinstance(e, Stated) == are_numbers]
            if listed:
                self.draft.assumptions.append(f"{lead}: {'; '.join(listed)}.")

    def _note_bare_names(self, question: Claim) -> None:
        """An effect of "age" has a sign only once it is known which age is meant."""
        for use in question.playing(Role.CAUSE, Role.TARGET):
            state = stems(self.names.chosen(use))
            if not self.names.states[use.phrase] and not stems(use.phrase) & state:
                event = self.names.event(replace(use, negated=False))
                if event.variable in self.names.categories:
                    reason = f'"{" ".join(use.phrase)}" has several states, and it names none'
                    raise Unreadable(question.span, reason)
                meant = write_setting(Setting(event.variable, event.state))
                self.draft.assumptions.append(f'"{" ".join(use.phrase)}" is read as {meant}.')
