"""Graph questions, against what holds in linear models with random coefficients."""

import random

import numpy as np
import pytest

import butfor
from butfor.model.notation import parse_model


@pytest.mark.parametrize("seed", range(40))
def test_verdicts_match_regression_in_a_generic_linear_model(seed):
    rng, names = random.Random(seed), "abcdef"
    weights, noise, lines = np.zeros((6, 6)), np.eye(6), [f"binary {name}" for name in names]
    for effect in range(6):
        for cause in range(effect):
            if rng.random() < 0.35:
                weights[effect, cause] = rng.uniform(0.5, 1.5)
                lines.append(f"{names[cause]} -> {names[effect]}")
            if rng.random() < 0.1:
                noise[np.ix_([cause, effect], [cause, effect])] += rng.uniform(0.5, 1.5)
                lines.append(f"{names[cause]} <-> {names[effect]}")
    model = parse_model("\n".join(lines))
    effects = np.linalg.inv(np.eye(6) - weights)
    covariance = effects @ noise @ effects.T
    for _ in range(20):
        x, y, *controls = rng.sample(range(6), rng.randint(2, 5))
        inputs = [x, *controls]
        slope = np.linalg.solve(covariance[np.ix_(inputs, inputs)], covariance[inputs, y])[0]
        pair, given = f"{names[x]}, {names[y]}", ", ".join(names[c] for c in controls)
        independent = butfor.solve(model, f"independent({pair}{' | ' if given else ''}{given})")
        assert (independent.verdict == "yes") == (abs(slope) < 1e-9)
        adjusts = butfor.solve(model, f"adjusts({pair}, {{{given}}})")
        assert (adjusts.verdict == "yes") == (abs(slope - effects[y, x]) < 1e-9)


@pytest.mark.parametrize(
    ("graph", "verdict"),
    [("z -> x -> y\nz -> y", "yes"), ("x -> y\nz -> y", "no"), ("x -> z -> y", "no")],
)
def test_the_better_adjustment_is_valid_and_then_smaller(graph, verdict):
    assert butfor.solve(graph, "adjusts(x, y, {z}) > adjusts(x, y, {})").verdict == verdict


def test_a_latent_control_is_judged_on_the_graph():
    answer = butfor.solve("latent u\nu -> x -> y\nu -> y", "adjusts(x, y, {u})")
    assert answer.verdict == "yes"
    assert answer.assumptions == ("u is latent: it would have to be measured.",)


def test_the_derivation_shows_an_open_path():
    answer = butfor.solve("x -> y\nx <-> z\nz <-> y", "adjusts(x, y, {z})")
    assert "x <-> z <-> y" in answer.steps[0]
