"""Two-stage least squares, and how far its instrument can be trusted to move the treatment."""

from __future__ import annotations

import math

import numpy as np

from butfor.audit.adjustment import slope
from butfor.audit.columns import Column, Floats
from butfor.audit.controls import Controls, terms
from butfor.audit.findings import Strength
from butfor.audit.linearised import Linearised, Precision
from butfor.audit.regression import fit, stack
from butfor.audit.study import Study
from butfor.errors import InputError, LimitError

MAX_INSTRUMENT_LABELS = 50


class TwoStages:
    def __init__(self, study: Study, instrument: Column, controls: Controls) -> None:
        rows, treatment = study.rows, study.treatment.values
        self._study = study
        self._cause = controls.residual(treatment)
        self._effect = controls.residual(study.outcome.values)
        levers = [controls.residual(term) for term in _terms(instrument)]
        if not (levers := [lever for lever in levers if rows.spread(lever) > 1e-6]):
            raise InputError(
                f"the instrument {instrument.name} does not vary once the confounders are known"
            )
        self._first = fit(stack(levers), self._cause, rows.weights)
        self._lever = self._first.fitted
        if rows.spread(self._lever) < 1e-9 * rows.spread(treatment):
            raise InputError(
                f"the instrument {instrument.name} is too weak to use: it does not move "
                f"{study.treatment.name} at all"
            )
        self.precision = Precision(rows, self._lever, study.cluster_controls)
        self.effect = slope(self._cause, self._effect, rows, self._lever)

    def strength(self) -> Strength:
        first, parts = self._first, self.precision.parts
        # The effective F of Montiel Olea and Pflueger (2013); with one instrument, the robust F.
        influences = np.array([parts(first.influence(unit)) for unit in np.eye(len(first.bread))])
        information = np.linalg.pinv(first.bread)
        noise = np.trace(influences @ influences.T @ information)
        signal = first.coefficients @ information @ first.coefficients
        statistic = float(signal / noise) if noise > 1e-15 * signal else None
        return Strength(statistic, *self._robust_interval())

    def _robust_interval(self) -> tuple[float | None, float | None]:
        """Anderson and Rubin's (1949): the effects that leave the instrument unrelated to the rest.

        It holds however weak a single instrument is, and has no ends if that is weak enough.
        """
        rows, precision = self._study.rows, self.precision
        moved, reached = (slope(self._lever, each, rows) for each in (self._cause, self._effect))

        def term(left: Linearised, right: Linearised) -> float:
            covariance = precision.parts(left.influence) @ precision.parts(right.influence)
            return left.value * right.value - precision.multiplier**2 * float(covariance)

        square, cross = term(moved, moved), term(moved, reached)
        if square <= 0:
            return None, None
        reach = math.sqrt(max(cross**2 - square * term(reached, reached), 0))
        return (cross - reach) / square, (cross + reach) / square


def _terms(instrument: Column) -> list[Floats]:
    if len(instrument.labels) > MAX_INSTRUMENT_LABELS:
        raise LimitError(
            f"the instrument {instrument.name} has {len(instrument.labels):,} labels, and the "
            f"limit is {MAX_INSTRUMENT_LABELS}"
        )
    block = terms(instrument)
    return list((block if isinstance(block, np.ndarray) else block.toarray()).T)
