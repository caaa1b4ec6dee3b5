"""Runs the estimators that a plan calls for, and writes what they find into the audit."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from butfor.audit.adjustment import DoublyRobust, Mean, Stratified, slope
from butfor.audit.columns import Column, Floats
from butfor.audit.controls import MAX_TERMS, Controls
from butfor.audit.findings import WEAK_BELOW, Arm, Audit, Claim, Finding, Route, Stratum
from butfor.audit.instruments import TwoStages
from butfor.audit.linearised import Linearised, Precision
from butfor.audit.mediation import Mediation
from butfor.audit.overlap import choose_adjuster, measure_overlap
from butfor.audit.sensitivity import bounds, sensitivity
from butfor.audit.study import Study
from butfor.errors import InputError

Result = TypeVar("Result")

_MOST_STRATA_SHOWN = 12
_POOR_SHARE = 0.05


class Estimation:
    def __init__(self, study: Study, claim: Claim, audit: Audit) -> None:
        self._study, self._claim, self._audit = study, claim, audit
        self._arms = range(len(study.treatment.labels))
        self._precision = study.precision

    def run(self) -> None:
        study, audit = self._study, self._audit
        audit.arms = tuple(map(self._arm, self._arms))
        self._record("naive", "naive difference" if study.has_arms else "naive slope", self._naive)
        match audit.route:
            case Route.INSTRUMENT if study.instrument:
                self._by_instrument(study.instrument)
            case Route.FRONT_DOOR if study.mediator:
                mediation = Mediation(
                    study, study.mediator, study.controls, self._claim.interaction
                )
                self._record("effect", "effect, by the front door", mediation.front_door(self._raw))
            case Route.MEDIATION if study.mediator:
                self._by_mediation(study.mediator)
            case _:
                self._by_adjustment()
        if audit.route is Route.NONE or (study.has_arms and not study.is_paired):
            audit.estimates["bounds"] = bounds(study)
        if audit.route is Route.NONE:
            if study.confounders:
                adjusted = replace(audit.estimates["effect"], label="adjusted association")
                audit.estimates["adjusted"] = adjusted
            audit.estimates["effect"] = replace(audit.estimates["bounds"], label="effect")
            audit.contrasts.clear()

    @cached_property
    def _raw(self) -> Stratified | None:
        if not self._study.has_arms:
            return None
        arms = self._study.treatment.codes
        return Stratified(arms, np.zeros_like(arms), self._study.rows)

    @cached_property
    def _naive(self) -> Linearised:
        study = self._study
        if self._raw is None:
            return slope(*self._residuals(Controls((), study.rows)), study.rows)
        first, last = (self._raw.mean(study.outcome.values, arm).best for arm in self._ends)
        return last - first

    @property
    def _ends(self) -> tuple[int, int]:
        return self._arms[0], self._arms[-1]

    def _arm(self, arm: int) -> Arm:
        study = self._study
        weights = study.rows.weights * (study.treatment.values == arm)
        size = float(weights.sum())
        return Arm(study.treatment.labels[arm], size, float(weights @ study.outcome.values) / size)

    def _residuals(self, controls: Controls) -> tuple[Floats, Floats]:
        """The treatment and the outcome, less what the controls explain."""
        study = self._study
        treatment = study.treatment.values
        cause = controls.residual(treatment)
        if study.rows.spread(cause) < 1e-6 * study.rows.spread(treatment):
            raise InputError(
                f"there is no overlap: the confounders fix {study.treatment.name}, so their "
                "effect cannot be told from its own"
            )
        return cause, controls.residual(study.outcome.values)

    def _plain_if_alike(
        self, analyse: Callable[[Controls], Result], *figures: Callable[[Result], Linearised]
    ) -> Result:
        """The classic linear analysis, unless curves in the controls would change its result."""
        study = self._study
        plain = analyse(study.controls)
        if study.curved is study.controls:
            return plain
        curved = analyse(study.curved)
        for figure in figures:
            change = abs(figure(curved).value - figure(plain).value)
            if change > study.precision.error(figure(curved)) / 2:
                self._audit.notes.append("The regressions allow for curves in the confounders.")
                return curved
        return plain

    def _by_adjustment(self) -> None:
        study, audit = self._study, self._audit
        if not study.has_arms:
            residuals = self._plain_if_alike(self._residuals, lambda it: slope(*it, study.rows))
            effect = slope(*residuals, study.rows)
            self._record("effect", "adjusted slope" if study.confounders else "effect", effect)
            audit.sensitivity = sensitivity(study, effect.value, residuals)
            self._check_reversal(effect, "adjusted effect")
            return
        adjuster = self._adjuster
        first, last = self._compare_arms(adjuster)
        effect = last.best - first.best
        if isinstance(adjuster, DoublyRobust):
            self._record("effect", "effect, doubly robust", effect)
            self._record("standardised", "standardised", last.standardised - first.standardised)
        elif study.confounders:
            self._record("effect", "effect, standardised", effect)
            self._record("standardised", "standardised", effect)
            self._list_strata(adjuster)
        else:
            self._record("effect", "effect", effect)
        if study.confounders:
            self._record("doubly_robust", "doubly robust", effect)
            if first.among_others and self._raw and audit.route is not Route.NONE:
                treated = self._raw.mean(study.outcome.values, 1).best
                self._record("on_treated", "effect on the treated", treated - first.among_others)
        if len(self._arms) == 2 and self._is_narrow and not study.is_paired:
            residuals = self._residuals(study.controls)
            audit.sensitivity = sensitivity(study, effect.value, residuals, (first.best, last.best))
        self._check_reversal(effect, "adjusted effect")

    @property
    def _is_narrow(self) -> bool:
        """Strata may be too many for the regression that the robustness value needs."""
        columns = self._study.controls.columns
        return len(columns) < 2 or sum(len(column.labels) for column in columns) < MAX_TERMS / 2

    @cached_property
    def _adjuster(self) -> Stratified | DoublyRobust:
        adjuster = choose_adjuster(self._study)
        if self._study.confounders:
            self._check_overlap(adjuster)
        return adjuster

    def _compare_arms(self, adjuster: Stratified | DoublyRobust) -> tuple[Mean, Mean]:
        study, audit = self._study, self._audit
        first = last = adjuster.mean(study.outcome.values, 0)
        means = [first.best.value]
        for arm in self._arms[1:]:
            last = adjuster.mean(study.outcome.values, arm)
            means.append(last.best.value)
            self._precision = Precision(study.rows, last.pull - first.pull, study.cluster_controls)
            if len(self._arms) > 2:
                label = f"{study.treatment.labels[arm]} against {study.treatment.labels[0]}"
                contrast = self._finding(label, last.best - first.best, self._precision, arm)
                audit.contrasts[study.treatment.labels[arm]] = contrast
        if study.confounders:
            pairs = zip(audit.arms, means, strict=True)
            audit.arms = tuple(replace(arm, adjusted_mean=mean) for arm, mean in pairs)
        return first, last

    def _list_strata(self, adjuster: Stratified) -> None:
        study, strata = self._study, self._study.controls.strata
        if strata is None or strata.max() >= _MOST_STRATA_SHOWN or not study.controls.columns:
            return
        firsts = [int(np.argmax(strata == stratum)) for stratum in range(strata.max() + 1)]
        sizes = np.bincount(strata, study.rows.weights)
        means = (adjuster.means(study.outcome.values, arm) for arm in self._ends)
        self._audit.strata = tuple(
            Stratum(study.controls.describe(row), *map(float, figures))
            for row, *figures in zip(firsts, sizes, *means, strict=True)
        )

    def _check_overlap(self, adjuster: Stratified | DoublyRobust) -> None:
        study, audit = self._study, self._audit
        audit.overlap = measure_overlap(study, adjuster)
        if audit.overlap.poor_share > _POOR_SHARE:
            audit.doubts.append("The arms overlap poorly.")
            audit.warnings.append(
                f"Overlap is poor: {audit.overlap.poor_share:.0%} of the observations had almost "
                "no chance of one of the arms, so the effect on all of them rests on extrapolation."
            )
        elif isinstance(adjuster, DoublyRobust) and study.controls.strata is not None:
            audit.warnings.append(
                "Some combinations of the confounders lack an arm (no overlap there), and "
                "regressions fill them in."
            )

    def _check_reversal(self, effect: Linearised, name: str) -> None:
        """Opposite signs count if every stratum agrees, or if they are more than noise."""
        audit, naive, precision = self._audit, self._naive, self._study.precision
        if naive.value * effect.value >= -1e-18:
            return
        signs = [(s.treated_mean - s.baseline_mean) * naive.value < 0 for s in audit.strata]
        everywhere = bool(signs) and all(signs)
        if everywhere or (precision.is_clear(naive - effect) and precision.score(effect) > 1):
            audit.reversal = True
            audit.warnings.append(
                f"Simpson's reversal: the pooled comparison and the {name} point in opposite "
                f"directions{', in every stratum' * everywhere}. Do not quote the naive figure."
            )

    def _by_mediation(self, mediator: Column) -> None:
        study, audit, claim = self._study, self._audit, self._claim
        adjuster = self._adjuster if study.has_arms else None
        paths = self._plain_if_alike(
            lambda controls: Mediation(study, mediator, controls, claim.interaction).paths(
                adjuster, claim.hold
            ),
            lambda paths: paths.direct,
            lambda paths: paths.indirect,
        )
        self._record("effect", "total effect", paths.total)
        self._record("direct", "natural direct", paths.direct)
        self._record("indirect", "natural indirect", paths.indirect)
        if paths.interaction:
            self._record("pure_indirect", "indirect, at the baseline", paths.pure_indirect)
        for value, effect in paths.controlled.items():
            label = f"controlled direct, {mediator.name}={value}"
            audit.controlled[value] = self._finding(label, effect, study.precision)
        audit.interaction = paths.interaction
        if paths.extrapolated:
            audit.doubts.append("The split is an extrapolation.")
            audit.warnings.append(
                f"The arms take different values of {mediator.name} (no overlap), so the split "
                "into direct and indirect is an extrapolation, which these data cannot check."
            )
        if study.confounders:
            self._check_reversal(paths.total, "adjusted effect")
        if not audit.reversal and paths.total.value * paths.direct.value < 0:
            self._check_reversal(paths.direct, f"direct effect, at equal {mediator.name},")

    def _by_instrument(self, instrument: Column) -> None:
        study, audit = self._study, self._audit
        ordinary = slope(*self._residuals(study.controls), study.rows)
        stages = self._plain_if_alike(
            lambda controls: TwoStages(study, instrument, controls), lambda stages: stages.effect
        )
        if study.confounders:
            self._record("adjusted", "least squares, with the controls", ordinary)
        effect = self._finding("effect, by the instrument", stages.effect, stages.precision)
        strength = audit.strength = stages.strength()
        if strength.weak:
            low, high = strength.robust_low, strength.robust_high
            if low is None or high is None or effect.low is None or effect.high is None:
                consequence = "An interval that allows for this has no ends; ignore the estimate"
            else:
                consequence = "The estimate leans towards the naive one; its interval is widened"
                audit.doubts.append("The instrument is weak.")
                effect = replace(effect, low=min(low, effect.low), high=max(high, effect.high))
            audit.warnings.append(
                f"{instrument.name} is a weak instrument: the first stage's F is "
                f"{strength.first_stage_f:.2f}, below {WEAK_BELOW}. {consequence}."
            )
        audit.estimates["effect"] = effect

    def _record(self, key: str, label: str, estimate: Linearised) -> None:
        self._audit.estimates[key] = self._finding(label, estimate, self._precision)

    def _finding(
        self, label: str, estimate: Linearised, precision: Precision, arm: int = -1
    ) -> Finding:
        error, value = precision.error(estimate), float(estimate.value)
        reach = precision.multiplier * error
        if not (self._study.is_binary and self._study.has_arms):
            return Finding(label, value, value - reach, value + reach, error)
        # An arm that is all 0 or all 1 shows no spread, yet its rate may be off by 3 in n.
        for each in (self._audit.arms[0], self._audit.arms[arm]):
            if min(each.mean, 1 - each.mean) < 1e-12:
                reach = math.hypot(reach, 3 / each.observations)
        limit = max(1.0, abs(value))
        return Finding(label, value, max(value - reach, -limit), min(value + reach, limit), error)
