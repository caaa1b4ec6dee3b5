"""A report is a list of blocks, shown as one self-contained page or as text for a terminal."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from markupsafe import Markup

from butfor.report.export import forms
from butfor.report.plots import IntervalPlot
from butfor.report.tables import Figure, Table, file_stem, shown, wrapped
from butfor.report.text import one_line, printable
from butfor.version import __version__

if TYPE_CHECKING:
    from jinja2 import Environment

_PIPED_WIDTH = 120


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Notice:
    """Something that a reader must know before trusting the figures."""

    text: str


@dataclass(frozen=True)
class Verbatim:
    text: str


@dataclass(frozen=True)
class Folded:
    """Blocks that a page shows at a click."""

    text: str
    blocks: Sequence[Block]


Block: TypeAlias = Table | IntervalPlot | Heading | Notice | Verbatim | Folded | str
"""A string is a paragraph. `Markup` is trusted HTML, which only the page shows."""


def page(title: str, blocks: Iterable[Block], subtitle: str = "") -> str:
    """HTML that loads nothing from elsewhere."""
    return render("page.html", title=title, subtitle=subtitle, blocks=list(blocks))


def render(template: str, **values: object) -> Markup:
    return Markup(_templates().get_template(template).render(values))


def terminal_text(blocks: Iterable[Block]) -> str:
    """All but the plots, fitted to standard output."""
    width = max(40, shutil.get_terminal_size().columns) if sys.stdout.isatty() else _PIPED_WIDTH
    parts = []
    for block in unfolded(blocks):
        match block:
            case Table():
                parts.append(block.text(width))
            case Heading(text):
                parts.append(f"{one_line(text)}\n{'=' * min(len(text), width)}")
            case Notice(text):
                parts.append(wrapped(f"Note: {text}", width))
            case Verbatim(text):
                parts.append("\n".join(map(printable, text.splitlines())))
            case str() if not isinstance(block, Markup):
                parts.append(wrapped(block, width))
    return "\n\n".join(parts)


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from unfolded(block.blocks) if isinstance(block, Folded) else [block]


@cache
def _templates() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("butfor.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["version"] = __version__
    templates.filters.update(shown=shown, forms=forms, stem=file_stem)
    templates.filters["kind"] = lambda block: type(block).__name__
    templates.tests["figure"] = lambda cell: isinstance(cell, Figure)
    return templates
