"""The engine against brute force: draw a structural model, state part of it, and ask."""

import itertools
import random
from functools import partial

import highspy
import numpy as np
import pytest

import butfor
from butfor.engine.discrete import examined
from butfor.engine.envelope import envelope
from butfor.engine.estimand import Unworkable
from butfor.engine.frechet import frechet
from butfor.engine.identification import identify
from butfor.engine.measure import fixed_value, measure
from butfor.engine.terms import terms_of, variables_in
from butfor.model.model import Model
from butfor.model.notation import parse_model, parse_query
from butfor.model.statements import Mechanism, Stated
from tests.engine.hidden_world import HiddenWorld, draw_case

SLIP = 1e-8
"""Stated numbers have 12 digits, and a conditional magnifies their error."""


@pytest.mark.parametrize("seed", range(100, 300))
def test_truth_lies_within_the_bounds(seed):
    case = draw_case(seed)
    answer = butfor.solve(case.model, case.query)
    assert answer.low - SLIP <= case.truth <= answer.high + SLIP
    assert answer.low <= answer.guess <= answer.high
    assert answer.steps
    assert bool(answer.assumptions) == (answer.status == "bounded")


@pytest.mark.parametrize("seed", range(800, 860))
def test_whole_percents_of_a_real_world_never_contradict(seed):
    case = draw_case(seed, digits=2)
    assert butfor.solve(case.model, case.query).status in ("exact", "bounded")


@pytest.mark.parametrize("seed", range(100, 300))
def test_running_out_of_work_only_widens(seed):
    case = draw_case(seed)
    model = parse_model(case.model)
    terms = terms_of(parse_query(case.query, model))
    if model.stateless.isdisjoint(variables_in(term.probability for term in terms)):
        knowledge = examined(model).knowledge
        hurried = measure(knowledge, terms, budget=0)
        between_worlds = frechet(model.graph, terms, partial(fixed_value, knowledge))
        for low, high in ((hurried.low, hurried.high), envelope(knowledge, terms), between_worlds):
            assert low - SLIP <= case.truth <= high + SLIP


def test_estimands_have_the_true_value():
    worked = refused = 0
    for seed in range(400):
        rng = random.Random(seed)
        world = HiddenWorld(rng, size=5, confounded=rng.randint(1, 3))
        text, truth = rng.choice([world.any_probability, world.counterfactual])()
        model = parse_model("\n".join(world.lines))
        estimand = identify(model, parse_query(text, model), world.visible)
        refused += estimand is None
        if estimand is None or truth is None:
            continue

        def observed(term, model=model, world=world):
            events, given = (
                [(e.variable, model.states(e.variable).index(e.state)) for e in part]
                for part in (term.events, term.given)
            )
            return world.probability(events, given)[1]

        try:
            assert estimand.work_out(observed).value == pytest.approx(truth, abs=1e-9), seed
        except Unworkable:
            continue
        worked += 1
    assert worked > 150
    assert refused > 30


def test_a_clash_is_contradictory_and_minimal():
    found = 0
    for seed in range(16):
        world = HiddenWorld(random.Random(seed), size=3, confounded=0)
        text, value = world.any_probability()
        if value is None:
            continue
        wrong = f"{text} = {(value + 0.5) % 1:.3f}"
        model = parse_model("\n".join([*world.lines, *world.statements(1, 0), wrong]))
        answer = butfor.solve(model, "P(a)" if world.sizes["a"] == 2 else "P(a=s0)")
        if answer.status != "contradictory":
            continue
        found += 1
        graph = [s for s in model.statements if not isinstance(s, Stated | Mechanism)]
        query = next(s.probability for s in answer.clash if isinstance(s, Stated))
        assert butfor.solve(Model((*graph, *answer.clash)), query).status == "contradictory"
        for left_out in answer.clash:
            rest = [statement for statement in answer.clash if statement != left_out]
            assert butfor.solve(Model((*graph, *rest)), query).status != "contradictory"
    assert found > 10


@pytest.mark.parametrize("seed", range(10))
def test_instrument_bounds_match_a_program_over_all_response_types(seed):
    types = list(itertools.product(itertools.product((0, 1), repeat=2), repeat=2))
    shares = np.random.default_rng(seed).dirichlet(np.full(16, 0.4))
    solver, lines = highspy.Highs(), ["z -> x -> y", "x <-> y"]
    solver.silent()
    weights = [solver.addVariable() for _ in types]
    for z, x, y in itertools.product((0, 1), repeat=3):
        members = [i for i, (xs, ys) in enumerate(types) if xs[z] == x and ys[x] == y]
        chance = float(shares[members].sum())
        solver.addConstr(sum(weights[i] for i in members) == chance)
        no = ["not ", ""]
        lines.append(f"P({no[x]}x, {no[y]}y | {no[z]}z) = {chance!r}")
    effect = sum((ys[1] - ys[0]) * weight for (_, ys), weight in zip(types, weights, strict=True))
    answer = butfor.solve("\n".join(lines), "ate(x, y)")
    assert answer.sharp
    for optimise, end in ((solver.minimize, answer.low), (solver.maximize, answer.high)):
        optimise(effect)
        assert end == pytest.approx(solver.getObjectiveValue(), abs=1e-7)
