import json
from pathlib import Path

import pytest

from butfor.llm.scripted import ScriptedLlm
from tests.command import status_of


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `butfor study ...` with llms given as scripts. Gives the status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BUTFOR_DEBUG", "1")
    monkeypatch.setenv("BUTFOR_MIRROR", (tmp_path / "mirror").as_uri())
    monkeypatch.setenv("BUTFOR_CACHE", str(tmp_path / "cache"))

    def run(arguments, *scripts):
        with monkeypatch.context() as patch:
            if scripts:
                llms = [ScriptedLlm(each, f"llm{at}") for at, each in enumerate(scripts)]
                patch.setattr("butfor.cli.study.chosen_llms", lambda options: llms)
            return status_of("study", *arguments.split()), *capsys.readouterr()

    return run


@pytest.fixture
def study(command):
    """The tables of a study that finishes."""

    def run(arguments, *scripts):
        status, out, errors = command(f"{arguments} --json -o run", *scripts)
        assert status == 0, errors
        assert "<svg" in Path("run/report.html").read_text("utf-8")
        return json.loads(out)["tables"]

    return run
