"""A table of results, and its forms for a terminal, a spreadsheet, Markdown and LaTeX."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from textwrap import fill
from typing import Literal, TypeAlias

from rich.cells import cell_len, set_cell_size

from butfor.audit.intervals import Estimate
from butfor.report.fields import finite
from butfor.report.text import one_line

Style: TypeAlias = Literal["percent", "points", "number", "p"]
Plain: TypeAlias = str | int | float | None

_INTERVALS_IN_A_LINE = 3
"""More would run off a printed page, so they go under their figures."""
_GAP = "  "
_SMALLEST_P = 0.001
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # After a row's end, these would be its options.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


@dataclass(frozen=True)
class Figure:
    """A number, perhaps with an interval, that is rounded only when shown."""

    value: float
    interval: tuple[float, float] | None
    style: Style
    digits: int

    @property
    def main(self) -> str:
        return self._written(self.value)

    @property
    def ends(self) -> str:
        return f"[{', '.join(map(self._written, self.interval))}]" if self.interval else ""

    def __str__(self) -> str:
        return f"{self.main} {self.ends}".rstrip()

    def _written(self, value: float) -> str:
        if math.isnan(value):
            return "-"
        if self.style == "p" and value < _SMALLEST_P:
            return f"<{_SMALLEST_P}"
        scaled = value * 100 if self.style in ("percent", "points") else value
        signed = self.style == "points" and round(scaled, self.digits) != 0
        return f"{scaled:{'+' if signed else ''}z,.{self.digits}f}"


Cell: TypeAlias = Plain | Figure


def figure(value: float | Estimate, style: Style, digits: int) -> Figure:
    if isinstance(value, Estimate):
        return Figure(float(value.estimate), (float(value.low), float(value.high)), style, digits)
    return Figure(float(value), None, style, digits)


def percent(share: float | Estimate) -> Figure:
    return figure(share, "percent", 1)


def points(difference: float | Estimate) -> Figure:
    """A difference of shares, in percentage points."""
    return figure(difference, "points", 1)


def number(value: float | Estimate, digits: int = 3) -> Figure:
    return figure(value, "number", digits)


def p_value(value: float) -> Figure:
    return figure(value, "p", 3)


def shown(cell: Cell) -> str:
    if cell is None:
        return "-"
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:.4g}"
    return one_line(str(cell))


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    labels: int = 1
    """How many of the first columns name a row."""

    def holds_words(self, place: int) -> bool:
        """Words are set to the left, and numbers to the right."""
        return place < self.labels or any(isinstance(row[place], str) for row in self.rows)

    def text(self, width: int | None = None) -> str:
        """Columns that do not fit the width go in further blocks, which repeat the labels."""
        columns = [self._padded(place, width) for place in range(len(self.columns))]
        labels, blocks = columns[: self.labels], [columns[: self.labels]]
        for column in columns[self.labels :]:
            used = sum(cell_len(each[0]) + len(_GAP) for each in blocks[-1])
            if width and used + cell_len(column[0]) > width and len(blocks[-1]) > len(labels):
                blocks.append([*labels])
            blocks[-1].append(column)
        body = "\n\n".join(
            "\n".join(_GAP.join(line).rstrip() for line in zip(*block, strict=True))
            for block in blocks
        )
        notes = [wrapped(note, width) for note in self.notes]
        return "\n".join([wrapped(self.title, width), body, *notes])

    def records(self) -> list[dict[str, Plain]]:
        """Unrounded, with shares from 0 to 1, and the ends of intervals in columns of their own."""
        columns = dict(self._plain_columns())
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def csv(self) -> str:
        stream = io.StringIO()
        rows = zip(*([name, *cells] for name, cells in self._plain_columns()), strict=True)
        csv.writer(stream, lineterminator="\n").writerows(map(_inert, row) for row in rows)
        return stream.getvalue()

    def markdown(self) -> str:
        rule = ["---" if self.holds_words(at) else "---:" for at in range(len(self.columns))]
        head, *body = ([_markdown(cell) for cell in row] for row in (self.columns, *self.rows))
        lines = "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))
        parts = [f"**{_markdown(self.title)}**", lines, *map(_markdown, self.notes)]
        return "\n\n".join(parts) + "\n"

    def latex(self) -> str:
        """It needs the booktabs package."""
        sides = "".join("l" if self.holds_words(at) else "r" for at in range(len(self.columns)))
        intervals = (sum(isinstance(c, Figure) and bool(c.ends) for c in row) for row in self.rows)
        written = partial(_latex, stacked=max(intervals, default=0) > _INTERVALS_IN_A_LINE)
        rows = (self.columns, *self.rows)
        head, *body = (" & ".join(map(written, row)) + r" \\" for row in rows)
        caption = " ".join(map(_latex, [f"{self.title}.", *self.notes]))
        lines = [r"\begin{table}", r"\centering\small", rf"\caption{{{caption}}}"]
        lines.append(rf"\label{{tab:{file_stem(self.title)}}}")
        lines += [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", head, r"\midrule", *body]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])

    def _padded(self, place: int, width: int | None) -> list[str]:
        """A column's head, rule and cells, with the figures aligned ahead of their intervals."""
        cells = [row[place] for row in self.rows]
        room = max((len(cell.ends) for cell in cells if isinstance(cell, Figure)), default=0)
        texts = [one_line(self.columns[place])]
        for cell in cells:
            main, ends = (cell.main, cell.ends) if isinstance(cell, Figure) else (shown(cell), "")
            texts.append(f"{main} {ends:>{room}}" if room else main)
        size = max(map(cell_len, texts))
        if self.holds_words(place):
            size = min(size, width or size)
            texts = [set_cell_size(text, size) for text in texts]
        else:
            texts = [" " * (size - cell_len(text)) + text for text in texts]
        return [texts[0], "-" * size, *texts[1:]]

    def _plain_columns(self) -> Iterator[tuple[str, list[Plain]]]:
        for place, name in enumerate(self.columns):
            cells = [row[place] for row in self.rows]
            yield name, [finite(c.value) if isinstance(c, Figure) else c for c in cells]
            intervals = [cell.interval if isinstance(cell, Figure) else None for cell in cells]
            if any(intervals):
                for at, end in enumerate(("low", "high")):
                    yield f"{name} {end}", [finite(i[at]) if i else None for i in intervals]


def wrapped(text: str, width: int | None) -> str:
    line = one_line(text)
    return fill(line, width, break_long_words=False, break_on_hyphens=False) if width else line


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:80] or "table"


def _inert(cell: Plain) -> Plain:
    """A spreadsheet would run text that begins like a formula."""
    if not isinstance(cell, str):
        return cell
    text = one_line(cell)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _markdown(cell: Cell) -> str:
    if isinstance(cell, str):
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", shown(cell))
    return shown(cell)


def _latex(cell: Cell, stacked: bool = False) -> str:
    if isinstance(cell, Figure):
        main, ends = (re.sub(r",(?=\d)", "{,}", text) for text in (cell.main, cell.ends))
        small = rf"{{\scriptsize ${ends}$}}"
        if ends and stacked:
            return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}${main}$\\{small}\end{{tabular}}"
        return f"${main}$ {small}" if ends else f"${main}$"
    return shown(cell).translate(_LATEX)
