"""What an audit asks, and what it finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from butfor.model.model import Model

WEAK_BELOW = 10
"""An instrument's first-stage F, by the rule of Staiger and Stock (1997)."""


@dataclass(frozen=True)
class Claim:
    """That one column affects another, with what is assumed and how the rows are to be read."""

    treatment: str
    outcome: str
    confounders: tuple[str, ...] = ()
    mediator: str | None = None
    instrument: str | None = None
    graphs: Mapping[str, Model] = field(default_factory=dict)
    """By the name of their file. Two or more are rivals."""
    weight: str | None = None
    cluster: str | None = None
    where: tuple[str, ...] = ()
    baseline: str | None = None
    treated: str | None = None
    interaction: bool | None = None
    """Between treatment and mediator. None lets the data decide."""
    hold: str | None = None
    trim: bool = False


class Route(StrEnum):
    """What takes the claim from an association to an effect."""

    UNADJUSTED = "unadjusted"
    ADJUSTMENT = "adjustment"
    MEDIATION = "mediation"
    INSTRUMENT = "instrument"
    FRONT_DOOR = "front_door"
    NONE = "not_identified"


@dataclass(frozen=True)
class Finding:
    """An estimate and its 95% interval, or only bounds. None at an end means that it has none."""

    label: str
    estimate: float | None
    low: float | None
    high: float | None
    standard_error: float | None = None
    assumptions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Arm:
    value: str
    observations: float
    mean: float
    adjusted_mean: float | None = None


@dataclass(frozen=True)
class Stratum:
    values: str
    observations: float
    baseline_mean: float
    treated_mean: float


@dataclass(frozen=True)
class Overlap:
    lowest_chance: float
    """Of the treatment, given the confounders."""
    highest_chance: float
    poor_share: float
    """Of the observations, those with little chance of one of the arms."""
    effective_baseline: float
    """How many equally weighted observations the arm is worth."""
    effective_treated: float


@dataclass(frozen=True)
class Sensitivity:
    robustness_value: float
    e_value: float | None = None
    e_value_of_interval: float | None = None


@dataclass(frozen=True)
class Strength:
    first_stage_f: float | None
    """None where the instrument fixes the treatment."""
    robust_low: float | None
    robust_high: float | None

    @property
    def weak(self) -> bool:
        return self.first_stage_f is not None and self.first_stage_f < WEAK_BELOW


@dataclass(frozen=True)
class Implication:
    independence: str
    p_value: float
    """After Holm's correction for all of the graph's tests."""
    rejected: bool


@dataclass(frozen=True)
class Rival:
    name: str
    tests: tuple[Implication, ...]
    effect: Finding | None = None
    problem: str | None = None
    """Why this graph gives no effect."""

    @property
    def rejected(self) -> bool:
        return any(test.rejected for test in self.tests)


@dataclass
class Audit:
    """Filled in step by step, as the route allows."""

    treatment: str
    outcome: str
    route: Route
    model: Model
    binary: bool
    """The outcome is 0 or 1, so that effects are differences of proportions."""
    observations: float
    clusters: int | None
    adjusted_for: tuple[str, ...]
    missing: Mapping[str, float]
    """For each column, the observations that lack it."""
    finding: str = ""
    doubts: list[str] = field(default_factory=list)
    """The gravest warnings in a few words each, so that they are quoted with the finding."""
    estimates: dict[str, Finding] = field(default_factory=dict)
    controlled: dict[str, Finding] = field(default_factory=dict)
    """The controlled direct effect, by the value at which the mediator is held."""
    contrasts: dict[str, Finding] = field(default_factory=dict)
    """With three arms or more, each against the baseline."""
    arms: tuple[Arm, ...] = ()
    strata: tuple[Stratum, ...] = ()
    reversal: bool = False
    interaction: bool | None = None
    overlap: Overlap | None = None
    sensitivity: Sensitivity | None = None
    strength: Strength | None = None
    rivals: tuple[Rival, ...] = ()
    experiments: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return " ".join([self.finding, *self.doubts])
