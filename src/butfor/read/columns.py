"""Tell a table's header from its body, and its labels from its numbers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from butfor.read.cells import MEASURE, Cells, has_number, is_numeric, is_value

YES = frozenset(("yes", "y", "true", "present", "✓", "✔", "1"))
_NO = frozenset(("no", "n", "false", "absent", "✗", "✘", "0"))
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Layout:
    header: Cells
    body: dict[int, list[str]]
    """Each row's cells by its position, with the labels that it takes from the row above."""
    flags: list[int]
    """The columns of labels that say yes or no."""
    values: list[int]
    """The columns of numbers."""


def lay_out(rows: Sequence[Cells]) -> Layout:
    has_header = _has_header(rows)
    header = rows[0] if has_header else [""] * len(rows[0])
    body = {at: list(row) for at, row in enumerate(rows) if row and (at or not has_header)}
    last = len(header) - 1
    columns = [[row[at] for row in body.values()] for at in range(len(header))]
    values = [
        at
        for at, cells in enumerate(columns)
        if any(map(is_numeric, cells)) or (_is_measured(at, header) and any(map(is_value, cells)))
    ]
    could_label = [at for at in values[:-1] if not MEASURE.search(header[at])]
    # A column of 0 and 1 holds probabilities only where the others name the rows without it.
    if any("%" in cell for cell in columns[last]) or not _names_rows(body, values, last):
        bits = [at for at in could_label if header[at] and {*columns[at]} <= {"0", "1", ""}]
        values = [at for at in values if at not in bits]
    for at in could_label:
        if len(body) > 1 and at in values and not _names_rows(body, values, last):
            values.remove(at)
    labels = [at for at in range(len(header)) if at not in values]
    body = _filled(body, labels)
    flags = [
        at
        for at in labels
        if at < last and header[at] and {row[at].lower() for row in body.values()} <= YES | _NO
    ]
    return Layout(header, body, flags, values)


def _is_measured(column: int, header: Cells) -> bool:
    return column == len(header) - 1 or bool(MEASURE.search(header[column]))


def _has_header(rows: Sequence[Cells]) -> bool:
    """Headings may be numbers too, such as years or doses."""
    first = rows[0]
    if not has_number(first[1:]) or not first[0] or _YEAR.fullmatch(first[-1]):
        return True
    below = [row[-1] for row in rows[1:] if row]
    stands_out = first[-1].isdigit() and not any(map(str.isdigit, below))
    return len(first) > 2 and (not rows[1] or stands_out)


def _names_rows(body: dict[int, list[str]], values: Sequence[int], last: int) -> bool:
    """Whether the columns other than `values` tell all the rows apart."""
    labels = [at for at in range(last + 1) if at not in values]
    names = {tuple(row[at] for at in labels) for row in _filled(body, labels).values()}
    return bool(labels) and len(names) == len(body)


def _filled(body: dict[int, list[str]], labels: Sequence[int]) -> dict[int, list[str]]:
    """Empty cells before a row's first label mean "as above"."""
    filled, above = {}, None
    for position, row in body.items():
        first = next((at for at in labels if row[at]), 0)
        above = filled[position] = [
            above[at] if above and at < first and at in labels else cell
            for at, cell in enumerate(row)
        ]
    return filled
