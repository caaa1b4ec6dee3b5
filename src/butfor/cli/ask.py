"""`butfor ask`: from a story to an answer."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from butfor import api
from butfor.cli.output import UNFINISHED, GraphOption, JsonOption, check_outputs, draw, show
from butfor.errors import InputError
from butfor.files import read_standard_input, read_text
from butfor.model import formats
from butfor.model.answer import Status
from butfor.model.model import Model
from butfor.model.reading import Reading

_MAX_BYTES = 4 * api.MAX_STORY_CHARACTERS

_FILE_NAME = re.compile(
    r"""
      [!->@-~]* (?: [/\\] | \.[A-Za-z] ) [!->@-~]*   # one word, with a folder or a suffix
    | [^?\n]* \.(?: txt | text | md | causal )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_FILE_NAME = 1000


def ask(
    story: Annotated[
        str | None,
        typer.Argument(
            metavar="[TEXT | FILE | -]",
            help="A story with its question, a file that holds one, or - for standard input.",
            show_default=False,
        ),
    ] = None,
    as_json: JsonOption = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the reading as notation, to correct and solve."),
    ] = None,
    graph: GraphOption = None,
) -> None:
    """Answer the causal question in a story written in English."""
    file = story if story and _names_a_file(story) else None
    check_outputs(save, graph, file)
    answer = api.ask(_read_file(file) if file else _given_text(story))
    reading = answer.reading or Reading(Model())
    if save:
        from butfor.report.editable import write_reading

        formats.save(reading.model, save, write_reading(reading, str(save)))
    draw(reading.model, graph)
    show(answer, reading.model, reading.query, as_json)
    if answer.status == Status.UNREAD:
        raise typer.Exit(UNFINISHED)


def _names_a_file(argument: str) -> bool:
    """Whether it is a file or looks like one: a mistyped name must not be read as a story."""
    if argument == "-" or len(argument) > _LONGEST_FILE_NAME:
        return False
    return os.path.lexists(argument) or bool(_FILE_NAME.fullmatch(argument))


def _read_file(file: str) -> str:
    if formats.is_model_file(file) and Path(file).is_file():
        raise InputError(f"{file} is a model, not a story; use: butfor solve {file} QUERY")
    return read_text(file, _MAX_BYTES)


def _given_text(story: str | None) -> str:
    if story is None and sys.stdin and sys.stdin.isatty():
        raise InputError("give a story in quotes, a file's name, or - for standard input")
    return read_standard_input(_MAX_BYTES) if story is None or story == "-" else story
