"""The rows and columns that one analysis uses, complete and ready for arithmetic."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from butfor.audit.columns import Column, Floats, Mask
from butfor.audit.controls import Controls, within
from butfor.audit.linearised import Precision, Rows


@dataclass(frozen=True, eq=False)
class Study:
    treatment: Column
    """Labelled arms, from the baseline to the treated one; or else an amount."""
    outcome: Column
    confounders: tuple[Column, ...]
    rows: Rows
    mediator: Column | None = None
    instrument: Column | None = None

    def __getitem__(self, kept: Mask) -> Study:
        return replace(
            self,
            treatment=self.treatment[kept],
            outcome=self.outcome[kept],
            confounders=tuple(column[kept] for column in self.confounders),
            rows=self.rows[kept],
            mediator=self.mediator and self.mediator[kept],
            instrument=self.instrument and self.instrument[kept],
        )

    @property
    def has_arms(self) -> bool:
        return bool(self.treatment.labels)

    def arm(self, code: int) -> str:
        if "=" in self.treatment.name and self.treatment.is_truth:
            return f"{'' if self.treatment.labels[code] == 'yes' else 'not '}{self.treatment.name}"
        return f"{self.treatment.name}={self.treatment.labels[code]}"

    @cached_property
    def is_binary(self) -> bool:
        return bool(np.isin(self.outcome.values, (0, 1)).all())

    @cached_property
    def outcome_range(self) -> tuple[float, float]:
        """Scores that all lie between 0 and 1 are taken to have that range."""
        least, most = float(self.outcome.values.min()), float(self.outcome.values.max())
        return (0.0, 1.0) if least >= 0 and most <= 1 else (least, most)

    @cached_property
    def controls(self) -> Controls:
        varying = tuple(column for column in self.confounders if not column.has_at_most(1))
        return Controls(varying, self.rows)

    @cached_property
    def curved(self) -> Controls:
        """The controls, with whatever curves the data call for."""
        chain = (self.instrument, self.treatment, self.mediator, self.outcome)
        controls = self.controls.with_codes_as_labels(self.outcome.values)
        return controls.with_curves(*(column.values for column in chain if column))

    @cached_property
    def precision(self) -> Precision:
        """For the raw comparison of the last arm with the first, or for the raw slope."""
        rows, values = self.rows, self.treatment.values
        if not self.has_arms:
            return Precision(rows, values - rows.average(values), self.cluster_controls)
        treated, baseline = (
            (values == each) / rows.average(values == each) for each in (values.max(), 0)
        )
        return Precision(rows, treated - baseline, self.cluster_controls)

    @cached_property
    def cluster_controls(self) -> int:
        """How many terms of the adjustment are constant within each cluster."""
        return sum(
            len(column.levels) - 1 if column.is_discrete else 1
            for column in self.controls.columns
            if self._is_cluster_level(column.values)
        )

    def _is_cluster_level(self, values: Floats) -> bool:
        if (clusters := self.rows.clusters) is None:
            return False
        return bool(within(clusters, values, self.rows.weights).std() <= 1e-9 * values.std())

    @cached_property
    def is_paired(self) -> bool:
        """Whether every cluster holds the arms in the same proportions, as in an experiment."""
        if (clusters := self.rows.clusters) is None or not self.has_arms:
            return False
        sizes = np.bincount(clusters, self.rows.weights)
        return all(
            np.ptp(self.rows.independent(1.0 * (self.treatment.values == arm)) / sizes) < 1e-9
            for arm in self.treatment.levels
        )
