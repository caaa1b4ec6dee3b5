"""From a table and a claim to a study: rows are chosen, and whatever is left out is counted."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from butfor.audit.columns import Column, Floats, Mask, identifiers, place, read_column
from butfor.audit.controls import Controls, lacking_an_arm
from butfor.audit.findings import Claim
from butfor.audit.linearised import Rows
from butfor.audit.planning import Plan
from butfor.audit.sources import Results
from butfor.audit.study import Study
from butfor.errors import InputError, LimitError
from butfor.model.formats.table import fold
from butfor.model.suggestions import quote

FEWEST_CLUSTERS = 8
FEWEST_IN_ARM = 3
MAX_ARMS = 50

_SUCCESS = re.compile(
    "accept(ed)?|admit(ted)?|alive|approved|c|correct|cured|good|hired|hit|ok|pass(ed)?|positive"
    "|recovered|right|solved|succeeded|success(ful)?|survived|win|won"
)
_SMALL_STRATUM = 6


class Preparation:
    """One table as a claim would have it read. `notes` gathers each choice made on the way."""

    def __init__(self, results: Results, claim: Claim) -> None:
        self.results, self.claim = results, claim
        self.notes = list(results.notes)
        self.warnings: list[str] = []
        self._columns: dict[str, Column] = {}
        self.weights = self._weights()
        self.filters = [self._filter(condition) for condition in claim.where]
        self.selected: Mask = self.weights != 0
        for condition in self.filters:
            self.selected &= condition.values == 1
        if not self.selected.any():
            what = f"has {' and '.join(claim.where)}" if claim.where else "has a weight above 0"
            raise InputError(f"no row {what}")

    def column(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = read_column(self.results, name)
        return self._columns[name]

    def complete(self, columns: Iterable[Column]) -> Mask:
        complete = self.selected & ~np.isnan(self.weights)
        for column in (*columns, *filter(None, [self.cluster])):
            complete &= ~np.isnan(column.values)
        return complete

    def rows(self, kept: Mask) -> Rows:
        weights = self.weights[kept]
        clusters = self.cluster[kept].codes if self.cluster else None
        if self.has_counts:
            return Rows(weights, clusters)
        # A row with a sampling weight is one observation, however much it weighs.
        alone = np.arange(len(weights))
        return Rows(weights / weights.mean(), alone if clusters is None else clusters)

    def missing(self, plan: Plan) -> dict[str, float]:
        """For each column that is used, the observations that lack it."""
        counts = np.nan_to_num(self.weights, nan=1) if self.has_counts else 1
        gaps = {
            column.name: np.isnan(column.values) & self.selected
            for column in (*self.used(plan), *filter(None, [self.cluster]))
        }
        gaps |= {condition.name: np.isnan(condition.values) for condition in self.filters}
        if self.claim.weight:
            gaps[self.claim.weight] = np.isnan(self.weights) & self.selected
        return {name: float((gap * counts).sum()) for name, gap in gaps.items() if gap.any()}

    def study(self, plan: Plan) -> Study:
        if not (kept := self.complete(self.used(plan))).any():
            gaps = ", ".join(f"{name} in {n:,.0f}" for name, n in self.missing(plan).items())
            raise InputError(f"no row has all its values: missing are {gaps}")
        study = Study(
            self.column(self.claim.treatment)[kept],
            self._as_number(self.column(self.claim.outcome)[kept]),
            tuple(self.column(name)[kept] for name in plan.confounders),
            self.rows(kept),
            self.column(plan.mediator)[kept] if plan.mediator else None,
            self.column(plan.instrument)[kept] if plan.instrument else None,
        )
        study = self._with_arms(study)
        if self.claim.trim:
            study = self._trimmed(study)
        study = self._with_strata_as_clusters(study)
        self._refuse_too_little(study)
        return study

    def used(self, plan: Plan) -> list[Column]:
        claim = self.claim
        names = (claim.treatment, claim.outcome, *plan.confounders, plan.mediator, plan.instrument)
        return [self.column(name) for name in names if name]

    def _filter(self, condition: str) -> Column:
        if "=" not in condition:
            raise InputError(f"--where takes COLUMN=VALUE or COLUMN!=VALUE, not {quote(condition)}")
        return self.column(condition)

    def _weights(self) -> Floats:
        if self.claim.weight is None:
            return np.ones(len(self.results.frame))
        column = self.column(self.claim.weight)
        if (wrong := ~np.isnan(column.values) if column.labels else column.values < 0).any():
            raise InputError(
                f"{place(self.results, wrong)}: the weight {column.name} must be a count, 0 or "
                f"more, and not {quote(column.label(column.values[wrong][0]))}"
            )
        return column.values

    @cached_property
    def has_counts(self) -> bool:
        if whole := not (self.weights % 1 > 0).any():
            return whole
        self.warnings.append(
            f"{self.claim.weight} holds fractions, not counts, so it is taken as sampling "
            "weights: each row is one observation."
        )
        return False

    @cached_property
    def cluster(self) -> Column | None:
        """The column that was named; or in a log, the family or item, where these repeat."""
        results = self.results
        if self.claim.cluster:
            return identifiers(results, results.require(self.claim.cluster))
        for name in ("family", "item") if results.is_log else ():
            if name in results.columns:
                column = identifiers(results, name)
                chosen = column[self.selected]
                repeats = FEWEST_CLUSTERS <= len(chosen.levels) < len(chosen.values)
                if repeats and not np.isnan(chosen.values).any():
                    self.notes.append(f"Rows of one {name} are taken as a cluster.")
                    return column
        return None

    def _as_number(self, outcome: Column) -> Column:
        labels = [outcome.label(level) for level in outcome.levels] if outcome.labels else []
        if not labels or outcome.is_truth or len(labels) == 1:
            _refuse_constant(outcome, "outcome", "there is no difference to explain")
            return replace(outcome, labels=())
        successes = [label for label in labels if _SUCCESS.fullmatch(fold(label))]
        if len(labels) > 2 and (len(successes) != 1 or fold(successes[0]) == "c"):
            raise InputError(
                f"the outcome {outcome.name} has {len(labels):,} labels, not numbers; say which "
                f"counts as 1, as in --outcome {quote(f'{outcome.name}={labels[0]}')}"
            )
        success = successes[0] if len(successes) == 1 else labels[-1]
        self.notes.append(
            f"{outcome.name}={success} counts as 1; --outcome {outcome.name}=VALUE chooses another."
        )
        return Column(f"{outcome.name}={success}", 1.0 * (outcome.values == outcome.value(success)))

    def _with_arms(self, study: Study) -> Study:
        """Labels become arms from the baseline to the treated one; many numbers stay an amount."""
        treatment, claim = study.treatment, self.claim
        _refuse_constant(treatment, "treatment", "there is nothing to compare it with")
        named = [_level(treatment, text) for text in (claim.baseline, claim.treated)]
        if not (treatment.labels or treatment.has_at_most(2) or named != [None, None]):
            return study
        others = [level for level in treatment.levels if level not in named]
        baseline = others.pop(0) if named[0] is None else named[0]
        treated = others.pop() if named[1] is None else named[1]
        if baseline == treated:
            raise InputError("--baseline and --treated name the same value")
        if others and (study.instrument or (study.mediator and None in named)):
            role = "an instrument" if study.instrument else "a mediator"
            advice = (
                "give it as COLUMN=VALUE" if study.instrument else "add --baseline and --treated"
            )
            raise InputError(
                f"{treatment.name} has {len(others) + 2:,} values, and with {role} it must have "
                f"two or be an amount; {advice}"
            )
        if others and None not in named:
            kept = np.isin(treatment.values, (baseline, treated))
            self.notes.append(
                f"{study.rows.weights[~kept].sum():,.0f} observations with another value of "
                f"{treatment.name} are not used."
            )
            study, others = study[kept], []
        if len(order := [baseline, *others, treated]) > MAX_ARMS:
            raise LimitError(
                f"the treatment {treatment.name} has {len(order):,} values, and at most "
                f"{MAX_ARMS} are compared at once; choose two with --baseline and --treated"
            )
        arms = np.argsort(order)[study.treatment.codes].astype(float)
        labels = tuple(map(treatment.label, order))
        return replace(study, treatment=Column(treatment.name, arms, labels))

    def _trimmed(self, study: Study) -> Study:
        discrete = tuple(column for column in study.confounders if column.is_discrete)
        strata = Controls(discrete, study.rows).strata
        if strata is None or not study.has_arms:
            return study
        lone = lacking_an_arm(strata, study.treatment.codes)
        if lone.all() or not lone.any():
            return study
        self.warnings.append(
            f"{study.rows.weights[lone].sum():,.0f} observations, in strata that lack an arm, are "
            "left out. The effect is that among the rest."
        )
        return study[~lone]

    def _with_strata_as_clusters(self, study: Study) -> Study:
        """A stratum with a row for each arm, such as an item, shows no spread within an arm."""
        for column in study.confounders if study.rows.clusters is None else ():
            count = len(column.levels) if column.is_discrete else 0
            if count >= FEWEST_CLUSTERS and study.rows.total < _SMALL_STRATUM * count:
                self.notes.append(f"Rows of one {column.name} are taken as a cluster.")
                return replace(study, rows=Rows(study.rows.weights, column.codes))
        return study

    def _refuse_too_little(self, study: Study) -> None:
        for role, column in (("mediator", study.mediator), ("instrument", study.instrument)):
            if column:
                _refuse_constant(column, role, "it can carry no effect")
        _refuse_constant(study.outcome, "outcome", "there is no difference to explain")
        rows, unit = study.rows, "observation" if self.cluster is None else "cluster"
        count = 0 if rows.clusters is None else rows.clusters.max() + 1
        if self.cluster and count < FEWEST_CLUSTERS:
            raise InputError(
                f"too few clusters: {self.cluster.name} has {count}, and an honest interval "
                f"needs {FEWEST_CLUSTERS} or more. If the claim is about just these, give "
                f"{self.cluster.name} as --confounder instead"
            )
        if not study.has_arms and rows.total < FEWEST_IN_ARM + len(study.confounders) + 2:
            raise InputError(f"{rows.total:,.0f} observations are too few for an interval")
        for arm in range(len(study.treatment.labels)):
            in_arm = study.treatment.values == arm
            size = rows.weights @ in_arm
            if rows.clusters is not None:
                size = np.count_nonzero(np.bincount(rows.clusters[in_arm]))
            if size < FEWEST_IN_ARM:
                raise InputError(
                    f"too few {unit}s: {study.arm(arm)} has {size:,.0f}, and an interval needs "
                    f"{FEWEST_IN_ARM} or more in each arm"
                )


def _level(treatment: Column, text: str | None) -> float | None:
    if text is None:
        return None
    if (value := treatment.value(text)) not in treatment.levels:
        raise InputError(f"no usable row has {treatment.name}={text}")
    return value


def _refuse_constant(column: Column, role: str, consequence: str) -> None:
    if column.has_at_most(1):
        raise InputError(
            f"the {role} {column.name} is constant: it is {quote(column.label(column.values[0]))} "
            f"in every usable row, so {consequence}"
        )
