"""A graph as a picture that needs nothing but a browser."""

from collections.abc import Iterable
from html import escape

from butfor.model.drawing.layout import (
    BOX_HEIGHT,
    FILL,
    FONT_SIZE,
    INK,
    MUTED,
    Arrow,
    Box,
    Point,
    lay_out,
)
from butfor.model.model import Model

_SOLID = f'stroke="{INK}"'
_DASHED = f'stroke="{MUTED}" stroke-dasharray="5 4"'


def write_svg(model: Model) -> str:
    layout = lay_out(model)
    width, height = round(layout.width), round(layout.height)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" aria-label="causal graph" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}" '
        'text-anchor="middle" stroke-width="1.3">',
        '<rect width="100%" height="100%" fill="white"/>',
        *map(_arrow, layout.arrows),
        *map(_box, layout.boxes),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _arrow(arrow: Arrow) -> str:
    stroke, colour = (_DASHED, MUTED) if arrow.hidden else (_SOLID, INK)
    return (
        f'<path d="M {_points(arrow.curve[:1])} C {_points(arrow.curve[1:])}" fill="none" '
        f'{stroke}/><polygon points="{_points(arrow.head)}" fill="{colour}"/>'
    )


def _box(box: Box) -> str:
    stroke, fill, colour = (_DASHED, "white", MUTED) if box.hidden else (_SOLID, FILL, INK)
    return (
        f'<rect x="{box.x - box.width / 2:.1f}" y="{box.y - BOX_HEIGHT / 2:.1f}" '
        f'width="{box.width:.1f}" height="{BOX_HEIGHT}" rx="8" fill="{fill}" {stroke}/>'
        f'<text x="{box.x:.1f}" y="{box.y:.1f}" dy="0.35em" fill="{colour}">'
        f"{escape(box.label)}</text>"
    )


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
