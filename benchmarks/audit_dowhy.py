"""The audit against DoWhy: the same estimates on the same tables, and a million rows timed.

Run with `python -m benchmarks.audit_dowhy --python PYTHON`, naming a Python that has DoWhy.
Each side is timed as a whole process, by CPU time, from start to printed interval.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.audit_worlds import WORLDS, audit_frame

PEER = Path(__file__).with_name("audit_dowhy_peer.py")
TABLES = 20
ROUNDS = 3
CLUSTERS_IN_A_MILLION_ROWS = 51_000

_BACK_DOOR = [("z", "t"), ("z", "y"), ("t", "y")]
_MEASURED = [*_BACK_DOOR, ("w", "t"), ("w", "y")]
_MEDIATED = [*_BACK_DOOR, ("t", "m"), ("m", "y"), ("z", "m")]
_INSTRUMENTED = [("z", "t"), ("t", "y"), ("u", "t"), ("u", "y")]
_LINEAR, _TWO_STAGES = "backdoor.linear_regression", "mediation.two_stage_regression"
_ATE = "nonparametric-ate"

COMPARISONS = [
    ("confounding, by labels", "effect", _BACK_DOOR, "backdoor.propensity_score_weighting", _ATE),
    ("confounding, by measurements", "effect", _MEASURED, "backdoor.doubly_robust", _ATE),
    ("confounding, doses", "effect", _BACK_DOOR, _LINEAR, _ATE),
    ("mediation, linear", "direct", _MEDIATED, _TWO_STAGES, "nonparametric-nde"),
    ("mediation, linear", "indirect", _MEDIATED, _TWO_STAGES, "nonparametric-nie"),
    ("instrument", "effect", _INSTRUMENTED, "iv.instrumental_variable", _ATE),
]
RACES = [
    ("confounding, by labels", _BACK_DOOR, ["--confounder", "z"]),
    ("confounding, by measurements", _MEASURED, ["--confounder", "z", "--confounder", "w"]),
]


def measured(command: list[str], given: str = "") -> tuple[str, float, float]:
    """A process's output, CPU seconds and peak megabytes."""
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    process.stdin.write(given)
    process.stdin.close()
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def job(path: Path, edges: list, method: str, kind: str, intervals: bool = False) -> dict:
    return {
        "path": str(path),
        "edges": edges,
        "method": method,
        "kind": kind,
        "intervals": intervals,
    }


def agreement(python: str, folder: Path) -> None:
    jobs, ours = [], []
    for name, figure, *question in COMPARISONS:
        for seed in range(TABLES):
            table, path = WORLDS[name].table(seed), folder / f"{len(jobs)}.csv"
            table.to_csv(path, index=False)
            jobs.append(job(path, *question))
            ours.append(audit_frame(table, WORLDS[name].claim).estimates[figure])
    theirs = json.loads(measured([python, str(PEER)], json.dumps(jobs))[0])
    gaps = [abs(a.estimate - b) / a.standard_error for a, b in zip(ours, theirs, strict=True)]
    print("| Tables | Figure | DoWhy's method | Gap in standard errors: median | largest |")
    print("|---|---|---|---:|---:|")
    for (name, figure, _, method, _), row in zip(
        COMPARISONS, np.reshape(gaps, (-1, TABLES)), strict=True
    ):
        print(f"| {name} | {figure} | {method} | {np.median(row):.3f} | {row.max():.3f} |")


def speed(python: str, folder: Path) -> None:
    print("| 1,000,000 rows | Audit | DoWhy | Ratio |\n|---|---:|---:|---:|")
    for name, edges, flags in RACES:
        path = folder / "million.csv"
        table = WORLDS[name].table(0, CLUSTERS_IN_A_MILLION_ROWS).head(1_000_000)
        table.to_csv(path, index=False)
        command = [sys.executable, "-m", "butfor", "audit", str(path), "--json", *flags]
        command += ["--treatment", "t", "--outcome", "y", "--cluster", "cluster"]
        # Least squares is the quickest that DoWhy has, and the only one that needs no bootstrap.
        peer = json.dumps([job(path, edges, _LINEAR, _ATE, intervals=True)])
        rounds = [
            (measured(command)[1:], measured([python, str(PEER)], peer)[1:]) for _ in range(ROUNDS)
        ]
        ours, theirs = np.median(rounds, axis=0)
        cells = (f"{seconds:.1f} s, {peak:,.0f} MB" for seconds, peak in (ours, theirs))
        print(f"| {name} | {' | '.join(cells)} | {ours[0] / theirs[0]:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--only", choices=["agreement", "speed"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in (agreement, speed):
            if options.only in (None, part.__name__):
                part(options.python, Path(folder))


if __name__ == "__main__":
    main()
