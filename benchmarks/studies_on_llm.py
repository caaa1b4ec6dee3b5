"""Runs every study to its report on a real llm, at the smallest size. It proves plumbing only.

    python benchmarks/studies_on_llm.py FOLDER [LLM]

The studies share their replies, and a second run in the same folder makes no calls.
"""

import json
import shutil
import sys
import time
from contextlib import redirect_stdout, suppress
from io import StringIO
from pathlib import Path

from public_data import public_data

from butfor.cli import main

LLM = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL = ["--nodes", "3", "--types", "binary", "--forms", "yes-no"]


def data(*names):
    return [part for name in names for part in ("--data", str(public_data(name)))]


def studies(knowledge):
    copa, direct = data("copa/copa.json"), [*SMALL, "--method", "direct"]
    return {
        "noise": [*SMALL, "--method", "direct,causal-cot"],
        "ablation": SMALL,
        "errors": direct,
        "beliefs": direct,
        "g2": [*copa, "--knowledge", str(knowledge)],
        "freshness": [*copa, *data("causalprobe/CausalProbe-H.json")],
        "structure": [*SMALL, "--noise", "none"],
        "stacking": direct,
        "graph-errors": SMALL,
        "hcr": data("hcr_bench/hcr_bench.json"),
    }


def run(folder, llm=LLM):
    folder.mkdir(parents=True, exist_ok=True)
    knowledge, replies = folder / "knowledge.txt", folder / "replies.jsonl"
    knowledge.write_text("Frost kills tender plants.\n\nFriction makes heat.\n")
    print("| Study | Results | New replies | Tables | CPU seconds |\n|---|---|---|---|---|")
    for name, flags in studies(knowledge).items():
        out, began, printed = folder / name, time.process_time(), StringIO()
        out.mkdir(exist_ok=True)
        if replies.exists():
            shutil.copy(replies, out)
        limits = ["-n", "1", "--max-tokens", "24", "--concurrency", "1"]
        with redirect_stdout(printed), suppress(SystemExit):
            main(["study", name, "--llm", llm, "-o", str(out), "--json", *limits, *flags])
        report = json.loads(printed.getvalue())
        assert report["finished"] and Path(report["page"]).is_file(), name
        shutil.copy(out / replies.name, replies)
        rows = len((out / "results.jsonl").read_text().splitlines())
        cells = name, rows, report["calls"], len(report["tables"]), time.process_time() - began
        print("| {} | {} | {} | {} | {:.0f} |".format(*cells), flush=True)


if __name__ == "__main__":
    run(Path(sys.argv[1]), *sys.argv[2:3])
