"""What can be told from a mechanism without evaluating it."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from butfor.errors import LimitError
from butfor.model.expressions import (
    And,
    Compare,
    Constant,
    Expression,
    IfElse,
    Is,
    Normal,
    Not,
    Or,
    Sum,
    Variable,
)

MAX_DEPTH = 200
"""Of an expression's tree, so that anything may walk one by recursion."""


def operands(expression: Expression) -> tuple[Expression, ...]:
    """The expressions directly inside this one, as they are written from left to right."""
    match expression:
        case Not(operand):
            return (operand,)
        case And(parts) | Or(parts):
            return parts
        case Compare(left, _, right):
            return (left, right)
        case Sum(terms):
            return tuple(term for _, term in terms)
        case IfElse(then, condition, otherwise):
            return (then, condition, otherwise)
    return ()


def inputs(expression: Expression) -> tuple[str, ...]:
    """The variables that an expression reads, in order of first mention."""
    names: dict[str, None] = {}
    pending = [(expression, 1)]
    while pending:
        part, depth = pending.pop()
        if isinstance(part, Variable):
            names[part.name] = None
        elif isinstance(part, Is):
            names[part.variable] = None
        elif depth >= MAX_DEPTH:
            raise LimitError(f"a mechanism is nested more than {MAX_DEPTH} deep")
        else:
            pending += [(operand, depth + 1) for operand in reversed(operands(part))]
    return tuple(names)


def has_noise(expression: Expression) -> bool:
    if isinstance(expression, Normal):
        return expression.deviation > 0
    return any(map(has_noise, operands(expression)))


def results(expression: Expression) -> list[Expression]:
    """The branches that can give an expression its value: itself, unless it is an `if`."""
    found: list[Expression] = []
    pending = [expression]
    while pending:
        part = pending.pop()
        if isinstance(part, IfElse):
            pending += (part.otherwise, part.then)
        else:
            found.append(part)
    return found


def continuous_variables(
    mechanisms: Mapping[str, Expression], categorical: Collection[str]
) -> frozenset[str]:
    """The variables whose mechanism can give a number, directly or by copying one that does."""
    continuous = set()
    copies: dict[str, list[str]] = {}
    for name, expression in mechanisms.items():
        if name in categorical:
            continue
        for result in results(expression):
            if isinstance(result, Variable):
                copies.setdefault(result.name, []).append(name)
            elif isinstance(result, Sum | Normal) or (
                isinstance(result, Constant) and not isinstance(result.value, bool | str)
            ):
                continuous.add(name)
    pending = list(continuous)
    while pending:
        copying = copies.pop(pending.pop(), [])
        continuous.update(copying)
        pending += copying
    return frozenset(continuous)
