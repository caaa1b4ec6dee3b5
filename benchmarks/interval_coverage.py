"""How often the 95% intervals hold the truth: those for counts, and those of estimated answers.

Run with `python -m benchmarks.interval_coverage [TRIALS]`. Each trial draws a new hidden world and
a new sample from it. The truth is summed over that world, without the engine.
"""

import math
import sys
from collections import Counter
from itertools import product

import numpy as np

import butfor
from butfor.engine.observations import with_observations
from butfor.model.formats.table import parse_table
from butfor.model.notation import parse_model

STUDIES = {
    "confounded, 200 rows": ("z -> x -> y\nz -> y", 200, (0.1, 0.9)),
    "rare events, 300 rows": ("z -> x -> y\nz -> y", 300, (0.01, 0.2)),
    "front door, 500 rows": ("x -> m -> y\nx <-> y", 500, (0.1, 0.9)),
    "napkin, 1,000 rows": ("w -> z -> x -> y\nw <-> x\nw <-> y", 1000, (0.1, 0.9)),
}


def study(text, rows, chances, random):
    """The answer to `ate(x, y)` from a sample of a random world, and the true effect."""
    model = parse_model(text)
    graph = model.graph
    hidden = {f"u{i}": pair for i, pair in enumerate(graph.confounded)}
    parents = dict.fromkeys(hidden, ())
    for name in graph.order:
        parents[name] = (*graph.parents[name], *(u for u, pair in hidden.items() if name in pair))
    tables = {name: random.uniform(*chances, [2] * len(of)) for name, of in parents.items()}
    worlds = [dict(zip(parents, w, strict=True)) for w in product((0, 1), repeat=len(parents))]

    def chance(world, without=None):
        ones = {n: tables[n][tuple(world[p] for p in parents[n])] for n in parents if n != without}
        return math.prod(one if world[name] else 1 - one for name, one in ones.items())

    truth = sum((2 * w["x"] - 1) * w["y"] * chance(w, without="x") for w in worlds)
    counts = Counter()
    for world, count in zip(worlds, random.multinomial(rows, [*map(chance, worlds)]), strict=True):
        counts[",".join(str(world[name]) for name in graph.order)] += count
    lines = [",".join([*graph.order, "count"]), *(f"{row},{n}" for row, n in counts.items())]
    table = parse_table("\n".join(lines), model)
    return butfor.solve(with_observations(model, table), "ate(x, y)"), truth


def orthant(random):
    """The chance that three correlated Gaussians are all positive, which has a closed form."""
    a, b, c = random.uniform(-2, 2, 3).round(3)
    text = f"x = normal(0, 1)\ny = {a}*x + normal(0, 1)\nz = {b}*x + {c}*y + normal(0, 1)"
    loadings = np.array([[1, 0, 0], [a, 1, 0], [b + c * a, c, 1]])
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    correlations = (loadings @ loadings.T)[np.triu_indices(3, 1)]
    truth = 1 / 8 + np.arcsin(correlations).sum() / (4 * math.pi)
    return butfor.solve(text, "P(x > 0, y > 0, z > 0)"), truth


def main(trials):
    random = np.random.default_rng(0)
    for label, settings in STUDIES.items():
        held = contradictory = 0
        for _ in range(trials):
            answer, truth = study(*settings, random)
            low, high = answer.sampling_interval or (math.nan, math.nan)
            held += low <= truth <= high
            contradictory += answer.status == "contradictory"
        print(f"{label}: {held} of {trials} held; {contradictory} contradictory", flush=True)
    answers = [orthant(random) for _ in range(trials)]
    held = sum(answer.low <= truth <= answer.high for answer, truth in answers)
    error = np.median([answer.standard_error for answer, _ in answers])
    print(f"Gaussian orthants: {held} of {trials} held; median standard error {error:.1e}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
