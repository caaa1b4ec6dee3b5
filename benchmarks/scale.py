"""What one more item costs to generate and to evaluate, alone and on two Ray nodes on loopback.

    python -m benchmarks.scale [--generate 8000] [--evaluate 2400]

Each command runs on 200 items and on more, and the difference is divided among the further items,
which takes starting up out. Times are CPU time. The llm is a mock, whose time is not counted.
"""

import argparse
import filecmp
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil

from tests.integrations.loopback_ray import ENVIRONMENT, Cluster
from tests.llm.mock_server import MockServer

FEW = 200


def cluster_times(cluster: Cluster) -> dict[int, float]:
    times = {}
    for process in (each for node in cluster.nodes for each in node.processes()):
        with suppress(psutil.Error):
            times[process.pid] = sum(process.cpu_times()[:2])
    return times


def cost(line: str, folder: Path, cluster: Cluster) -> tuple[float, float, float]:
    """The command's seconds, the cluster's seconds, and the command's peak in bytes."""
    before = cluster_times(cluster)
    seen = dict(before)
    command = [sys.executable, "-m", "butfor", *line.split()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=folder, env=os.environ | ENVIRONMENT, **quiet)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        time.sleep(0.5)
        if "--ray" in line:
            seen |= cluster_times(cluster)  # A worker's time goes with it.
    _, status, usage = ended
    if status:
        sys.exit(f"butfor {line} failed")
    spent = sum(seen.values()) - sum(before.values())
    return usage.ru_utime + usage.ru_stime, spent, usage.ru_maxrss * 1024


def show(line: str, many: int, folder: Path, cluster: Cluster) -> None:
    for name, flags in (("alone", ""), ("ray", f" --ray {cluster.address}")):
        few, more = (
            cost(line.format(n=n, name=name) + flags, folder, cluster) for n in (FEW, many)
        )
        own, nodes = ((more[at] - few[at]) / (many - FEW) for at in (0, 1))
        print(
            f"{line.split()[0]:9}{name:6} command {1000 * own:5.2f} ms, nodes {1000 * nodes:5.2f} "
            f"ms an item; peaks {few[2] / 1e6:.0f} and {more[2] / 1e6:.0f} MB",
            flush=True,
        )


def compare(alone: Path, spread: Path, items: int) -> None:
    same = filecmp.cmp(alone, spread, shallow=False)
    print(f"{spread.name:18}{spread.stat().st_size / items:7,.0f} B, same: {same}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--generate", type=int, default=8000, metavar="N")
    parser.add_argument("--evaluate", type=int, default=2400, metavar="N")
    options = parser.parse_args()
    server = MockServer(lambda body: "Answer: yes", keep=False)
    with server, Cluster() as cluster, tempfile.TemporaryDirectory() as scratch:
        cluster.add_node()
        folder, many = Path(scratch), max(options.generate, options.evaluate)
        show("generate -n {n} --noise all -o {name}-{n}.jsonl", many, folder, cluster)
        items = folder / f"alone-{many}.jsonl"
        compare(items, folder / f"ray-{many}.jsonl", many)

        # No file is read whole, since a command's peak starts at that of this process.
        for n in (FEW, options.evaluate):
            with items.open("rb") as source, (folder / f"{n}.jsonl").open("wb") as part:
                part.writelines(islice(source, n))
        line = f"eval {{n}}.jsonl -o {{name}}-{{n}} --llm openai:mock --base-url {server.url}"
        show(line, options.evaluate, folder, cluster)
        for path in sorted((folder / f"ray-{options.evaluate}").glob("*.jsonl")):
            compare(folder / f"alone-{options.evaluate}" / path.name, path, options.evaluate)


if __name__ == "__main__":
    main()
