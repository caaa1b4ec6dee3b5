"""The engine's speed against pyAgrum, pgmpy and a bare linear program, and its growth on chains.

Run with `python -m benchmarks.engine_speed [PART ...]` after `pip install -e ".[bench]"`. Each
tool gets one thread and the same queries, none repeated. They take turns in small batches and are
timed in CPU time, so that other load on the machine falls on all alike. Their answers must agree.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gc
import itertools
import logging
import random
import sys
import time
import tracemalloc
import warnings

import numpy as np

import butfor
import butfor.engine
from benchmarks.public_data import public_data
from butfor.model.events import Event
from butfor.model.query import Probability

NETWORKS = ["child.bif", "water.bif.gz", "alarm.bif", "hailfinder.bif.gz"]
NETWORKS += ["win95pts.bif.gz", "pigs.bif.gz"]
QUERIES = 300
BATCH = 20


def settle():
    """A full collection over the peers' modules takes as long as hundreds of queries, and would
    land on whichever tool happened to be running. So what exists now is set aside from it."""
    gc.collect()
    gc.freeze()


def race(tools, jobs, tolerance=1e-6):
    """Each tool's mean milliseconds a job. The first job warms each tool up, and is not timed."""
    for tool in tools.values():
        tool(jobs[0])
    settle()
    seconds = dict.fromkeys(tools, 0.0)
    for start in range(1, len(jobs), BATCH):
        answers = []
        for name, tool in tools.items():
            before = time.process_time()
            answers.append([tool(job) for job in jobs[start : start + BATCH]])
            seconds[name] += time.process_time() - before
        for name, theirs in zip(tools, answers, strict=True):
            np.testing.assert_allclose(theirs, answers[0], atol=tolerance, err_msg=name)
    return {name: 1000 * total / (len(jobs) - 1) for name, total in seconds.items()}


def tables_of(model):
    """Each variable's table, with an axis for each parent and the last for the variable."""
    families = {name: (*model.graph.parents[name], name) for name in model.variables}
    tables = {n: np.zeros([len(model.states(v)) for v in f]) for n, f in families.items()}
    for stated in model.stated:
        events = stated.probability.events + stated.probability.given
        states = {e.variable: model.states(e.variable).index(e.state) for e in events}
        name = events[0].variable
        tables[name][tuple(states[v] for v in families[name])] = stated.number.value
    return tables


def agrum_network(parents, tables):
    import pyagrum

    network = pyagrum.BayesNet()
    for name, table in tables.items():
        network.add(name, table.shape[-1])
    for name, causes in parents.items():
        for cause in reversed(causes):
            network.addArc(cause, name)
        network.cpt(name).fillWith(tables[name].ravel().tolist())
    return network


def pgmpy_network(parents, tables):
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    network = DiscreteBayesianNetwork()
    network.add_nodes_from(tables)
    network.add_edges_from((cause, name) for name in tables for cause in parents[name])
    for name, table in tables.items():
        *shape, size = table.shape
        columns = table.reshape(-1, size).T
        network.add_cpds(
            TabularCPD(name, size, columns, list(parents[name]) or None, shape or None)
        )
    return network


def posterior_jobs(model, tables, rng):
    """A target and three observations, all taken from one sampled case so that they can occur."""
    jobs = {}
    while len(jobs) <= QUERIES:
        case = {}
        for name in model.graph.order:
            row = tables[name][tuple(case[parent] for parent in model.graph.parents[name])]
            case[name] = rng.choices(range(len(row)), row)[0]
        target, *seen = rng.sample(model.variables, 4)
        jobs[target, frozenset(seen)] = target, case[target], {name: case[name] for name in seen}
    return list(jobs.values())


def posterior_tools(model, tables):
    import pyagrum
    from pgmpy.inference import VariableElimination

    network = agrum_network(model.graph.parents, tables)
    elimination = VariableElimination(pgmpy_network(model.graph.parents, tables))

    def ours(job):
        target, state, seen = job
        events = [Event(n, model.categories[n][s]) for n, s in ((target, state), *seen.items())]
        return butfor.solve(model, Probability(tuple(events[:1]), tuple(events[1:]))).value

    def agrum(kind, reuse):
        kept = kind(network)

        def tool(job):
            target, state, seen = job
            inference = kept if reuse else kind(network)
            inference.setEvidence(seen)
            inference.setTargets({target})
            return inference.posterior(target)[state]

        return tool

    def pgmpy(job):
        target, state, seen = job
        return elimination.query([target], seen, show_progress=False).values[state]

    kinds = pyagrum.LazyPropagation, pyagrum.VariableElimination
    peers = {(k.__name__, reuse): agrum(k, reuse) for k in kinds for reuse in (True, False)}
    return {"butfor": ours, "pgmpy": pgmpy, **peers}


def posteriors():
    print("Posterior with 3 observations, ms. pyAgrum: the fastest of 2 engines, new or reused.")
    print("network      variables  butfor pyAgrum   ratio   pgmpy   ratio  first query")
    for file in NETWORKS:
        model = butfor.load(public_data("networks") / file)
        tables = tables_of(model)
        jobs = posterior_jobs(model, tables, random.Random(file))
        tools = posterior_tools(model, tables)
        settle()
        before = time.process_time()
        tools["butfor"](jobs[0])
        first = 1000 * (time.process_time() - before)
        times = race(tools, jobs)
        ours, pgmpy = times.pop("butfor"), times.pop("pgmpy")
        agrum = min(times.values())
        print(
            f"{file.split('.')[0]:<13}{len(tables):>9}{ours:8.3f}{agrum:8.3f}{agrum / ours:8.2f}"
            f"{pgmpy:8.3f}{pgmpy / ours:8.2f}{first:13.1f}"
        )


def small_model(rng):
    names = list("abcdefg"[: rng.randint(3, 7)])
    parents = {n: rng.sample(names[:i], min(i, rng.randint(1, 2))) for i, n in enumerate(names)}
    lines = [f"{cause} -> {name}" for name in names for cause in parents[name]]
    tables = {}
    for name, causes in parents.items():
        tables[name] = np.zeros([2] * (len(causes) + 1))
        for states in itertools.product((0, 1), repeat=len(causes)):
            chance = rng.randint(1, 99) / 100
            tables[name][states] = 1 - chance, chance
            given = ", ".join(c if s else f"not {c}" for c, s in zip(causes, states, strict=True))
            lines.append(f"P({name}{' | ' if given else ''}{given}) = {chance}")
    return "\n".join(lines), parents, tables, rng.choice(names[:-1]), names[-1]


def interventions():
    import pyagrum

    def ours(job):
        text, _, _, cause, effect = job
        return butfor.solve(text, f"P({effect} | do({cause}))").value

    def agrum(job):
        _, parents, tables, cause, effect = job
        model = pyagrum.CausalModel(agrum_network(parents, tables))
        impact = pyagrum.causalImpact(model, on=effect, doing=cause, values={cause: "1"})[1]
        return impact[1]

    rng = random.Random(0)
    times = race({"butfor": ours, "pyAgrum": agrum}, [small_model(rng) for _ in range(2001)])
    print("From text to do(), 3 to 7 variables. pyAgrum builds from arrays and parses nothing.")
    print(
        f"butfor {times['butfor']:.3f} ms, pyAgrum {times['pyAgrum']:.3f} ms, "
        f"ratio {times['pyAgrum'] / times['butfor']:.2f}"
    )


def instruments():
    import highspy

    # A type is what x would be for each z, and what y would be for each x.
    types = list(itertools.product(itertools.product((0, 1), repeat=2), repeat=2))
    cells = list(itertools.product((0, 1), repeat=3))
    matrix = np.array([[xs[z] == x and ys[x] == y for xs, ys in types] for z, x, y in cells])
    effect = np.array([ys[1] - ys[0] for _, ys in types], dtype=float)
    columns = np.nonzero(matrix)[1].astype(np.int32)
    starts = np.arange(0, len(columns), 4, dtype=np.int32)

    def job(shares):
        observed = (matrix @ shares).tolist()
        lines = [
            f"P({'' if x else 'not '}x, {'' if y else 'not '}y | {'' if z else 'not '}z) = {p!r}"
            for (z, x, y), p in zip(cells, observed, strict=True)
        ]
        return "\n".join(["z -> x -> y", "x <-> y", *lines]), np.array(observed)

    def ours(job):
        return butfor.solve(job[0], "ate(x, y)").low

    def bare(job):
        solver = highspy.Highs()
        solver.setOptionValue("output_flag", False)
        solver.addVars(16, np.zeros(16), np.ones(16))
        solver.changeColsCost(16, np.arange(16, dtype=np.int32), effect)
        solver.addRows(8, job[1], job[1], len(columns), starts, columns, np.ones(len(columns)))
        solver.run()
        return solver.getObjectiveValue()

    shares = np.random.default_rng(0).dirichlet(np.ones(16), QUERIES + 1)
    times = race({"butfor": ours, "highspy": bare}, [job(row) for row in shares])
    print("Instrument bounds. butfor parses, checks, finds both ends and guesses; highspy one end.")
    print(
        f"butfor {times['butfor']:.3f} ms, one bare solve {times['highspy']:.3f} ms, "
        f"{times['butfor'] / times['highspy']:.1f} times as long"
    )


def chain(length, rng, gaps):
    lines = ["P(v0) = 0.3"]
    for i in range(1, length):
        lines += [f"v{i - 1} -> v{i}", f"P(v{i} | v{i - 1}) = {rng.uniform(0.99, 0.9999):.4f}"]
        if not gaps or i != length // 2:
            lines.append(f"P(v{i} | not v{i - 1}) = {rng.uniform(0.0001, 0.01):.4f}")
    return "\n".join(lines)


def chains():
    print("Chains, from text to answer: the median ms of 5 models, and the peak MB of another.")
    settle()
    rng = random.Random(0)
    # Each model has a slightly different length, so that no cached plan is used twice.
    for title, gaps in (("complete", False), ("one row missing", True)):
        for length in (200, 2000):
            times = []
            for extra in range(-2, 3):
                text, before = chain(length + extra, rng, gaps), time.process_time()
                butfor.solve(text, f"P(v0 | v{length + extra - 1})")
                times.append(1000 * (time.process_time() - before))
            text = chain(length + 3, rng, gaps)
            tracemalloc.start()
            butfor.solve(text, f"P(v0 | v{length + 2})")
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"{title:<16}{length:>6} variables{np.median(times):9.1f} ms{peak:7.1f} MB")


PARTS = {part.__name__: part for part in (posteriors, interventions, instruments, chains)}


def main():
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
        print()


if __name__ == "__main__":
    main()
