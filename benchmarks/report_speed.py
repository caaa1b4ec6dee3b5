"""How loading a set and reporting its run grow with its size: `python -m benchmarks.report_speed`.

The items are 1,000 generated ones, repeated under new ids, and the llm is scripted.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import butfor
from butfor.evaluate.datasets import load
from butfor.evaluate.runner import evaluate
from butfor.llm.scripted import ScriptedLlm
from butfor.methods.registry import find_method
from butfor.report.run import write_report

DISTINCT = 1000


def measure(rows: list[dict], size: int, folder: Path) -> str:
    with (folder / "items.jsonl").open("w") as stream:
        for number in range(size):
            copy, row = number // len(rows), rows[number % len(rows)]
            renamed = {name: f"{copy}: {row[name]}" for name in ("id", "family", "text")}
            print(json.dumps(row | renamed), file=stream)
    start = time.process_time()
    questions = load(folder / "items.jsonl").questions
    loading = time.process_time() - start
    evaluate(questions, folder / "run", [ScriptedLlm("Answer: yes")], [find_method("direct")])
    del questions
    start = time.process_time()
    page = write_report([folder / "run"]).path
    reporting = time.process_time() - start
    return f"| {size:,} | {loading:.2f} | {reporting:.2f} | {page.stat().st_size / 1e6:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10_000, 100_000])
    sizes = parser.parse_args().sizes
    rows = [json.loads(item.to_json()) for item in butfor.generate(DISTINCT, noise="all")]
    print("| Items | Loading, CPU s | Report, CPU s | Page, MB |\n|---|---|---|---|")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(rows, size, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
