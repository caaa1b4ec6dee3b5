"""Whether the arms can be compared at all, and the way of adjusting that the rows allow."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from butfor.audit.adjustment import DoublyRobust, Stratified
from butfor.audit.columns import Column, Floats, Mask
from butfor.audit.controls import Controls, lacking_an_arm
from butfor.audit.findings import Overlap
from butfor.audit.study import Study
from butfor.errors import InputError

_NEGLIGIBLE_SHARE = 0.02
_NEGLIGIBLE_SIZE = 15
"""A combination of values that is smaller than either may lack an arm by chance."""
_RARE = 0.1
"""A chance of an arm is poor below this part of the arm's overall share."""
_LEAST_CHANCE = 1e-12
_MOST_NAMED = 3


def choose_adjuster(study: Study) -> Stratified | DoublyRobust:
    """Strata where each holds every arm, and otherwise regressions, unless those cannot help."""
    controls, arms = study.controls, study.treatment.codes
    for column in controls.columns:
        if column.is_discrete:
            alone = replace(controls, columns=(column,))
            _refuse_lone(study, alone, lacking_an_arm(column.codes, arms))
    if (strata := controls.strata) is not None:
        if not (lone := lacking_an_arm(strata, arms)).any():
            return Stratified(arms, strata, study.rows)
        if all(column.is_discrete for column in controls.columns):
            sizes = np.bincount(strata, study.rows.weights)[strata]
            large = sizes >= max(_NEGLIGIBLE_SIZE, _NEGLIGIBLE_SHARE * study.rows.total)
            _refuse_lone(study, controls, lone & large)
    sizes = np.bincount(arms, study.rows.weights)
    if sizes.min() < (width := controls.design.shape[1]) + 3:
        raise InputError(
            f"{study.arm(int(sizes.argmin()))} has {sizes.min():,.0f} observations, too few for a "
            f"regression on {width} terms; adjust for less, or gather more rows"
        )
    adjuster = DoublyRobust(arms, study.curved)
    for arm in range(1 if len(sizes) == 2 else len(sizes)):
        chance = adjuster.chance(arm)
        if chance[arms == arm].min() > chance[arms != arm].max():
            raise InputError(
                f"there is no overlap: {_names(controls.columns)} tell exactly which rows have "
                f"{study.arm(arm)}, so their effect cannot be told from that of "
                f"{study.treatment.name}"
            )
    return adjuster


def _refuse_lone(study: Study, controls: Controls, lone: Mask) -> None:
    if not lone.any() or (strata := controls.strata) is None:
        return
    arms, name = study.treatment.codes, study.treatment.name
    if lone.all():
        raise InputError(
            f"there is no overlap: no stratum of {_names(controls.columns)} holds every arm of "
            f"{name}, so their effects cannot be told apart"
        )
    firsts = np.flatnonzero(lone)[np.unique(strata[lone], return_index=True)[1]]
    cases = []
    for row in firsts[:_MOST_NAMED]:
        absent = np.setdiff1d(arms, arms[strata == strata[row]])[0]
        cases.append(f"{controls.describe(row)} has no row with {study.arm(absent)}")
    if len(firsts) > _MOST_NAMED:
        cases.append(f"{len(firsts) - _MOST_NAMED:,} more are like them")
    lack = "only one arm" if len(study.treatment.levels) == 2 else "an arm missing"
    raise InputError(
        f"a stratum with {lack} allows no comparison (no overlap): {'; '.join(cases)}. "
        f"That is {study.rows.average(lone):.1%} of the observations; --trim leaves them out, "
        "and estimates the effect among the rest"
    )


def measure_overlap(study: Study, adjuster: Stratified | DoublyRobust) -> Overlap:
    rows, arms = study.rows, study.treatment.codes
    poor = np.zeros(len(arms), dtype=bool)
    worth = []
    for arm in (0, last := int(arms.max())):
        chance, in_arm = adjuster.chance(arm), arms == arm
        poor |= chance < _RARE * rows.average(in_arm)
        odds = 1 / np.maximum(chance[in_arm], _LEAST_CHANCE)
        worth.append(_effective_size(odds, rows.weights[in_arm]))
    chance = adjuster.chance(last)
    return Overlap(float(chance.min()), float(chance.max()), rows.average(poor), *worth)


def _effective_size(odds: Floats, weights: Floats) -> float:
    return float((weights @ odds) ** 2 / (weights @ odds**2))


def _names(columns: tuple[Column, ...]) -> str:
    return ", ".join(column.name for column in columns)
