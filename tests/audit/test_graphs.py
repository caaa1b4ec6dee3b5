"""A user's graph chooses the analysis, and is itself put to the test."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks.audit_worlds import WORLDS, audit_frame
from butfor.audit.findings import Claim, Route
from butfor.audit.templates import NAMES
from butfor.model.notation import parse_model
from tests.audit.running import audit, holds, refusal, run, warned

CLAIM = "--treatment t --outcome y"
TRUE = "z -> t -> m -> y\nz -> y\nt -> c\ny -> c\n"


@pytest.fixture
def table(chance, saved):
    z, *noise = chance.normal(size=(5, 3000))
    t = 1 * (z + noise[0] > 0)
    m = t + noise[1]
    y = 2 * m + z + noise[2]
    return saved(z=z, t=t, m=m, y=y, c=1 * (t + y + noise[3] > 1))


@pytest.fixture
def graph(saved):
    return lambda text, name="graph.causal": f"--graph {saved(text, name)}"


@pytest.mark.parametrize("text", [TRUE, "dag { z -> t -> m -> y; z -> y; t -> c <- y }"])
def test_the_graph_chooses_the_controls_and_survives(text, table, graph):
    found = audit(table, f"{CLAIM} {graph(text)}")
    assert found["adjusted_for"] == ["z"] and holds(found["effect"], 2)
    [verdict] = found["graphs"]
    assert not verdict["rejected"]
    assert "independent(z, m | t)" in [test["independence"] for test in verdict["tests"]]


@pytest.mark.parametrize(("control", "reason"), [("m", "lies on a causal"), ("c", "is an effect")])
def test_a_bad_control_is_refused(control, reason, table, graph):
    message = refusal(table, f"{CLAIM} --confounder z --confounder {control} {graph(TRUE)}")
    assert f"{control} is a bad control" in message and reason in message


def test_m_bias_is_refused_with_its_path(table, graph):
    flag = graph("t -> y\nt <-> z\nz <-> y")
    assert "t <-> z <-> y" in refusal(table, f"{CLAIM} --confounder z {flag}")
    assert audit(table, f"{CLAIM} {flag}")["adjusted_for"] == []


def test_a_false_graph_is_rejected(table, graph):
    found = audit(table, f"{CLAIM} {graph('z -> t -> y')}")
    assert warned(found, "independent(z, y | t)") and "reject" in found["summary"]


def test_rivals(table, graph):
    flags = [
        graph("z -> t -> m -> y", "wrong.causal"),
        graph("z -> t -> m -> y\nz -> y", "cause.causal"),
        graph("t -> m -> y\nt -> z -> y", "effect.causal"),
    ]
    found = audit(table, f"{CLAIM} {' '.join(flags)}")
    assert [each["rejected"] for each in found["graphs"]] == [True, False, False]
    assert found["effect"]["estimate"] == found["graphs"][1]["effect"]["estimate"]
    assert found["graphs"][2]["effect"]["estimate"] == approx(found["naive"]["estimate"])
    [experiment] = found["experiments"]
    assert experiment.startswith("Set t at random and watch z: it can move under")
    assert experiment.index("effect.causal") < experiment.index("cause.causal")


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("t -> y", "t -> y\nt <-> y", "compare its effect on y with their association"),
        ("t -> m -> y\nt -> y\nm <-> y", "t -> m -> y\nm <-> y", "while holding m fixed"),
        ("t -> y", "t -> y", "No simple experiment"),
    ],
)
def test_finer_experiments(first, second, words, table, graph):
    found = audit(table, f"{CLAIM} {graph(first, 'a.causal')} {graph(second, 'b.causal')}")
    assert words in found["experiments"][0]


@pytest.mark.parametrize("text", ["t -> y\nt <-> y", "t <-> y", "u -> t -> y\nu -> y"])
def test_an_unknown_common_cause_gives_only_bounds(text, table, graph):
    found = audit(table, f"{CLAIM} {graph(text)}")
    assert not found["identified"] and found["effect"]["estimate"] is None
    assert holds(found["effect"], 2) and holds(found["effect"], 0)
    assert found["sensitivity"]["robustness_value"] > 0.3


def test_the_front_door(table, graph):
    found = audit(table, f"{CLAIM} " + graph("t -> m -> y\nt <-> y"))
    assert found["route"] == "front_door" and holds(found["effect"], 2)
    assert not holds(found["naive"], 2)


def test_an_instrument_is_found_or_refused(saved, graph):
    table = saved(**WORLDS["instrument"].table(0))
    found = audit(table, f"{CLAIM} " + graph("z -> t -> y\nt <-> y"))
    assert found["effect"]["low"] == audit(table, f"{CLAIM} --instrument z")["effect"]["low"]
    leaky = graph("z -> t -> y\nt <-> y\nz -> y")
    assert "z -> y does not go through t" in refusal(table, f"{CLAIM} --instrument z {leaky}")


def test_a_mediator_is_checked(table, graph):
    found = audit(table, f"{CLAIM} --mediator m {graph(TRUE)}")
    assert [found[key]["estimate"] for key in ("direct", "indirect")] == approx([0, 2], abs=0.25)
    assert "no mediator" in refusal(table, f"{CLAIM} --mediator c {graph(TRUE)}")
    found = audit(table, f"{CLAIM} --mediator m {graph(TRUE + 'm <-> y')}")
    assert "direct" not in found and warned(found, "m <-> y")


def test_selection_on_a_collider(table, graph, saved):
    assert warned(audit(table, f"{CLAIM} --where c=1 {graph(TRUE)}"), "selected by c")
    assert warned(audit(table, f"{CLAIM} --where c=1"), "collider")
    chosen = saved(name="chosen.csv", **pd.read_csv(table).query("c == 1"))
    assert warned(audit(chosen, f"{CLAIM} {graph(TRUE)}"), "selected by c")


@pytest.mark.parametrize("name", NAMES)
def test_templates_are_ready_to_use(name, table, graph):
    roles = "--confounder z --mediator m --instrument z"
    status, text, _ = run(f"--template {name} {CLAIM} {roles}")
    assert status == 0 and text.startswith("# ")
    routes = {"spurious": "not_identified", "instrument": "instrument"}
    assert audit(table, f"{CLAIM} {graph(text)}")["route"] == routes.get(name, "adjustment")
    assert "treatment" in parse_model(run(f"--template {name}")[1]).variables


def test_random_graphs_give_the_true_effect_and_are_seldom_rejected(chance):
    names, routes, rejected = "abtcyd", set(), 0
    for _ in range(60):
        slopes = np.triu(chance.uniform(0.5, 1, (6, 6)) * (chance.random((6, 6)) < 0.45), 1)
        noise, lines = chance.normal(size=(3000, 6)), ["binary t", "binary y"]
        for i, j in combinations(range(6), 2):
            lines += [f"{names[i]} -> {names[j]}"] * bool(slopes[i, j])
            if chance.random() < (0.5 if (i, j) == (2, 4) else 0.1):
                lines.append(f"{names[i]} <-> {names[j]}")
                noise[:, [i, j]] += chance.normal(size=(3000, 1))
        effects = np.linalg.inv(np.eye(6) - slopes)
        claim = Claim("t", "y", graphs={"g": parse_model("\n".join(lines))})
        found = audit_frame(pd.DataFrame(noise @ effects, columns=list(names)), claim)
        routes.add(found.route)
        rejected += found.rivals[0].rejected
        if (effect := found.estimates["effect"]).estimate is not None:
            assert abs(effect.estimate - effects[2, 4]) < 4 * effect.standard_error, lines
    assert routes >= {Route.ADJUSTMENT, Route.INSTRUMENT, Route.NONE}
    assert rejected <= 8
