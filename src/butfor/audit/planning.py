"""From assumptions to a plan: what to adjust for, and by which route the effect can be had."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from butfor.audit.findings import Claim, Route
from butfor.audit.sources import Results
from butfor.engine.identification import identify
from butfor.engine.separation import open_path, solve_graph
from butfor.errors import InputError, LimitError
from butfor.model.events import Event, Setting
from butfor.model.formats.table import fold
from butfor.model.graph import Graph
from butfor.model.model import Model
from butfor.model.query import Adjusts, Probability
from butfor.model.statements import Binary, Confounded, Edge, Latent, Statement
from butfor.model.suggestions import nearest, quote, suggest

MAX_VARIABLES = 100
MOST_NAMED = 3
"""More confounders than this are drawn, and spoken of, as one."""


@dataclass(frozen=True)
class Plan:
    route: Route
    model: Model
    confounders: tuple[str, ...] = ()
    mediator: str | None = None
    instrument: str | None = None
    obstacle: str = ""
    """Why the effect is not identified."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def plan_from_roles(claim: Claim) -> Plan:
    """The user named each column's role, and the graph drawn is the one that this implies."""
    treatment, outcome, mediator = claim.treatment, claim.outcome, claim.mediator
    links: list[Statement] = [Edge(treatment, outcome)]
    route = Route.ADJUSTMENT if claim.confounders else Route.UNADJUSTED
    if mediator:
        route = Route.MEDIATION
        links += [Edge(treatment, mediator), Edge(mediator, outcome)]
    if claim.instrument:
        route = Route.INSTRUMENT
        links += [Edge(claim.instrument, treatment), Confounded(treatment, outcome)]
    affected = [name for name in (claim.instrument, treatment, mediator, outcome) if name]
    causes = claim.confounders
    if len(causes) > MOST_NAMED:
        causes = (f"{len(causes)} confounders",)
    links += [Edge(cause, name) for cause in causes for name in affected]
    return Plan(route, Model(tuple(links)), claim.confounders, mediator, claim.instrument)


class Assumptions:
    """A user's graph, laid over a table. A variable that has no column is unobserved."""

    def __init__(self, name: str, model: Model, claim: Claim, results: Results) -> None:
        if len(model.variables) > MAX_VARIABLES:
            raise LimitError(f"{name} has more than {MAX_VARIABLES} variables")
        self.name, self.graph, self._claim, self._results = name, model.graph, claim, results
        self.treatment, self.outcome = self.node(claim.treatment), self.node(claim.outcome)
        self.columns = {
            node: column
            for node in self.graph.order
            if node not in model.latent and (column := results.find(node))
        } | {self.treatment: claim.treatment, self.outcome: claim.outcome}
        self._absent = [v for v in self.graph.nodes if v not in {*self.columns, *model.latent}]
        nodes = [Binary(v) if v in self.columns else Latent(v) for v in self.graph.nodes]
        edges = [Edge(*edge) for edge in self.graph.edges]
        self.model = Model((*nodes, *edges, *(Confounded(*p) for p in self.graph.confounded)))

    def node(self, column: str) -> str:
        """The variable that stands for a column, or for the `a` of `a=b`."""
        nodes = self.graph.nodes
        for name in (column, column.partition("=")[0]):
            alike = [node for node in nodes if fold(node) == fold(name)]
            if name in nodes or len(alike) == 1:
                return name if name in nodes else alike[0]
        raise InputError(f"{self.name} has no variable {quote(column)}{suggest(column, nodes)}")

    def plan(self) -> Plan:
        claim = self._claim
        given = tuple(map(self._measured, claim.confounders))
        mediator = self._measured(claim.mediator) if claim.mediator else None
        if claim.instrument:
            plan = self._by_named_instrument(self._measured(claim.instrument), given)
        elif (controls := self._adjustment(given)) is None:
            plan = self._without_adjustment(given)
        else:
            plan = Plan(Route.ADJUSTMENT, self.model, controls)
            if mediator:
                plan = self._through(mediator, plan)
            elif between := [name for node, name in self.columns.items() if self._mediates(node)]:
                advice = f"This is the total effect; --mediator {between[0]} splits it."
                plan = replace(plan, notes=(advice,))
        if mediator and plan.route not in (Route.ADJUSTMENT, Route.MEDIATION):
            warning = f"Under {self.name}, direct and indirect effects are not identified."
            plan = replace(plan, warnings=(warning,))
        return replace(
            plan,
            confounders=tuple(self.columns[node] for node in plan.confounders),
            mediator=plan.mediator and self.columns[plan.mediator],
            instrument=plan.instrument and self.columns[plan.instrument],
            warnings=(*plan.warnings, *self._absences()),
        )

    def fault(self, controls: Iterable[str]) -> str | None:
        """Why adjusting for these does not give the effect, if it does not."""
        answer = solve_graph(self.model, Adjusts(self.treatment, self.outcome, tuple(controls)))
        return None if answer.verdict == "yes" else answer.steps[0].rstrip(".")

    def _measured(self, column: str) -> str:
        if (node := self.node(column)) not in self.columns:
            raise InputError(f"{self.name} says that {node} is latent, so it cannot be used")
        return node

    def _absences(self) -> Iterable[str]:
        spare = [name for name in self._results.columns if name not in self.columns.values()]
        for node in self._absent:
            meant = nearest(node, spare)
            advice = f"Did you mean {meant}?" if meant else f"`latent {node}` says so."
            yield f"{self.name} has {node}, which is no column and counts as unobserved. {advice}"

    def _background(self, *nodes: str) -> list[str]:
        """The measured causes of these, less the treatment's effects.

        If any set of controls serves, this one does (van der Zander et al., 2014).
        """
        later = self.graph.descendants(self.treatment) | {self.outcome}
        causes = self.graph.ancestors(*nodes) - later
        return [node for node in self.columns if node in causes]

    def _adjustment(self, given: tuple[str, ...]) -> tuple[str, ...] | None:
        """The user's controls and as few more as will do. A bad control is refused."""
        if not self.fault(given):
            return given
        controls = self._background(self.treatment, self.outcome)
        if self.fault(controls):
            return None
        for node in list(controls):
            if node not in given and not self.fault(fewer := [c for c in controls if c != node]):
                controls = fewer
        controls = [node for node in controls if node not in given] + list(given)
        if fault := self.fault(controls):
            bad = [c for c in given if not self.fault(set(controls) - {c})] or list(given)
            raise self._bad_control(bad, fault)
        return tuple(controls)

    def _bad_control(self, controls: Collection[str], fault: str) -> InputError:
        return InputError(
            f"{', '.join(controls)} is a bad control under {self.name}. {fault}. Leave "
            "--confounder out and the graph chooses the controls; a mediator goes in --mediator"
        )

    def _mediates(self, node: str) -> bool:
        on_paths = self.graph.descendants(self.treatment) & self.graph.ancestors(self.outcome)
        return node in on_paths - {self.treatment, self.outcome}

    def _through(self, mediator: str, plan: Plan) -> Plan:
        graph, treatment, outcome = self.graph, self.treatment, self.outcome
        if not self._mediates(mediator):
            raise InputError(
                f"{mediator} is no mediator under {self.name}: it is on no causal path from "
                f"{treatment} to {outcome}"
            )

        def back_door(controls: Collection[str]) -> str | None:
            into = open_path(without_effects(graph, treatment), treatment, mediator, controls)
            return into or open_path(
                without_effects(graph, mediator), mediator, outcome, (*controls, treatment)
            )

        controls = list(dict.fromkeys([*plan.confounders, *self._background(outcome)]))
        if path := back_door(controls) or self.fault(controls):
            warning = (
                f"Under {self.name}, direct and indirect effects are not identified: no measured "
                f"cause that comes before {treatment} blocks {path}. Only the total is given."
            )
            return replace(plan, warnings=(warning,))
        for node in [node for node in controls if node not in plan.confounders]:
            fewer = [each for each in controls if each != node]
            if not (back_door(fewer) or self.fault(fewer)):
                controls = fewer
        return Plan(Route.MEDIATION, self.model, tuple(controls), mediator)

    def _without_adjustment(self, given: tuple[str, ...]) -> Plan:
        treatment, outcome = self.treatment, self.outcome
        if later := [node for node in given if node in self.graph.descendants(treatment, outcome)]:
            raise self._bad_control(later, f"It is an effect of {treatment} or of {outcome}")
        if outcome not in self.graph.descendants(treatment):
            path = open_path(self.graph, treatment, outcome, self._background(treatment, outcome))
            why = f"{self.name} has no causal path, and puts the association down to {path}"
            return Plan(Route.NONE, self.model, given, obstacle=why)
        for node in self.columns:
            if self._is_front_door(node):
                return Plan(Route.FRONT_DOOR, self.model, mediator=node)
        for node in reversed(self._background(treatment)):
            if node not in given and (plan := self._by_instrument(node, given)):
                return plan
        path = open_path(
            without_effects(self.graph, treatment),
            treatment,
            outcome,
            self._background(treatment, outcome),
        )
        plan = Plan(Route.NONE, self.model, given, obstacle=f"no measured column blocks {path}")
        query = Probability((Event(outcome, True),), do=(Setting(treatment, True),))
        if identify(self.model, query, self.columns):
            advice = (
                "A formula that the audit has no estimator for does identify the effect; for "
                f"discrete columns, `butfor solve {self.name} QUERY --data TABLE` applies it."
            )
            return replace(plan, notes=(advice,))
        return plan

    def _is_front_door(self, node: str) -> bool:
        graph, treatment, outcome = self.graph, self.treatment, self.outcome
        return (
            node not in (treatment, outcome)
            and outcome not in without_effects(graph, node).descendants(treatment)
            and not open_path(without_effects(graph, treatment), treatment, node, ())
            and not open_path(without_effects(graph, node), node, outcome, (treatment,))
        )

    def _leak(self, instrument: str, controls: Collection[str]) -> str | None:
        return open_path(
            without_effects(self.graph, self.treatment), instrument, self.outcome, controls
        )

    def _by_instrument(self, instrument: str, given: tuple[str, ...]) -> Plan | None:
        background = [node for node in self._background(self.outcome) if node != instrument]
        apart = without_effects(self.graph, self.treatment).ancestors(instrument, self.outcome)
        for controls in (
            given,
            tuple(dict.fromkeys([*given, *filter(apart.__contains__, background)])),
        ):
            moves = open_path(self.graph, instrument, self.treatment, controls)
            if moves and not self._leak(instrument, controls):
                return Plan(Route.INSTRUMENT, self.model, controls, instrument=instrument)
        return None

    def _by_named_instrument(self, instrument: str, given: tuple[str, ...]) -> Plan:
        if later := [node for node in given if node in self.graph.descendants(self.treatment)]:
            raise self._bad_control(later, f"It is an effect of {self.treatment}")
        if instrument in self.graph.descendants(self.treatment):
            why = f"it is an effect of {self.treatment}"
        elif plan := self._by_instrument(instrument, given):
            return plan
        elif path := self._leak(instrument, given):
            why = f"the path {path} does not go through {self.treatment}"
        else:
            why = f"it has no bearing on {self.treatment}"
        raise InputError(f"{instrument} is no instrument under {self.name}: {why}")


def without_effects(graph: Graph, node: str) -> Graph:
    """Without the edges out of a node, so that only its back doors remain."""
    edges = tuple(edge for edge in graph.edges if edge[0] != node)
    return Graph(graph.nodes, edges, graph.confounded)
