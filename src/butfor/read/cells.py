"""Find the lines that make a table, and cut them into cells."""

from __future__ import annotations

import re
from collections.abc import Sequence

Cells = Sequence[str]

# The training stories pass through here with their marks, as in `{1: 30%}` and `[x g1: damp]`.
_MARK = re.compile(r"^\{[\w ]+: |\}|\[[^][:]*:")
_NUMERIC = re.compile(
    r"[~≈]?(?:\d*[.,])?\d+(?:,\d{3})*(?:\s*(?:[%‰]|(?:/|of|in|out of|per)\s*\d[\d,]*))?"
    r"(?:\s*\([\d.,%/ of]+\))?"
)
_SHARE = re.compile(r"(?:[<>≤≥]=?|about|under|over|at least|at most|[\d.]+%? ?[-\u2013])? ?[\d.]+%")
_MISSING = re.compile(
    r"[-\u2013\u2014?.]*|n/?a|unknown|missing|no data|not (?:known|measured|recorded|available)",
    re.IGNORECASE,
)
MEASURE = re.compile(
    r"\b(?:chance|probabilit|likel|risk|rate|share|proportion|percent|fraction|frequen|prevalen"
    r"|how often|pr?\()",
    re.IGNORECASE,
)
_RULED = re.compile(r"[-=:+|\s]+")
# Brackets are matched too, since the bar in P(a | b) parts no cells.
_SEPARATORS = tuple(
    re.compile(rf"\([^()]*\)|({separator})")
    for separator in (r"\|", r"\t", r" {2,}", r";", r",(?!\d{3}\b(?![,%.]))")
)
_NOT_IN_PROSE = _SEPARATORS[:3]
_LONGEST_LINE, _LONGEST_CELL, _MOST_COLUMNS, _MOST_ROWS_BEFORE_A_NUMBER = 2000, 14, 64, 6


def is_numeric(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(_MARK.sub("", cell) if cell.startswith("{") else cell))


def is_value(cell: str) -> bool:
    """A number, or a share such as "<1%", which could also be a label."""
    return is_numeric(cell) or bool(_SHARE.fullmatch(cell))


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def has_number(cells: Cells) -> bool:
    return any(map(is_numeric, cells)) or (bool(cells) and is_value(cells[-1]))


def looks_like_a_row(line: str) -> bool:
    rows = (_cells(line.strip(), separator) for separator in _NOT_IN_PROSE)
    return any(len(cells) > 1 and has_number(cells) for cells in rows)


def split_table(lines: Sequence[str], after_gaps: Sequence[bool] = ()) -> list[Cells]:
    """The cells of as many of the first lines as make a table. A rule of dashes has none.

    `after_gaps` says of each line whether it follows an empty one.
    """
    for separator in _SEPARATORS:
        rows: list[Cells] = []
        numbered = 0
        for at, line in enumerate(lines):
            if rows and rows[-1] and _is_rule(line):
                rows.append(())
                continue
            cells = _cells(line, separator)
            if not 2 <= len(cells) <= _MOST_COLUMNS:
                break
            if at > _MOST_ROWS_BEFORE_A_NUMBER and not numbered:
                break
            if rows:
                following = lines[at + 1] if at + 1 < len(lines) else ""
                if after_gaps and after_gaps[at] and (_is_rule(following) or not has_number(cells)):
                    break
                if len(cells) == len(rows[0]) + 1 and not any(rows[1:]) and not has_number(rows[0]):
                    # Columns laid out with spaces lose the empty cell in their corner.
                    rows[0] = ["", *rows[0]]
                is_inside = line.lstrip().startswith("|") or (
                    numbered > 0 and has_number(_cells(following, separator))
                )
                if len(cells) != len(rows[0]) or not _goes_on(cells, rows[0], is_inside):
                    break
                numbered += has_number(cells)
            rows.append(cells)
        if numbered > (0 if separator is _SEPARATORS[0] else 1):
            return rows
    return []


def _goes_on(cells: Cells, first: Cells, is_inside: bool) -> bool:
    """A row with no number has a gap, or a chance in words, or is the next table's header."""
    if has_number(cells) or (cells[-1] and is_missing(cells[-1])):
        return True
    return is_inside and not MEASURE.search(cells[-1]) and {*cells}.isdisjoint(filter(None, first))


def _is_rule(line: str) -> bool:
    return bool(_RULED.fullmatch(line)) and ("-" in line or "=" in line)


def _cells(line: str, separator: re.Pattern[str]) -> Cells:
    if len(line) > _LONGEST_LINE:
        return []
    bare = line.strip(" \r")
    bare = bare[1:].removesuffix("|") if bare.startswith("|") else bare
    cuts = [0, *(at for cut in separator.finditer(bare) if cut[1] for at in cut.span()), len(bare)]
    cells = [bare[a:b].strip().strip('*"') for a, b in zip(cuts[::2], cuts[1::2], strict=True)]
    is_prose = any(len(_MARK.sub("", cell).split()) > _LONGEST_CELL for cell in cells)
    return [] if is_prose else cells
