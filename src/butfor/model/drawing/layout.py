"""Places a graph in rows, causes above their effects: the layered method of Sugiyama et al."""

from __future__ import annotations

import math
import unicodedata
from bisect import bisect, bisect_left, insort
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from statistics import fmean
from typing import TypeAlias

from butfor.errors import LimitError
from butfor.model.model import Model

Point: TypeAlias = tuple[float, float]

MAX_SLOTS = 20_000
FONT_SIZE = 14
BOX_HEIGHT = 32
INK, MUTED, FILL = "#1f2937", "#6b7280", "#e8f0fb"

_ROW_HEIGHT = 84
_GAP = 22
_MARGIN = 16
_HEAD_LENGTH, _HEAD_WIDTH = 9, 8
_LONGEST_LABEL = 48
_SWEEPS = 8
_X = attrgetter("x")


@dataclass(frozen=True)
class Box:
    """A variable, centred on x and y. The common cause behind a `<->` is a hidden box too."""

    label: str
    x: float
    y: float
    width: float
    hidden: bool
    name: str
    """In full, where the label may be cut short. Empty for the common cause behind a `<->`."""


@dataclass(frozen=True)
class Arrow:
    curve: tuple[Point, ...]
    """A start, then three points for each cubic Bézier segment."""
    head: tuple[Point, Point, Point]
    hidden: bool
    effect: str


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    boxes: tuple[Box, ...]
    arrows: tuple[Arrow, ...]


@dataclass(eq=False)
class _Slot:
    """Room in a row: for a box, or, with no label, for an arrow that passes through."""

    row: int
    label: str = ""
    hidden: bool = False
    width: float = 0
    name: str = ""
    x: float = 0
    above: list[_Slot] = field(default_factory=list)
    below: list[_Slot] = field(default_factory=list)

    @property
    def y(self) -> float:
        return _MARGIN + BOX_HEIGHT / 2 + self.row * _ROW_HEIGHT


def lay_out(model: Model) -> Layout:
    boxes, links = _assign_rows(model)
    if len(boxes) + sum(effect.row - cause.row for cause, effect in links) > MAX_SLOTS:
        raise LimitError("the graph is too large to draw here; write it as .dot for Graphviz")
    routes = [_route(cause, effect) for cause, effect in links]
    slots = boxes + [slot for route in routes for slot in route[1:-1]]
    rows: list[list[_Slot]] = [[] for _ in range(max((s.row for s in slots), default=0) + 1)]
    for slot in slots:
        rows[slot.row].append(slot)
    rows = _order(rows)
    _place(rows)
    _straighten(routes, rows)
    shift = _MARGIN - min((slot.x - slot.width / 2 for slot in slots), default=0)
    for slot in slots:
        slot.x += shift
    for slot in slots:
        slot.above.sort(key=_X)
        slot.below.sort(key=_X)
    return Layout(
        max((slot.x + slot.width / 2 for slot in slots), default=0) + _MARGIN,
        2 * _MARGIN + BOX_HEIGHT + (len(rows) - 1) * _ROW_HEIGHT,
        tuple(Box(box.label, box.x, box.y, box.width, box.hidden, box.name) for box in boxes),
        tuple(map(_arrow, routes)),
    )


def _assign_rows(model: Model) -> tuple[list[_Slot], list[tuple[_Slot, _Slot]]]:
    graph = model.graph
    boxes: dict[str, _Slot] = {}
    for name in graph.order:
        row = max((boxes[parent].row + 1 for parent in graph.parents[name]), default=0)
        boxes[name] = _box(row, name, hidden=name in model.latent)
    for name in reversed(graph.order):
        children = graph.children[name]
        if len(children) > len(graph.parents[name]):  # Moving down then shortens its arrows.
            boxes[name].row = min(boxes[child].row for child in children) - 1

    slots = list(boxes.values())
    links = [(boxes[cause], boxes[effect]) for cause, effect in graph.edges]
    for left, right in graph.confounded:
        cause = _box(min(boxes[left].row, boxes[right].row) - 1, "", hidden=True)
        slots.append(cause)
        links += ((cause, boxes[left]), (cause, boxes[right]))
    top = min((slot.row for slot in slots), default=0)
    for slot in slots:
        slot.row -= top
    return slots, links


def _box(row: int, name: str, hidden: bool) -> _Slot:
    label = "".join(char if char.isprintable() else " " for char in name) or "?"
    if len(label) > _LONGEST_LABEL:
        label = label[: _LONGEST_LABEL - 1] + "…"
    width = FONT_SIZE * sum(map(_character_width, label)) + 20
    return _Slot(row, label, hidden, max(width, BOX_HEIGHT + 4), name)


def _character_width(char: str) -> float:
    """In ems, and generous: the viewer chooses the font."""
    if char in "mwMW" or unicodedata.east_asian_width(char) in "WF":
        return 1.0
    return 0.72 if char.isupper() else 0.6


def _route(cause: _Slot, effect: _Slot) -> list[_Slot]:
    route = [cause, *map(_Slot, range(cause.row + 1, effect.row)), effect]
    for upper, lower in pairwise(route):
        upper.below.append(lower)
        lower.above.append(upper)
    return route


def _order(rows: list[list[_Slot]]) -> list[list[_Slot]]:
    """Sort each row by where its neighbours are, down and up, and keep the least tangled try."""

    def number(row: list[_Slot]) -> None:
        for index, slot in enumerate(row):
            slot.x = (index + 0.5) / len(row)

    for row in rows:
        number(row)
    best, fewest = [list(row) for row in rows], _crossings(rows)
    for sweep in range(2 * _SWEEPS):
        for row in reversed(rows) if sweep % 2 else rows:
            row.sort(key=lambda s: _centre(s, s.below if sweep % 2 else s.above))
            number(row)
        if (crossings := _crossings(rows)) < fewest:
            best, fewest = [list(row) for row in rows], crossings
    return best


def _crossings(rows: list[list[_Slot]]) -> int:
    count = 0
    for row in rows:
        ends: list[float] = []
        for slot in row:
            for x in sorted(lower.x for lower in slot.below):
                count += len(ends) - bisect(ends, x)
                insort(ends, x)
    return count


def _centre(slot: _Slot, neighbours: list[_Slot]) -> float:
    return fmean([other.x for other in neighbours]) if neighbours else slot.x


def _place(rows: list[list[_Slot]]) -> None:
    for row in rows:
        _pack(row, [0.0] * len(row))
    for sweep in range(4 * _SWEEPS):
        for row in reversed(rows) if sweep % 2 else rows:
            _pack(row, [_centre(slot, slot.above + slot.below) for slot in row])


def _pack(row: list[_Slot], wishes: list[float]) -> None:
    """Put slots as near their wishes as order and width allow, by isotonic regression."""
    offsets = [0.0]
    for left, right in pairwise(row):
        offsets.append(offsets[-1] + (left.width + right.width) / 2 + _GAP)
    blocks: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, offsets, strict=False):
        total, size = wish - offset, 1
        while blocks and blocks[-1][0] / blocks[-1][1] > total / size:
            earlier_total, earlier_size = blocks.pop()
            total, size = total + earlier_total, size + earlier_size
        blocks.append((total, size))
    starts = (total / size for total, size in blocks for _ in range(size))
    for slot, start, offset in zip(row, starts, offsets, strict=False):
        slot.x = start + offset


def _straighten(routes: list[list[_Slot]], rows: list[list[_Slot]]) -> None:
    """Let each long arrow fall straight for as many rows as its neighbours leave room."""
    pairs = [pair for row in rows for pair in pairwise(row)]
    left_of, right_of = {right: left for left, right in pairs}, dict(pairs)
    for route in routes:
        run: list[_Slot] = []
        low, high = -math.inf, math.inf
        for slot in route[1:-1]:
            left, right = left_of.get(slot), right_of.get(slot)
            least = left.x + left.width / 2 + _GAP if left else -math.inf
            most = right.x - right.width / 2 - _GAP if right else math.inf
            if max(low, least) > min(high, most):
                _align(run, low, high)
                run, low, high = [], -math.inf, math.inf
            run.append(slot)
            low, high = max(low, least), min(high, most)
        _align(run, low, high)


def _align(run: list[_Slot], low: float, high: float) -> None:
    if run:
        x = min(max(run[0].above[0].x, low), high)
        for slot in run:
            slot.x = x


def _arrow(route: list[_Slot]) -> Arrow:
    """Upright within each row, where the boxes are, and curved only between rows."""
    cause, effect, half = route[0], route[-1], BOX_HEIGHT / 2
    tip_x, tip_y = _port(effect, effect.above, route[-2]), effect.y - half
    base = tip_y - _HEAD_LENGTH
    points = [(_port(cause, cause.below, route[1]), cause.y + half)]
    for slot in route[1:-1]:
        points += ((slot.x, slot.y - half), (slot.x, slot.y + half))
    points.append((tip_x, base))
    curve = points[:1]
    for (x0, y0), (x1, y1) in pairwise(points):
        curve += ((x0, (y0 + y1) / 2), (x1, (y0 + y1) / 2), (x1, y1))
    head = ((tip_x, tip_y), (tip_x - _HEAD_WIDTH / 2, base), (tip_x + _HEAD_WIDTH / 2, base))
    return Arrow(tuple(curve), head, cause.hidden, effect.name)


def _port(box: _Slot, neighbours: list[_Slot], towards: _Slot) -> float:
    """Where an arrow meets a box: side by side with the others, in the order that they run."""
    step = min(2 * _HEAD_WIDTH, (box.width - _HEAD_WIDTH) / len(neighbours))
    rank = bisect_left(neighbours, towards.x, key=_X)
    return box.x + step * (rank - (len(neighbours) - 1) / 2)
