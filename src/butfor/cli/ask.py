"""Answer the causal question in a story written in English."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from butfor import api
from butfor.cli.config import apply_config
from butfor.cli.llm_flags import (
    add_llm_flags,
    add_method_flags,
    chosen_limits,
    chosen_llms,
    chosen_options,
)
from butfor.cli.output import (
    ExitStatus,
    add_output_options,
    check_outputs,
    draw,
    show,
    table_advice,
    tell,
)
from butfor.errors import InputError
from butfor.files import read_standard_input, read_text
from butfor.model import formats
from butfor.model.answer import Answer, Status
from butfor.model.model import Model
from butfor.model.reading import Reading
from butfor.report.editable import solve_command, write_reading

_MAX_BYTES = 400_000

_FILE_NAME = re.compile(
    r"""
      [!->@-~]* (?: [/\\] | \.[A-Za-z] ) [!->@-~]*   # one word, with a folder or a suffix
    | [^?\n]* \.(?: txt | text | md | causal )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_FILE_NAME = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "story",
        nargs="?",
        metavar="TEXT|FILE|-",
        help="a story with its question, a file that holds one, or - for standard input",
    )
    add_output_options(parser, "write the reading as notation, to correct and solve")
    parser.add_argument(
        "--method",
        metavar="NAME",
        help="solve (the default with --llm), or another in docs/methods.md, which is unchecked",
    )
    parser.add_argument(
        "-o",
        "--out",
        type=Path,
        metavar="DIR",
        help="keep the llm's replies, and a batch's files, here",
    )
    add_llm_flags(parser)
    add_method_flags(parser)


def run(options: Namespace) -> ExitStatus:
    apply_config(options)
    story = options.story
    file = story if story and _names_a_file(story) else None
    check_outputs(options.save, options.graph, file)
    ask = _asker(options)
    answer = ask(_read_file(file) if file else _given_text(story))
    reading = answer.reading or Reading(Model())
    if answer.reading and options.save:
        formats.save(reading.model, options.save, write_reading(reading, str(options.save)))
    draw(reading.model, options.graph if answer.reading else None)
    show(answer, reading.model, reading.query, options.json)
    if answer.reading and options.save and not options.json:
        tell([f"saved; after any corrections, run: {solve_command(reading, str(options.save))}"])
    return ExitStatus.UNFINISHED if answer.status == Status.UNREAD else ExitStatus.ANSWERED


def _asker(options: Namespace) -> Callable[[str], Answer]:
    llms = chosen_llms(options)
    if len(llms) > 1:
        raise InputError("the config has several llms, and ask takes one: name it with --llm")
    if not llms and not options.method:
        for flag in ("samples", "out", "knowledge", "replies"):
            if getattr(options, flag) not in (None, False):
                raise InputError(f"--{flag.replace('_', '-')} needs an llm: give --llm SPEC")
        return api.ask

    from butfor.methods.registry import find_method
    from butfor.workflows.asking import READERS, Asking, ask_llm

    method = find_method(options.method or "solve")
    if method.name not in READERS and (options.save or options.graph):
        raise InputError(f"{method.name} makes no model to save or draw; the method solve does")
    llm = llms[0] if llms else None
    asking = Asking(llm, method, chosen_options(options), chosen_limits(options), options.out)
    return lambda text: ask_llm(text, asking)


def _names_a_file(argument: str) -> bool:
    """Whether it is a file or looks like one: a mistyped name must not be read as a story."""
    if argument == "-" or len(argument) > _LONGEST_FILE_NAME:
        return False
    return os.path.lexists(argument) or bool(_FILE_NAME.fullmatch(argument))


def _read_file(file: str) -> str:
    if formats.is_model_file(file) and Path(file).is_file():
        raise InputError(f"{file} is a model, not a story; use: butfor solve {file} QUERY")
    text = read_text(file, _MAX_BYTES)
    if formats.is_table_file(file) and "?" not in text:
        raise InputError(table_advice(file))
    return text


def _given_text(story: str | None) -> str:
    if story is None and sys.stdin and sys.stdin.isatty():
        raise InputError("give a story in quotes, a file's name, or - for standard input")
    return read_standard_input(_MAX_BYTES) if story is None or story == "-" else story
