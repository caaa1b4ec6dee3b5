"""Write paired variants of questions for eval, or tamper with a run's reasoning."""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from butfor.cli.config import apply_config
from butfor.cli.llm_flags import add_llm_flags
from butfor.cli.output import ExitStatus, tell
from butfor.errors import InputError

if TYPE_CHECKING:
    from butfor.workflows.perturb import Perturber, Plan

_EDITS = "options, gold-first, names, premises, distractor, word, instruction, numbers"
_FOR_EDITS = ("edit", "word", "instruction", "seed")
_FOR_REASONING = ("llm", "base_url", "method", "dry_run", "replies")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a file or set of questions; with --reasoning, a run")
    add("-o", "--out", metavar="PATH", help="the variants' file; with --reasoning, a folder")
    add("--limit", type=int, metavar="N", help="only the first N questions")
    add("--json", action="store_true", help="print the counts, or the findings, as JSON")

    add = parser.add_argument_group("edits").add_argument
    add("--edit", action="append", metavar="NAME,...", help=f"default: all of {_EDITS}")
    add("--word", action="append", metavar="OLD=NEW", help="a swap that keeps the meaning")
    add("--instruction", metavar="TEXT", help="your own rewording of how to answer")
    add("--seed", type=int, metavar="S", help="default: 0")

    add = parser.add_argument_group("reasoning as a mediator").add_argument
    add("--reasoning", action="store_true", help="ask again with it cut, corrupted or swapped")
    add("--method", metavar="NAME", help="whose reasoning (default: cot, or the run's only one)")
    add_llm_flags(parser, several=True)


def run(options: Namespace) -> ExitStatus:
    from butfor.llm.settings import check_range

    apply_config(options)
    check_range("--limit", options.limit, 1)
    for name in _FOR_EDITS if options.reasoning else _FOR_REASONING:
        if getattr(options, name) not in (None, False):
            fit = "does not go with" if options.reasoning else "is for"
            raise InputError(f"--{name.replace('_', '-')} {fit} --reasoning")
    if options.reasoning:
        from butfor.cli import reasoning

        return reasoning.run(options)
    return _write_variants(options)


def _write_variants(options: Namespace) -> ExitStatus:
    from butfor.evaluate.datasets import load
    from butfor.files import replacing
    from butfor.llm.progress import Progress
    from butfor.workflows.perturb import Perturber, as_json

    if (Path(options.data) / "settings.json").is_file():
        raise InputError(f"{options.data} is a run; to test its reasoning, give --reasoning")
    if not options.out or options.out == "-":
        raise InputError("the variants need a file: give -o FILE.jsonl")
    if os.path.realpath(options.out) == os.path.realpath(options.data):
        raise InputError(f"{options.out} is already used by this command; choose another name")
    if Path(options.out).suffix.lower() in (".csv", ".tsv", ".gz", ".parquet"):
        raise InputError(f"the variants are JSON Lines, so {options.out} should end in .jsonl")
    if Path(options.out).is_dir():
        raise InputError(f"-o must name a file, and {options.out} is a folder")
    plan = _plan(options)
    with replacing(options.out) as write:
        data = load(options.data, items=False)
        tell(data.warnings())
        perturber = Perturber(data.questions[: options.limit], plan)
        with closing(Progress(len(perturber.questions), "editing")) as progress:
            for question in perturber.questions:
                for row in perturber.family(question):
                    write(f"{as_json(row, data.canary)}\n".encode())
                progress.advance()
    made = sum(tally.made for tally in perturber.tallies.values())
    _show(perturber, made, options)
    tell(perturber.notes if made else ["no edit could be made, so the file has only originals"])
    return ExitStatus.ANSWERED if made else ExitStatus.UNFINISHED


def _plan(options: Namespace) -> Plan:
    from butfor.workflows.perturb import EDITS, Plan

    named = [name.strip().lower() for each in options.edit or () for name in each.split(",")]
    # To give a word or an instruction is to ask for that edit.
    implied = [name for name in ("word", "instruction") if getattr(options, name) is not None]
    edits = [*filter(None, named), *implied]
    edits = [*EDITS] if not edits or "all" in edits else [*dict.fromkeys(edits)]
    if options.instruction is not None and not options.instruction.strip():
        raise InputError("--instruction is empty")
    return Plan(edits, options.word or (), options.instruction, options.seed or 0)


def _show(perturber: Perturber, made: int, options: Namespace) -> None:
    from butfor.report.page import terminal_text
    from butfor.report.tables import Cell, Table

    originals = len(perturber.questions)
    if options.json:
        edits = {name: vars(tally) for name, tally in perturber.tallies.items()}
        counts = {"originals": originals, "rows": originals + made, "edits": edits}
        print(json.dumps({"format": 1, "out": options.out, **counts, "notes": perturber.notes}))
        return
    rows: list[list[Cell]] = []
    for name, tally in perturber.tallies.items():
        for place, (reason, count) in enumerate(tally.skipped.most_common() or [("", 0)]):
            rows.append([*(("", "") if place else (name, tally.made)), count, reason])
    table = Table("Edits", ["Edit", "Made", "Skipped", "Because"], rows)
    wrote = f"Wrote {originals:,} originals and {made:,} variants to {options.out}"
    print(terminal_text([table, wrote]))
