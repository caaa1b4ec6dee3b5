"""Runs a command as a user does, and writes and reads its JSON Lines."""

import json
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import NamedTuple

import pytest

from butfor.cli import main


class Done(NamedTuple):
    status: int
    out: str
    err: str


def status_of(*arguments):
    """What it prints is left for `capsys`."""
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


def command(*arguments):
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        status = status_of(*arguments)
    return Done(status, out.getvalue(), err.getvalue())


def command_json(*arguments):
    done = command(*arguments, "--json")
    assert done.status == 0, done.err
    return json.loads(done.out)


def write_rows(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
