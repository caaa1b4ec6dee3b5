"""Give an assistant exact causal arithmetic, as an MCP server on standard input and output."""

import sys
from argparse import ArgumentParser, Namespace

from butfor.cli.output import ExitStatus
from butfor.cli.servers import add_time_limit, needing_extra


def add_arguments(parser: ArgumentParser) -> None:
    add_time_limit(parser)


def run(options: Namespace) -> ExitStatus:
    with needing_extra("mcp"):
        from butfor.integrations.mcp import make_server

    if sys.stdin.isatty():
        print(
            "butfor: waiting for an MCP client, which usually starts this itself", file=sys.stderr
        )
    make_server(options.time_limit).run("stdio")
    return ExitStatus.ANSWERED
