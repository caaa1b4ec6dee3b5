"""`butfor study` as a user runs it."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from butfor.workflows.studies import find_study, summaries
from tests.llm.mock_server import MockServer, completion
from tests.workflows.studies.actors import save

SMALL = "beliefs -n 2 --nodes 3 --method direct"


def test_each_file_is_a_study():
    for name, summary in summaries().items():
        study = find_study(name)
        assert study.__doc__ == summary
        assert callable(study.add_arguments) and callable(study.conduct)


def test_help_imports_no_study():
    code = (
        "import sys, contextlib, butfor.cli as c\n"
        "with contextlib.suppress(SystemExit): c.main(['study', '--help'])\n"
        "assert not any(name.startswith('butfor.workflows.studies.') for name in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"graph-errors" in printed


def test_it_counts_stops_resumes_and_exports(command):
    with MockServer(lambda body: "Answer: yes") as server:
        line = f"{SMALL} --llm openai:mock --base-url {server.url} --concurrency 1"
        assert json.loads(command(f"{line} --dry-run --json")[1])["calls"] == 4
        assert not Path("study-beliefs").exists()
        status, out, _ = command(f"{line} --token-budget 20")
        assert (status, "is unfinished" in out) == (1, True)
        status, out, _ = command(f"{line} --export tables")
        assert (status, len(server.bodies)) == (0, 4)
        assert command(line.replace("-n 2", "-n 3"))[0] == 0
        assert len(server.bodies) == 6
    assert "Paper's, %" in out
    assert "is not ours" in out
    assert {path.suffix for path in Path("tables").iterdir()} == {".csv", ".md", ".tex", ".svg"}
    with Path("tables/accuracy-with-a-false-belief.csv").open() as stream:
        assert [row["Paper's, %"] for row in csv.DictReader(stream)] == ["0.628", "0.567"]


def test_through_a_batch(command):
    status, out, errors = command(f"{SMALL} --llm batch:big -o run")
    assert (status, out, "big-requests.jsonl" in errors) == (1, "", True)
    requests = map(json.loads, Path("run/batch/big-requests.jsonl").read_text().splitlines())
    response = {"status_code": 200, "body": completion("Answer: no").body}
    save("out.jsonl", ({"custom_id": r["custom_id"], "response": response} for r in requests))
    assert command(f"{SMALL} --llm batch:big -o run --replies out.jsonl")[0] == 0


def test_a_config_file(command):
    Path("study.toml").write_text('limit = 1\nnodes = "3"\nnoise = ["VP"]\nmethod = "cot"\n')
    _, out, _ = command("noise --config study.toml --json", "Answer: no")
    rows = json.loads(out)["tables"]["Accuracy under noise"]
    assert [(row["Method"], row["Condition"], row["Items"]) for row in rows] == [
        ("cot", "clean", 1),
        ("cot", "VP", 1),
    ]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("nois", "invalid choice"),
        ("beliefs -n 1", "needs an llm"),
        ("noise -n 0", "-n must be"),
        ("noise --noise VP,CJ", "there is no noise"),
        ("noise --noise ,", "--noise must name"),
        ("noise --method tree", "there is no method"),
        ("ablation --nodes 2", "nodes must"),
        ("errors --data own.jsonl", "true model"),
        ("errors --data own.jsonl --nodes 4", "--data brings its own"),
        ("stacking --export own.jsonl", "needs a folder"),
    ],
)
def test_bad_input(command, arguments, complaint):
    save("own.jsonl", [{"text": "Does it leak?", "answer": "yes"}])
    status, out, errors = command(arguments)
    assert (status, out) == (2, "")
    assert complaint in errors
