"""Questions that the graph answers alone: independence and adjustment."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from butfor.model.answer import Answer, Status, Verdict
from butfor.model.graph import Graph
from butfor.model.model import Model
from butfor.model.notation import write_name, write_query
from butfor.model.query import Adjusts, BetterAdjustment, Independent


@dataclass(frozen=True)
class _Finding:
    holds: bool
    why: tuple[str, ...]


def solve_graph(model: Model, query: Adjusts | Independent | BetterAdjustment) -> Answer:
    graph = model.graph
    match query:
        case Independent():
            finding, controls = _independent(graph, query), query.given
        case Adjusts():
            finding, controls = _adjusts(graph, query), query.controls
        case BetterAdjustment(left, right):
            finding, controls = _better(graph, query), left.controls + right.controls
    verdict: Verdict = "yes" if finding.holds else "no"
    notes = tuple(
        f"{name} is latent: it would have to be measured."
        for name in dict.fromkeys(controls)
        if name in model.latent
    )
    return Answer(
        Status.EXACT,
        verdict=verdict,
        guess=verdict,
        assumptions=notes,
        warnings=model.warnings,
        derive=lambda: finding.why,
    )


def _independent(graph: Graph, query: Independent) -> _Finding:
    given = f" given {_set(query.given)}" if query.given else ""
    if path := open_path(graph, query.left, query.right, query.given):
        return _Finding(False, (f"The path {path} is open{given}.",))
    return _Finding(True, (f"No path between {query.left} and {query.right} is open{given}.",))


def _adjusts(graph: Graph, query: Adjusts) -> _Finding:
    """The adjustment criterion, which is complete (Shpitser, VanderWeele and Robins, 2010)."""
    treatment, outcome, controls = query.treatment, query.outcome, query.controls
    carriers = (graph.descendants(treatment) & graph.ancestors(outcome)) - {treatment}
    forbidden = graph.descendants(*carriers)
    for control in controls:
        if control in forbidden:
            where = "lies on" if control in carriers else "is an effect of a variable on"
            why = f"{control} {where} a causal path from {treatment} to {outcome}"
            return _Finding(False, (f"{_set(controls)} is not valid: {why}.",))
    back_doors = _without(graph, {(treatment, carrier) for carrier in carriers})
    if path := open_path(back_doors, treatment, outcome, controls):
        why = f"it leaves open the path {path}, which is not causal"
        return _Finding(False, (f"{_set(controls)} is not valid: {why}.",))
    why = f"given it, the causal paths from {treatment} to {outcome} are open and no others are"
    return _Finding(True, (f"{_set(controls)} is valid: {why}.",))


def _better(graph: Graph, query: BetterAdjustment) -> _Finding:
    left, right = _adjusts(graph, query.left), _adjusts(graph, query.right)
    first = left.holds, -len(set(query.left.controls))
    second = right.holds, -len(set(query.right.controls))
    if first == second:
        conclusion = "Neither is better."
    else:
        winner = query.left if first > second else query.right
        ground = "valid" if left.holds != right.holds else "smaller"
        conclusion = f"{write_query(winner)} is better, as it is the {ground} one."
    return _Finding(first > second, (*left.why, *right.why, conclusion))


def is_instrument(graph: Graph, candidate: str, treatment: str, outcome: str) -> bool:
    """Whether a cause of the treatment is linked to the outcome only by way of the treatment."""
    cut = _without(graph, {(treatment, child) for child in graph.children[treatment]})
    return open_path(cut, candidate, outcome, ()) is None


def open_path(graph: Graph, start: str, end: str, given: Collection[str]) -> str | None:
    """A shortest path that `given` does not block, written out."""
    opens_colliders = graph.ancestors(*given)
    # A visit is a node, and whether the path came to it by an arrowhead.
    came_from: dict[tuple[str, bool], tuple[tuple[str, bool], str]] = {}
    visits = [(start, False)]
    for visit in visits:
        node, by_arrowhead = visit
        if node == end:
            words = []
            while visit in came_from:
                words.append(write_name(visit[0]))
                visit, link = came_from[visit]
                words.append(link)
            return " ".join([write_name(start), *reversed(words)])
        moves = []
        if node not in given:
            moves += [(child, True, "->") for child in graph.children[node]]
        if node in opens_colliders if by_arrowhead else node not in given:
            moves += [(parent, False, "<-") for parent in graph.parents[node]]
            moves += [(spouse, True, "<->") for spouse in graph.spouses[node]]
        for neighbour, arrowhead, link in moves:
            if neighbour != start and (neighbour, arrowhead) not in came_from:
                came_from[neighbour, arrowhead] = visit, link
                visits.append((neighbour, arrowhead))
    return None


def _without(graph: Graph, edges: set[tuple[str, str]]) -> Graph:
    kept = tuple(edge for edge in graph.edges if edge not in edges)
    return Graph(graph.nodes, kept, graph.confounded)


def _set(names: Collection[str]) -> str:
    return f"{{{', '.join(map(write_name, names))}}}"
