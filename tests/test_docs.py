"""The examples in the manual run as printed."""

import doctest
import re
import subprocess
import sys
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


def test_the_readme_shows_what_really_happens():
    readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
    story = DOCS.parent / "examples" / "orchard.txt"
    assert "".join(re.findall(r"^> (.*\n)", readme, re.MULTILINE)) == story.read_text("utf-8")
    command = [sys.executable, "-m", "butfor", "ask", story]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.startswith(re.search(r"```text\n(.*?)```", readme, re.DOTALL)[1])
    assert not doctest.testfile(str(DOCS.parent / "README.md"), module_relative=False).failed


def test_links_between_pages_lead_somewhere():
    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
