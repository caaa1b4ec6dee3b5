"""The independences that a graph implies, tested against the rows.

Each test is of the generalised covariance (Shah and Peters, 2020): both variables are regressed on
the conditions, and what is left of them should not move together.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import combinations, islice

import numpy as np
from scipy.special import chdtrc, fdtrc  # type: ignore[import-untyped]

from butfor.audit.columns import Column, Floats
from butfor.audit.controls import Controls, standardised, within
from butfor.audit.findings import Implication
from butfor.audit.linearised import Rows
from butfor.audit.paired import holm
from butfor.audit.planning import Assumptions
from butfor.audit.preparation import Preparation
from butfor.audit.regression import fit_outcome
from butfor.engine.separation import open_path
from butfor.model.notation import write_query
from butfor.model.query import Independent

LEVEL = 0.05
MAX_TESTS = 200
MAX_ROWS = 50_000

_MOST_INDICATORS = 6
_FULL_STRATUM = 10
_NEGLIGIBLE_CORRELATION = 0.02
"""No regression is exact, and with enough rows any misfit would reject a true graph."""


def implied_independences(assumed: Assumptions, selected: Collection[str]) -> Iterator[Independent]:
    """For each pair of measured variables that can be separated, one least set that does it."""
    graph = assumed.graph
    measured = [node for node in assumed.columns if node not in selected]
    for left, right in combinations(measured, 2):
        causes = graph.ancestors(left, right, *selected) - {left, right}
        given = [node for node in measured if node in causes]
        if open_path(graph, left, right, (*given, *selected)):
            continue
        for node in list(given):
            fewer = [each for each in given if each != node]
            if not open_path(graph, left, right, (*fewer, *selected)):
                given = fewer
        yield Independent(left, right, tuple(given))


def check_implications(
    assumed: Assumptions, table: Preparation, selected: Collection[str]
) -> tuple[Implication, ...]:
    """`selected` are the variables that the rows were chosen by, which every test is given."""
    implied = implied_independences(assumed, selected)
    p_values = {}
    for query in islice(implied, MAX_TESTS):
        nodes = (query.left, query.right, *query.given)
        columns = [table.column(assumed.columns[node]) for node in nodes]
        if (kept := table.complete(columns)).any():
            rows = table.rows(kept)
            chosen = rows.sample(MAX_ROWS)
            left, right, *given = (column[kept][chosen] for column in columns)
            controls = Controls(tuple(c for c in given if not c.has_at_most(1)), rows[chosen])
            p_values[write_query(query)] = _p_value(left, right, controls)
    if next(implied, None):
        table.notes.append(
            f"Only the first {MAX_TESTS} independences of {assumed.name} are tested."
        )
    corrected = holm(list(p_values.values()))
    return tuple(Implication(q, p, p < LEVEL) for q, p in zip(p_values, corrected, strict=True))


def _p_value(left: Column, right: Column, controls: Controls) -> float:
    rows, strata = controls.rows, controls.strata
    exact = strata is not None and rows.total >= _FULL_STRATUM * (strata.max() + 1)

    def residuals(column: Column) -> list[Floats]:
        found = []
        for feature in _features(column):
            if exact and strata is not None:
                found.append(within(strata, feature, rows.weights))
            else:
                design = controls.with_curves(feature).design
                found.append(feature - fit_outcome(design, feature, rows.weights).fitted)
        return [each / spread for each in found if (spread := rows.spread(each)) > 1e-6]

    others = residuals(right)
    products = [first * second for first in residuals(left) for second in others]
    largest = max((abs(rows.average(product)) for product in products), default=0)
    if largest <= (0 if exact else _NEGLIGIBLE_CORRELATION):
        return 1.0
    return _all_zero(products, rows)


def _features(column: Column) -> list[Floats]:
    """A measurement itself, or indicators of the commonest values."""
    if not column.is_discrete:
        return [standardised(column.values)]
    commonest = np.argsort(-np.bincount(column.codes), kind="stable")[:-1][:_MOST_INDICATORS]
    return [1.0 * (column.codes == code) for code in commonest]


def _all_zero(products: list[Floats], rows: Rows) -> float:
    """The p-value of every product having mean zero, by a score test that respects clusters."""
    parts = np.array([rows.independent(product) for product in products])
    sums = np.array([rows.weights @ product for product in products])
    covariance = parts @ parts.T
    statistic = float(sums @ np.linalg.pinv(covariance, 1e-10, hermitian=True) @ sums)
    rank, count = int(np.linalg.matrix_rank(covariance, hermitian=True)), parts.shape[1]
    if rows.clusters is None:
        return float(chdtrc(rank, statistic))
    if count <= rank:
        return 1.0
    hotelling = statistic / max(count - statistic, 1e-9) * (count - rank) / rank
    return float(fdtrc(rank, count - rank, hotelling))
