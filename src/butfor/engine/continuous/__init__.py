"""Additive mechanisms with Gaussian noise, and thresholds of them, among discrete variables."""

from butfor.engine.continuous.solving import solve_continuous

__all__ = ["solve_continuous"]
