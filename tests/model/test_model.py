import pickle
import random
from itertools import combinations, pairwise

import numpy as np
import pytest

from butfor.errors import ModelError
from butfor.model.events import Event
from butfor.model.graph import Graph
from butfor.model.model import Model
from butfor.model.notation import parse_model
from butfor.model.query import Probability
from butfor.model.statements import Edge, Number, Stated


def test_order_and_ancestry_agree_with_powers_of_the_adjacency_matrix():
    rng = random.Random(0)
    nodes = tuple("abcdefg")
    for _ in range(50):
        edges = tuple(pair for pair in combinations(rng.sample(nodes, 7), 2) if rng.random() < 0.3)
        graph = Graph(nodes, edges)
        steps = np.array([[a == b or (a, b) in edges for b in nodes] for a in nodes], dtype=int)
        reaches = np.linalg.matrix_power(steps, 7) > 0
        for index, node in enumerate(nodes):
            assert graph.descendants(node) == set(np.array(nodes)[reaches[index]])
            assert graph.ancestors(node) == set(np.array(nodes)[reaches[:, index]])
        assert all(graph.order.index(a) < graph.order.index(b) for a, b in edges)


def test_a_long_chain_needs_no_recursion():
    names = [f"v{index}" for index in range(5000)]
    model = parse_model("\n".join(f"{b} = {a}" for a, b in pairwise(names)) + "\nv0 = normal(0, 1)")
    assert model.graph.ancestors("v4999") == model.continuous == set(names)
    with pytest.raises(ModelError, match=r"cycle: v0 -> v1 -> .* -> v4999 -> v0"):
        Model(tuple(Edge(a, b) for a, b in pairwise([*names, "v0"])))


def test_kinds_of_variable():
    model = parse_model(
        "latent u, v\nu -> x\nP(x | v) = 0.5\nv -> x\nw in {a, b}\nn = x + 1\nhigh = n > 1\n"
        "binary alone\nx <-> w\nx <-> w"
    )
    states = {name: model.states(name) for name in model.variables}
    binary = dict.fromkeys(["v", "x", "high", "alone"], (False, True))
    assert states == {"u": (), "n": (), "w": ("a", "b"), **binary}
    assert (model.latent, model.stateless, model.continuous) == ({"u", "v"}, {"u"}, {"n"})
    assert model.graph.parents["high"] == ("n",)
    assert model.graph.confounded == (("x", "w"), ("x", "w"))


def test_a_condition_implies_no_edge_but_gets_a_warning():
    model = parse_model("P(wet | rain) = 0.9\nP(wet | not rain) = 0.1")
    assert model.graph.edges == ()
    assert ["`rain -> wet`" in warning for warning in model.warnings] == [True]
    assert "Did you mean rain?" in parse_model("rain -> wet\nP(wet | rian) = 0.9").warnings[0]
    assert not parse_model("a -> b <- c\nP(a | c) = 0.9\nP(d) = 0.1").warnings


@pytest.mark.parametrize(
    "statement",
    [
        Stated(Probability((Event("a"),)), Number(1.3)),
        Stated(Probability((Event("a"),)), Number(float("nan"))),
        Stated(Probability((Event("a", "high"),)), Number(0.5)),
        Stated(Probability(()), Number(0.5)),
        Edge("", "a"),
        "a -> b",
    ],
)
def test_a_model_built_in_code_is_checked_too(statement):
    with pytest.raises(ModelError):
        Model((statement,))


def test_a_model_is_a_value():
    model = parse_model("a -> b\nP(a) = 0.5")
    assert {model: 1}[pickle.loads(pickle.dumps(model))] == 1
    with pytest.raises(AttributeError):
        model.statements = ()
