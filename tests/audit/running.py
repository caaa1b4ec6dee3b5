"""Runs the audit as a user does."""

import json

from tests.command import command


def run(*arguments):
    """The exit status, standard output and standard error. A last string is split at spaces."""
    *files, flags = map(str, arguments)
    return command("audit", *files, *flags.split())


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
