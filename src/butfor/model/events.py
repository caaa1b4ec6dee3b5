"""What can be said of one variable: a state that it has, or is given, in some world."""

from __future__ import annotations

import operator
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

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


class _ManyStates(tuple[str, ...]):
    @cached_property
    def _members(self) -> frozenset[str]:
        return frozenset(self)

    def __contains__(self, state: object) -> bool:
        return state in self._members


def searchable(states: tuple[str, ...]) -> tuple[str, ...]:
    """An equal tuple, in which `in` is quick however long it is. Each line looks up its states."""
    return _ManyStates(states) if len(states) > 50 else states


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
