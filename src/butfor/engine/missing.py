"""Which unstated probability would narrow a range most."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from butfor.engine.algebra.program import Infeasible
from butfor.engine.identification import blanket
from butfor.engine.knowledge import Knowledge
from butfor.engine.measure import Problem, fixed_value, measure
from butfor.engine.posterior import ImpossibleEvidence
from butfor.engine.terms import Term, variables_in
from butfor.model.events import Setting
from butfor.model.notation import write_query
from butfor.model.query import Probability
from butfor.model.statements import Number, Stated

_MOST_TRIED = 10
_MOST_UNKNOWNS = 60
_BUDGET = 2_000


def most_missed(knowledge: Knowledge, terms: Sequence[Term], problem: Problem | None) -> str | None:
    """Tries each candidate at the quartiles of what it could be, and compares the mean widths.

    One that could be observed is preferred, if any such helps, to one that needs an experiment; and
    that to one that spans two worlds, which no study could supply. With very many unknowns, the one
    nearest the outcome is named untried.
    """
    if problem is None:
        return next(map(write_query, _observable(knowledge, terms, None)), None)
    own = [term.probability for term in terms] if len(terms) == 1 else []
    observable = list(islice(_observable(knowledge, terms, problem), _MOST_TRIED))
    meanings = [problem.unknowns.meanings[unknown] for unknown in sorted(problem.bearing)]
    hidden = [_as_done(problem.unknowns.as_probability(m)) for m in sorted(meanings, key=len)]
    hidden = [candidate for candidate in hidden if candidate not in observable][:_MOST_TRIED]
    if len(meanings) > _MOST_UNKNOWNS:
        return write_query((observable + hidden)[0])
    experimental = [candidate for candidate in hidden if len(candidate.events) == 1]
    width = _width(knowledge, terms)
    imagines = any(e.world for _, each in terms for e in each.events + each.given)
    spanning = hidden[len(experimental) :] if imagines or not observable else []
    for candidates in (observable, experimental, spanning):
        others = [candidate for candidate in candidates if candidate not in own] or candidates
        widths = [round(_width_given(knowledge, terms, other, width), 9) for other in others]
        if widths and min(widths) < width - 1e-6:
            return write_query(others[widths.index(min(widths))])
    return next(map(write_query, observable + hidden), None)


def _as_done(probability: Probability) -> Probability:
    """`P(y | do(x))` for `P(y[x])`, as that names the experiment."""
    event, *others = probability.events
    settings = tuple(part for part in event.world if isinstance(part, Setting))
    if others or settings != event.world:
        return probability
    return Probability((replace(event, world=()),), do=settings)


def _observable(
    knowledge: Knowledge, terms: Sequence[Term], problem: Problem | None
) -> Iterator[Probability]:
    network = knowledge.network
    named = variables_in(term.probability for term in terms)
    variables = upstream = network.ancestors(network.index[name] for name in named)
    if problem is not None:
        rows = {row for u in problem.bearing for row, _ in problem.unknowns.meanings[u]}
        variables = {variable for variable, _ in rows}
        upstream |= network.ancestors(variables)
    for variable in sorted(variables, reverse=True):
        if knowledge.tables.is_complete(variable):
            continue
        confounded = variable in network.noises
        given = blanket(network, variable, upstream) if confounded else network.parents[variable]
        if any(network.names[other] in network.model.stateless for other in given):
            continue
        for causes in islice(product(*(reversed(range(network.sizes[v])) for v in given)), 256):
            if not confounded and problem is not None and (variable, causes) not in rows:
                continue
            for state in range(1, network.sizes[variable]):
                conditions = tuple(map(network.event, given, causes))
                candidate = Probability((network.event(variable, state),), conditions)
                if not confounded and knowledge.tables.row(variable, causes):
                    continue
                if not confounded or fixed_value(knowledge, candidate) is None:
                    yield candidate


def _width(knowledge: Knowledge, terms: Sequence[Term]) -> float:
    measurement = measure(knowledge, terms, _BUDGET)
    return measurement.high - measurement.low


def _width_given(
    knowledge: Knowledge, terms: Sequence[Term], candidate: Probability, otherwise: float
) -> float:
    try:
        span = measure(knowledge, [Term(1.0, candidate)], _BUDGET)
    except ImpossibleEvidence:
        return otherwise
    widths = []
    for share in (0.25, 0.75):
        stated = Stated(candidate, Number(span.low + share * (span.high - span.low)))
        try:
            informed = Knowledge(knowledge.network, [*knowledge.statements, stated])
            widths.append(_width(informed, terms))
        except (Infeasible, ImpossibleEvidence):
            continue
    return sum(widths) / len(widths) if widths else otherwise
