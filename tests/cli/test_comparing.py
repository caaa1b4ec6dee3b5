"""What could mislead someone who compares two llms."""

import json

import pytest

from butfor.errors import InputError
from butfor.evaluate.datasets import load
from tests.command import command, command_json, read_rows, write_rows
from tests.llm.mock_server import MockServer

CLAIM = "--treatment", "llm", "--outcome", "correct"


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [{"text": f"Does pump {number} leak?", "answer": "yes"} for number in range(20)]
    write_rows(tmp_path / "set.jsonl", rows)
    with MockServer(lambda body: f"Answer: {body['model']}") as server:
        yield lambda flags: command(*f"eval set.jsonl --base-url {server.url} {flags}".split())


def test_a_second_address_does_not_silently_replace_the_first(evaluate):
    with MockServer(lambda body: "") as other:
        done = evaluate(f"-o run --llm openai:yes --base-url {other.url} --llm openai:no")
    assert (done.status, other.bodies) == (2, []) and "--config" in done.err


def test_a_report_names_the_settings_that_differ(evaluate):
    evaluate("-o a --llm openai:yes")
    evaluate("-o b --llm openai:no")
    evaluate("-o c --llm openai:no --max-tokens 9 --tolerance 0.1")
    assert command_json("report", "a", "b")["notices"] == []
    [notice] = command_json("report", "a", "c")["notices"]
    assert "token limit 4096 for openai:yes, 9 for openai:no; tolerance 0.005" in notice


def test_a_stopped_run_says_how_to_score_it_and_that_it_is_partial(evaluate, tmp_path):
    flags = "-o run --llm openai:yes --llm openai:no --concurrency 1"
    assert evaluate(f"{flags} --token-budget 450").status == 1
    rows = read_rows(results := tmp_path / "run" / "results.jsonl")
    results.unlink()  # As after a kill.
    assert "--token-budget 0" in command("audit", "run", *CLAIM).err
    assert evaluate(f"{flags} --token-budget 0").status == 1
    assert 20 < len(rows) < 40 and read_rows(results) == rows
    assert "run did not finish" in json.dumps(command_json("audit", "run", *CLAIM))
    assert evaluate(flags).status == 0
    assert "did not finish" not in json.dumps(command_json("audit", "run", *CLAIM))
    assert "did you mean 'llm'" in command("audit", "run", *CLAIM, "--treatment", "model").err


def test_questions_of_a_later_format_are_refused(evaluate, tmp_path):
    evaluate("-o run --llm openai:yes --limit 1")
    probed = {"text": "Why?", "answer": "fog", "written_by": "a", "checked_by": "b"}
    for row in (*read_rows(tmp_path / "run" / "questions.jsonl"), probed):
        assert load(write_rows(tmp_path / "now.jsonl", [row | {"format": 1}])).questions
        with pytest.raises(InputError, match="has format 2; this butfor reads 1"):
            load(write_rows(tmp_path / "later.jsonl", [row | {"format": 2}]))


@pytest.mark.parametrize("flags", ["--dry-run", "--token-budget 0"])
def test_json_has_its_format_before_there_is_any_result(evaluate, flags):
    assert json.loads(evaluate(f"-o run --llm openai:yes --json {flags}").out)["format"] == 1
