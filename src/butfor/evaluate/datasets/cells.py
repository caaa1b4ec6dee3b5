"""The values in a row, as people write them: yes or no, numbers, lists and metadata."""

from __future__ import annotations

import ast
import json
import math
import re
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from butfor.errors import InputError, ModelError
from butfor.evaluate.datasets.records import fold
from butfor.llm.stated import StatedAnswer
from butfor.methods.base import Scalar
from butfor.model.notation.numbers import parse_number
from butfor.model.suggestions import quote

MISSING = ("", "na", "n/a", "#n/a", "nan", "null")
VERDICTS = {"yes": True, "true": True, "y": True, "no": False, "false": False, "n": False}

_LONGEST_LIST = 100_000
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,' ]\d{3})+(?:\.\d+)?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]+(?:[eE][-+][0-9]{2})?)?")


def plain(value: object) -> str:
    """For comparing: without case, spare spaces or a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split()).rstrip(".")


def verdict(value: object) -> StatedAnswer:
    """Yes or no, true or false, or 1 or 0."""
    yes = VERDICTS.get(plain(value))
    if yes is None and (digit := number(value)) in (0, 1):
        yes = digit == 1
    if yes is None:
        raise InputError(f"its answer {quote(str(value))} is neither yes nor no")
    return StatedAnswer.verdict(yes)


def number(value: object, delimiter: str = "") -> float | None:
    """Such as -0.25, 25%, 1/4 or 0,25. In a table with semicolons, any comma is a decimal mark."""
    text = plain(value).replace("\N{MINUS SIGN}", "-").replace("\N{FRACTION SLASH}", "/")
    digits = text.removeprefix("-") if text.startswith("-") else text.removeprefix("+")
    if _GROUPED.fullmatch(digits) and not (delimiter == ";" and re.fullmatch(r"[^,.]+,\d+", text)):
        digits = re.sub("[,' ]", "", digits)
    try:
        size = parse_number(digits.replace(",", ".")).value
    except ModelError:
        return None
    return (-size if text.startswith("-") else size) if math.isfinite(size) else None


def option(value: object, options: Collection[str], first: int) -> int:
    """The place, from 0, of an option whose number counts from `first`."""
    found, last = number(value), first + len(options) - 1
    if found is None or not found.is_integer() or not first <= found <= last:
        raise InputError(
            f"its answer {quote(str(value))} is not one of the options, {first} to {last}"
        )
    return int(found) - first


def as_list(value: object) -> list[Any] | None:
    """A list, or one that a table's cell holds as JSON or as pandas writes it."""
    if isinstance(value, str) and value[:1] == "[" and len(value) < _LONGEST_LIST:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return as_list(parse(value))
    return value if isinstance(value, list) else None


def metadata(row: Mapping[str, Any], *, skip: Collection[str] = ()) -> dict[str, Scalar]:
    """Flat columns. An object's fields become columns, and anything deeper stays as JSON."""
    columns: dict[str, Scalar] = {}
    for name, value in row.items():
        if fold(name) in skip:
            continue
        if isinstance(value, dict):
            prefix = "" if fold(name) in ("meta", "metadata") else f"{name}_"
            columns = {f"{prefix}{key}": _scalar(each) for key, each in value.items()} | columns
        else:
            columns[name] = _scalar(value)
    return columns


def typed(cell: Scalar) -> Scalar:
    """A table's cell as a number, if it is plainly one: 007 stays text."""
    if isinstance(cell, str) and (match := _PLAIN_NUMBER.fullmatch(cell)):
        return float(cell) if match[1] else int(cell)
    return None if str(cell).casefold() in MISSING else cell


def _scalar(value: object) -> Scalar:
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)  # Parquet has dates and decimals.
