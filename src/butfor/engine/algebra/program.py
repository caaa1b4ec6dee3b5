"""Polynomial constraints, and what follows from them by linear algebra alone."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod

from butfor.engine.algebra.polynomial import Monomial, Point, Polynomial
from butfor.engine.partition import linked_groups

NOISE = 1e-7
"""An equation that the others imply to within this is taken to repeat them."""

TINY = 1e-11
"""Values closer than this are the same value."""

UNIT = (0.0, 1.0)

_MAX_REDUCTION = 3_000_000


class Infeasible(Exception):
    """No point meets the constraints."""


class TooLarge(Exception):
    """A step would pass its budget. The caller falls back on something cheaper and looser."""


@dataclass
class Allowance:
    """Steps of algebra left to spend. A step is about one product of two terms."""

    steps: int

    def spend(self, steps: int) -> None:
        if steps > self.steps:
            raise TooLarge
        self.steps -= steps


@dataclass(frozen=True)
class Program:
    """Polynomials that must be zero, at least zero, and above zero, each on a scale of about 1.

    An unknown lies in its entry of `box`, or else between 0 and 1. Those in `fixed` have been
    substituted away.
    """

    equations: Sequence[Polynomial] = ()
    inequalities: Sequence[Polynomial] = ()
    positives: Sequence[Polynomial] = ()
    box: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    fixed: Mapping[int, float] = field(default_factory=dict)

    @cached_property
    def unknowns(self) -> set[int]:
        polynomials = (*self.equations, *self.inequalities, *self.positives)
        return set(self.box).union(*(p.unknowns for p in polynomials))

    @property
    def is_linear(self) -> bool:
        return all(p.degree <= 1 for p in (*self.equations, *self.inequalities))

    def limits(self, unknown: int) -> tuple[float, float]:
        return self.box.get(unknown, UNIT)

    def also(
        self,
        equations: Iterable[Polynomial] = (),
        inequalities: Iterable[Polynomial] = (),
        positives: Iterable[Polynomial] = (),
    ) -> Program:
        return replace(
            self,
            equations=(*self.equations, *equations),
            inequalities=(*self.inequalities, *inequalities),
            positives=(*self.positives, *positives),
        )

    def parts(self) -> list[Program]:
        """Programs with no unknown in common, which together hold every constraint."""
        kinds = (self.equations, self.inequalities, self.positives)
        tagged = [(kind, p) for kind, polynomials in enumerate(kinds) for p in polynomials]
        parts = []
        for group in linked_groups(tagged, lambda item: item[1].unknowns):
            zero, signed, positive = ([p for k, p in group if k == kind] for kind in range(3))
            unknowns = set().union(*(p.unknowns for _, p in group))
            box = {unknown: self.limits(unknown) for unknown in sorted(unknowns)}
            parts.append(Program(zero, signed, positive, box))
        return parts

    def simplified(self) -> Program:
        """The same points, with every unknown that linear algebra determines moved to `fixed`.

        Each monomial is treated as an unknown of its own. Fixing one unknown makes more of the
        equations linear, so this repeats until nothing new is fixed.
        """
        fixed, box = dict(self.fixed), dict(self.box)
        equations, inequalities = self.equations, self.inequalities
        while True:
            equations = [p for p in (_rescaled(p, fixed) for p in equations) if _says_something(p)]
            span = Span(equations)
            found = dict(filter(None, map(_solved, span.rows.items())))
            if not found:
                inequalities = _tighten(box, (p.substitute(fixed) for p in inequalities))
                found = {u: low for u, (low, high) in box.items() if high - low <= TINY}
            if not found:
                break
            for unknown, value in found.items():
                low, high = box.pop(unknown, UNIT)
                if not low - NOISE <= value <= high + NOISE:
                    raise Infeasible
                fixed[unknown] = min(max(value, low), high)
        positives = []
        for original in self.positives:
            positive = original.substitute(fixed)
            if positive.constant is None:
                positives.append(positive.normalised())
            elif positive.constant <= 0:
                raise Infeasible
        return Program([*span.rows.values(), *span.unreduced], inequalities, positives, box, fixed)


class Span:
    """The linear combinations of some equations, in reduced row echelon form."""

    def __init__(self, equations: Iterable[Polynomial]) -> None:
        self.rows: dict[Monomial, Polynomial] = {}
        self.unreduced: list[Polynomial] = []
        """Equations that came after the work limit was reached."""
        work = 0
        for equation in equations:
            if work > _MAX_REDUCTION:
                self.unreduced.append(equation)
                continue
            work += sum(len(self.rows[m].terms) for m in equation.terms if m in self.rows)
            row = self.reduce(equation)
            if not _says_something(row):
                continue
            size, pivot = max([(0.0, ()), *((abs(c), m) for m, c in row.terms.items() if m)])
            if size < NOISE:
                raise Infeasible
            row = row * (1 / row.terms[pivot])
            for other, earlier in self.rows.items():
                if pivot in earlier.terms:
                    self.rows[other] = _without(earlier, pivot, row)
                    work += len(row.terms)
            self.rows[pivot] = row

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        """A polynomial equal to this one wherever the equations hold; the same for all such."""
        for pivot in [m for m in polynomial.terms if m in self.rows]:
            if pivot in polynomial.terms:
                polynomial = _without(polynomial, pivot, self.rows[pivot])
        return polynomial


def _without(polynomial: Polynomial, pivot: Monomial, row: Polynomial) -> Polynomial:
    terms = polynomial.terms.copy()
    multiple = terms.pop(pivot)
    for monomial, coefficient in row.terms.items():
        if monomial != pivot:
            change = multiple * coefficient
            value = terms.get(monomial, 0.0) - change
            if abs(value) > TINY * abs(change):
                terms[monomial] = value
            else:
                terms.pop(monomial, None)
    return Polynomial(terms)


def _says_something(equation: Polynomial) -> bool:
    return equation.magnitude > NOISE


def _rescaled(equation: Polynomial, fixed: Point) -> Polynomial:
    """Substitutes, and scales up an equation about a rare event so that it is not lost as noise."""
    if fixed.keys().isdisjoint(equation.unknowns):
        return equation
    terms = equation.substituted_terms(fixed)
    shrinkage = max(abs(c) for _, c in terms) / equation.magnitude
    return Polynomial.collect(terms) * (1 / max(shrinkage, 1e-3))


def _solved(row: tuple[Monomial, Polynomial]) -> tuple[int, float] | None:
    pivot, equation = row
    if len(pivot) > 1 or sum(abs(c) for m, c in equation.terms.items() if m and m != pivot) > TINY:
        return None
    return pivot[0], 0.0 - equation.terms.get((), 0.0)


def _tighten(
    box: dict[int, tuple[float, float]], inequalities: Iterable[Polynomial]
) -> list[Polynomial]:
    """Moves limits on one unknown into the box, and returns the inequalities that still matter."""
    rest = []
    for inequality in inequalities:
        monomials = [m for m in inequality.terms if m]
        if len(monomials) != 1 or len(monomials[0]) != 1:
            rest.append(inequality)
            continue
        (unknown,), slope = monomials[0], inequality.terms[monomials[0]]
        offset = inequality.terms.get((), 0.0)
        low, high = box.get(unknown, UNIT)
        if offset + max(slope * low, slope * high) < -NOISE:
            raise Infeasible
        if abs(slope) > NOISE:
            limit = min(max(-offset / slope, low), high)
            box[unknown] = (limit, high) if slope > 0 else (low, limit)
    open_ = []
    for inequality in rest:
        least, most = interval(inequality, box)
        if most < -NOISE:
            raise Infeasible
        if least < -TINY and inequality.constant is None:
            open_.append(inequality)
    return open_


def interval(polynomial: Polynomial, box: Mapping[int, tuple[float, float]]) -> tuple[float, float]:
    """Limits on a polynomial, term by term."""
    least = most = 0.0
    for monomial, coefficient in polynomial.terms.items():
        low = coefficient * prod([box.get(unknown, UNIT)[0] for unknown in monomial])
        high = coefficient * prod([box.get(unknown, UNIT)[1] for unknown in monomial])
        least += min(low, high)
        most += max(low, high)
    return least, most


@dataclass(frozen=True)
class Fraction:
    """A ratio that is known to lie between `least` and `most` wherever it is defined."""

    top: Polynomial
    bottom: Polynomial
    least: float = 0.0
    most: float = 1.0

    @cached_property
    def unknowns(self) -> set[int]:
        return self.top.unknowns | self.bottom.unknowns

    def __neg__(self) -> Fraction:
        return Fraction(-self.top, self.bottom, -self.most, -self.least)

    def at(self, point: Mapping[int, float]) -> float:
        return self.top.at(point) / self.bottom.at(point)

    def substitute(self, values: Mapping[int, float]) -> Fraction:
        top, bottom = self.top.substitute(values), self.bottom.substitute(values)
        scale = 1 / (bottom.magnitude or 1.0)
        return Fraction(top * scale, bottom * scale, self.least, self.most)

    def value(self, span: Span) -> float | None:
        """The one value that the equations leave, if the top is then a multiple of the bottom."""
        top, bottom = span.reduce(self.top), span.reduce(self.bottom)
        if bottom.magnitude < TINY:
            return None
        _, lead = max((abs(c), m) for m, c in bottom.terms.items())
        ratio = top.terms.get(lead, 0.0) / bottom.terms[lead]
        if (top - bottom * ratio).magnitude > TINY * min(bottom.magnitude, self.top.magnitude):
            return None
        return min(max(ratio, self.least), self.most)


def combined(fractions: Iterable[Fraction]) -> list[Fraction]:
    """The same sum, with fractions over the same denominator added up."""
    sums: list[Fraction] = []
    for new in fractions:
        for index, old in enumerate(sums):
            if not (old.bottom - new.bottom).terms:
                least, most = old.least + new.least, old.most + new.most
                sums[index] = Fraction(old.top + new.top, old.bottom, least, most)
                break
        else:
            sums.append(new)
    return sums
