"""A noiseless mechanism's value, in exact arithmetic."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import isclose
from typing import Any, TypeAlias

from butfor.model import expressions as e
from butfor.model.events import OPERATORS, State

Value: TypeAlias = State | Fraction


def exactly(value: Value | float) -> Value:
    return value if isinstance(value, bool | str | Fraction) else rational(value)


@lru_cache(maxsize=1024)
def rational(number: float) -> Fraction:
    """A number as it was written, so that 0.1 + 0.2 is 0.3 and three thirds are 1."""
    simple = Fraction(number).limit_denominator(10**6)
    return simple if isclose(simple, number, rel_tol=1e-15) else Fraction(repr(number))


def evaluate(expression: e.Expression, values: Mapping[str, Value]) -> Any:
    """A `normal` stands for its mean, so callers rule out those that have any deviation."""
    match expression:
        case e.Variable(name):
            return values[name]
        case e.Is(name, state):
            return values[name] == state
        case e.Constant(value) | e.Normal(value, _):
            return exactly(value)
        case e.Not(operand):
            return not evaluate(operand, values)
        case e.And(parts):
            return all(evaluate(part, values) for part in parts)
        case e.Or(parts):
            return any(evaluate(part, values) for part in parts)
        case e.Compare(left, relation, right):
            return OPERATORS[relation](evaluate(left, values), evaluate(right, values))
        case e.Sum(terms):
            return sum(rational(weight) * evaluate(term, values) for weight, term in terms)
        case e.IfElse(then, condition, otherwise):
            return evaluate(then if evaluate(condition, values) else otherwise, values)
