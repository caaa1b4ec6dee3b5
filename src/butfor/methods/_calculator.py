"""Arithmetic for `react`. An expression is parsed and walked, never run as code."""

from __future__ import annotations

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable
from statistics import NormalDist
from typing import Any

MOST_CHARACTERS = 600

FUNCTIONS: dict[str, Callable[..., float]] = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
    "abs": abs,
    "min": min,
    "max": max,
    "normal_cdf": NormalDist().cdf,
}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SPELLINGS = str.maketrans(
    {"^": "**", "[": "(", "]": ")", "\n": " ", "\xd7": "*", "·": "*", "÷": "/", "\u2212": "-"}
)
_PERCENTAGE = re.compile(r"([\d.]+) ?%")


def calculate(expression: str) -> str:
    """The value, or a sentence that tells the llm what is wrong."""
    if len(expression) > MOST_CHARACTERS:
        return f"error: an expression may have at most {MOST_CHARACTERS} characters"
    source = _PERCENTAGE.sub(r"(\1/100)", expression.translate(_SPELLINGS)).strip(" `\"'=")
    try:
        with warnings.catch_warnings(action="ignore"):
            value = _value(ast.parse(source, mode="eval").body)
    except ZeroDivisionError:
        return "error: division by zero"
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        return f"error: use only numbers, + - * / ^, brackets, and {', '.join(FUNCTIONS)}"
    except (ValueError, OverflowError):
        value = math.nan
    return f"{value:.10g}" if math.isfinite(value) else "error: it has no finite value"


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return float(number)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return float(_OPERATORS[type(sign)](_value(left), _value(right)))
        case ast.UnaryOp(prefix, operand) if type(prefix) in _OPERATORS:
            return float(_OPERATORS[type(prefix)](_value(operand)))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            return FUNCTIONS[name](*map(_value, arguments))
    raise SyntaxError
