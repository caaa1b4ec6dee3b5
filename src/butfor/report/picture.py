"""Writes a model's graph to an SVG, PNG or DOT file."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from butfor.errors import InputError
from butfor.files import write_file
from butfor.model.drawing import write_dot, write_svg
from butfor.model.drawing.layout import BOX_HEIGHT, FILL, FONT_SIZE, INK, MUTED, lay_out
from butfor.model.model import Model

_POINTS_PER_INCH = 72
_MOST_PIXELS = 40e6
_LONGEST_SIDE = 30_000


def save_picture(model: Model, path: Path) -> None:
    write_file(path, picture_writer(path)(model))


def picture_writer(path: Path) -> Callable[[Model], str | bytes]:
    """The writer that the suffix of `path` asks for."""
    match path.suffix.lower():
        case ".svg":
            return write_svg
        case ".png":
            return write_png
        case ".dot" | ".gv":
            return write_dot
    raise InputError(f"cannot draw {path}: the name must end in .svg, .png or .dot")


def write_png(model: Model) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
    from matplotlib.path import Path as Curve

    layout = lay_out(model)
    width, height = layout.width, layout.height
    figure = Figure(figsize=(width / _POINTS_PER_INCH, height / _POINTS_PER_INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    for arrow in layout.arrows:
        codes = [Curve.MOVETO] + [Curve.CURVE4] * (len(arrow.curve) - 1)
        stroke = _stroke(arrow.hidden)
        axes.add_artist(PathPatch(Curve(arrow.curve, codes), fill=False, **stroke))
        axes.add_artist(Polygon(arrow.head, facecolor=stroke["edgecolor"]))
    for box in layout.boxes:
        corner = (box.x - box.width / 2, box.y - BOX_HEIGHT / 2)
        stroke = _stroke(box.hidden)
        shape = FancyBboxPatch(corner, box.width, BOX_HEIGHT, "round,pad=0,rounding_size=8")
        shape.set(facecolor="white" if box.hidden else FILL, **stroke)
        axes.add_artist(shape)
        label = axes.text(box.x, box.y + 0.35 * FONT_SIZE, box.label, parse_math=False)
        label.set(horizontalalignment="center", size=FONT_SIZE, color=stroke["edgecolor"])

    scale = min(2, (_MOST_PIXELS / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height))
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format="png", dpi=scale * _POINTS_PER_INCH, facecolor="white")
    return image.getvalue()


def _stroke(hidden: bool) -> dict[str, Any]:
    colour, style = (MUTED, (0, (4, 3))) if hidden else (INK, "solid")
    return {"edgecolor": colour, "linestyle": style, "linewidth": 1.3}
