"""`butfor solve`: from a model file and a query to an answer."""

from pathlib import Path
from typing import Annotated

import typer

from butfor import api
from butfor.cli.output import GraphOption, JsonOption, check_outputs, draw, show
from butfor.files import read_standard_input
from butfor.model.formats import parse_file
from butfor.model.model import Model


def solve(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="A .causal, BIF, XMLBIF, Hugin NET or dagitty file, or - for standard input.",
        ),
    ],
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help="For example 'P(y | do(x))' or 'ate(x, y)'.")
    ],
    data: Annotated[
        Path | None,
        typer.Option(metavar="TABLE.csv", help="Take the probabilities from observations."),
    ] = None,
    as_json: JsonOption = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the model as .causal, .bif(.gz) or .dagitty."),
    ] = None,
    graph: GraphOption = None,
) -> None:
    """Answer a query about a model."""
    check_outputs(save, graph, file, data)
    model = parse_file(read_standard_input(), "standard input") if file == "-" else api.load(file)
    if data:
        model = _with_data(model, data)
    question = api.checked_query(query, model)
    if save:
        model.save(save)
    draw(model, graph)
    show(api.solve(model, question), model, question, as_json)


def _with_data(model: Model, path: Path) -> Model:
    from butfor.engine.observations import with_observations
    from butfor.model.formats.table import read_table

    return with_observations(model, read_table(path))
