"""Linear and logistic regression, with what an influence function needs from them."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from scipy.special import expit  # type: ignore[import-untyped]

from butfor.audit.columns import Floats, Mask

Matrix: TypeAlias = Any
"""A dense array, or a sparse one where a column has many labels."""

_MOST_FOR_STATSMODELS = 30_000
"""Cells. Its solver copies and factorises the whole design at every step."""
_CHUNK = 20_000
_MOST_STEPS = 25
_SAFE_MOVE = 2
"""In log odds. A longer step may overshoot, and so is checked."""
_EVENTS_PER_TERM = 5


@dataclass(frozen=True, eq=False)
class Fit:
    design: Matrix
    target: Floats
    weights: Floats
    logistic: bool
    coefficients: Floats
    bread: Floats
    """The inverse of the information."""

    def predict(self, design: Matrix) -> Floats:
        linear = design @ self.coefficients
        return np.asarray(expit(linear) if self.logistic else linear)

    def steepness(self, predictions: Floats) -> Floats:
        """The derivative of these predictions by their linear predictor."""
        return predictions * (1 - predictions) if self.logistic else np.ones_like(predictions)

    @cached_property
    def fitted(self) -> Floats:
        return self.predict(self.design)

    @cached_property
    def inflation(self) -> float:
        """Residuals are smaller than errors, by about this factor."""
        total = float(self.weights.sum())
        return float(np.sqrt(total / max(total - self.design.shape[1], 1)))

    def pull(self, gradient: Floats) -> Floats:
        """How each row's target moves something that has this gradient in the coefficients."""
        return np.asarray(self.design @ (self.bread @ gradient) * (self.weights > 0))

    def influence(self, gradient: Floats) -> Floats:
        return self.pull(gradient) * (self.target - self.fitted) * self.inflation


def fit(design: Matrix, target: Floats | Mask, weights: Floats, logistic: bool = False) -> Fit:
    values = np.asarray(target, dtype=float)
    if not logistic:
        bread = inverse_information(design, weights)
        coefficients = bread @ (design.T @ (weights * values))
        return Fit(design, values, weights, False, coefficients, bread)
    small = isinstance(design, np.ndarray) and design.size <= _MOST_FOR_STATSMODELS
    coefficients = (_by_statsmodels if small else _by_newton)(design, values, weights)
    chances = expit(design @ coefficients)
    bread = inverse_information(design, weights * chances * (1 - chances))
    return Fit(design, values, weights, True, coefficients, bread)


def fit_outcome(design: Matrix, target: Floats, weights: Floats) -> Fit:
    """Logistic for a target of 0s and 1s, unless it has too few of either for so many terms."""
    binary = bool(((target == 0) | (target == 1)).all())
    events = min(float(weights @ target), float(weights @ (1 - target)))
    return fit(design, target, weights, binary and events >= _EVENTS_PER_TERM * design.shape[1])


def inverse_information(design: Matrix, weights: Floats) -> Floats:
    if isinstance(design, np.ndarray):
        chunks = (slice(start, start + _CHUNK) for start in range(0, len(design), _CHUNK))
        information = sum(design[rows].T * weights[rows] @ design[rows] for rows in chunks)
    else:
        information = (design.T @ design.multiply(weights[:, None]).tocsr()).toarray()
    # The pseudo-inverse lets a redundant control, such as a full set of dummies, do no harm.
    return np.asarray(np.linalg.pinv(information, 1e-12, hermitian=True))


def stack(blocks: Sequence[Matrix]) -> Matrix:
    blocks = [block[:, None] if block.ndim == 1 else block for block in blocks]
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.concatenate([block.T for block in blocks], dtype=float).T
    from scipy import sparse  # type: ignore[import-untyped]

    return sparse.hstack([sparse.csr_array(block) for block in blocks], "csr", float)


def _by_statsmodels(design: Floats, target: Floats, weights: Floats) -> Floats:
    from statsmodels.genmod.families import Binomial  # type: ignore[import-untyped]
    from statsmodels.genmod.generalized_linear_model import GLM  # type: ignore[import-untyped]

    used = weights > 0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Separation is reported as a lack of overlap.
        regression = GLM(target[used], design[used], Binomial(), freq_weights=weights[used])
        found = np.asarray(regression.fit(maxiter=_MOST_STEPS, wls_method="pinv").params)
    # It never shortens a step, so with very unequal counts it can end worse than it began.
    diverged = _is_worse(design @ found, np.zeros(len(target)), target, weights)
    return _by_newton(design, target, weights) if diverged else found


def _by_newton(design: Matrix, target: Floats, weights: Floats) -> Floats:
    coefficients = np.zeros(design.shape[1])
    linear = np.zeros(len(target))
    for _ in range(_MOST_STEPS):
        chances = expit(linear)
        score = design.T @ (weights * (target - chances))
        step = inverse_information(design, weights * chances * (1 - chances)) @ score
        if step @ score < 1e-2:  # The step after this one would be far below a standard error.
            return np.asarray(coefficients + step)
        move = design @ step
        while np.abs(move).max() > _SAFE_MOVE and _is_worse(linear + move, linear, target, weights):
            step, move = step / 2, move / 2
        coefficients, linear = coefficients + step, linear + move
    return coefficients


def _is_worse(linear: Floats, other: Floats, target: Floats, weights: Floats) -> bool:
    """Whether one linear predictor has a lower likelihood than the other."""
    gain = target * (linear - other) - np.logaddexp(0, linear) + np.logaddexp(0, other)
    return bool(weights @ gain < 0)
