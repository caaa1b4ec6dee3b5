"""A model's graph as DOT or SVG."""

from butfor.model.drawing.dot import write_dot
from butfor.model.drawing.svg import write_svg

__all__ = ["write_dot", "write_svg"]
