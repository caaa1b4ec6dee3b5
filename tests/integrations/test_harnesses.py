"""Inspect and lm-eval themselves, against a server on loopback, beside `butfor eval`."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

import pytest

import butfor
from butfor.audit.sources import read_results
from butfor.errors import InputError
from butfor.evaluate.datasets import load
from butfor.integrations import lm_eval_task
from tests.command import command, command_json, read_rows, write_rows
from tests.llm.mock_server import MockServer, completion, prompt_of

needs_inspect = pytest.mark.skipif(not find_spec("inspect_ai"), reason="Inspect is not installed")
needs_lm_eval = pytest.mark.skipif(not find_spec("lm_eval"), reason="lm-eval is not installed")

REPLIES = [
    ("right", lambda gold: completion(f"Answer: {gold}")),
    ("cut_off", lambda gold: completion(f"Answer: {gold}\nBut wait, if", "length")),
    ("right", lambda gold: completion(f"<think>Answer: 7</think>First.\n\n**Answer: {gold}**")),
    ("unparsed", lambda gold: completion("")),
    ("cut_off", lambda gold: completion(f"<think>Answer: {gold}")),
    ("refused", lambda gold: completion(f"Answer: {gold}", "content_filter")),
    ("cut_off", lambda gold: completion(None, "length", reasoning=f"Answer: {gold}")),
    ("refused", lambda gold: completion(None, refusal="No.")),
    ("wrong", lambda gold: completion(f"Answer: {other_than(gold)}")),
    ("unparsed", lambda gold: completion("Hmm, that is hard.")),
    ("refused", lambda gold: completion("I can't help with that.")),
]
OWN = [
    {"text": "Tea lowers it. By how much does it fall?", "answer": 0.12, "level": 1},
    {"text": "Is {{ fog }} ${HOME} to blame?", "answer": "no", "level": "hard"},
    {"text": "Why was it late?", "options": ["fog", "tea", "tides"], "answer": "A, C"},
    {"text": "What delayed the ferry?", "answer": "thick fog", "form": "text", "format": "open"},
]
OWN_REPLIES = ["Answer: it falls by 12%", "Answer: yes", "Answer: A", "Answer: fog"]


def other_than(gold):
    return "undetermined" if gold == "contradictory" else "contradictory"


def run_tool(folder, *arguments, **variables):
    offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": str(folder / "hf")}
    homes = {"XDG_DATA_HOME": str(folder / "data"), "XDG_CACHE_HOME": str(folder / "cache")}
    environment = os.environ | offline | homes | {"OPENAI_API_KEY": "none"} | variables
    words = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)


def run_inspect(bench, flags):
    words = f"eval {flags} --model openai-api/mock/mock --model-base-url {bench.server.url}"
    main = ("inspect_ai._cli.main", *words.split(), "--display", "none")
    return run_tool(bench.folder, *main, MOCK_API_KEY="none")


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """Generated items and a user's own, a server that has a reply for each, and our own runs."""
    folder = tmp_path_factory.mktemp("harnesses")
    items = butfor.generate(33, seed=3, preset="noisycausal", noise="PM,QP")
    (folder / "items.jsonl").write_text("".join(f"{item.to_json()}\n" for item in items))
    write_rows(folder / "own.jsonl", OWN)
    script, planned = {}, {}
    for each, (outcome, reply) in zip(load(folder / "items.jsonl").questions, cycle(REPLIES)):
        script[each.problem().text], planned[each.id] = reply(str(each.gold)), outcome
    for each, reply in zip(load(folder / "own.jsonl").questions, OWN_REPLIES, strict=True):
        script[each.problem().text] = reply

    with MockServer(lambda body: script[prompt_of(body).rpartition("\n\n")[0]]) as server:
        rows = {}
        for name, method in (("items", "direct"), ("own", "cot")):
            flags = f"--llm openai:mock --base-url {server.url} --method {method}".split()
            done = command("eval", folder / f"{name}.jsonl", "--out", folder / name, *flags)
            assert done.status == 0, done.err
            rows[name] = {row["item"]: row for row in read_rows(folder / name / "results.jsonl")}
        assert {name: row["outcome"] for name, row in rows["items"].items()} == planned
        assert [row["correct"] for row in rows["own"].values()] == [1, 0, 0, 0]
        yield SimpleNamespace(folder=folder, server=server, rows=rows, sent=requests(server))


def requests(server):
    """What the server has been asked since the last call."""
    sent = Counter(
        json.dumps([body["messages"], float(body["temperature"]), body["max_tokens"]], sort_keys=1)
        for body in server.bodies
    )
    server.bodies.clear()
    return sent


def effect_of_noise(path):
    flags = "--treatment noise --baseline none --treated QP --outcome correct --cluster family"
    effect = command_json("audit", path, *flags.split())["effect"]
    return effect["estimate"], effect["low"], effect["high"]


@needs_inspect
def test_inspect_asks_and_scores_as_eval_does(bench):
    from inspect_ai.log import read_eval_log

    runs = {
        "items": "butfor/noisycausal -T noise=PM,QP -T n=33 -T seed=3",
        "own": "butfor/items -T data=own.jsonl -T method=cot",
    }
    for name, flags in runs.items():
        done = run_inspect(bench, f"{flags} --log-dir inspect/{name}")
        assert done.returncode == 0, done.stdout + done.stderr
        log, ours = (
            read_eval_log(next((bench.folder / "inspect" / name).glob("*.eval"))),
            bench.rows[name],
        )
        assert log.status == "success", log.error
        scores = {each.id: each.scores["correct"] for each in log.samples}
        theirs = {item: (each.metadata["outcome"], each.answer) for item, each in scores.items()}
        assert theirs == {item: (row["outcome"], row["answer"]) for item, row in ours.items()}
        accuracy = sum(row["correct"] for row in ours.values()) / len(ours)
        assert log.results.scores[0].metrics["accuracy"].value == pytest.approx(accuracy)
    assert requests(bench.server) == bench.sent

    logs = bench.folder / "inspect" / "items"
    assert effect_of_noise(logs) == pytest.approx(effect_of_noise(bench.folder / "items"))
    outcomes = read_results([logs], ["outcome"]).frame["outcome"]
    assert Counter(outcomes) == Counter(row["outcome"] for row in bench.rows["items"].values())


@needs_inspect
def test_inspect_takes_the_clean_gold_and_names_bad_options():
    from butfor.integrations.inspect_tasks import items, noisycausal

    made = list(butfor.generate(12, preset="noisycausal", noise="QP"))
    stated, clean = (noisycausal("QP", 12, gold=each).dataset for each in ("stated", "clean"))
    clashes = [item.answer.status == "contradictory" for item in made]
    assert any(clashes) and [each.target == "contradictory" for each in stated] == clashes
    assert [each.target for each in clean][1::2] == [each.target for each in stated][::2]
    for call, words in [
        (lambda: noisycausal("VQ"), "no noise 'VQ'"),
        (lambda: noisycausal(n=0), "no questions"),
        (lambda: noisycausal(method="tot"), "direct or cot"),
        (lambda: noisycausal(gold="true"), "stated or clean"),
        (lambda: items(), "-T data=FILE"),
        (lambda: items("absent.csv"), "no file absent.csv"),
    ]:
        with pytest.raises(Exception, match=f"butfor: .*{words}"):
            call()


@needs_lm_eval
def test_lm_eval_asks_and_scores_as_eval_does(bench):
    folder, tasks = bench.folder, {"items": "butfor_items", "own": "butfor_own_cot"}
    for name, method in (("items", "direct"), ("own", "cot")):
        flags = "--to", "lm-eval", "--method", method, "-o", folder / "first place"
        assert f"--tasks {tasks[name]} " in command("export", folder / f"{name}.jsonl", *flags).err
    shutil.move(folder / "first place", folder / "tasks")
    flags = (
        f"run --tasks {','.join(tasks.values())} --include_path tasks --apply_chat_template "
        "--log_samples --output_path lm-eval --model local-chat-completions --model_args "
        f"model=mock,base_url={bench.server.url}/chat/completions,num_concurrent=4"
    )
    done = run_tool(folder, "lm_eval", *flags.split())
    assert done.returncode == 0, done.stderr
    assert requests(bench.server) == bench.sent

    means = json.loads(next(folder.glob("lm-eval/*/results_*.json")).read_text())["results"]
    logs = {name: next(folder.glob(f"lm-eval/*/samples_{tasks[name]}_2*")) for name in tasks}
    for name, ours in bench.rows.items():
        samples = {each["doc"]["id"]: each for each in read_rows(logs[name])}
        assert samples.keys() == ours.keys()
        for item, row in ours.items():
            expected = {fault: row["outcome"] == fault for fault in lm_eval_task.FAULTS}
            expected |= {each: row[each] for each in lm_eval_task.MEASURES if each in row}
            theirs = {metric: samples[item][metric] for metric in samples[item]["metrics"]}
            assert theirs == {"acc": row["correct"], **expected}
        accuracy = sum(row["correct"] for row in ours.values()) / len(ours)
        assert means[tasks[name]]["acc,none"] == pytest.approx(accuracy)
    assert effect_of_noise(logs["items"]) == pytest.approx(effect_of_noise(folder / "items"))


@needs_lm_eval
def test_lm_eval_rows_of_format_1_are_still_scored(tmp_path):
    from lm_eval.models.openai_completions import LocalCompletionsAPI

    [doc] = lm_eval_task.load_rows(Path(__file__).with_name("lm-eval-format-1.jsonl"))["test"]
    endings = enumerate(("stop", "length"))
    choices = [{"index": at, "text": "Answer: 25%", "finish_reason": why} for at, why in endings]
    texts = LocalCompletionsAPI.parse_generations(outputs={"choices": choices[::-1]})
    assert texts == ["Answer: 25%"] * 2
    assert [lm_eval_task.score(doc, [text])["acc"] for text in texts] == [1, 0]
    with pytest.raises(InputError, match="export it again"):
        lm_eval_task.load_rows(write_rows(tmp_path / "later.jsonl", [doc | {"format": 2}]))


def test_a_task_folder_cannot_be_a_file(tmp_path):
    own, taken = write_rows(tmp_path / "own.jsonl", OWN), write_rows(tmp_path / "taken", [1])
    done = command("export", own, "--to", "lm-eval", "-o", taken)
    assert (done.status, taken.read_text()) == (2, "1\n") and "a file is in the way" in done.err
