"""Write benchmark items whose answers are proved."""

from __future__ import annotations

import hashlib
import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from butfor.cli.cluster import add_ray_flag, hosted_on, joined
from butfor.cli.config import apply_config
from butfor.cli.llm_flags import add_llm_flags, chosen_limits, chosen_llms
from butfor.cli.output import ExitStatus, check_outputs, tell
from butfor.errors import ButforError, InputError
from butfor.files import replacing
from butfor.report.text import printable
from butfor.version import __version__

if TYPE_CHECKING:
    from butfor.generator.options import Order
    from butfor.generator.splits import Splitter
    from butfor.generator.spreading import Spread
    from butfor.generator.summary import Row, Summary
    from butfor.llm.backend import Llm
    from butfor.model.item import Item

_Made = TypeVar("_Made")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--out", required=True, metavar="FILE", help="JSON Lines, or - for standard output")
    add("-n", type=int, help="how many rows (default: 100, or the preset's size)")
    add("--seed", type=int, default=0, metavar="S", help="default: 0")
    add("--preset", metavar="NAME", help="noisycausal or hard; other options override it")
    add("--jobs", type=int, metavar="J", help="processes to use; the bytes are the same")
    add("--start", type=int, metavar="INDEX", help="begin at this index")
    add_ray_flag(parser)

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
    from butfor.llm.driver import Unfinished

    try:
        return _generate(options)
    except Unfinished as stop:
        _report(f"Not finished. {stop}")
        return ExitStatus.UNFINISHED


def _generate(options: Namespace) -> ExitStatus:
    from butfor.generator.options import Options, make_order
    from butfor.generator.splits import Splitter
    from butfor.generator.summary import row_of

    apply_config(options)
    chosen = {name: getattr(options, name) for name in Options.__annotations__}
    order = make_order(options.n, options.seed, chosen)
    split = None
    if options.split is not None or options.split_by:
        shares = "80,10,10" if options.split is None else options.split
        split = Splitter(order.recipe, shares, options.split_by or "family")
    paths = _paths(options, split.names if split else ())
    llm, notes = _rewording_llm(options, paths), []

    with ExitStack() as stack:
        # Being told to stop then clears up, as Ctrl-C does.
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, previous)
        if cluster := stack.enter_context(joined(options.ray, options.jobs)):
            order = replace(order, jobs=cluster.jobs)
        spread = cluster.spread if cluster else None
        if llm:
            from butfor.generator.stream import unchanged
            from butfor.workflows.paraphrase import paraphrase

            folder = Path(f"{options.out}.replies") if paths else None
            made = _made(order, unchanged, spread)
            with closing(hosted_on(cluster, llm)) as llm:
                reworded = paraphrase(made, llm, folder, chosen_limits(options))
            if reworded.unfinished:
                _report(*reworded.warnings, f"Not finished. {reworded.unfinished}")
                return ExitStatus.UNFINISHED
            summary = _write((row_of(split, *each) for each in reworded.rows()), paths)
            notes = [*reworded.warnings, *reworded.summary()]
        elif spread and paths and all(p.is_file() or not p.exists() for p in paths.values()):
            summary = _write_resumably(options, order, split, spread, paths)
        else:
            summary = _write(_made(order, partial(row_of, split), spread), paths)
    written = summary.counts("sets")
    wrote = [f"Wrote {written[name]:,} to {path}" for name, path in paths.items()]
    _report(*str(summary).split("\n"), *notes, *wrote)
    return ExitStatus.ANSWERED


def _made(
    order: Order, finish: Callable[[Item], _Made], spread: Spread | None
) -> Generator[_Made, None, None]:
    from butfor.generator.stream import finished
    from butfor.llm.progress import Progress

    made = finished(order, finish, spread)
    with closing(made), closing(Progress(order.n, "items")) as progress:
        for each in made:
            yield each
            progress.advance()


def _write(rows: Generator[Row, None, None], paths: dict[str, Path]) -> Summary:
    from butfor.generator.summary import Summary

    summary = Summary()
    with closing(rows), ExitStack() as stack:
        writers = {name: stack.enter_context(replacing(path)) for name, path in paths.items()}
        for row in rows:
            (writers[row.set] if paths else sys.stdout.buffer.write)(row.line)
            summary.add(row)
    sys.stdout.flush()
    return summary


def _write_resumably(
    options: Namespace, order: Order, split: Splitter | None, spread: Spread, paths: dict[str, Path]
) -> Summary:
    from butfor.generator.drafts import drafting
    from butfor.generator.summary import row_of

    folder = Path(f"{options.out}.unfinished")
    try:
        with drafting(folder, _digest(options), paths) as drafts:
            if done := drafts.summary.items:
                tell([f"going on from the {done:,} items in {folder}"])
                order = replace(order, n=order.n - done, start=drafts.summary.next_index)
            with closing(_made(order, partial(row_of, split), spread)) as rows:
                for row in rows:
                    drafts.write(row)
    except ButforError:
        raise
    except BaseException:
        if folder.exists():
            tell([f"stopped; the items so far are in {folder}, and the same command goes on"])
        raise
    return drafts.summary


def _digest(options: Namespace) -> str:
    """Of all that decides the bytes."""
    from butfor.generator.chance import digest
    from butfor.generator.families import VERSION
    from butfor.generator.options import Options

    names = sorted({*Options.__annotations__, "n", "seed", "split", "split_by"} - {"jobs"})
    parts = [getattr(options, name) for name in names]
    for path in filter(Path.is_file, map(Path, _inputs(options))):
        with path.open("rb") as stream:
            parts.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return digest(__version__, VERSION, *parts)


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
    if not out.parent.is_dir():
        raise InputError(f"cannot write {out}: its folder does not exist")
    for path in paths.values():
        check_outputs(path, None, *_inputs(options))
    return paths


def _inputs(options: Namespace) -> list[str]:
    domains = filter(os.path.isfile, (options.domains or "").split(","))
    return [*filter(None, [options.model]), *(options.exclude or ()), *domains]
