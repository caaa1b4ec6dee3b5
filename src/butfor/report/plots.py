"""Estimates with their intervals, drawn as SVG.

Places across the plot are percentages and the text has a fixed size, so it fits any screen.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import count

from butfor.audit.intervals import Estimate
from butfor.report.tables import Style, figure
from butfor.report.text import one_line

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes differ too, for print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888")
_SHAPES = (
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "M-3.5-3.5h7v7h-7z",
    "M0-5l5 5l-5 5l-5-5z",
    "M0-4.5l4.5 8h-9z",
)
_LINE = 18
_STEP = 12
_LONGEST_BESIDE = 14
"""Characters. Longer labels go above their marks, where a narrow screen has room for them."""
_LONGEST = 60


@dataclass(frozen=True)
class Mark:
    label: str
    estimate: Estimate
    series: str = ""


@dataclass(frozen=True)
class IntervalPlot:
    """A row for each label, which holds a point and a line for each series."""

    title: str
    marks: Sequence[Mark]
    axis: str = ""
    style: Style = "percent"
    reference: float | None = None
    """Where to draw a dashed line, such as at no effect."""
    notes: Sequence[str] = ()

    def svg(self, width: int = 560) -> str:
        series = list(dict.fromkeys(mark.series for mark in self.marks))
        rows: dict[str, list[Mark]] = {}
        for mark in self.marks:
            rows.setdefault(mark.label, []).append(mark)
        longest = max(map(len, rows), default=0)
        beside = longest <= _LONGEST_BESIDE
        scale = _Scale(self._ticks(), left=6 + 1.8 * longest if beside else 4)

        parts, y = [], 0.0
        for at, name in enumerate(series if any(series) else ()):
            parts += [_point(at, "8", y + 9), _text(name, "20", y + 13, "start")]
            y += _LINE
        top = y = y + 6
        for stripe, (label, marks) in enumerate(rows.items()):
            head = 0 if beside else _LINE - 4
            height = head + _STEP * len(marks) + 12
            if stripe % 2 == 0:
                parts.append(f'<rect y="{y}" width="100%" height="{height}" opacity=".045"/>')
            parts.append(_text(label, "4", y + (height / 2 + 4 if beside else 15), "start"))
            for place, mark in enumerate(marks):
                level = y + head + _STEP * (place + 1)
                parts.append(self._mark(mark, series.index(mark.series), scale, level))
            y += height
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="plot" width="{width}" '
            f'height="{y + 42}" role="img" aria-label="{escape(one_line(self.title))}" '
            'font-family="system-ui, sans-serif" font-size="12" fill="currentColor">'
            f"{''.join(self._axis(scale, top, y))}{''.join(parts)}</svg>"
        )

    def _mark(self, mark: Mark, series: int, scale: _Scale, y: float) -> str:
        value = mark.estimate
        if math.isnan(value.low + value.high) and math.isnan(value.estimate):
            return ""
        written = figure(value, self.style, 3 if self.style == "number" else 1)
        tip = escape(one_line(f"{', '.join(filter(None, (mark.label, mark.series)))}: {written}"))
        line = (
            f'<line x1="{scale(value.low)}" x2="{scale(value.high)}" y1="{y}" y2="{y}" '
            f'stroke="{_COLOURS[series % len(_COLOURS)]}" stroke-width="2"/>'
        )
        # Bounds have no point between them.
        point = "" if math.isnan(value.estimate) else _point(series, scale(value.estimate), y)
        return f"<g><title>{tip}</title>{line}{point}</g>"

    def _axis(self, scale: _Scale, top: float, bottom: float) -> Iterator[str]:
        def rule(value: float, look: str) -> str:
            x = scale(value)
            return (
                f'<line x1="{x}" x2="{x}" y1="{top}" y2="{bottom}" stroke="currentColor" {look}/>'
            )

        for tick in scale.ticks:
            yield rule(tick, 'opacity=".14"')
            label = tick if self.style == "number" else tick * 100
            yield _text(f"{label:zg}", scale(tick), bottom + 16, "middle")
        if self.reference is not None:
            yield rule(self.reference, 'opacity=".7" stroke-dasharray="4 3"')
        yield _text(self.axis, scale((scale.ticks[0] + scale.ticks[-1]) / 2), bottom + 35, "middle")

    def _ticks(self) -> list[float]:
        """Round numbers that span everything drawn."""
        values = [end for mark in self.marks for end in vars(mark.estimate).values()]
        values += [] if self.reference is None else [self.reference]
        values += [0.0, 1.0] if self.style == "percent" else []
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        if math.isclose(low, high, abs_tol=1e-12):
            low, high = low - (abs(low) or 1) / 10, high + (abs(high) or 1) / 10
        unit = 10 ** math.floor(math.log10((high - low) / 5))
        step = next(s * unit for s in (1, 2, 5, 10) if (high - low) / (s * unit) <= 5.001)
        ticks = []
        for at in count(math.floor(low / step + 1e-9)):
            ticks.append(at * step)
            if ticks[-1] >= high - step * 1e-9:
                break
        return ticks


@dataclass(frozen=True)
class _Scale:
    ticks: list[float]
    left: float

    def __call__(self, value: float) -> str:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{self.left + min(1.0, max(0.0, share)) * (96 - self.left):.2f}%"


def _point(series: int, x: str, y: float) -> str:
    shape, colour = _SHAPES[series % len(_SHAPES)], _COLOURS[series % len(_COLOURS)]
    return f'<svg x="{x}" y="{y}" overflow="visible"><path d="{shape}" fill="{colour}"/></svg>'


def _text(text: str, x: str, y: float, anchor: str) -> str:
    line = one_line(text)
    short = line if len(line) <= _LONGEST else f"{line[: _LONGEST // 2]}…{line[-_LONGEST // 2 :]}"
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(short)}</text>'
