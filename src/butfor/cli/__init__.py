"""The `butfor` command. Exit status: 0 answered, 1 unread or unfinished, 2 bad input."""

import io
import os
import sys
from typing import Annotated

import typer

from butfor import __version__
from butfor.cli.ask import ask
from butfor.cli.output import BAD_INPUT, UNFINISHED, describe_error
from butfor.cli.solve import solve
from butfor.errors import ButforError
from butfor.report.text import printable

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(ask)
app.command()(solve)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"butfor {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Causal reasoning in text: a graph, a derivation and an honest answer."""


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="butfor")
    except ButforError as error:
        print(describe_error(error), file=sys.stderr)
        sys.exit(BAD_INPUT)
    except Exception as error:
        if os.environ.get("BUTFOR_DEBUG"):
            raise
        problem = printable(f"{type(error).__name__}: {error}")
        print(f"butfor: could not finish ({problem}); BUTFOR_DEBUG=1 shows where", file=sys.stderr)
        sys.exit(UNFINISHED)
