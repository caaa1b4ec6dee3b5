"""The options and the output that the commands share."""

import json
import os
import shutil
import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from pathlib import Path

from butfor.errors import ButforError, InputError, NotationError
from butfor.model.answer import Answer
from butfor.model.model import Model
from butfor.model.query import Query
from butfor.report.text import counted, printable

RESUMABLE = "the replies so far are kept, and the same command goes on from them"
_WIDEST = 120
_FORMAT = 1


class ExitStatus(IntEnum):
    ANSWERED = 0
    UNFINISHED = 1
    BAD_INPUT = 2


def add_output_options(parser: ArgumentParser, save_help: str) -> None:
    parser.add_argument("--json", action="store_true", help="print the answer's fields as JSON")
    parser.add_argument("--save", type=Path, metavar="FILE", help=save_help)
    parser.add_argument(
        "--graph", type=Path, metavar="FILE", help="draw the graph as .svg, .png or .dot"
    )


def check_outputs(save: Path | None, graph: Path | None, *inputs: str | Path | None) -> None:
    """Refuse, before any work, a picture of no known kind and any output that replaces an input."""
    if graph:
        from butfor.report.picture import picture_writer

        picture_writer(graph)
    taken = {os.path.realpath(path) for path in inputs if path}
    for output in filter(None, (save, graph)):
        if os.path.realpath(output) in taken:
            raise InputError(f"{output} is already used by this command; choose another name")
        taken.add(os.path.realpath(output))


def table_advice(file: str) -> str:
    return (
        f"{file} is a table of data. Write its causal graph in a file, with a line such as "
        f"`a -> b` for each edge, and run: butfor solve GRAPH.causal QUERY --data {file}"
    )


def draw(model: Model, path: Path | None) -> None:
    if path:
        from butfor.report.picture import save_picture

        save_picture(model, path)


def show(answer: Answer, model: Model, query: Query | None, as_json: bool) -> None:
    if as_json:
        from butfor.report.fields import answer_json

        print(answer_json(answer), flush=True)
        return

    from butfor.report.contrast import find_contrast
    from butfor.report.terminal import render

    contrast = find_contrast(model, query, answer) if query else None
    on_screen = sys.stdout.isatty()
    width = max(40, min(shutil.get_terminal_size().columns, _WIDEST)) if on_screen else None
    colour = on_screen and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    print(render(answer, model, query, contrast, width=width, colour=colour), flush=True)


def print_fields(fields: Mapping[str, object]) -> None:
    """For `--json` where there may be no report to give the format."""
    print(json.dumps({"format": _FORMAT, **fields}))


def show_dry_run(calls: int, most_calls: int, stored: int, as_json: bool) -> None:
    if as_json:
        print_fields({"calls": calls, "most_calls": most_calls, "stored": stored})
        return
    count = f"{counted(calls, 'call')} would be made"
    if most_calls > calls:
        count += f" first, and at most {most_calls:,} in all"
    print(f"{count}; {counted(stored, 'reply is', 'replies are')} stored already.")


def tell_replies(new: int, reused: int) -> None:
    if new or reused:
        tell([f"{counted(new, 'new reply', 'new replies')}, {reused:,} from the store"])


def tell(lines: Iterable[str]) -> None:
    """Remarks for a person, on standard error and after whatever has been printed."""
    sys.stdout.flush()
    for line in lines:
        print(f"butfor: {printable(line)}", file=sys.stderr)


def status_of_run(unfinished: Sequence[str]) -> ExitStatus:
    """Tells the reasons, if there are any, for which a run is unfinished."""
    if not unfinished:
        return ExitStatus.ANSWERED
    tell([*(f"unfinished: {reason}" for reason in unfinished), RESUMABLE])
    return ExitStatus.UNFINISHED


def describe_error(error: ButforError) -> str:
    """The message, and for a fault in a line, that line with a mark under the place."""
    lines = [f"butfor: {printable(str(error))}"]
    if isinstance(error, NotationError) and error.source_line.strip():
        line, place = error.source_line, error.column - 1
        before = printable(line[max(0, place - 60) : place])
        lines += (f"  {before}{printable(line[place : place + 40])}", f"  {' ' * len(before)}^")
    return "\n".join(lines)
