"""The ways in which a data set's columns part its items."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from butfor.evaluate.question import ORIGINAL
from butfor.report.run.results import Places, Results, grouped

NOISES = {
    "VP": "a value altered",
    "IV": "an irrelevant variable",
    "CS": "cause and effect swapped",
    "PM": "a fact masked",
    "CI": "a hidden confounder",
    "QP": "a conflicting premise in the question",
    "BIP": "a false belief",
}

_PLOTTED = {
    "nodes": "size (nodes)",
    "depth": "size (depth)",
    "num_variables": "size (variables)",
    "task": "task",
    "query_type": "task (query type)",
    "rung": "rung",
    "type": "task (type)",
    "template": "task (template)",
    "reasoning_type": "task (reasoning type)",
    "asks_for": "task (cause or effect)",
    "asks_about": "task (cause or intention)",
    "edit": "edit",
}
_NOT_GROUPS = ("noise", "original")
"""Noise has tables of its own, and an original is an id."""
_MOST_GROUPS = 40
_MOST_NUMBERS = 10
_BINS = 5
_MOST_COLUMNS = 30
_FEWEST_PLOTS = 2


@dataclass(frozen=True)
class Breakdown:
    title: str
    groups: dict[str, Places]
    is_plotted: bool


def noise_groups(results: Results) -> dict[str, Places]:
    """The clean items, then those with each kind of noise. Empty if none has noise."""
    found: dict[str, list[Places]] = {}
    for noise, places in grouped(results.column("noise")).items():
        for kind in set(str(noise).split("+")):
            found.setdefault(kind, []).append(places)
    if not found.keys() - {ORIGINAL} or len(found) > _MOST_GROUPS:
        return {}
    kinds = [kind for kind in dict.fromkeys((ORIGINAL, *NOISES, *sorted(found))) if kind in found]
    return {"Clean" if k == ORIGINAL else k: np.sort(np.concatenate(found[k])) for k in kinds}


def breakdowns(results: Results) -> Iterator[Breakdown]:
    """Size and task come first. A column with a value for almost every item parts nothing."""
    columns_of = (name for each in results.questions for name in each.metadata)
    names = dict.fromkeys(name for name in columns_of if name not in _NOT_GROUPS)
    ordered = [*(n for n in _PLOTTED if n in names), *(n for n in names if n not in _PLOTTED)]
    columns = [(name, results.column(name)) for name in ordered[:_MOST_COLUMNS]]
    columns.append(("form of question", [each.form.value for each in results.questions]))
    columns.append(("kind of gold", [row["gold_kind"] for row in results.golds]))
    plots = 0
    for name, values in columns:
        groups = _groups(values)
        if 1 < len(groups) <= min(_MOST_GROUPS, len(values) - 1):
            is_plotted = name in _PLOTTED or (
                plots < _FEWEST_PLOTS and len(groups) <= _MOST_NUMBERS
            )
            plots += is_plotted
            yield Breakdown(_PLOTTED.get(name, name.replace("_", " ")), groups, is_plotted)


def _groups(values: list[Any]) -> dict[str, Places]:
    distinct = set(values) - {None}
    if not all(type(value) in (int, float) for value in distinct):
        groups = grouped(None if value is None else str(value) for value in values)
        return {name: groups[name] for name in sorted(groups, key=_reading_order)}
    if len(distinct) <= _MOST_NUMBERS:
        return {f"{value:.10g}": places for value, places in sorted(grouped(values).items())}
    numbers = np.array(values, dtype=float)
    edges = np.nanquantile(numbers, np.arange(1, _BINS) / _BINS)
    bins = np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers))
    parts = (np.flatnonzero(bins == at) for at in range(_BINS))
    return {_span(numbers[part].min(), numbers[part].max()): part for part in parts if part.size}


def _span(low: float, high: float) -> str:
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def _reading_order(name: str) -> tuple[bool, str]:
    return name != ORIGINAL, re.sub(r"\d+", lambda digits: digits[0].zfill(9), name.casefold())
