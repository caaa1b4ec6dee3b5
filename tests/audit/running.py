"""Runs the audit as a user does."""

import contextlib
import io
import json

import pytest

from butfor.cli import main


def run(*arguments):
    """The exit status, standard output and standard error. A last string is split at spaces."""
    *files, flags = map(str, arguments)
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main(["audit", *files, *flags.split()])
    return stop.value.code, out.getvalue(), err.getvalue()


def audit(*arguments):
    *files, flags = arguments
    status, out, err = run(*files, f"{flags} --json")
    assert (status, err) == (0, "")
    return json.loads(out)


def refusal(*arguments):
    status, out, err = run(*arguments)
    assert (status, out) == (2, ""), err
    return err


def holds(finding, truth):
    return finding["low"] <= truth <= finding["high"]


def warned(found, words):
    return any(words in warning for warning in found["warnings"])
