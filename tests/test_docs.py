"""The examples in the manual run as printed.

A block marked `title="NAME"` is a file that the page's examples use. A command is run if its output
is shown, where `...` stands for anything, and every other one must at least parse.
"""

import argparse
import doctest
import re
import runpy
import shlex
import shutil
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest

import butfor.api
from butfor.cli import _parser, main
from butfor.generator.noise import KINDS
from butfor.model.notation import parse_model
from tests.llm.mock_server import MockServer
from tests.test_surface import flags_by_command

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOT_RUN = ("audit-example", "figures", "gallery", "harnesses", "page", "scale")
"""Their commands need public data or a server, and have tests of their own."""

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


class Block(NamedTuple):
    language: str
    title: str
    text: str


def blocks(page):
    fenced = re.findall(r'^```(\w*)(?: title="(.*?)")?\n(.*?)^```', text_of(page), re.M | re.S)
    return [Block(*each) for each in fenced]


def text_of(page):
    return page.read_text(encoding="utf-8")


def commands(block):
    """The arguments of each call of butfor, with the output shown below it."""
    if block.language not in ("console", "sh", ""):
        return
    text = block.text.replace("\\\n", " ")
    found = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
    for line, shown in found or [(line, "") for line in text.split("\n")]:
        if call := re.search(r"(?:^|\| )butfor (.*)", line):
            words = shlex.split(call[1], comments=True)
            end = next((at for at, word in enumerate(words) if word in ("|", ">", "&")), None)
            yield words[:end], shown


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples" / "orchard.txt", tmp_path / "story.txt")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("BUTFOR_DEBUG", "1")
    with MockServer(lambda _: "Answer: 0.45") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield tmp_path


def provide(block, folder, monkeypatch):
    """Write the file, and take the one step that the page asks of its reader."""
    path = folder / Path(block.title).name
    path.write_text(block.text, encoding="utf-8")
    if "generator/noise/" in block.title:
        module = runpy.run_path(str(path))
        monkeypatch.setitem(KINDS, module["__doc__"].partition(":")[0], module["apply"])
    if block.title == "pyproject.toml":
        (installed := folder / "mine-1.dist-info").mkdir()
        (installed / "METADATA").write_text("Name: mine\nVersion: 1\n")
        [(group, points)] = tomllib.loads(block.text)["project"]["entry-points"].items()
        lines = [f"[{group}]", *(f"{name} = {value}" for name, value in points.items())]
        (installed / "entry_points.txt").write_text("\n".join(lines))
        monkeypatch.syspath_prepend(folder)


def output_of(arguments, capsys):
    capsys.readouterr()
    with suppress(SystemExit):
        main(arguments)
    return "".join(capsys.readouterr())


@each_page
def test_examples_run_as_printed(page, folder, monkeypatch, capsys):
    for block in blocks(page):
        if block.title:
            provide(block, folder, monkeypatch)
        if block.language == "causal":
            parse_model(block.text)
        elif block.language == "toml":
            tomllib.loads(block.text)
        elif block.language == "python" and ">>>" not in block.text:
            compile(block.text, page.name, "exec")
        for arguments, shown in commands(block):
            if shown and page.stem not in NOT_RUN:
                printed = output_of(arguments, capsys)
                pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
                assert re.match(pattern, printed, re.S), printed
    assert not doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed


@each_page
def test_every_command_line_parses(page, monkeypatch):
    monkeypatch.setattr(argparse.ArgumentParser, "exit", lambda _, status, why: pytest.fail(why))
    for arguments, _ in (each for block in blocks(page) for each in commands(block)):
        if not any(word.startswith("[") for word in arguments):
            _parser(arguments).parse_args(arguments)


def test_the_manual_and_the_commands_have_the_same_flags():
    real = {flag for flags in flags_by_command().values() for flag in flags if flag[1] == "-"}
    manual = "\n".join(map(text_of, PAGES))
    assert real - set(re.findall(r"--[a-z][\w-]*", manual)) == set()
    of_other_tools = ("figures", "harnesses", "reader", "scale")
    prose = "\n".join(text_of(page) for page in PAGES if page.stem not in of_other_tools)
    assert set(re.findall(r"`(--[a-z][\w-]*)", prose)) - real - {"--help", "--version"} == set()


def test_docstring_examples():
    assert not doctest.testmod(butfor.api).failed


def test_the_readme_shows_what_really_happens(capsys):
    readme, story = text_of(PAGES[0]), ROOT / "examples" / "orchard.txt"
    assert "".join(re.findall(r"^> (.*\n)", readme, re.MULTILINE)) == text_of(story)
    shown = re.search(r"```text\n(.*?)```", readme, re.DOTALL)[1]
    assert output_of(["ask", str(story)], capsys).startswith(shown)


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.M)
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{path}#{anchor}"
