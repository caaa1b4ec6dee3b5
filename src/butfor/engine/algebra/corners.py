"""Exact extremes, where they must lie at corners.

Suppose the unknowns fall into groups, each confined to a small polytope of its own, and a fraction
is linear above and below in each group. Its value anywhere is then a weighted mean of its values
at combinations of vertices, so trying those finds both extremes.
"""

from __future__ import annotations

from itertools import combinations
from math import comb, prod

import numpy as np
from numpy.typing import NDArray

from butfor.engine.algebra.polynomial import Point, Polynomial
from butfor.engine.algebra.program import Fraction, Program

_MAX_BASES = 1_000
_MAX_CORNERS = 1 << 16
_MAX_WORK = 1 << 25

Array = NDArray[np.float64]


def corner_extremes(
    program: Program, fraction: Fraction
) -> tuple[tuple[float, Point], tuple[float, Point]] | None:
    """The least and greatest value, each with its point; None if corners do not settle them."""
    if not program.is_linear:
        return None
    parts = Program(program.equations, program.inequalities, box=program.box).parts()
    loose = sorted(fraction.unknowns.difference(*(part.box for part in parts)))
    parts += [Program(box={unknown: program.limits(unknown)}) for unknown in loose]
    group = {unknown: index for index, part in enumerate(parts) for unknown in part.box}
    monomials = [*fraction.top.terms, *fraction.bottom.terms]
    if len(parts) > 16 or any(len({group[u] for u in m}) < len(m) for m in monomials):
        return None
    vertex_sets = []
    for part in parts:
        if (vertices := _vertices(part)) is None:
            return None
        vertex_sets.append(vertices)
    shape = [len(vertices) for vertices in vertex_sets]
    if prod(shape) > min(_MAX_CORNERS, _MAX_WORK // len(monomials)):
        return None

    grid = {}
    for axis, (part, vertices) in enumerate(zip(parts, vertex_sets, strict=True)):
        along = [-1 if other == axis else 1 for other in range(len(shape))]
        for unknown, values in zip(part.box, vertices.T, strict=True):
            grid[unknown] = values.reshape(along)
    top, _ = _on_grid(fraction.top, grid, shape)
    bottom, bulk = _on_grid(fraction.bottom, grid, shape)
    defined = bottom > 1e-12 * bulk
    if not defined.any():
        return None
    ratios = np.divide(top, bottom, out=np.full(shape, np.nan), where=defined)

    def corner(flat_index: np.intp) -> tuple[float, Point]:
        index = np.unravel_index(flat_index, shape)
        point = {u: float(values.flat[index[group[u]]]) for u, values in grid.items()}
        return float(ratios[index]), point

    return corner(np.nanargmin(ratios)), corner(np.nanargmax(ratios))


def _on_grid(
    polynomial: Polynomial, grid: dict[int, Array], shape: list[int]
) -> tuple[Array, Array]:
    """The values, and the size of the terms that were added up to get them."""
    total, bulk = np.zeros(shape), np.zeros(shape)
    for monomial, coefficient in polynomial.terms.items():
        term = prod((grid[unknown] for unknown in monomial), start=np.array(coefficient))
        total += term
        bulk += abs(term)
    return total, bulk


def _vertices(part: Program) -> Array | None:
    """Every vertex of a polytope, by trying each choice of faces that could meet in one."""
    unknowns = list(part.box)
    low, high = np.array(list(part.box.values())).T
    if not part.equations and not part.inequalities:
        return np.array([low, high])
    columns = [*((unknown,) for unknown in unknowns), ()]
    stated = [[p.terms.get(m, 0.0) for m in columns] for p in (*part.equations, *part.inequalities)]
    identity = np.eye(len(unknowns))
    faces = np.vstack(
        [stated, np.column_stack([identity, -low]), np.column_stack([-identity, high])]
    )
    faces /= abs(faces[:, :-1]).max(axis=1, keepdims=True)
    held, free = len(part.equations), len(unknowns) - len(part.equations)
    if free < 0 or comb(len(faces) - held, free) > _MAX_BASES:
        return None
    choices = [(*range(held), *rest) for rest in combinations(range(held, len(faces)), free)]
    systems = faces[np.array(choices)]
    systems = systems[abs(np.linalg.det(systems[:, :, :-1])) > 1e-14]
    points = np.linalg.solve(systems[:, :, :-1], -systems[:, :, -1:])[:, :, 0]
    inside = (points @ faces[:, :-1].T + faces[:, -1] >= -1e-10).all(axis=1)
    distinct = sorted(set(map(tuple, points[inside].clip(low, high).round(14).tolist())))
    return np.array(distinct) if distinct else None
