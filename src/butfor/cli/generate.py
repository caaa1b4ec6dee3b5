"""Write benchmark items whose answers are proved."""

from __future__ import annotations

import os
import signal
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from butfor.cli.config import apply_config
from butfor.cli.llm_flags import add_llm_flags, chosen_limits, chosen_llms
from butfor.cli.output import ExitStatus, check_outputs
from butfor.errors import InputError
from butfor.files import replacing
from butfor.report.text import printable

if TYPE_CHECKING:
    from butfor.llm.backend import Llm
    from butfor.model.item import Item

_SECONDS_BETWEEN_REPORTS = {True: 0.2, False: 10.0}
"""On a terminal, and in a log."""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--out", required=True, metavar="FILE", help="JSON Lines, or - for standard output")
    add("-n", type=int, help="how many rows (default: 100, or the preset's size)")
    add("--seed", type=int, default=0, metavar="S", help="default: 0")
    add("--preset", metavar="NAME", help="noisycausal or hard; other options override it")
    add("--jobs", type=int, metavar="J", help="processes to use; the bytes are the same")
    add("--start", type=int, metavar="INDEX", help="begin at this index")

    add = parser.add_argument_group("stories (lists take commas)").add_argument
    add("--nodes", metavar="3-7", help="a number or a range, from 3 to 40")
    add("--types", metavar="LIST", help="binary, categorical, continuous (default: all)")
    add(
        "--tasks",
        metavar="LIST",
        help="observational, interventional, counterfactual, attributional",
    )
    add("--forms", metavar="LIST", help="number, yes-no, choice (default: all)")
    add("--domains", metavar="LIST", help="built-in names or .toml files (default: all built in)")
    add("--groundings", metavar="LIST", help="plausible (the default), counterintuitive, nonsense")
    add("--model", metavar="FILE", help="tell stories of your own model or network")

    add = parser.add_argument_group("noise").add_argument
    add(
        "--noise",
        metavar="LIST",
        help="none (the default), all, or some of VP, IV, CS, PM, CI, QP, BIP, "
        "each as KIND[:PROBABILITY[:SEVERITY]]",
    )
    add("--noise-count", type=int, metavar="K", help="compose K of those kinds in every row")
    add("--severity", type=float, metavar="0.5", help="from 0 to 1")

    add = parser.add_argument_group("training data").add_argument
    add(
        "--split",
        nargs="?",
        const="80,10,10",
        metavar="80,10,10",
        help="write train, validation and test files that share no family",
    )
    add("--split-by", choices=("family", "domain", "graph"), help="what else they do not share")
    add("--exclude", action="append", metavar="FILE", help="leave out the models of these items")

    add = parser.add_argument_group("rewording").add_argument
    add(
        "--paraphrase",
        action="store_true",
        help="have an llm reword each story; a rewording is kept if it reads back the same",
    )
    add_llm_flags(parser)


def run(options: Namespace) -> ExitStatus:
    from butfor.generator.options import Options, make_order
    from butfor.generator.splits import Splitter
    from butfor.generator.stream import items
    from butfor.generator.summary import Summary

    apply_config(options)
    chosen = {name: getattr(options, name) for name in Options.__annotations__}
    order = make_order(options.n, options.seed, chosen)
    split = None
    if options.split is not None or options.split_by:
        shares = "80,10,10" if options.split is None else options.split
        split = Splitter(order.recipe, shares, options.split_by or "family")
    paths = _paths(options, split.names if split else ())
    llm = _rewording_llm(options, paths)

    summary, written, notes = Summary(), Counter[str](), []
    with ExitStack() as stack:
        # Being told to stop then clears the drafts away, as Ctrl-C does.
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, previous)
        made = _with_progress(stack.enter_context(closing(items(order))), order.n)
        rows: Iterable[tuple[Item, str]] = ((item, item.to_json()) for item in made)
        if llm:
            from butfor.workflows.paraphrase import paraphrase

            folder = Path(f"{options.out}.replies") if paths else None
            reworded = paraphrase(made, llm, folder, chosen_limits(options))
            if reworded.unfinished:
                _report(*reworded.warnings, f"Not finished. {reworded.unfinished}")
                return ExitStatus.UNFINISHED
            rows, notes = reworded.rows(), [*reworded.warnings, *reworded.summary()]
        writers = {name: stack.enter_context(replacing(path)) for name, path in paths.items()}
        for item, row in rows:
            name = split(item) if split else ""
            (writers[name] if paths else sys.stdout.buffer.write)(f"{row}\n".encode())
            written[name] += 1
            summary.add(item)
    sys.stdout.flush()
    wrote = [f"Wrote {written[name]:,} to {path}" for name, path in paths.items()]
    _report(*str(summary).split("\n"), *notes, *wrote)
    return ExitStatus.ANSWERED


def _report(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def _rewording_llm(options: Namespace, paths: dict[str, Path]) -> Llm | None:
    llms = chosen_llms(options)
    if not options.paraphrase:
        if options.llm:
            raise InputError(
                "generating needs no llm; to have one reword stories, add --paraphrase"
            )
        return None
    if len(llms) != 1:
        raise InputError("--paraphrase needs one llm, such as --llm openai:NAME")
    if llms[0].settings.parts()[0] == "batch" and not paths:
        raise InputError("a batch keeps its files beside the output, so -o must be a name, not -")
    if not all(path.parent.is_dir() for path in paths.values()):
        raise InputError(f"cannot write {options.out}: its folder does not exist")
    return llms[0]


def _paths(options: Namespace, sets: tuple[str, ...]) -> dict[str, Path]:
    """The file of each set, or none for standard output."""
    if options.out == "-":
        if sets:
            raise InputError("a split makes several files, so -o must be a name, not -")
        return {}
    out = Path(options.out)
    if not out.name or out.is_dir():
        raise InputError(f"-o must name a file, and {out} is a folder")
    if out.suffix == ".gz":
        raise InputError(f"items are written as plain text; try `-o - | gzip > {out}`")
    paths = {name: out.with_name(f"{out.stem}.{name}{out.suffix}") for name in sets} or {"": out}
    domains = filter(os.path.isfile, (options.domains or "").split(","))
    inputs = [options.model, *(options.exclude or ()), *domains]
    for path in paths.values():
        check_outputs(path, None, *inputs)
    return paths


def _with_progress(items: Iterable[Item], total: int) -> Iterator[Item]:
    on_screen = sys.stderr.isatty()
    began = reported = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) - reported > _SECONDS_BETWEEN_REPORTS[on_screen]:
            reported = now
            left = (now - began) * (total - done) / done
            line = f"{done:,} of {total:,} items, about {left:,.0f} s left"
            print(f"{line:60}", end="\r" if on_screen else "\n", file=sys.stderr, flush=True)
    if on_screen and reported > began:
        print(" " * 60, end="\r", file=sys.stderr)
