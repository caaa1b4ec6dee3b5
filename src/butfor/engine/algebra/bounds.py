"""The range of a sum of fractions over the points of a program, by the cheapest sound method."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import inf

from butfor.engine.algebra.corners import corner_extremes
from butfor.engine.algebra.points import find_point
from butfor.engine.algebra.polynomial import Point, Polynomial
from butfor.engine.algebra.program import TINY, Fraction, Infeasible, Program, TooLarge
from butfor.engine.algebra.search import BUDGET, GAP, Search
from butfor.engine.partition import linked_groups

_ONE = Polynomial.of(1.0)


@dataclass(frozen=True)
class Range:
    """Sound limits, how they were found, and the points that come nearest to each."""

    low: float
    high: float
    sharp: bool = True
    methods: tuple[str, ...] = ()
    lowest: Point = field(default_factory=dict)
    highest: Point = field(default_factory=dict)

    def __add__(self, other: Range) -> Range:
        return Range(
            self.low + other.low,
            self.high + other.high,
            self.sharp and other.sharp,
            tuple(dict.fromkeys(self.methods + other.methods)),
            self.lowest | other.lowest,
            self.highest | other.highest,
        )


def witness(program: Program, start: Point, budget: int = BUDGET) -> Point | None:
    """A point that fits, or None if undecided. Raises Infeasible if there is provably none."""
    point, failed = find_point(program, start)
    decided = True
    for part in failed:
        found = _settle(part, budget)
        point.update(found or {})
        decided = decided and found is not None
    return point if decided else None


def _settle(part: Program, budget: int) -> Point | None:
    """Asks how far above zero the conditions can all be: this finds a point, or rules all out."""
    key = min([0, *part.unknowns]) - 1
    margin = Polynomial.unknown(key)
    # Nonlinear conditions would hide that the rest is linear. They are still checked at the point.
    conditions = [p for p in part.positives if p.degree <= 1 or not part.is_linear]
    program = part.also(inequalities=[*(p - margin for p in conditions), 1 - margin])
    fraction = Fraction(-margin, _ONE, -1.0, 0.0)
    try:
        end = Search(program, fraction, budget).minimise(fraction, None, gap=2.0)
    except TooLarge:
        return None
    if end.point is None and end.bound > -TINY:
        raise Infeasible
    return end.point and {unknown: end.point[unknown] for unknown in part.unknowns}


def bound(
    program: Program, fractions: Sequence[Fraction], known: Point | None, budget: int = BUDGET
) -> Range:
    """`known` is a point that fits. Without one, no bound is called sharp."""
    parts = Program(program.equations, program.inequalities, box=program.box).parts()
    pieces: list[Program | Fraction] = [*parts, *fractions]
    total = Range(0.0, 0.0, sharp=known is not None)
    for group in linked_groups(pieces, lambda piece: piece.unknowns):
        summands = [piece for piece in group if isinstance(piece, Fraction)]
        if not summands:
            continue
        own = [piece for piece in group if isinstance(piece, Program)]
        unknowns = set().union(*(piece.unknowns for piece in group))
        elsewhere = {u: value for u, value in (known or {}).items() if u not in unknowns}
        positives = [p.substitute(elsewhere) for p in program.positives if p.unknowns & unknowns]
        local = Program(
            [p for part in own for p in part.equations],
            [p for part in own for p in part.inequalities],
            [p.normalised() for p in positives],
            {unknown: program.limits(unknown) for unknown in unknowns},
        )
        start = None if known is None else {unknown: known[unknown] for unknown in unknowns}
        total += _bound_sum(local, summands, start, budget)
    return total


def _bound_one(program: Program, fraction: Fraction, known: Point | None, budget: int) -> Range:
    if corners := corner_extremes(program, fraction):
        (low, lowest), (high, highest) = corners
        # Corners beyond the fraction's own limits mean that the program is missing constraints.
        sharp = fraction.least - GAP <= low and high <= fraction.most + GAP
        low, high = (min(max(end, fraction.least), fraction.most) for end in (low, high))
        return Range(low, high, sharp, ("trying every corner",), lowest, highest)
    try:
        search = Search(program, fraction, budget)
    except TooLarge:
        return Range(fraction.least, fraction.most, sharp=False)
    bottom, top = search.minimise(fraction, known), search.minimise(-fraction, known)
    if inf in (bottom.bound, top.bound):
        raise Infeasible
    method = "linear programming" if search.is_linear else "branch and bound"
    sharp = bottom.sharp and top.sharp
    return Range(bottom.bound, -top.bound, sharp, (method,), bottom.point or {}, top.point or {})


def _bound_sum(
    program: Program, fractions: list[Fraction], known: Point | None, budget: int
) -> Range:
    if len(fractions) == 1:
        return _bound_one(program, fractions[0], known, budget)
    # Over different denominators the extremes need not lie at corners. Each ratio becomes a new
    # unknown, tied to it by an equation and confined to the range that it has alone.
    apart = [_bound_one(program, fraction, known, budget // 4) for fraction in fractions]
    loose = replace(sum(apart[1:], start=apart[0]), sharp=False, lowest={}, highest={})
    total, ties, start = Polynomial.of(0.0), [], dict(known or {})
    for index, (fraction, alone) in enumerate(zip(fractions, apart, strict=True), start=1):
        if constant := fraction.bottom.constant:
            total += fraction.top * (1 / constant)
            continue
        width = max(alone.high - alone.low, 1e-9)
        ratio = Polynomial.unknown(-index) * width + alone.low
        total += ratio
        ties.append(fraction.top - ratio * fraction.bottom)
        if known is not None:
            start[-index] = (fraction.at(known) - alone.low) / width
    whole = Fraction(total, _ONE, loose.low, loose.high)
    try:
        search = Search(program.also(equations=ties), whole, budget)
    except TooLarge:
        return loose

    def value_at(point: Point) -> float:
        return sum(fraction.at(point) for fraction in fractions)

    fitting = None if known is None else start
    bottom = search.minimise(whole, fitting, value_at)
    top = search.minimise(-whole, fitting, lambda point: -value_at(point))
    if inf in (bottom.bound, top.bound):
        raise Infeasible
    sharp, methods = bottom.sharp and top.sharp, ("branch and bound",)
    return Range(bottom.bound, -top.bound, sharp, methods, bottom.point or {}, top.point or {})
