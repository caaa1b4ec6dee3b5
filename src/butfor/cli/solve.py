"""Answer a query about a model."""

import os
import re
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from butfor import api
from butfor.cli.output import (
    ExitStatus,
    add_output_options,
    check_outputs,
    draw,
    show,
    table_advice,
)
from butfor.errors import InputError, NotationError
from butfor.files import read_standard_input, read_text
from butfor.model.formats import is_model_file, is_table_file, parse_file
from butfor.model.model import Model

_NOTATION = re.compile(r"->|\bP\(")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a .causal, BIF, XMLBIF, Hugin NET or dagitty file, or - for standard input",
    )
    parser.add_argument("query", metavar="QUERY", help="such as 'P(y | do(x))' or 'ate(x, y)'")
    parser.add_argument(
        "--data", type=Path, metavar="TABLE.csv", help="take the probabilities from observations"
    )
    add_output_options(parser, "write the model as .causal, .bif, .bif.gz or .dagitty")


def run(options: Namespace) -> ExitStatus:
    file = options.file
    check_outputs(options.save, options.graph, file, options.data)
    model = _model_in(_text_of(file), "standard input" if file == "-" else file)
    notes: tuple[str, ...] = ()
    if options.data:
        model, notes = _with_data(model, options.data)
    query = api.checked_query(options.query, model)
    if options.save:
        model.save(options.save)
    draw(model, options.graph)
    answer = api.solve(model, query)
    show(replace(answer, warnings=notes + answer.warnings), model, query, options.json)
    return ExitStatus.ANSWERED


def _text_of(file: str) -> str:
    if file == "-":
        return read_standard_input()
    if _NOTATION.search(file) and not os.path.lexists(file):
        raise InputError("the model goes in a file, or on standard input: butfor solve - QUERY")
    return read_text(file)


def _model_in(text: str, name: str) -> Model:
    """A file of another kind is told where it belongs."""
    try:
        return parse_file(text, name)
    except NotationError as error:
        if is_table_file(name):
            raise InputError(table_advice(name)) from None
        if not is_model_file(name) and "?" in text and not _NOTATION.search(text):
            error.problem += ". If this is a story, use `butfor ask`"
        raise


def _with_data(model: Model, path: Path) -> tuple[Model, tuple[str, ...]]:
    """The model with the table's counts, and notes on what the table lacked or left unused."""
    from butfor.engine.observations import with_observations
    from butfor.engine.wording import names
    from butfor.model.formats.table import read_table

    table = read_table(path, model)
    stated = {each.probability.events[0].variable for each in model.stated if each.relation == "="}
    notes = table.notes
    if both := [name for name in table.columns if name in stated]:
        notes += (
            f"Rows that the model states of {names(both)} are kept in place of the counts. "
            "Remove them to use the table's.",
        )
    return with_observations(model, table), notes
