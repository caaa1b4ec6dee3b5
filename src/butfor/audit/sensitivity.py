"""What is left of a result if something unmeasured causes both treatment and outcome."""

from __future__ import annotations

import math

import numpy as np

from butfor.audit.columns import Floats
from butfor.audit.findings import Finding, Sensitivity
from butfor.audit.linearised import Linearised
from butfor.audit.study import Study


def bounds(study: Study) -> Finding:
    """Manski's (1990): the outcomes that were not seen could be anything in the outcome's range.

    Each end is widened to its own 95% interval. A slope has no such bounds.
    """
    if not study.has_arms:
        return Finding("bounds", None, None, None)
    rows, arms, outcome = study.rows, study.treatment.codes, study.outcome.values
    least, most = study.outcome_range

    def end(treated: float, untreated: float) -> Linearised:
        above = np.where(arms == arms.max(), outcome, treated)
        return rows.mean(above - np.where(arms == 0, outcome, untreated))

    precision, widest = study.precision, most - least
    low, high = end(least, most), end(most, least)
    return Finding(
        "bounds",
        None,
        max(-widest, low.value - precision.multiplier * precision.error(low)),
        min(widest, high.value + precision.multiplier * precision.error(high)),
        assumptions=(f"{study.outcome.name} always lies between {least:g} and {most:g}.",),
    )


def sensitivity(
    study: Study,
    effect: float,
    residuals: tuple[Floats, Floats],
    risks: tuple[Linearised, Linearised] | None = None,
) -> Sensitivity:
    """`residuals` are the treatment and the outcome, less what the controls explain."""
    cause, outcome = residuals
    explained = (effect * study.rows.spread(cause)) ** 2
    unexplained = study.rows.spread(outcome - effect * cause) ** 2
    # Cinelli and Hazlett (2020), from Cohen's f squared, which is the ratio of the two.
    robustness = 2 / (1 + math.sqrt(1 + 4 * unexplained / explained)) if explained else 0.0
    if not (risks and study.is_binary and min(risk.value for risk in risks) > 1e-9):
        return Sensitivity(robustness)
    ratio = risks[1] / risks[0]
    distance = abs(math.log(ratio.value))
    reach = study.precision.multiplier * study.precision.error(ratio) / ratio.value
    return Sensitivity(robustness, _e_value(distance), _e_value(max(distance - reach, 0)))


def _e_value(log_ratio: float) -> float:
    """VanderWeele and Ding (2017)."""
    ratio = math.exp(log_ratio)
    return ratio + math.sqrt(ratio * (ratio - 1))
