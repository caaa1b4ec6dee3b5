"""The things that a model can state, one for each kind of line in the notation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from butfor.model.events import Setting
from butfor.model.expressions import Expression
from butfor.model.query import Probability


@dataclass(frozen=True, slots=True)
class Number:
    """A stated probability.

    `counts` is the (120, 400) of "120 of 400". `slack` is how far rounding may have moved the
    value, or for counts, sampling error.
    """

    value: float
    slack: float = 0.0
    counts: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Edge:
    cause: str
    effect: str


@dataclass(frozen=True, slots=True)
class Confounded:
    """`left <-> right`: one unobserved common cause of the two."""

    left: str
    right: str


@dataclass(frozen=True, slots=True)
class Latent:
    """An unobserved variable. It has any number of states, unless a statement names one."""

    variable: str


@dataclass(frozen=True, slots=True)
class Binary:
    """`binary x`: names a variable that nothing else mentions, or gives a latent one two states."""

    variable: str


@dataclass(frozen=True, slots=True)
class Categorical:
    variable: str
    states: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Stated:
    """`P(...) = 0.3`, or a limit on it."""

    probability: Probability
    number: Number
    relation: Literal["=", "<=", ">="] = "="


@dataclass(frozen=True, slots=True)
class Mechanism:
    variable: str
    expression: Expression


@dataclass(frozen=True, slots=True)
class Actual:
    """What happened, for questions of actual cause."""

    settings: tuple[Setting, ...]


@dataclass(frozen=True, slots=True)
class Ignore:
    """A sentence set aside."""

    sentence: str
    reason: str


Statement: TypeAlias = (
    Edge | Confounded | Latent | Binary | Categorical | Stated | Mechanism | Actual | Ignore
)
