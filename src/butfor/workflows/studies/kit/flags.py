"""`--method`, for the studies whose conditions suit any method."""

from __future__ import annotations

from argparse import ArgumentParser

from butfor.methods.base import Method
from butfor.methods.registry import find_methods
from butfor.workflows.studies.kit.lab import Lab


def add_methods_flag(parser: ArgumentParser, default: str) -> None:
    add = parser.add_argument
    add("--method", action="append", metavar="NAME,...", help=f"default: {default}")
    add_method_options(parser)


def add_method_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--knowledge", metavar="PATH", help="a file or folder of text, for rag and g2")
    add("--samples", type=int, metavar="K", help="samples, branches, attempts or passages")


def chosen_methods(lab: Lab, default: str) -> list[Method]:
    return find_methods(lab.options.method or [default])
