"""How long `butfor solve` takes from start to answer, against `python -c "import numpy"`.

Run with `python -m benchmarks.startup`. The target is a ratio of at most 4.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 11
TARGET = 4

TABLES = """
z -> x -> y
z -> y
P(z) = 0.5
P(x | z) = 0.8
P(x | not z) = 0.2
P(y | x, z) = 0.9
P(y | x, not z) = 0.6
P(y | not x, z) = 0.6
P(y | not x, not z) = 0.3
"""
INSTRUMENT = """
z -> x -> y
x <-> y
P(z) = 0.5
P(x | z) = 0.8
P(x | not z) = 0.1
P(y | x, z) = 0.7
P(y | not x, z) = 0.35
P(y | x, not z) = 0.6
P(y | not x, not z) = 0.3
"""
FIRE = """
fire = lightning or match
actual lightning, match
"""
CASES = {
    "complete tables": (TABLES, "P(y | do(x))"),
    "instrument bounds": (INSTRUMENT, "ate(x, y)"),
    "actual cause": (FIRE, "cause(lightning, fire)"),
}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    commands = {"import numpy": [sys.executable, "-c", "import numpy"]}
    with tempfile.TemporaryDirectory() as folder:
        for name, (model, query) in CASES.items():
            file = Path(folder, f"{name}.causal")
            file.write_text(model, encoding="utf-8")
            commands[name] = [sys.executable, "-m", "butfor", "solve", str(file), query]
        # Taking turns spreads any other load on the machine over all the commands.
        rounds = [[seconds(command) for command in commands.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    print(f"median of {ROUNDS} runs; the target is at most {TARGET} times numpy")
    for name, median in zip(commands, medians, strict=True):
        print(f"{name:<20}{median * 1000:6.0f} ms{median / medians[0]:7.2f} times")


if __name__ == "__main__":
    main()
