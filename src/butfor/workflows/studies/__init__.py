"""The papers' experiments. `graph_errors.py` here is `butfor study graph-errors`.

A study's file has a docstring of one line, `add_arguments(parser)` and `conduct(lab)`.
"""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from butfor.report.page import Block
    from butfor.workflows.studies.kit.lab import Lab


class Study(Protocol):
    def add_arguments(self, parser: ArgumentParser) -> None: ...

    def conduct(self, lab: Lab) -> Iterable[Block]: ...


def summaries() -> dict[str, str]:
    """What each study is. The files are not imported, which would slow `butfor --help`."""
    return {
        path.stem.replace("_", "-"): path.read_text("utf-8").partition("\n")[0].strip('"')
        for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    }


def find_study(name: str) -> Study:
    return cast(Study, import_module(f"{__name__}.{name.replace('-', '_')}"))
