"""`butfor generate`: its files, and what they share."""

import os
import signal
import subprocess
import sys
import time
from itertools import combinations

import pytest

import butfor
from butfor.model.item import read_items
from tests.command import status_of

COMMAND = [sys.executable, "-m", "butfor", "generate"]


def generate(*arguments):
    return status_of("generate", *arguments)


def test_the_bytes_depend_on_neither_jobs_nor_the_hash_seed():
    arguments = ["-n", "90", "--noise", "all", "--groundings", "all", "--nodes", "3-14", "-o", "-"]
    outputs = [
        subprocess.run(
            [*COMMAND, *arguments, "--jobs", jobs],
            env=os.environ | {"PYTHONHASHSEED": jobs},
            capture_output=True,
            check=True,
        ).stdout
        for jobs in ("1", "2")
    ]
    assert outputs[0] == outputs[1] and outputs[0].count(b"\n") == 90


def test_the_file_holds_what_the_api_gives_and_is_summed_up(tmp_path, capsys):
    assert generate("-n", 7, "--noise", "VP,IV", "--seed", 4, "-o", tmp_path / "a.jsonl") == 0
    assert list(read_items(tmp_path / "a.jsonl")) == list(butfor.generate(7, 4, noise="VP,IV"))
    printed = capsys.readouterr()
    assert not printed.out
    assert "7 items in 3 families" in printed.err and "IV 2, VP 2, none 3" in printed.err


@pytest.mark.parametrize("apart", ["family", "domain", "graph"])
def test_splits_share_nothing(tmp_path, apart):
    options = ["-n", 120, "--noise", "IV", "--types", "binary", "--split", "2,1,1"]
    assert generate(*options, "--split-by", apart, "-o", tmp_path / "a.jsonl") == 0
    sets = [list(read_items(tmp_path / f"a.{n}.jsonl")) for n in ("train", "validation", "test")]
    assert all(sets) and sum(map(len, sets)) == 120
    for field in ("family", apart):
        for one, other in combinations(sets, 2):
            assert not {getattr(i, field) for i in one} & {getattr(i, field) for i in other}


def test_excluded_models_stay_out_even_under_the_same_seed(tmp_path):
    generate("-n", 20, "--noise", "VP", "-o", tmp_path / "test.jsonl")
    held_out = {item.model for item in read_items(tmp_path / "test.jsonl")}
    training = list(butfor.generate(12, exclude=tmp_path / "test.jsonl"))
    assert held_out.isdisjoint(item.model for item in training)
    assert sum(item.redraws.get("excluded", 0) for item in training) == 10
    assert generate("--exclude", tmp_path / "test.jsonl", "-o", tmp_path / "test.jsonl") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "absent/a.jsonl"], "folder does not exist"),
        (["-o", "."], "is a folder"),
        (["-o", "-", "--split"], "several files"),
        (["-o", "a", "--split", "80"], "such as 80,10,10"),
        (["-o", "a", "--split-by", "domain", "--domains", "medicine"], "as many domains"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert generate(*arguments) == 2
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_an_interrupted_run_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.jsonl").write_text("old")
    with subprocess.Popen([*COMMAND, "-n", "1000000", "-o", path]) as process:
        try:
            while process.poll() is None and not any(
                draft.stat().st_size for draft in tmp_path.glob(".butfor-*")
            ):
                time.sleep(0.02)
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 1
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
