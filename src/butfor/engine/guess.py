"""A single best value where the statements leave a range, and what must be assumed for it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, product
from math import prod

from butfor.engine.algebra.points import find_point
from butfor.engine.algebra.polynomial import Point
from butfor.engine.algebra.program import Infeasible, TooLarge
from butfor.engine.knowledge import Knowledge
from butfor.engine.measure import Measurement, Problem, fixed_value, measure
from butfor.engine.network import Network
from butfor.engine.posterior import ImpossibleEvidence
from butfor.engine.separation import is_instrument
from butfor.engine.terms import Term, seen
from butfor.engine.unknowns import Responses, Unknowns
from butfor.engine.wording import names, number
from butfor.model.events import Event
from butfor.model.query import Effect, Probability, Quantity

_MAX_MEDIATOR_STATES = 64


@dataclass(frozen=True)
class Guess:
    value: float
    assumptions: tuple[str, ...]


def guess(
    knowledge: Knowledge, quantity: Quantity, terms: Sequence[Term], measurement: Measurement
) -> Guess:
    low, high = measurement.low, measurement.high
    found = (
        _wald_ratio(knowledge, terms)
        or _mediation_formula(knowledge, quantity)
        or _plainest_model(knowledge, terms, measurement.problem)
        or Guess((low + high) / 2, ("The guess is the middle of the range.",))
    )
    value = min(max(found.value, low), high)
    if abs(value - found.value) < 1e-9:
        return Guess(value, found.assumptions)
    note = (
        f"That gives {found.value:.4g}, which the statements rule out, so the nearer end is taken."
    )
    return Guess(value, (*found.assumptions, note))


def _wald_ratio(knowledge: Knowledge, terms: Sequence[Term]) -> Guess | None:
    network = knowledge.network
    if len(terms) != 2 or not network.noises or terms[0].weight != -terms[1].weight:
        return None
    first, second = terms[0].probability, terms[1].probability
    if first.given or second.given or first.events != second.events or len(first.events) != 1:
        return None
    if len(first.do) != 1 or len(second.do) != 1 or first.do[0].variable != second.do[0].variable:
        return None
    treated, outcome, graph = seen(first.do[0]), first.events[0], network.model.graph
    if network.sizes[network.index[treated.variable]] != 2 or outcome.world:
        return None
    causes = graph.ancestors(treated.variable) - {treated.variable, outcome.variable}
    for name in reversed(graph.order):
        if name not in causes or name not in network.index:
            continue
        states = network.states[network.index[name]]
        if len(states) != 2 or not is_instrument(graph, name, treated.variable, outcome.variable):
            continue
        values = [
            _implied(knowledge, Probability((event,), (Event(name, state),)))
            for event in (outcome, treated)
            for state in states
        ]
        known = [value for value in values if value is not None]
        if len(known) == 4 and abs(known[3] - known[2]) > 1e-9:
            ratio = "({1} - {0}) / ({3} - {2})".format(*map(number, known))
            assumption = (
                f"The guess is the Wald ratio for the instrument {name}, {ratio}. It assumes that "
                f"the effect of {treated.variable} on {outcome.variable} does not vary with their "
                "hidden causes."
            )
            value = (known[1] - known[0]) / (known[3] - known[2])
            return Guess(terms[0].weight * value, (assumption,))
    return None


def _implied(knowledge: Knowledge, probability: Probability) -> float | None:
    """A value that may be fixed only because no probability is negative.

    So it is with an instrument, where cells that add up to 1 leave nothing for the others.
    """
    if (value := fixed_value(knowledge, probability)) is not None:
        return value
    try:
        found = measure(knowledge, [Term(1.0, probability)], budget=0)
    except ImpossibleEvidence:
        return None
    return found.low if found.is_exact else None


def _mediation_formula(knowledge: Knowledge, effect: Quantity) -> Guess | None:
    if not isinstance(effect, Effect) or effect.kind not in ("nde", "nie"):
        return None
    network, model = knowledge.network, knowledge.network.model
    choices = [[Event(name, state) for state in model.states(name)] for name in effect.mediators]
    if not 0 < prod(map(len, choices)) <= _MAX_MEDIATOR_STATES:
        return None
    treatment = network.index[effect.treatment.variable]
    if network.parents[treatment] or treatment in network.noises:
        return None
    treated, untreated = seen(effect.treatment), seen(effect.baseline)
    direct, indirect = (treated, untreated) if effect.kind == "nde" else (untreated, treated)
    total = 0.0
    for mediators in product(*choices):
        for sign, acting, passing in ((1, direct, indirect), (-1, untreated, untreated)):
            share = fixed_value(knowledge, Probability(mediators, (passing,)))
            rate = fixed_value(knowledge, Probability((effect.outcome,), (acting, *mediators)))
            if share is None or rate is None:
                return None
            total += sign * share * rate
    assumption = (
        f"The guess is the mediation formula. It assumes that {', '.join(effect.mediators)} and "
        f"{effect.outcome.variable} have no common cause but {treated.variable}."
    )
    return Guess(total, (assumption,))


def _plainest_model(
    knowledge: Knowledge, terms: Sequence[Term], problem: Problem | None
) -> Guess | None:
    """The value in a model that fits with no confounding, even odds and monotone responses."""
    if problem is None:
        return None
    assumptions = []
    network = knowledge.network
    if confounded := [v for v in _variables(problem) if v in network.noises]:
        try:
            simpler = Knowledge(network.unconfounded(), knowledge.statements)
            unconfounded = Problem(simpler, terms)
            fits = unconfounded.point is not None
        except (Infeasible, ImpossibleEvidence, TooLarge):
            fits = False
        if fits:
            problem = unconfounded
            spared = _list(network, confounded)
            assumptions.append(f"The guess assumes that hidden causes do not confound {spared}.")
    if problem.point is None:
        return None
    unknowns, point = problem.unknowns, problem.point
    meanings = [unknowns.meanings[unknown] for unknown in problem.asked]
    open_rows = sorted({m[0][0][0] for m in meanings if len(m) == 1})
    coupled = sorted({v for m in meanings for (v, _), _ in m if sum(r[0] == v for r, _ in m) > 1})
    if open_rows:
        assumptions.append(
            f"The guess takes the unstated probabilities of {_list(network, open_rows)} to be "
            "about as even as the statements allow."
        )
    if coupled:
        monotone = {u: _monotone(unknowns, unknowns.meanings[u], point) for u in point}
        nearest, failed = find_point(problem.program, monotone, shake=False)
        if not failed:
            point = nearest
            exactly = all(abs(point[u] - monotone[u]) < 1e-6 for u in point)
            assumptions.append(
                f"The guess assumes monotonicity{'' if exactly else ', as far as that fits'}: a "
                f"change that makes a state of {_list(network, coupled)} likelier overall never "
                "undoes it in a single case."
            )
    return Guess(
        problem.at(point), tuple(assumptions) or ("The guess is the value in one model that fits.",)
    )


def _monotone(unknowns: Unknowns, responses: Responses, point: Point) -> float:
    """The joint probability if each variable reads all its responses off one uniform draw."""
    total = 1.0
    for _, own in groupby(responses, key=lambda response: response[0][0]):
        start, stop = 0.0, 1.0
        for row, state in own:
            below = sum(unknowns.margin((row, lower), point) for lower in range(state))
            start, stop = max(start, below), min(stop, below + unknowns.margin((row, state), point))
        total *= max(stop - start, 0.0)
    return total


def _variables(problem: Problem) -> list[int]:
    meanings = problem.unknowns.meanings
    involved = {variable for u in problem.asked for (variable, _), _ in meanings[u]}
    noises = problem.knowledge.network.noises
    shared = set().union(*(noises.get(variable, ()) for variable in involved))
    return sorted(involved.union(v for v in noises if not shared.isdisjoint(noises[v])))


def _list(network: Network, variables: Sequence[int]) -> str:
    return names([network.names[variable] for variable in variables])
