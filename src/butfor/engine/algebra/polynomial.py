"""Sparse polynomials whose unknowns are numbered, and lie between 0 and 1."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import prod
from typing import TypeAlias

Monomial: TypeAlias = tuple[int, ...]
"""Unknowns in rising order, each repeated as often as its power. The empty one is the number 1."""

Point: TypeAlias = dict[int, float]

CANCELLED = 1e-13
"""A sum this small beside its parts is floating-point residue, and counts as zero."""


class Polynomial:
    """Immutable. Mixes with floats, so that NumPy can contract arrays that hold both."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, float]) -> None:
        self.terms = terms

    @staticmethod
    def of(value: Polynomial | float) -> Polynomial:
        if isinstance(value, Polynomial):
            return value
        return Polynomial({(): float(value)} if value else {})

    @staticmethod
    def unknown(number: int) -> Polynomial:
        return Polynomial({(number,): 1.0})

    @staticmethod
    def collect(terms: Iterable[tuple[Monomial, float]]) -> Polynomial:
        return Polynomial(_accumulate({}, terms))

    def __add__(self, other: Polynomial | float) -> Polynomial:
        if isinstance(other, Polynomial):
            return Polynomial(_accumulate(self.terms.copy(), other.terms.items()))
        return Polynomial(_accumulate(self.terms.copy(), [((), other)])) if other else self

    __radd__ = __add__

    def __mul__(self, other: Polynomial | float) -> Polynomial:
        if isinstance(other, Polynomial):
            return Polynomial.collect(
                (tuple(sorted(left + right)), a * b)
                for left, a in self.terms.items()
                for right, b in other.terms.items()
            )
        if other == 1:
            return self
        return Polynomial({m: c * other for m, c in self.terms.items()} if other else {})

    __rmul__ = __mul__

    def __neg__(self) -> Polynomial:
        return self * -1.0

    def __sub__(self, other: Polynomial | float) -> Polynomial:
        return self + -other

    def __rsub__(self, other: float) -> Polynomial:
        return -self + other

    def __repr__(self) -> str:
        return f"Polynomial({self.terms})"

    @property
    def constant(self) -> float | None:
        """The value, if it depends on no unknown."""
        if not self.terms:
            return 0.0
        return self.terms.get(()) if len(self.terms) == 1 else None

    @property
    def degree(self) -> int:
        return max(map(len, self.terms), default=0)

    @property
    def magnitude(self) -> float:
        return max(map(abs, self.terms.values()), default=0.0)

    @property
    def unknowns(self) -> set[int]:
        return set().union(*self.terms)

    def normalised(self) -> Polynomial:
        """The positive multiple whose largest coefficient is 1 or -1."""
        return self * (1 / self.magnitude) if self.terms else self

    def substitute(self, values: Mapping[int, float]) -> Polynomial:
        if not values or values.keys().isdisjoint(self.unknowns):
            return self
        return Polynomial.collect(self.substituted_terms(values))

    def substituted_terms(self, values: Mapping[int, float]) -> list[tuple[Monomial, float]]:
        """The terms with values put in, before like ones are collected."""
        terms = []
        for monomial, coefficient in self.terms.items():
            rest = []
            for unknown in monomial:
                if unknown in values:
                    coefficient *= values[unknown]
                else:
                    rest.append(unknown)
            terms.append((tuple(rest), coefficient))
        return terms

    def at(self, point: Mapping[int, float]) -> float:
        return sum(c * prod([point[unknown] for unknown in m]) for m, c in self.terms.items())


def _accumulate(
    total: dict[Monomial, float], terms: Iterable[tuple[Monomial, float]]
) -> dict[Monomial, float]:
    for monomial, coefficient in terms:
        if monomial in total:
            value = total[monomial] + coefficient
            if abs(value) > CANCELLED * abs(coefficient):
                total[monomial] = value
            else:
                del total[monomial]
        elif coefficient:
            total[monomial] = coefficient
    return total
