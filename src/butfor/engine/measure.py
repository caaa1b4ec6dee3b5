"""The value or range of a sum of probabilities, by the cheapest route that settles it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from math import inf

from butfor.engine.algebra.bounds import Range, bound, witness
from butfor.engine.algebra.polynomial import Point, Polynomial
from butfor.engine.algebra.program import Fraction, Infeasible, Program, TooLarge, combined
from butfor.engine.algebra.search import BUDGET
from butfor.engine.expansion import Expander
from butfor.engine.knowledge import Knowledge, distinct
from butfor.engine.posterior import ImpossibleEvidence
from butfor.engine.tables import Row, meaning
from butfor.engine.terms import Term, variables_in
from butfor.errors import LimitError
from butfor.model.query import Probability

TIE = 1e-10
"""Numbers that differ by less than this share of their size are equal."""

_MAX_IDENTIFIED = 100


class Problem:
    """A sum of probabilities as `offset` plus `fractions` of the unknowns that remain."""

    def __init__(self, knowledge: Knowledge, terms: Sequence[Term]) -> None:
        self.knowledge = knowledge
        self.unknowns = knowledge.unknowns.fork(knowledge.program.fixed)
        self.expander = Expander(self.unknowns)
        self.offset = 0.0
        self.conditions: list[Polynomial] = []
        self.fractions: list[Fraction] = []
        open_terms: dict[object, list[Term]] = {}
        for term in terms:
            fraction, conditions = self.expander.fraction([term])
            self.conditions += conditions
            if not self._absorb(fraction):
                probability = term.probability
                open_terms.setdefault((probability.given, probability.do), []).append(term)
        sums = combined(self.expander.fraction(group)[0] for group in open_terms.values())
        self.fractions = [fraction for fraction in sums if not self._absorb(fraction)]

    def _absorb(self, fraction: Fraction) -> bool:
        value = fraction.value(self.knowledge.span)
        self.offset += value or 0.0
        return value is not None

    @property
    def asked(self) -> set[int]:
        return set().union(*(fraction.unknowns for fraction in self.fractions))

    @cached_property
    def _setting(self) -> tuple[Program, set[Row]]:
        knowledge = self.knowledge
        asked = self.asked.union(*(condition.unknowns for condition in self.conditions))
        cliques, loose = self.unknowns.cliques(knowledge.constrained | asked)
        cells = self.unknowns.cells(cliques - knowledge.cliques)
        program = knowledge.program.also(inequalities=cells, positives=distinct(self.conditions))
        box = dict.fromkeys(asked, (0.0, 1.0)) | dict(program.box)
        return replace(program, box=box).simplified(), loose

    @property
    def program(self) -> Program:
        """The constraints on every unknown that the statements or the query involve."""
        return self._setting[0]

    @cached_property
    def point(self) -> Point | None:
        """A point that fits, and at which the query is defined. Raises if there can be none."""
        start = self.unknowns.neutral(self.program.unknowns, self.knowledge.point or {})
        return witness(self.program, start)

    def check_defined(self) -> None:
        if not self.conditions:
            return
        # Conditions that the statements already need to be possible cost nothing more.
        required = self.knowledge.program.positives
        if len(distinct([*required, *self.conditions])) > len(distinct(required)):
            _ = self.point

    def at(self, point: Point) -> float:
        values = {**self.program.fixed, **point}
        return self.offset + sum(fraction.at(values) for fraction in self.fractions)

    def range(self, budget: int) -> Range:
        fractions = [fraction.substitute(self.program.fixed) for fraction in self.fractions]
        if any(not fraction.bottom.terms for fraction in fractions):
            raise Infeasible
        limits = bound(self.program, combined(fractions), self.point, budget)
        return limits + Range(self.offset, self.offset, self._is_faithful())

    @cached_property
    def bearing(self) -> set[int]:
        """The unknowns that the sum depends on, and those that constraints link to them."""
        program = self.program
        asked = self.asked.difference(program.fixed)
        parts = Program(program.equations, program.inequalities).parts()
        return asked.union(*(part.unknowns for part in parts if part.unknowns & asked))

    def _is_faithful(self) -> bool:
        """Whether every point of the program, where it bears on the query, is a real model."""
        meanings, loose = self.unknowns.meanings, self._setting[1]
        return not self.knowledge.unused and not (
            loose and any(row in loose for u in self.bearing for row, _ in meanings[u])
        )


@dataclass(frozen=True)
class Measurement:
    low: float
    high: float
    noise: float = TIE
    """How far floating-point error may have moved either end."""
    limits: Range | None = None
    problem: Problem | None = None

    @property
    def is_exact(self) -> bool:
        return self.low == self.high


def measure(knowledge: Knowledge, terms: Sequence[Term], budget: int = BUDGET) -> Measurement:
    """Raises ImpossibleEvidence if no model that fits lets the conditions occur."""
    total = size = 0.0
    for weight, probability in terms:
        if (value := knowledge.looked_up(probability)) is None:
            break
        total, size = total + weight * value, max(size, value)
    else:
        return Measurement(total, total, TIE * size)
    try:
        return _with_unknowns(knowledge, terms, budget)
    except Infeasible:
        raise ImpossibleEvidence from None
    except TooLarge:
        if identified := _by_estimands(knowledge, terms):
            return identified
        limits = _tightened(knowledge, terms, Range(-inf, inf, False), 0.0)
        noise = TIE * limits.high if len(terms) == 1 else TIE
        high = limits.high if limits.high - limits.low > noise / 10 else limits.low
        return Measurement(limits.low, high, noise, limits)


def _with_unknowns(knowledge: Knowledge, terms: Sequence[Term], budget: int) -> Measurement:
    problem = Problem(knowledge, terms)
    # One probability may be tiny in earnest. A tiny difference of several is round-off.
    size = problem.offset + sum(fraction.top.magnitude for fraction in problem.fractions)
    noise = TIE * min(size, 1.0) if len(terms) == 1 else TIE
    if not problem.fractions:
        problem.check_defined()
        return Measurement(problem.offset, problem.offset, noise, problem=problem)
    # A linear program finds any value that is fixed. A nonlinear one would only close in on it.
    is_settled = knowledge.program.is_linear and not knowledge.unused
    if not is_settled and (identified := _by_estimands(knowledge, terms)):
        problem.check_defined()
        return identified
    limits = problem.range(budget)
    if not limits.sharp:
        limits = _tightened(knowledge, terms, limits, noise)
    if limits.high - limits.low <= noise / 10:
        value = (limits.low + limits.high) / 2
        return Measurement(value, value, noise, limits, problem)
    network = knowledge.network
    if network.blurred:
        named = knowledge.mentioned | variables_in(term.probability for term in terms)
        if network.blurred & network.ancestors(network.index[name] for name in named):
            limits = replace(limits, sharp=False)
    return Measurement(limits.low, limits.high, noise, limits, problem)


def _tightened(knowledge: Knowledge, terms: Sequence[Term], limits: Range, noise: float) -> Range:
    """The limits, narrowed by the bounds that need no search."""
    from butfor.engine.envelope import envelope
    from butfor.engine.frechet import frechet

    graph, lookup = knowledge.network.model.graph, partial(fixed_value, knowledge)
    for method, (least, most) in (
        ("giving each unknown its worst value in each case", envelope(knowledge, terms)),
        ("Fréchet's inequalities between the worlds", frechet(graph, terms, lookup)),
    ):
        if least > limits.low + noise or most < limits.high - noise:
            low, high = max(least, limits.low), min(most, limits.high)
            limits = replace(limits, low=low, high=high, methods=(*limits.methods, method))
    return limits


def _by_estimands(knowledge: Knowledge, terms: Sequence[Term]) -> Measurement | None:
    """The value, if each term has a formula in probabilities that are fixed and surely defined."""
    from butfor.engine.estimand import Unworkable
    from butfor.engine.identification import identify

    network = knowledge.network
    statements = (meaning(network, stated.probability) for stated in knowledge.tables.others)
    possible = {frozenset(statement.given) for statement in statements if not statement.do}

    @cache
    def lookup(term: Probability) -> float | None:
        given = frozenset(term.given)
        if not given or any(given <= condition for condition in possible):
            return fixed_value(knowledge, term)
        if (row := meaning(network, term)).do:
            return fixed_value(knowledge, row)
        chance = fixed_value(knowledge, Probability(term.given)) or 0.0
        return fixed_value(knowledge, term) if chance > TIE else None

    total = 0.0
    for weight, probability in terms:
        if len(network.model.graph.ancestors(*variables_in([probability]))) > _MAX_IDENTIFIED:
            return None
        if (estimand := identify(network.model, probability, knowledge.mentioned)) is None:
            return None
        try:
            total += weight * estimand.work_out(lookup).value
        except Unworkable:
            return None
    return Measurement(total, total, TIE * total if len(terms) == 1 else TIE)


def fixed_value(knowledge: Knowledge, probability: Probability) -> float | None:
    """A probability's value, if the statements fix it by algebra alone."""
    try:
        if (value := knowledge.looked_up(probability)) is not None:
            return value
        problem = Problem(knowledge, [Term(1.0, probability)])
    except (ImpossibleEvidence, TooLarge, LimitError):
        return None
    return None if problem.fractions else problem.offset
