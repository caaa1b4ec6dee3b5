"""`butfor eval` as a user runs it."""

import json
import subprocess
import sys
import threading
import zlib
from collections import Counter
from pathlib import Path

import pytest

from butfor.cli import main
from butfor.files import folder_lock
from butfor.llm import caller
from tests.llm.mock_server import MockServer, completion, failure, prompt_of

COUNT = 60


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(caller, "FIRST_WAIT", 0)
    rows = ({"text": f"Does pump {number} leak?", "answer": "yes"} for number in range(COUNT))
    Path("data.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


@pytest.fixture
def server():
    with MockServer(lambda body: "Answer: yes") as server:
        yield server


def arguments(server, flags=""):
    llm = f"--llm openai:mock --base-url {server.url}" if server else ""
    return f"eval data.jsonl --out run {llm} {flags}".split()


def run(server, flags=""):
    with pytest.raises(SystemExit) as ended:
        main(arguments(server, flags))
    return ended.value.code


def results():
    return [json.loads(line) for line in Path("run/results.jsonl").read_text().splitlines()]


def test_failures_and_a_kill_cost_only_what_was_in_flight(server):
    tried, answered, lock = set(), Counter(), threading.Lock()

    def respond(body):
        prompt = prompt_of(body)
        with lock:
            first_try, draw = prompt not in tried, zlib.crc32(prompt.encode()) % 10
            tried.add(prompt)
            if first_try and draw < 3:
                return failure((429, 503, 200)[draw])
            answered[prompt] += 1
            if len(answered) == COUNT // 2:
                process.kill()
        return "Answer: yes"

    server.respond = respond
    command = [sys.executable, "-m", "butfor", *arguments(server, "--concurrency 4")]
    process = subprocess.Popen(command)
    assert process.wait() == -9
    assert run(server, "--concurrency 4") == 0
    assert len({row["item"] for row in results() if row["correct"]}) == len(results()) == COUNT
    assert answered.total() <= COUNT + 4
    assert Path("run/report.html").exists()

    asked, rows = len(server.bodies), results()
    assert run(server) == 0
    assert (len(server.bodies), results()) == (asked, rows)


def test_changed_settings_reuse_nothing_and_lose_nothing(server, capsys):
    for flags, asked in (("", 3), ("--temperature 0.5", 6), ("--method cot", 9), ("", 9)):
        assert run(server, f"--limit 3 {flags}") == 0
        assert (len(server.bodies), len(results())) == (asked, 3)
    assert "other settings (methods)" in capsys.readouterr().err


def test_exhausted_credit_stops_every_method_and_the_run_goes_on_later(server, capsys):
    broke = failure(429, code="insufficient_quota")
    server.respond = lambda body: "Yes" if len(server.bodies) <= 10 else broke
    assert run(server, "--method direct,cot --concurrency 1") == 1
    assert (len(server.bodies), len(results())) == (11, 10)
    assert "no credit" in capsys.readouterr().err
    server.respond = lambda body: "Yes"
    assert run(server, "--method direct,cot") == 0
    assert (len(server.bodies), len(results())) == (2 * COUNT + 1, 2 * COUNT)


def test_a_question_that_keeps_failing_stays_in_the_results_and_is_asked_again(server):
    server.respond = lambda body: failure(500) if "pump 1 " in prompt_of(body) else "Yes"
    assert run(server, "--limit 3") == 1
    assert [row["outcome"] for row in results()] == ["right", "failed", "right"]
    server.respond = lambda body: "No"
    assert run(server, "--limit 3") == 0
    assert [row["outcome"] for row in results()] == ["right", "wrong", "right"]


def test_two_runs_cannot_share_a_folder(server, capsys):
    with folder_lock("run"):
        assert run(server) == 2
    assert "another run" in capsys.readouterr().err and not server.bodies


def test_a_dry_run_counts_the_calls(server, capsys):
    assert run(server, "--method direct,cot --repeats 2 --dry-run --json") == 0
    assert json.loads(capsys.readouterr().out)["calls"] == 4 * COUNT
    assert not server.bodies and not Path("run").exists()


def test_a_batch_is_written_and_its_output_finishes_the_run(capsys):
    flags = "--llm batch:mock --limit 2 --method direct,cot"
    assert run(None, flags) == 1
    assert "4 requests" in capsys.readouterr().err
    response = {"status_code": 200, "body": completion("Yes").body}
    with Path("run/batch/mock-requests.jsonl").open() as requests:
        rows = [{"custom_id": json.loads(line)["custom_id"]} for line in requests]
    Path("out.jsonl").write_text("\n".join(json.dumps(r | {"response": response}) for r in rows))
    assert run(None, f"{flags} --replies out.jsonl --json") == 0
    assert json.loads(capsys.readouterr().out)["finished"]
    assert [row["correct"] for row in results()] == [1] * 4


def test_a_config_gives_each_llm_its_address_and_key_and_flags_overrule_it(server, monkeypatch):
    monkeypatch.setenv("SECOND_KEY", "sk-second-secret")
    with MockServer(lambda body: "No") as second:
        Path("run.toml").write_text(f"""
            limit = 1
            method = ["direct", "cot"]
            temperature = 0.3
            max-tokens = 50
            [[llm]]
            spec = "openai:mock"
            base_url = "{server.url}"
            [[llm]]
            spec = "openai:mock"
            name = "second"
            base_url = "{second.url}"
            key_variable = "SECOND_KEY"
            temperature = "none"
            max_tokens = 60
            extra = {{ reasoning_effort = "low" }}
        """)
        assert run(None, "--config run.toml --max-tokens 70") == 0
    assert [row["llm"] for row in results()] == ["openai:mock"] * 2 + ["second"] * 2
    assert (server.bodies[0]["temperature"], server.bodies[0]["max_tokens"]) == (0.3, 70)
    assert second.bodies[0].keys() == {"model", "messages", "max_tokens", "reasoning_effort"}
    assert second.bodies[0]["max_tokens"] == 70
    assert "secret" in second.headers[0]["Authorization"] and "secret" not in str(server.headers[0])
    assert not any("sk-second" in path.read_text() for path in Path("run").iterdir())


def test_with_no_llm_the_built_in_reader_answers():
    story = (
        "Rain causes delays. It rains on 20% of days. When it rains, the chance of a delay is 60%. "
        "When it does not rain, the chance of a delay is 10%. What is the probability of a delay?"
    )
    choice = {"text": story, "options": ["10%", "20%", "60%"], "answer": "B"}
    rows = {"text": story, "answer": 0.2}, choice
    Path("data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert run(None) == 0
    for row in results():
        assert (row["llm"], row["method"], row["outcome"]) == ("none", "builtin", "right")


@pytest.mark.parametrize(
    ("flags", "config", "message"),
    [
        ("--llm gpt-4o", "", "an llm is openai:NAME"),
        ("--llm opnai:x", "", "did you mean 'openai'"),
        ("--llm openai:x --base-url localhost:8000", "", "base URL"),
        ("--llm batch:x --concurrency 0", "", "concurrency"),
        ("--llm batch:x --temperature nan", "", "temperature"),
        ("--llm batch:x --replies absent.jsonl", "", "no file absent.jsonl"),
        ("--method cot", "", "needs an llm"),
        ("--method nope", "", "no method 'nope'"),
        ("--limit 0", "", "--limit"),
        ("--knowledge absent", "", "no file or folder"),
        ("--out data.jsonl", "", "is a file"),
        ("", "temprature = 1", "did you mean 'temperature'"),
        ("", "limit = 'many'", "limit is not a value"),
        ("", "limit = ", "not valid TOML"),
        ("", "[[llm]]\nspec = 'batch:x'\napi_key = 'sk-1'", "key_variable"),
    ],
)
def test_bad_input_names_its_cause(flags, config, message, capsys):
    Path("run.toml").write_text(config)
    assert run(None, f"{flags} --config run.toml") == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("I\N{RIGHT SINGLE QUOTATION MARK}m sorry, but I can't assist with that.", "refused"),
        ("I must respectfully decline.", "refused"),
        ("I cannot answer that.", "unparsed"),
        ("I can't help but wonder.", "unparsed"),
        ("I can't help with repairs, but the answer is yes.", "right"),
    ],
)
def test_a_refusal_in_plain_words_is_counted_as_one(server, reply, outcome):
    server.respond = lambda body: reply
    assert run(server, "--limit 1") == 0
    assert [row["outcome"] for row in results()] == [outcome]


def test_another_tolerance_is_said_to_replace_the_results(server, capsys):
    run(server, "--limit 1")
    run(server, "--limit 1")
    assert "other settings" not in capsys.readouterr().err
    run(server, "--limit 1 --tolerance 0.1")
    assert "other settings (tolerance)" in capsys.readouterr().err


def test_a_key_among_the_extra_fields_does_not_reach_the_run(server, capsys):
    Path("c.toml").write_text('[[llm]]\nspec = "openai:mock"\nextra = {api_key = "sk-12345678"}')
    assert run(server, "--config c.toml") == 2
    said = capsys.readouterr().err
    assert "key_variable" in said
    assert "sk-12345678" not in said
    assert not Path("run").exists()


def test_a_config_may_leave_a_setting_blank_and_capitalise_a_choice(server):
    Path("c.yaml").write_text("limit: 1.0\nshots:\ngold: Clean\n")
    assert run(server, "--config c.yaml") == 0
    settings = json.loads(Path("run/settings.json").read_text())
    assert (settings["shots"], settings["gold"]) == (0, "clean")


@pytest.mark.parametrize(
    ("name", "content", "status", "said"),
    [
        ("replies.jsonl", "", 0, "100.0"),
        ("transcripts.jsonl", '{"format": 1}', 2, "transcripts.jsonl is damaged"),
        ("settings.json", '{"format": 1, "butfor": "0"}', 2, "not the settings of a run"),
    ],
)
def test_a_run_that_has_lost_part_of_itself(server, capsys, name, content, status, said):
    run(server, "--limit 1")
    capsys.readouterr()
    Path("run", name).write_text(content)
    with pytest.raises(SystemExit) as ended:
        main(["report", "run"])
    assert ended.value.code == status
    assert said in "".join(capsys.readouterr())
