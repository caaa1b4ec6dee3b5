"""The columns to adjust for, as strata or as the terms of a regression."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.special import chdtri  # type: ignore[import-untyped]

from butfor.audit.columns import Codes, Column, Floats, Mask
from butfor.audit.linearised import Rows
from butfor.audit.regression import Matrix, fit, fit_outcome, stack
from butfor.errors import LimitError

MAX_TERMS = 1_200

_MOST_STRATA_OF_NUMBERS = 20
_MOST_DENSE = 12
_MOST_CURVES = 8
_SCREENED_ROWS = 20_000
_CLEAR_SCORE = 3.3
_CLEAR_P = 0.001
_MOST_CODES = 100
_FEWEST_OF_A_CODE = 20

Curve: TypeAlias = tuple[int, int | None, float]
"""Two terms to multiply; or one term, None, and the place where it bends."""


@dataclass(frozen=True, eq=False)
class Controls:
    columns: tuple[Column, ...]
    rows: Rows
    curves: tuple[Curve, ...] = ()

    @cached_property
    def strata(self) -> Codes | None:
        """A number for each combination of values, unless some column is a measurement."""
        strata = np.zeros(len(self.rows.weights), dtype=np.intp)
        for column in self.columns:
            if not (column.labels or column.has_at_most(_MOST_STRATA_OF_NUMBERS)):
                return None
            strata = pd.factorize(strata * len(column.levels) + column.codes, sort=True)[0]
        return strata

    def describe(self, row: int) -> str:
        return ", ".join(f"{each.name}={each.label(each.values[row])}" for each in self.columns)

    @cached_property
    def design(self) -> Matrix:
        widths = {each.name: len(each.levels) for each in self.columns if each.is_discrete}
        if sum(widths.values()) > MAX_TERMS:
            widest = max(widths, key=widths.__getitem__)
            raise LimitError(
                f"{widest} has {widths[widest]:,} values, and a regression takes at most "
                f"{MAX_TERMS:,} terms; if it names items, give it as --cluster"
            )
        blocks = [np.ones(len(self.rows.weights)), *(terms(each) for each in self.columns)]
        plain = stack(blocks)
        return stack([plain, *_curved(plain, self.curves)]) if self.curves else plain

    def residual(self, values: Floats) -> Floats:
        """What the controls leave unexplained."""
        weights = self.rows.weights
        if len(self.columns) == 1 and self.columns[0].is_discrete:
            return within(self.columns[0].codes, values, weights)
        return values - fit(self.design, values, weights).fitted

    def with_curves(self, *chain: Floats) -> Controls:
        """With the squares, bends and products that clearly help to predict these variables.

        Each is predicted from the controls and from those before it in the chain.
        """
        if not self.columns or self.design.shape[1] > MAX_TERMS / 10:
            return self
        chosen = self.rows.sample(_SCREENED_ROWS)
        rows, plain = self.rows[chosen], self.design[chosen]
        plain = plain if isinstance(plain, np.ndarray) else plain.toarray()
        candidates = self._candidates(plain)
        curves: list[Curve] = []
        for place, target in enumerate(chain):
            earlier = [standardised(each[chosen]) for each in chain[:place]]
            while len(curves) < _MOST_CURVES and candidates:
                design = stack([plain, *_curved(plain, curves), *earlier])
                scores = _scores(design, target[chosen], stack(_curved(plain, candidates)), rows)
                if scores.max() < _CLEAR_SCORE:
                    break
                curves.append(candidates.pop(int(scores.argmax())))
        return replace(self, curves=tuple(curves)) if curves else self

    def with_codes_as_labels(self, outcome: Floats) -> Controls:
        """Whole numbers may only be names, as a subject's id is. The outcome's means show it."""
        columns = []
        for column in self.columns:
            if not column.is_discrete and self._are_codes(column, outcome):
                labels = tuple(map(column.label, column.levels))
                column = Column(column.name, column.codes.astype(float), labels)
            columns.append(column)
        return self if tuple(columns) == self.columns else Controls(tuple(columns), self.rows)

    def _are_codes(self, column: Column, outcome: Floats) -> bool:
        if not column.has_at_most(_MOST_CODES) or (column.levels % 1).any():
            return False
        rows, count = self.rows, len(column.levels)
        if np.bincount(column.codes, rows.weights).min() < _FEWEST_OF_A_CODE:
            return False
        left = self.residual(outcome)
        spread = rows.spread(within(column.codes, left, rows.weights))
        gain = rows.total * (rows.spread(left) ** 2 - spread**2)
        return bool(gain > chdtri(count - 2, _CLEAR_P) * spread**2)

    def _candidates(self, plain: Floats) -> list[Curve]:
        owners = [
            column
            for column in self.columns
            for _ in range(len(column.levels) - 1 if column.is_discrete else 1)
        ]
        narrow = [
            (place, column)
            for place, column in enumerate(owners, 1)
            if not column.labels or len(column.levels) <= _MOST_DENSE
        ][: 2 * _MOST_DENSE]
        curves: list[Curve] = []
        for place, column in narrow:
            if not column.is_discrete:
                knots = np.unique(np.quantile(plain[:, place], [0.25, 0.5, 0.75]))
                curves += [(place, place, 0), *((place, None, float(knot)) for knot in knots)]
        pairs = combinations(narrow, 2)
        return curves + [(a, b, 0) for (a, first), (b, second) in pairs if first is not second]


def terms(column: Column) -> Matrix:
    """A measurement on a standard scale, or an indicator for each value but the first."""
    if column.is_discrete:
        return indicators(column.codes, len(column.levels))[:, 1:]
    return standardised(column.values)[:, None]


def indicators(codes: Codes, count: int) -> Matrix:
    if count <= _MOST_DENSE:
        return (np.arange(count)[:, None] == codes).T.astype(float)
    from scipy import sparse  # type: ignore[import-untyped]

    cells = (np.ones(len(codes)), codes, np.arange(len(codes) + 1))
    return sparse.csr_array(cells, shape=(len(codes), count))


def lacking_an_arm(strata: Codes, arms: Codes) -> Mask:
    """The rows whose stratum lacks some arm."""
    count = int(arms.max()) + 1
    present = pd.unique(strata * count + arms) // count
    return np.asarray(np.bincount(present)[strata] < count)


def standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1))


def within(groups: Codes, values: Floats, weights: Floats) -> Floats:
    """The values less the mean of their group."""
    means = np.bincount(groups, weights * values) / np.bincount(groups, weights)
    return np.asarray(values - means[groups])


def _curved(plain: Matrix, curves: Sequence[Curve]) -> list[Floats]:
    def term(place: int) -> Floats:
        dense = isinstance(plain, np.ndarray)
        return np.asarray(plain[:, place] if dense else plain[:, [place]].toarray()[:, 0])

    return [
        np.maximum(term(first) - knot, 0) if second is None else term(first) * term(second)
        for first, second, knot in curves
    ]


def _scores(design: Floats, target: Floats, candidates: Floats, rows: Rows) -> Floats:
    """A cluster-robust score test of adding each candidate to the regression."""
    base = fit_outcome(design, target, rows.weights)
    residual = target - base.fitted
    if rows.spread(residual) < 1e-6 * rows.spread(target):
        return np.zeros(1)
    information = rows.weights * base.steepness(base.fitted)
    fresh = candidates - design @ (base.bread @ (design.T * information @ candidates))
    errors = np.array([np.linalg.norm(rows.independent(each * residual)) for each in fresh.T])
    scores = np.abs((rows.weights * residual) @ fresh) / np.maximum(errors, 1e-300)
    return np.where(fresh.std(axis=0) > 1e-6, scores, 0)
