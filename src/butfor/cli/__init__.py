"""The `butfor` command. Exit status: 0 answered, 1 unread or unfinished, 2 bad input.

It uses argparse because typer, with the pydantic that it loads, takes as long to start as numpy.
"""

import io
import os
import sys
from argparse import ArgumentParser
from typing import NoReturn

import butfor
from butfor.cli import ask, generate, solve
from butfor.cli.output import ExitStatus, describe_error
from butfor.errors import ButforError
from butfor.report.text import printable

_COMMANDS = {"ask": ask, "solve": solve, "generate": generate}
"""Each is a module with `add_arguments(parser)` and `run(options)`, whose docstring is its help."""


def main(arguments: list[str] | None = None) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = _parser().parse_args(arguments)
    try:
        status = _COMMANDS[options.command].run(options)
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


def _parser() -> ArgumentParser:
    parser = _Parser("butfor", description=butfor.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"butfor {butfor.__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    for name, module in _COMMANDS.items():
        summary = module.__doc__
        module.add_arguments(
            commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        )
    return parser
