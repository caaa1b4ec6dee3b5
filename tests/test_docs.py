"""The examples in the manual run as printed."""

import doctest
import re
from pathlib import Path

import butfor.api
from butfor.model.notation import parse_model

DOCS = Path(__file__).resolve().parent.parent / "docs"


def test_python_examples():
    for page in ("commands.md", "actual-causes.md", "continuous.md", "data.md", "generating.md"):
        assert not doctest.testfile(str(DOCS / page), module_relative=False).failed
    assert not doctest.testmod(butfor.api).failed


def test_notation_examples_parse():
    page = (DOCS / "notation.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```causal\n(.*?)```", page, re.DOTALL)
    assert blocks
    for block in blocks:
        parse_model(block)
