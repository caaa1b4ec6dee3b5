"""Stated numbers, whose printed digits tell how far rounding may have moved them."""

from __future__ import annotations

import math
import re

from butfor.errors import ModelError
from butfor.model.statements import Number
from butfor.model.suggestions import quote

MAX_SLACK = 0.005

_DECIMAL = r"(?=\.?[0-9])([0-9]{0,400})(?:\.([0-9]{0,400}))?(?:[eE]([-+]?[0-9]{1,3}))?"
_PLAIN = re.compile(rf"{_DECIMAL}\s*(%)?")
_RATIO = re.compile(r"([0-9]{1,400})\s*(/|of|in)\s*([0-9]{1,400})")


def parse_number(text: str) -> Number:
    """Read `0.30`, `30%`, `1e-4`, `3/10`, `3 in 10` or the counts `120 of 400`.

    A decimal may be off by half its last digit, and at most 0.005. Fractions, counts, 0 and 1 are
    exact. Whether the number is a possible probability is for the model to check.
    """
    text = text.strip()
    if match := _PLAIN.fullmatch(text):
        whole, decimals, exponent, percent = match.groups("")
        shift = int(exponent or 0) - (2 if percent else 0)
        value = float(f"{whole}.{decimals}e{shift}")
        return Number(value, 0.0 if value in (0, 1) else slack_of(len(decimals) - shift))
    if match := _RATIO.fullmatch(text):
        part, total = int(match[1]), int(match[3])
        if not total:
            raise ModelError(f"{quote(text)} divides by zero")
        value = part / total if part < total << 1000 else math.inf
        return Number(value, 0.0, (part, total) if match[2] == "of" else None)
    raise ModelError(f"expected a number such as 0.3, 30%, 3/10 or 120 of 400, not {quote(text)}")


def slack_of(decimals: int) -> float:
    """Half the last digit of a number printed to so many decimal places."""
    return MAX_SLACK if decimals <= 2 else float(f"5e-{decimals + 1}")


def write_number(number: Number) -> str:
    """The shortest text that has this number's value, slack and counts."""
    value = number.value
    if number.counts:
        leeway = f" +- {write_float(number.slack)}" if number.slack else ""
        return f"{number.counts[0]} of {number.counts[1]}{leeway}"
    if value in (0, 1):
        return f"{value:.0f}"
    if not number.slack:
        return _write_fraction(value)
    if number.slack < MAX_SLACK:
        text = f"{value:.{round(math.log10(0.5) - math.log10(number.slack))}f}"
        if float(text) == value:
            return text
    return write_float(value)


def write_float(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _write_fraction(value: float) -> str:
    from fractions import Fraction

    fraction = Fraction(value).limit_denominator(10**6)
    if float(fraction) != value:
        fraction = Fraction(write_float(value))
    return f"{fraction.numerator}/{fraction.denominator}"
