"""Answer a query about a model."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from butfor import api
from butfor.cli.output import ExitStatus, add_output_options, check_outputs, draw, show
from butfor.files import read_standard_input
from butfor.model.formats import parse_file
from butfor.model.model import Model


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
    model = parse_file(read_standard_input(), "standard input") if file == "-" else api.load(file)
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


def _with_data(model: Model, path: Path) -> tuple[Model, tuple[str, ...]]:
    """The model with the table's counts, and notes on what the table lacked or left unused."""
    from butfor.engine.observations import with_observations
    from butfor.model.formats.table import read_table

    table = read_table(path, model)
    return with_observations(model, table), table.notes
