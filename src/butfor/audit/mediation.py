"""Natural and controlled effects by the mediation formula (Pearl, 2001), and the front door.

The outcome is regressed on treatment, mediator and controls. Its predictions under one treatment
are then averaged as if the mediator had arisen under another, which needs no regression for the
mediator. With linear regressions this equals the product of coefficients.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from butfor.audit.adjustment import Additive, Adjuster
from butfor.audit.columns import Column, Floats
from butfor.audit.controls import MAX_TERMS, Controls, indicators, lacking_an_arm
from butfor.audit.linearised import Linearised
from butfor.audit.regression import Matrix, fit, fit_outcome, stack
from butfor.audit.study import Study
from butfor.errors import InputError, LimitError

MAX_MEDIATOR_LABELS = 200

_INTERACTION_SCORE = 1.96
_MOST_HELD = 12
_LEAST_SHARED = 0.1


@dataclass(frozen=True, eq=False)
class Paths:
    total: Linearised
    direct: Linearised
    """With the mediator as it would be at the baseline."""
    indirect: Linearised
    """Under treatment, so that it adds up with `direct` to `total`."""
    pure_indirect: Linearised
    """At the baseline."""
    controlled: dict[str, Linearised]
    interaction: bool
    extrapolated: bool
    """The arms do not share the mediator's values."""


class Mediation:
    def __init__(
        self, study: Study, mediator: Column, controls: Controls, interaction: bool | None
    ) -> None:
        self._study, self._mediator, self._controls = study, mediator, controls
        treatment, rows = study.treatment.values, study.rows
        centre = 0.5 if study.has_arms else rows.average(treatment)
        self._low, self._high = centre - 0.5, centre + 0.5
        self._scales = [(each.mean(), each.std()) for each in (treatment, mediator.values)]
        self._refuse_hopeless()
        self._lone = np.zeros(len(treatment), dtype=bool)
        self._saturated = False
        if mediator.is_discrete and study.has_arms:
            self._lone = lacking_an_arm(mediator.codes, study.treatment.codes)
            self._saturated = interaction is not False and self._has_every_cell()
        if self._lone.all() or (interaction and self._lone.any()):
            value = mediator.label(mediator.values[self._lone][0])
            raise InputError(
                f"a stratum with only one arm allows no comparison: {mediator.name}={value} "
                f"occurs with one value of {study.treatment.name} only, so their effects cannot "
                "be told apart"
            )
        self._interaction = not self._lone.any() if interaction is None else interaction
        self._fit_outcome()
        if interaction is None and not mediator.is_discrete and not self._shows_interaction():
            self._interaction = False
            self._fit_outcome()

    def paths(self, adjuster: Adjuster | None, held: str | None = None) -> Paths:
        neither, direct, indirect, both = self._corners(adjuster)
        return Paths(
            both - neither,
            direct - neither,
            both - direct,
            indirect - neither,
            {label: self._controlled(value) for label, value in self._held_values(held).items()},
            self._interaction,
            bool(self._lone.any()) or self._lies_apart(),
        )

    def front_door(self, adjuster: Adjuster | None) -> Linearised:
        """The effect through the mediator, over the mix of treatments that was observed."""
        neither, direct, indirect, both = self._corners(adjuster)
        study, pure = self._study, indirect - neither
        share = study.treatment.values if study.has_arms else np.full(len(self._lone), 0.5)
        return pure + study.rows.mean(share) * (both - direct - pure)

    def _corners(self, adjuster: Adjuster | None) -> list[Linearised]:
        """The mean outcome with the treatment changed for no path, each one, and both."""
        linear = not (self._mediator.is_discrete or self._outcome.logistic)
        if adjuster is None or linear:
            adjuster = Additive(self._study.treatment.values, self._controls)
        corners = {}
        for given in (self._low, self._high):
            design = self._design(given)
            expected = self._outcome.predict(design)
            for arisen in (self._low, self._high):
                mean = adjuster.mean(expected, arisen)
                corners[arisen, given] = mean.best.also(self._through(design, expected, mean.pull))
        return [corners[key] for key in sorted(corners)]

    def _controlled(self, held: float) -> Linearised:
        rows, ends = self._study.rows, []
        for given in (self._low, self._high):
            design = self._design(given, held)
            expected = self._outcome.predict(design)
            ends.append(rows.mean(expected).also(self._through(design, expected, 1 / rows.total)))
        return ends[1] - ends[0]

    def _through(self, design: Matrix, expected: Floats, pull: Floats | float) -> Floats:
        weights = self._study.rows.weights * pull * self._outcome.steepness(expected)
        return self._outcome.influence(design.T @ weights)

    def _held_values(self, held: str | None) -> dict[str, float]:
        mediator = self._mediator
        if held is not None:
            value = mediator.value(held)
            if mediator.is_discrete and value not in mediator.levels:
                raise InputError(f"{mediator.name} is never {held}, so it cannot be held there")
            return {mediator.label(value): value}
        if mediator.is_discrete:
            return {mediator.label(value): value for value in mediator.levels[:_MOST_HELD]}
        mean = self._study.rows.average(mediator.values)
        return {f"{mean:.4g}": mean}

    def _design(self, given: float | None = None, held: float | None = None) -> Matrix:
        study, mediator, count = self._study, self._mediator, len(self._lone)
        treatment = study.treatment.values if given is None else np.full(count, given)
        values = mediator.values if held is None else np.full(count, held)
        dose, amount = (
            (each - centre) / scale
            for each, (centre, scale) in zip((treatment, values), self._scales, strict=True)
        )
        carried = amount[:, None]
        if mediator.is_discrete:
            codes, levels = np.searchsorted(mediator.levels, values), len(mediator.levels)
            if self._saturated and (strata := self._controls.strata) is not None:
                cells = (strata * levels + codes) * 2 + treatment.astype(np.intp)
                return indicators(cells, (strata.max() + 1) * levels * 2)
            carried = indicators(codes, levels)[:, 1:]
        products = [carried * dose[:, None]] if self._interaction else []
        return stack([self._controls.design, dose, carried, *products])

    def _fit_outcome(self) -> None:
        linear = self._saturated or not self._study.has_arms
        regress = fit if linear else fit_outcome
        self._outcome = regress(
            self._design(), self._study.outcome.values, self._study.rows.weights
        )

    def _shows_interaction(self) -> bool:
        last = np.eye(len(self._outcome.coefficients))[-1]
        term = Linearised(self._outcome.coefficients[-1], self._outcome.influence(last))
        return self._study.precision.score(term) > _INTERACTION_SCORE

    def _has_every_cell(self) -> bool:
        if (strata := self._controls.strata) is None:
            return False
        levels = len(self._mediator.levels)
        cells = (strata * levels + self._mediator.codes) * 2 + self._study.treatment.codes
        return bool(len(np.unique(cells)) == (strata.max() + 1) * levels * 2 <= MAX_TERMS)

    def _lies_apart(self) -> bool:
        study, values = self._study, self._mediator.values
        if not study.has_arms:
            return False
        arms = [values[study.treatment.values == arm] for arm in (0, 1)]
        shared = (values >= max(map(np.min, arms))) & (values <= min(map(np.max, arms)))
        return study.rows.average(shared) < _LEAST_SHARED

    def _refuse_hopeless(self) -> None:
        study, mediator, rows = self._study, self._mediator, self._study.rows
        if len(mediator.labels) > MAX_MEDIATOR_LABELS:
            raise LimitError(
                f"the mediator {mediator.name} has {len(mediator.labels):,} labels, and the "
                f"limit is {MAX_MEDIATOR_LABELS}"
            )
        design = stack([self._controls.design, study.treatment.values - self._low])
        left = mediator.values - fit(design, mediator.values, rows.weights).fitted
        if rows.spread(left) < 1e-6 * rows.spread(mediator.values):
            raise InputError(
                f"the mediator {mediator.name} is fixed by {study.treatment.name} and any "
                "confounders, so the direct and the indirect path cannot be told apart"
            )
