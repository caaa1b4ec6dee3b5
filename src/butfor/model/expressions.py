"""The right-hand side of a mechanism."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from butfor.model.events import Relation, State


@dataclass(frozen=True, slots=True)
class Variable:
    """A variable's value. A binary one counts as 0 or 1 in a sum."""

    name: str


@dataclass(frozen=True, slots=True)
class Is:
    """`weather=snow`."""

    variable: str
    state: str


@dataclass(frozen=True, slots=True)
class Constant:
    """A number, `true` or `false`, or a state of the categorical variable being defined."""

    value: State | float


@dataclass(frozen=True, slots=True)
class Not:
    operand: Expression


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Compare:
    left: Expression
    relation: Relation
    right: Expression


@dataclass(frozen=True, slots=True)
class Sum:
    """Terms, each with its coefficient: `120 + 15*smoker - age`."""

    terms: tuple[tuple[float, Expression], ...]


@dataclass(frozen=True, slots=True)
class Normal:
    """Gaussian noise of its own, which keeps its value across imagined worlds."""

    mean: float
    deviation: float


@dataclass(frozen=True, slots=True)
class IfElse:
    """`then if condition else otherwise`."""

    then: Expression
    condition: Expression
    otherwise: Expression


Expression: TypeAlias = Variable | Is | Constant | Not | And | Or | Compare | Sum | Normal | IfElse
