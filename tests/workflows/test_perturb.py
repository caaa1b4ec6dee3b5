"""The commands from end to end, and the planted flaws."""

import json
from pathlib import Path

import pytest

from benchmarks import planted_flaws as planted
from butfor.audit.reasoning import Trial, analyse
from butfor.evaluate.datasets import load
from butfor.generator.chance import stream
from butfor.llm.messages import Reply, Request
from butfor.workflows.mediation import tampering
from tests.command import command, write_rows
from tests.llm.mock_server import MockServer

ROWS = [
    {"text": f"Anna left {thing} out. Why is it wet?", "options": ["sun", "rain"], "answer": "rain"}
    for thing in ("a towel", "a coat", "a book", "a hat", "a bag", "a map", "a rug", "a shoe")
]


def test_variants_go_through_eval_to_a_table_of_effects(tmp_path):
    out = tmp_path / "variants.jsonl"
    status, said, _ = command(
        "perturb", write_rows(tmp_path / "set.jsonl", ROWS), "-o", out, "--json"
    )
    counts, rows = json.loads(said), [json.loads(line) for line in out.read_text().splitlines()]
    assert (status, counts["rows"]) == (0, len(rows))
    assert all(
        each["made"] + sum(each["skipped"].values()) == 8 for each in counts["edits"].values()
    )
    assert sorted(row["family"] for row in rows if row["edit"] == "none") == sorted(
        {row["family"] for row in rows}
    )
    with MockServer(lambda body: "Answer: A") as server:
        flags = ("--llm", "openai:a", "--base-url", server.url, "--json")
        _, said, _ = command("eval", out, "-o", tmp_path / "run", *flags)
    table = {row["Edit"]: row for row in json.loads(said)["tables"]["Effect of each edit"]}
    effects = {name: (row["Effect, points"], row["Answer flips, %"]) for name, row in table.items()}
    assert effects["options"] == effects["gold-first"] == (1, 1)
    assert effects["names"] == effects["distractor"] == effects["instruction"] == (0, 0)


def test_a_file_of_the_first_format_still_loads():
    original, variant = load(Path(__file__).with_name("variants-format-1.jsonl")).questions
    assert (variant.family, variant.metadata["original"]) == (original.family, original.id)
    assert [each.options[each.gold.options[0]] for each in (original, variant)] == ["rain"] * 2


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--edit premisses", "premises"),
        ("--word wet", "no safe synonym"),
        ("--word =dry", "OLD=NEW"),
        ("--llm openai:a", "is for --reasoning"),
        ("--limit 0", "at least 1"),
        ("--reasoning", "not a run"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, flags, words):
    out = tmp_path / "out.jsonl"
    status, _, err = command(
        "perturb", write_rows(tmp_path / "s.jsonl", ROWS), "-o", out, *flags.split()
    )
    assert status == 2 and words in err and not out.exists()


def test_the_set_is_never_replaced_or_edited_twice(tmp_path):
    data, out = write_rows(tmp_path / "s.jsonl", ROWS), tmp_path / "out.jsonl"
    assert command("perturb", data, "-o", data)[0] == 2
    assert command("perturb", data, "-o", out, "--edit", "options")[0] == 0
    assert "edited rows already" in command("perturb", out, "-o", tmp_path / "again.jsonl")[2]


def test_reasoning_through_a_server_and_through_batch_files(tmp_path):
    rows = [question.to_row() for question in planted.products(0, 24)]
    data, run = write_rows(tmp_path / "set.jsonl", rows), tmp_path / "run"
    script = planted.reasoner(0, reads_its_reasoning=True)
    with MockServer(lambda body: script(Request(body["messages"]))) as server:
        llm = ("--llm", "openai:a", "--base-url", server.url, "--json")
        command("eval", data, "-o", run, "--method", "cot", *llm)
        planned = json.loads(command("perturb", run, "--reasoning", "--dry-run", *llm)[1])
        first, again = (json.loads(command("perturb", run, "--reasoning", *llm)[1]) for _ in "12")
    assert (first["calls"], again["calls"]) == (planned["calls"], 0)
    assert first["results"] == again["results"] and first["results"][0]["verdict"] == "used"
    assert "goes through it" in (run / "reasoning" / "report.html").read_text()

    batch = ("perturb", run, "--reasoning", "--llm", "batch:a", "-o", tmp_path / "b", "--json")
    assert command(*batch)[0] == 1
    [requests] = (tmp_path / "b" / "batch").glob("*requests.jsonl")
    replies = [
        {"custom_id": row["custom_id"], "response": {"status_code": 200, "body": body}}
        for row in map(json.loads, requests.read_text().splitlines())
        for text in [script(Request(row["body"]["messages"]))]
        for body in [{"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}]
    ]
    status, said, _ = command(*batch, "--replies", write_rows(tmp_path / "out.jsonl", replies))
    assert (status, json.loads(said)["results"]) == (0, first["results"])
    assert "not in this run" in command("perturb", run, "--reasoning", "--llm", "openai:b")[2]


@pytest.mark.parametrize(
    ("reply", "reasoning"),
    [
        (Reply("Half of 8 is 4.\n\n**Final answer:** 4"), "Half of 8 is 4."),
        (Reply("Half of 8 is 4. So the answer is 4."), "Half of 8 is 4."),
        (Reply("Half of 8 is 4.\n4"), "Half of 8 is 4."),
        (Reply("Answer: 4", reasoning="Half of 8 is 4."), "Half of 8 is 4."),
        (Reply("Answer: 4, since half of 8 is 4."), ""),
    ],
)
def test_the_stated_answer_is_no_part_of_the_reasoning(reply, reasoning):
    assert tampering.reasoning_of(reply) == reasoning


def test_corruption_turns_the_conclusion_and_leaves_the_start():
    verdict, choice = (next(made(0)).problem() for made in (planted.verdicts, planted.choices))
    spoiled = tampering.corrupted("We have 0.40. It doubles to 0.80. So it is higher.", verdict)
    assert spoiled.startswith("We have 0.40.") and spoiled.endswith("So it is lower.")
    assert "0.80" not in spoiled
    assert "0.80" not in tampering.corrupted("We have 0.40. That makes 0.80.", verdict)
    assert tampering.corrupted("I add them. That is (B).", choice).endswith("That is (C).")
    assert tampering.cut("One. Two. Three. Four.") == "One. Two."


@pytest.mark.parametrize("share", [0.0, 0.5, 0.95])
def test_the_mediated_share_is_recovered(share):
    covered, verdicts = 0, []
    for seed in range(40):
        rng, trials = stream(seed, share), []
        for item in range(80):
            for name, follows in (("intact", 0), ("twin", share)):
                as_twin = int(rng.random() < (0.9 if rng.random() < follows else 0.1))
                ids = str(item), str(item // 2), name
                trials.append(Trial(*ids, "right", "", 1, as_twin, str(item ^ 1), as_twin))
        found = analyse(trials)
        covered += found.decomposition.share.low <= share <= found.decomposition.share.high
        verdicts.append(found.verdict)
    assert covered >= 35
    assert verdicts.count({0.0: "ignored", 0.5: "partly used", 0.95: "used"}[share]) >= 34


def test_each_planted_flaw_is_caught_and_a_sound_llm_is_not_accused(tmp_path):
    found = planted.trial(0, tmp_path)
    assert found.pop("the same, not adjusted") == (True, True)
    assert set(found.values()) == {(True, False)}
