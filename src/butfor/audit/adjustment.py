"""The mean of a variable had every row received one treatment, by three ways of adjusting."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from butfor.audit.columns import Codes, Floats, Mask
from butfor.audit.controls import Controls
from butfor.audit.linearised import Linearised, Rows
from butfor.audit.regression import Fit, fit, fit_outcome, stack

_MANY_CLUSTERS = 2_000


@dataclass(frozen=True, eq=False)
class Mean:
    best: Linearised
    standardised: Linearised
    """From the regression of the variable alone. Over strata, it is the same as `best`."""
    pull: Floats
    """The derivative of `best` by one observation's value."""
    among_others: Linearised | None = None
    """With two arms: the mean for the rows of the other arm."""


class Adjuster(Protocol):
    def mean(self, values: Floats, treatment: float) -> Mean: ...


class Stratified:
    """Means within strata, averaged over all rows. Exact, and in need of no regression."""

    def __init__(self, arms: Codes, strata: Codes, rows: Rows) -> None:
        self._arms, self._strata, self._rows = arms, strata, rows
        self._sizes = np.bincount(strata, rows.weights)

    def chance(self, arm: int) -> Floats:
        return np.asarray((self._counts(self._arms == arm) / self._sizes)[self._strata])

    def means(self, values: Floats, arm: int) -> Floats:
        """In each stratum."""
        in_arm = self._arms == arm
        return self._counts(in_arm * values) / self._counts(in_arm)

    def mean(self, values: Floats, treatment: float) -> Mean:
        rows, strata, in_arm = self._rows, self._strata, self._arms == treatment
        counts = self._counts(in_arm)
        expected = self.means(values, int(treatment))[strata]
        residual = (values - expected) * self._inflation(in_arm, counts)
        pull = in_arm * (self._sizes / counts)[strata] / rows.total
        best = rows.mean(expected).also(pull * residual)
        if in_arm.all() or self._arms.max() > 1:
            return Mean(best, best, pull)
        others = rows.mean(~in_arm * expected).also((pull - in_arm / rows.total) * residual)
        return Mean(best, best, pull, others / rows.mean(~in_arm))

    def _inflation(self, in_arm: Mask, counts: Floats) -> Floats:
        """A mean follows the rows or clusters that make it up, which shrinks their residuals."""
        strata, clusters = self._strata, self._rows.clusters
        if clusters is None or clusters.max() >= _MANY_CLUSTERS:
            return np.sqrt(np.maximum(counts, 2) / np.maximum(counts - 1, 1))[strata]
        weights = self._rows.weights * in_arm
        cells = np.unique(strata * (clusters.max() + 1) + clusters, return_inverse=True)[1]
        in_stratum = np.bincount(cells, weights)[cells] / counts[strata]
        # `Precision` allows for a cluster's share of the whole arm.
        overall = np.bincount(clusters, weights)[clusters] / weights.sum()
        return np.asarray(np.sqrt((1 - overall) / (1 - np.minimum(in_stratum, 0.9))))

    def _counts(self, values: Floats | Mask) -> Floats:
        return np.asarray(np.bincount(self._strata, self._rows.weights * values), dtype=float)


class DoublyRobust:
    """Augmented inverse-probability weighting (Robins, Rotnitzky and Zhao, 1994).

    The influence includes that of both regressions, so the interval holds if either is right.
    """

    def __init__(self, arms: Codes, controls: Controls) -> None:
        self._arms, self._design, self._rows = arms, controls.design, controls.rows
        self._two_arms = bool(arms.max() == 1)
        self._propensities: dict[int, Fit] = {}
        total = max(self._rows.total, 3)
        self._floor = min(0.02, 5 / math.sqrt(total) / math.log(total))  # Gruber et al., 2022.

    def _propensity(self, arm: int) -> Fit:
        arm = 1 if self._two_arms else arm
        if arm not in self._propensities:
            self._propensities[arm] = fit(self._design, self._arms == arm, self._rows.weights, True)
        return self._propensities[arm]

    def chance(self, arm: int) -> Floats:
        fitted = self._propensity(arm).fitted
        return 1 - fitted if self._two_arms and arm == 0 else fitted

    def mean(self, values: Floats, treatment: float) -> Mean:
        rows, arm = self._rows, int(treatment)
        in_arm, chance = self._arms == arm, self.chance(arm)
        outcome = fit_outcome(self._design, values, rows.weights * in_arm)
        steepness = outcome.steepness(outcome.fitted)
        floored = np.maximum(chance, self._floor * min(1, 2 * rows.average(in_arm)))

        def through_outcome(shares: Floats | float) -> Floats:
            return np.asarray(self._design.T @ (rows.weights * shares * steepness))

        def augmented(
            among: Mask, odds: Floats, decay: Floats | float
        ) -> tuple[Linearised, Floats]:
            """`odds` carry the arm to the rows `among`, and fall with the logit by `decay`."""
            shares = in_arm * odds / (rows.weights @ (in_arm * odds))
            shift = float(rows.weights @ (shares * (values - outcome.fitted)))
            misses = shares * (values - outcome.fitted - shift)
            gradient = through_outcome(among / (rows.weights @ among) - shares)
            by_chance = -self._design.T @ (rows.weights * misses * decay * (chance == floored))
            estimate = rows.mean(among * outcome.fitted) / rows.mean(among)
            estimate += Linearised(shift, misses * outcome.inflation + outcome.influence(gradient))
            estimate = estimate.also(self._propensity(arm).pull(by_chance) * (in_arm - chance))
            return estimate, shares + outcome.pull(gradient)

        best, pull = augmented(np.ones_like(in_arm), 1 / floored, 1 - chance)
        others = augmented(~in_arm, (1 - chance) / floored, 1)[0] if self._two_arms else None
        plain = rows.mean(outcome.fitted).also(outcome.influence(through_outcome(1 / rows.total)))
        return Mean(best, plain, pull, others)


class Additive:
    """Least squares on the treatment and the controls, as in the classic linear analyses."""

    def __init__(self, treatment: Floats, controls: Controls) -> None:
        self._rows, self._controls = controls.rows, controls
        self._treatment = treatment
        self._centre, self._scale = treatment.mean(), treatment.std()

    @cached_property
    def _design(self) -> Floats:
        doses = (self._treatment - self._centre) / self._scale
        return stack([self._controls.design, doses])  # type: ignore[no-any-return]

    def mean(self, values: Floats, treatment: float) -> Mean:
        rows = self._rows
        line = fit(self._design, values, rows.weights)
        gradient = self._design.T @ rows.weights / rows.total
        gradient[-1] = (treatment - self._centre) / self._scale
        expected = line.fitted + line.coefficients[-1] * (treatment - self._treatment) / self._scale
        best = rows.mean(expected).also(line.influence(gradient))
        return Mean(best, best, line.pull(gradient))


def slope(cause: Floats, effect: Floats, rows: Rows, lever: Floats | None = None) -> Linearised:
    """The slope between two residuals: by least squares, or along an instrument's `lever`."""
    lever = cause if lever is None else lever
    return rows.mean(lever * effect) / rows.mean(lever * cause)
