"""What can be said of one variable: a state that it has, or is given, in some world."""

from __future__ import annotations

import operator
import typing
from collections.abc import Callable
from dataclasses import dataclass

State: typing.TypeAlias = bool | str
Relation: typing.TypeAlias = typing.Literal["=", "!=", "<", "<=", ">", ">="]

OPERATORS: dict[Relation, Callable[[typing.Any, typing.Any], typing.Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
NEGATED: dict[Relation, Relation] = {
    "=": "!=",
    "!=": "=",
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
}


@dataclass(frozen=True, slots=True)
class Setting:
    """A variable at one value: `x`, `not x`, `weather=snow`, `dose=2.5`."""

    variable: str
    state: State | float = True


@dataclass(frozen=True, slots=True)
class Natural:
    """A variable held at what it would be in another world: the `m[not x]` of `y[x, m[not x]]`."""

    variable: str
    world: World


World: typing.TypeAlias = tuple[Setting | Natural, ...]


@dataclass(frozen=True, slots=True)
class Event:
    """`y`, `not y[x]`, `not weather=snow` or `pressure > 130`. The empty world is the actual one.

    A binary variable always uses "=", with True or False.
    """

    variable: str
    state: State | float = True
    relation: Relation = "="
    world: World = ()
