"""Write a set of questions in the form that another tool takes."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from butfor.cli.output import ExitStatus, check_outputs, tell

_FORMATS = ("lm-eval", "parquet", "trl-sft", "trl-grpo")
"""Each is a module of `butfor.integrations`, with underscores."""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a file of questions, or the name of a public set")
    add("--to", required=True, type=str.lower, choices=_FORMATS, help="the tool or the format")
    add(
        "-o",
        "--out",
        required=True,
        type=Path,
        metavar="PATH",
        help="lm-eval: a folder; parquet: a folder, or a name that ends in .parquet; trl: a file",
    )
    add(
        "--method",
        choices=("direct", "cot"),
        help="ask for the answer alone, or the working first (default: direct; trl-grpo: cot)",
    )


def run(options: Namespace) -> ExitStatus:
    from butfor.evaluate.datasets import load
    from butfor.integrations.exporting import Export

    check_outputs(options.out, None, options.data)
    data = load(options.data)
    tell(data.warnings())
    job = Export(data, options.out, options.method, lambda sentence: tell([sentence]))
    import_module(f"butfor.integrations.{options.to.replace('-', '_')}").export(job)
    return ExitStatus.ANSWERED
