"""The `noisycausal` preset against reasoning-gym's knights_knaves, and its memory as it grows.

Run with `python -m benchmarks.generator_speed [--memory]` after `pip install -e ".[bench]"`. Times
are CPU time in one process, and the two generators take turns so that they meet the same load.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import sys
import time
from collections import Counter
from itertools import islice

import butfor

ROUNDS, ITEMS_A_ROUND = 5, 700


def speed():
    import reasoning_gym

    size = (ROUNDS + 1) * ITEMS_A_ROUND
    streams = {
        "knights_knaves": iter(reasoning_gym.create_dataset("knights_knaves", size=size, seed=0)),
        "noisycausal": butfor.generate(size, preset="noisycausal"),
        "binary, and noise that changes no fact": butfor.generate(
            size, types="binary", noise="IV,BIP,CS:1:0"
        ),
    }
    seconds = Counter()
    for turn in range(ROUNDS + 1):
        for name, items in streams.items():
            start = time.process_time()
            list(islice(items, ITEMS_A_ROUND))
            if turn:  # The first round loads the modules.
                seconds[name] += time.process_time() - start
    for name, spent in seconds.items():
        ratio = seconds["knights_knaves"] / spent
        print(f"{name}: {ROUNDS * ITEMS_A_ROUND / spent:,.0f} items a second, {ratio:.2f} times")


def memory():
    for count in (10_000, 100_000):
        command = f"-m butfor generate --preset noisycausal -n {count} -o {os.devnull}"
        process = subprocess.Popen([sys.executable, *command.split()], stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        print(f"{count:,} items: {usage.ru_maxrss / 1024:.1f} MB at most, {usage.ru_utime:.0f} s")


if __name__ == "__main__":
    memory() if "--memory" in sys.argv else speed()
