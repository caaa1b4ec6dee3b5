import json

import pytest

from tests.command import command, read_rows
from tests.llm.mock_server import MockServer, completion, failure, prompt_of
from tests.workflows.probe.scripts import ARTICLES, corpus_of, reply


@pytest.fixture
def butfor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpus_of(tmp_path / "docs", 2)
    return command


def served(server):
    return "--llm", "openai:mock", "--base-url", server.url


def test_the_examples_go_through_a_server_and_into_eval(butfor, tmp_path):
    with MockServer(lambda body: reply(prompt_of(body))) as server:
        arguments = ("probe", ARTICLES, "--after", "2025", "-o", "set.jsonl", *served(server))
        status, out, err = butfor(*arguments)
        assert status == 0
        assert "10 used, dated after 2025-12-31; left out: 1 too old, 1 undated" in out
        assert "skipped orchard-owls.txt (undated)" in err
        first = (tmp_path / "set.jsonl").read_text()
        again = json.loads(butfor(*arguments, "--json")[1])
    assert (again["items"], again["calls"], len(server.bodies)) == (30, 0, 90)
    assert (tmp_path / "set.jsonl").read_text() == first

    with MockServer(lambda _: "Answer: A") as server:
        assert butfor("eval", "set.jsonl", "--out", "run", *served(server))[0] == 0
    right = sum(row["correct"] for row in read_rows(tmp_path / "run" / "results.jsonl"))
    assert right == sum(
        row["answer"] == row["options"][0] for row in read_rows(tmp_path / "set.jsonl")
    )


def test_a_batch_takes_two_rounds(butfor, tmp_path):
    batch = tmp_path / "probe" / "batch"
    for wanted in (6, 12):
        status, _, err = butfor("probe", "docs", "--llm", "batch:big")
        assert (status, f"{wanted} requests are in" in err) == (1, True)
        with (batch / f"output-{wanted}.jsonl").open("w") as output:
            for row in read_rows(batch / "big-requests.jsonl"):
                response = {"body": completion(reply(prompt_of(row["body"]))).body}
                print(
                    json.dumps({"custom_id": row["custom_id"], "response": response}), file=output
                )
    assert butfor("probe", "docs", "--llm", "batch:big")[0] == 0
    assert len(read_rows(tmp_path / "probe" / "items.jsonl")) == 6


def test_a_run_that_fails_leaves_the_earlier_set(butfor, tmp_path):
    def hostile(body):
        return reply(prompt_of(body), lambda _: {"context": "<script>alert(1)</script>"})

    with MockServer(hostile) as server:
        assert butfor("probe", ".", *served(server))[0] == 0
    assert "<script>alert" not in (tmp_path / "probe" / "report.html").read_text()
    with MockServer(lambda _: failure(401)) as server:
        status, _, err = butfor("probe", ".", *served(server), "--llm", "openai:other")
    assert (status, "as an earlier run left them" in err, "skipped" in err) == (1, True, False)
    assert len(read_rows(tmp_path / "probe" / "items.jsonl")) == 6


def test_a_dry_run_counts_and_asks_nothing(butfor, tmp_path):
    flags = ("--llm", "batch:big", "--tasks", "Easy,hard", "--limit", 1, "--dry-run", "--json")
    status, out, _ = butfor("probe", "docs", *flags)
    assert (status, json.loads(out)["calls"]) == (0, 2)
    assert not (tmp_path / "probe").exists()


def test_the_folder_of_a_later_butfor_is_left_alone(butfor, tmp_path):
    (tmp_path / "probe").mkdir()
    (tmp_path / "probe" / "probe.json").write_text('{"format": 2}')
    status, _, err = butfor("probe", "docs", "--llm", "batch:big")
    assert (status, "has format 2" in err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("dogs", "there is no file or folder dogs"),
        ("docs --after 2025", "no document to use in docs: 2 undated"),
        ("docs --after never", "--after needs a date"),
        ("docs --tasks herd", "did you mean 'hard'"),
        ("docs --per-document 0", "--per-document"),
        ("docs -o docs", "would be mixed with the documents"),
        ("docs -o docs/items.jsonl", "would be mixed with the documents"),
        ("docs/00.txt -o docs/01.txt", "is a file"),
        ("docs -o set.csv", "JSON Lines"),
        (f"{ARTICLES} -o docs", "holds other files"),
    ],
)
def test_bad_input_is_named(butfor, arguments, message):
    status, out, err = butfor("probe", *arguments.split(), "--llm", "batch:big")
    assert (status, out) == (2, "")
    assert message in err


def test_an_llm_is_needed(butfor):
    assert "need an llm" in butfor("probe", "docs")[2]
