"""The `butfor` command. Exit status: 0 answered, 1 unread or unfinished, 2 bad input.

It uses argparse because typer, with the pydantic that it loads, takes as long to start as numpy.
"""

import io
import os
import sys
from argparse import ArgumentParser
from importlib import import_module
from typing import NoReturn

import butfor
from butfor.cli.output import ExitStatus, describe_error
from butfor.errors import ButforError
from butfor.model.suggestions import nearest, quote
from butfor.report.text import printable

_COMMANDS = (
    "ask",
    "solve",
    "generate",
    "eval",
    "report",
    "study",
    "audit",
    "perturb",
    "probe",
    "leak",
    "train",
    "export",
    "serve",
    "mcp",
)
"""Each is a module with `add_arguments(parser)` and `run(options)`, whose docstring is its help."""


def main(arguments: list[str] | None = None) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = _parser(arguments)
    if not arguments:
        parser.exit(ExitStatus.BAD_INPUT, parser.format_help())
    is_unknown = arguments[0] not in _COMMANDS and not arguments[0].startswith("-")
    if is_unknown and (meant := nearest(arguments[0], _COMMANDS)):
        parser.error(f"there is no command {quote(arguments[0])}; did you mean '{meant}'?")
    options = parser.parse_args(arguments)
    try:
        status = import_module(f"butfor.cli.{options.command}").run(options)
    except ButforError as error:
        print(describe_error(error), file=sys.stderr)
        status = ExitStatus.BAD_INPUT
    except KeyboardInterrupt:
        status = ExitStatus.UNFINISHED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = ExitStatus.UNFINISHED
    except Exception as error:
        if os.environ.get("BUTFOR_DEBUG"):
            raise
        problem = printable(f"{type(error).__name__}: {error}")
        print(f"butfor: could not finish ({problem}); BUTFOR_DEBUG=1 shows where", file=sys.stderr)
        status = ExitStatus.UNFINISHED
    sys.exit(status.value)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments") and ": -" not in message:
            message += " (a story or a query goes in quotes)"
        super().error(printable(message))


def _parser(arguments: list[str]) -> ArgumentParser:
    """Only the command that is named is imported, so that none slows another's start."""
    parser = _Parser("butfor", description=butfor.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"butfor {butfor.__version__}")
    commands = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", required=True
    )
    for name in [name for name in _COMMANDS if name in arguments[:1]] or _COMMANDS:
        module = import_module(f"butfor.cli.{name}")
        summary = module.__doc__
        module.add_arguments(
            commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        )
    return parser
