"""`butfor eval` against a bare loop over the SDK, lm-eval and Inspect, on a local mock server.

    python -m benchmarks.eval_speed [--peers FOLDER]    # 1,000 items, each tool
    python -m benchmarks.eval_speed --scale 1000 10000 100000

Each figure is one whole process, with its start and its report. The server runs in this process,
so its time is not counted. The targets are at most 2 times the bare loop, and at least 3 times
faster than each peer. `--peers` is the folder that holds the commands `lm-eval` and `inspect`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import butfor
from tests.llm.mock_server import MockServer

CONCURRENCY = 8
DISTINCT_ITEMS = 1000

BARE_LOOP = """
import asyncio, json, sys
from openai import AsyncOpenAI

async def main():
    client = AsyncOpenAI(base_url=sys.argv[1])
    texts = iter([json.loads(line)["text"] for line in open("plain.jsonl")])
    async def work():
        for text in texts:
            messages = [{"role": "user", "content": text}]
            await client.chat.completions.create(model="mock", messages=messages)
    await asyncio.gather(*(work() for _ in range(int(sys.argv[2]))))

asyncio.run(main())
"""
LM_EVAL_TASK = """
task: items
dataset_path: json
dataset_kwargs: {data_files: {test: plain.jsonl}}
test_split: test
output_type: generate_until
doc_to_text: text
doc_to_target: target
metric_list: [{metric: exact_match, aggregation: mean, higher_is_better: true}]
"""
INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import match

@task
def items():
    return Task(json_dataset("plain.jsonl", FieldSpec(input="text")), scorer=match())
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def write_items(folder: Path, count: int) -> None:
    """Generated items, and past the first thousand, the same again with a number in each text."""
    distinct = list(butfor.generate(min(count, DISTINCT_ITEMS), noise="all"))
    with (folder / "items.jsonl").open("w") as ours, (folder / "plain.jsonl").open("w") as plain:
        for index, item in enumerate(islice(cycle(distinct), count)):
            lap = index // len(distinct)
            names = {"id": f"{item.id}-{lap}", "family": f"{item.family}-{lap}"}
            item = replace(item, text=f"Case {index}. {item.text}", **names)
            print(item.to_json(), file=ours)
            print(json.dumps({"text": item.text, "target": "yes"}), file=plain)


def measure(command: list[str], folder: Path, server: MockServer, count: int) -> Cost:
    environment = os.environ | {"OPENAI_API_KEY": "none", "HF_HOME": str(folder / "hf")}
    environment |= {"MOCK_API_KEY": "none", "MOCK_BASE_URL": server.url, "HF_HUB_OFFLINE": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each round would time the compiler.
    server.paths.clear()
    with (folder / "log").open("w") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
    if status or len(server.paths) != count:
        sys.exit(f"{command[0]}: {len(server.paths)} calls\n{(folder / 'log').read_text()[-2000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def butfor_command(url: str, out: str) -> list[str]:
    flags = f"--out {out} --llm openai:mock --base-url {url} --concurrency {CONCURRENCY}"
    return [sys.executable, "-m", "butfor", "eval", "items.jsonl", *flags.split()]


def peer_commands(folder: Path, url: str, peers: str | None) -> dict[str, list[str]]:
    (folder / "tasks").mkdir()
    (folder / "tasks" / "items.yaml").write_text(LM_EVAL_TASK)
    (folder / "items_task.py").write_text(INSPECT_TASK)
    flags = {
        "lm-eval": "--model local-chat-completions --tasks items --include_path tasks "
        "--apply_chat_template --log_samples --output_path lm-eval --model_args "
        f"model=mock,base_url={url}/chat/completions,num_concurrent={CONCURRENCY}",
        "inspect": "eval items_task.py --model openai-api/mock/mock --display none "
        f"--max-connections {CONCURRENCY}",
    }
    commands = {}
    for name, given in flags.items():
        if program := shutil.which(name, path=peers):
            commands[name] = [program, *given.split()]
        else:
            print(f"{name} is not installed, and is left out")
    return commands


def compare(folder: Path, server: MockServer, options: argparse.Namespace) -> None:
    write_items(folder, options.n)
    peers = peer_commands(folder, server.url, options.peers)
    costs: dict[str, list[Cost]] = {}
    for turn in range(options.rounds):
        commands = {
            "butfor": butfor_command(server.url, f"run-{turn}"),
            "bare loop": [sys.executable, "-c", BARE_LOOP, server.url, str(CONCURRENCY)],
        }
        for name, command in (commands | peers).items():
            costs.setdefault(name, []).append(measure(command, folder, server, options.n))
    print(f"{options.n:,} items, {CONCURRENCY} at once, the best of {options.rounds} rounds")
    for name, cost in ((name, min(each)) for name, each in costs.items()):
        ratio = cost.cpu / min(costs["butfor"]).cpu
        print(f"{name:<10}{cost.cpu:7.1f} s CPU{cost.wall:7.1f} s wall{ratio:6.2f} times butfor")


def scale(folder: Path, server: MockServer, counts: list[int]) -> None:
    for count in counts:
        write_items(folder, count)
        cost = measure(butfor_command(server.url, f"run-{count}"), folder, server, count)
        each = f"{1000 * cost.cpu / count:6.2f} ms an item"
        print(f"{count:>8,} items{cost.cpu:7.1f} s CPU{each}{cost.megabytes:7,.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("-n", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", metavar="FOLDER")
    parser.add_argument("--scale", type=int, nargs="+", metavar="N")
    options = parser.parse_args()
    server = MockServer(lambda body: "Answer: yes", keep=False)
    with server, tempfile.TemporaryDirectory() as folder:
        if options.scale:
            scale(Path(folder), server, options.scale)
        else:
            compare(Path(folder), server, options)


if __name__ == "__main__":
    main()
