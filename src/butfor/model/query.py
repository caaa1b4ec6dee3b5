"""The questions that can be put to a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from butfor.model.events import Event, Relation, Setting, World


@dataclass(frozen=True, slots=True)
class Probability:
    """`P(events | do(...), given)`. With `do`, the conditions are read after the intervention."""

    events: tuple[Event, ...]
    given: tuple[Event, ...] = ()
    do: tuple[Setting, ...] = ()


@dataclass(frozen=True, slots=True)
class Expectation:
    """`E(variable[world] | do(...), given)`."""

    variable: str
    given: tuple[Event, ...] = ()
    do: tuple[Setting, ...] = ()
    world: World = ()


@dataclass(frozen=True, slots=True)
class Effect:
    """A named contrast between a treatment and its baseline.

    `mediators` serves `nde` and `nie`, and `held` serves `cde`. A continuous outcome is written
    bare, as `Event(name)`, and is contrasted by its mean.
    """

    kind: Literal["ate", "att", "nde", "nie", "cde", "pn", "ps", "pns"]
    treatment: Setting
    baseline: Setting
    outcome: Event
    mediators: tuple[str, ...] = ()
    held: tuple[Setting, ...] = ()


@dataclass(frozen=True, slots=True)
class Adjusts:
    """Whether adjusting for `controls` gives the effect of `treatment` on `outcome`."""

    treatment: str
    outcome: str
    controls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Independent:
    """Whether the graph makes `left` and `right` independent, given `given`."""

    left: str
    right: str
    given: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ActualCause:
    """A question about what caused what in the case that the `actual` lines describe."""

    kind: Literal[
        "cause", "but_for", "responsibility", "blame", "necessity_sufficiency", "effect_size"
    ]
    cause: Setting
    effect: Event
    stability: float = 0.0
    """For the last two kinds, the chance that a root keeps its actual value when imagined."""


@dataclass(frozen=True, slots=True)
class Difference:
    """`left - right`."""

    left: Quantity
    right: Quantity


Quantity: TypeAlias = Probability | Expectation | Effect | ActualCause | Difference


@dataclass(frozen=True, slots=True)
class Comparison:
    """A quantity against another or against a number, which gives a verdict."""

    left: Quantity
    relation: Relation
    right: Quantity | float


@dataclass(frozen=True, slots=True)
class BetterAdjustment:
    """`adjusts(...) > adjusts(...)`: a valid set beats an invalid one, then the smaller wins."""

    left: Adjusts
    right: Adjusts


Query: TypeAlias = Quantity | Comparison | Adjusts | Independent | BetterAdjustment
