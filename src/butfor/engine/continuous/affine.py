"""A continuous value once the discrete choices are made: a constant plus standard normal noise."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from butfor.engine.intervals import net

Noise: TypeAlias = tuple[str, tuple[int, ...]]
"""One `normal(...)`: the variable whose mechanism holds it, and its place in that expression."""


@dataclass(frozen=True, slots=True)
class Affine:
    constant: float = 0.0
    loadings: Mapping[Noise, float] = field(default_factory=dict)


def combine(terms: Iterable[tuple[float, Affine]]) -> Affine:
    """The sum of the terms, each times its coefficient."""
    constant = 0.0
    loadings: dict[Noise, float] = {}
    for coefficient, term in terms:
        constant = net((constant, coefficient * term.constant))
        for noise, loading in term.loadings.items():
            part = coefficient * loading
            loadings[noise] = net((loadings[noise], part)) if noise in loadings else part
    return Affine(constant, {noise: loading for noise, loading in loadings.items() if loading})
