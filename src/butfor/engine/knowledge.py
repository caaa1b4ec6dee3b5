"""What a set of statements, taken at face value, says about the unknowns."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

from butfor.engine.algebra.bounds import witness
from butfor.engine.algebra.polynomial import Point, Polynomial
from butfor.engine.algebra.program import Allowance, Infeasible, Program, Span, TooLarge
from butfor.engine.expansion import Expander
from butfor.engine.network import Network
from butfor.engine.posterior import ImpossibleEvidence, posterior
from butfor.engine.tables import Tables, meaning
from butfor.engine.terms import Term, complement, identity, variables_in
from butfor.engine.unknowns import Clique, Unknowns
from butfor.errors import LimitError
from butfor.model.query import Probability
from butfor.model.statements import Stated

SPARE_STEPS = 1_000
"""What each statement may spend, however much those before it took."""

_EMPTY = Program()
_RARE = 1e-4
"""A statement about a rarer event is scaled up to this, so that it is not taken for noise."""


class Knowledge:
    """Raises Infeasible if the statements provably cannot all hold."""

    def __init__(
        self, network: Network, statements: Sequence[Stated], allowance: Allowance | None = None
    ) -> None:
        self.network = network
        self.statements = statements
        self.tables = Tables(network, statements)
        self.unknowns = Unknowns(self.tables)
        self.program = _EMPTY
        self.constrained: set[int] = set()
        """The unknowns that statements are about."""
        self.cliques: set[Clique] = set()
        self.point: Point | None = {}
        """Values of the unknowns that fit, or None if none were found nor ruled out."""
        self.unused: list[Stated] = []
        """Statements too large to write out. Leaving one out can only widen an answer."""
        if self.tables.others:
            self._constrain(allowance)

    @cached_property
    def span(self) -> Span:
        return Span(self.program.equations)

    @cached_property
    def mentioned(self) -> set[str]:
        return variables_in(stated.probability for stated in self.statements)

    def looked_up(self, probability: Probability) -> float | None:
        """A probability that needs no algebra: it follows from tables, or is stated and unused."""
        value = posterior(self.tables, probability)
        if value is None and self.unused:
            return self._unused_values.get(identity(probability))
        return value

    @cached_property
    def _unused_values(self) -> dict[Hashable, float]:
        values: dict[Hashable, float] = {}
        for stated in self.unused:
            if stated.relation == "=":
                values[identity(stated.probability)] = stated.number.value
                if other := complement(stated.probability):
                    values[identity(other)] = 1 - stated.number.value
        return values

    def _constrain(self, allowance: Allowance | None) -> None:
        system = System(self.unknowns, allowance)
        for stated in self.tables.others:
            if not system.add(stated, stated.number.value):
                self.unused.append(stated)
        program = system.program()
        self.constrained = program.unknowns
        self.cliques, _ = self.unknowns.cliques(self.constrained)
        # Most unknowns are usually fixed by now, and cells written without them are much shorter.
        program = program.simplified()
        self.unknowns = self.unknowns.fork(program.fixed)
        if cells := self.unknowns.cells(self.cliques):
            program = program.also(inequalities=cells).simplified()
        self.program = program
        self.point = witness(program, self.unknowns.neutral(program.unknowns, {}))


class System:
    """Statements as polynomial constraints, with their denominators multiplied out."""

    def __init__(self, unknowns: Unknowns, allowance: Allowance | None) -> None:
        self.expander = Expander(unknowns, allowance)
        self.equations: list[Polynomial] = []
        self.inequalities: list[Polynomial] = []
        self.positives: list[Polynomial] = []

    def add(self, stated: Stated, value: Polynomial | float) -> bool:
        """Takes a statement to have a value: a number, or an unknown within its rounding.

        Returns False if the statement is too large to write out.
        """
        probability = meaning(self.expander.unknowns.network, stated.probability)
        allowance = self.expander.allowance
        allowance.steps = max(allowance.steps, SPARE_STEPS)
        try:
            fraction, conditions = self.expander.fraction([Term(1.0, probability)])
        except ImpossibleEvidence:
            raise Infeasible from None
        except (TooLarge, LimitError):
            return False
        excess = fraction.top - fraction.bottom * value
        if 0 < (size := max(fraction.top.magnitude, stated.number.value)) < _RARE:
            excess *= _RARE / size
        if stated.relation == "=":
            self.equations.append(excess)
        else:
            self.inequalities.append(excess if stated.relation == ">=" else -excess)
        if isinstance(value, Polynomial) and stated.relation == "=" and fraction.bottom.degree:
            # Implied by the equation, but linear, so a relaxation gets much more out of them.
            number = stated.number
            self.inequalities += [
                fraction.top - fraction.bottom * (number.value - number.slack),
                fraction.bottom * (number.value + number.slack) - fraction.top,
            ]
        self.positives += conditions
        return True

    def program(self) -> Program:
        return Program(self.equations, self.inequalities, distinct(self.positives))


def distinct(polynomials: Iterable[Polynomial]) -> list[Polynomial]:
    return list({frozenset(p.terms.items()): p for p in polynomials}.values())
