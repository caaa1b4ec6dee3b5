"""Runs a command as a user does."""

import contextlib
import io
import json

import pytest

from butfor.cli import main


def butfor(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main(list(map(str, arguments)))
    return stop.value.code, out.getvalue(), err.getvalue()


def saved(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
