"""Actual causes against the actualcauses package in exact mode, and their growth on a chain.

Run with `python -m benchmarks.actual_speed` after `pip install -e ".[bench]"`. Times are CPU time
on one thread, and each is the least of a few runs. butfor starts from text every time.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import math
import time
import tracemalloc
from functools import partial

from actualcauses import SCM, BaseNumpyModel

import butfor

WIDTH = 15


def milliseconds(work, runs=3):
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def disjunction():
    names = [f"x{i}" for i in range(WIDTH)]
    text = f"y = {' or '.join(names)}\nactual {', '.join(names)}"

    class Disjunction(BaseNumpyModel):
        def simulate(self, u):
            for name, value in zip(names, u, strict=True):
                self[name] = value
            self["y"] = self.S[:, :WIDTH].any(axis=1)

    def peer(by_parts):
        variables = [*names, "y"]
        dag = {name: [] for name in names} | {"y": names}
        scm = SCM(variables, names, (0, 1), [1] * WIDTH, Disjunction(variables), dag)
        scm.find_causes(ISI=by_parts, max_steps=-1, beam_size=-1)
        assert scm.causes_hashable == [tuple(sorted(names))]

    def ours(asked):
        for name in asked:
            assert math.isclose(butfor.solve(text, f"responsibility({name}, y)").value, 1 / WIDTH)

    # It has two exact searches; the faster one counts.
    theirs = min(milliseconds(partial(peer, by_parts), runs=2) for by_parts in (False, True))
    print(f"{WIDTH}-way disjunction: actualcauses {theirs:.0f} ms")
    for label, asked in [("one event", names[:1]), (f"all {WIDTH} events, one by one", names)]:
        taken = milliseconds(partial(ours, asked))
        print(f"  butfor, {label}: {taken:.2f} ms, {theirs / taken:.0f} times as fast")


def backups(variables):
    """Each backup acts unless an earlier one has done the job."""
    links = (variables + 1) // 3 + 1
    lines = ["done0 = tries0", "actual " + ", ".join(f"tries{i}" for i in range(links))]
    for i in range(1, links):
        lines += [f"acts{i} = tries{i} and not done{i - 1}", f"done{i} = done{i - 1} or acts{i}"]
    for link, verdict in [(0, "yes"), (1, "no"), (links - 1, "no")]:
        answer = butfor.solve("\n".join(lines), f"cause(tries{link}, done{links - 1})")
        assert answer.verdict == verdict


def chain():
    print("Chain of preempted backups, asking about the first, the second and the last:")
    for variables in (100, 1_000, 10_000):
        taken = milliseconds(partial(backups, variables), runs=3 if variables < 10_000 else 1)
        tracemalloc.start()
        backups(variables)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"  {variables:,} variables: {taken:.0f} ms, {peak:.1f} MB of Python objects")


if __name__ == "__main__":
    disjunction()
    chain()
