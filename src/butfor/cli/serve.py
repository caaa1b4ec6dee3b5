"""Open a local page that answers stories and models, and shows seeing beside doing."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from butfor.cli.output import ExitStatus
from butfor.cli.servers import add_time_limit, needing_extra
from butfor.errors import InputError

_USUAL_PORT = 8642


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, help=f"on 127.0.0.1 (default: {_USUAL_PORT}, or else any that is free)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    add_time_limit(parser)


def run(options: Namespace) -> ExitStatus:
    with needing_extra("web"):
        from butfor.web.server import address, listen, make_server

    server = make_server(options.time_limit)
    try:
        listener = listen(_USUAL_PORT if options.port is None else options.port)
    except InputError:
        if options.port is not None:
            raise
        listener = listen(0)
    print(f"butfor is at {address(listener)} (Ctrl-C stops it)", flush=True)
    if sys.stdout.isatty() and not options.no_browser:
        _open_browser(address(listener))
    with suppress(KeyboardInterrupt):  # For a server, that is how it finishes.
        server.run([listener])
    return ExitStatus.ANSWERED


def _open_browser(address: str) -> None:
    import webbrowser
    from threading import Thread

    # With no display, Python would start a text browser in this terminal.
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
