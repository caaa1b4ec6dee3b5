"""What `serve` and `mcp` share."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager

from butfor.errors import InputError


def add_time_limit(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--time-limit",
        type=_seconds,
        default=30.0,
        metavar="SECONDS",
        help="stop the work of one request after this long (default: 30)",
    )


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"this command needs the {extra} extra ({error}): pip install 'butfor[{extra}]'"
        ) from None


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected a number of seconds above 0, not {text!r}")
