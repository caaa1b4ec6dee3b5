"""Known answers on small models, and the edges of what the engine takes."""

import doctest
import itertools
import math
import random
from pathlib import Path

import numpy as np
import pytest

import butfor
from butfor.engine.elimination import contract
from butfor.errors import LimitError
from butfor.model.notation import parse_model, write_statement


def solve(model, query):
    return butfor.solve(model.replace("; ", "\n"), query)


def rows(outcome, causes, values):
    """A whole table, from all causes true to all false."""
    conditions = itertools.product(*((cause, f"not {cause}") for cause in causes))
    pairs = zip(conditions, values, strict=True)
    return "; ".join(f"P({outcome} | {', '.join(given)}) = {value}" for given, value in pairs)


Y_X = rows("y", "x", [0.7, 0.4])
M_X = rows("m", "x", [0.8, 0.3])
Y_XM = rows("y", "xm", [0.9, 0.6, 0.5, 0.1])
FRONT_DOOR = "latent u; u -> x -> m -> y; u -> y"
ARROWHEAD = "latent v; x -> m -> y; x -> y; v -> m; v -> y"
INSTRUMENT = "z -> x -> y; x <-> y"

EXACT = [
    (f"x -> m -> y; P(x) = 0.2; {Y_X}", "P(y)", 0.2 * 0.7 + 0.8 * 0.4),
    (f"x -> m -> y; {Y_X}", "nie(x, y, m)", 0.3),
    (f"x -> m -> y; {Y_X}", "nde(x, y, m)", 0),
    (f"latent m; x -> m -> y; {Y_X}", "nie(x, y, m)", 0.3),
    (f"x -> m -> y; x -> w -> y; {Y_X}", "nie(x, y, {m, w})", 0.3),
    (f"{ARROWHEAD}; {Y_X}", "att(x, y)", 0.3),
    (f"{FRONT_DOOR}; {M_X}; {Y_XM}", "att(x, y)", (0.8 - 0.3) * (0.9 - 0.6)),
    (f"{FRONT_DOOR}; P(x) = 0.5; {M_X}; {Y_XM}", "ate(x, y)", 0.5 * (0.5 * 0.3 + 0.5 * 0.4)),
    (f"v -> x -> y; v -> m -> y; {M_X}; {Y_XM}", "att(x, y)", 0.8 * 0.4 + 0.2 * 0.5),
    (f"x -> m -> y; x -> y; {M_X}; {Y_XM}", "nde(x, y, m)", 0.3 * 0.4 + 0.7 * 0.5),
    (f"x -> m -> y; x -> y; {M_X}; {Y_XM}", "nie(x, y, m)", 0.5 * 0.4),
    (f"x -> m -> y; x -> y; {Y_XM}", "cde(x, y, not m)", 0.5),
    # A product of two sums, neither of which is a row: only the estimand finds this.
    (f"x -> a -> m -> b -> y; x -> y; {M_X}; {Y_XM}", "nie(x, y, m)", 0.5 * 0.4),
    ("x -> c; y -> c", "ate(x, y)", 0),
    ("x -> y; P(x, y) = 0.3; P(x) = 0.4", "P(y | do(x))", 0.75),
    ("x -> y; x <-> y; P(y | do(x)) = 0.6; P(x) = 0.5; P(y | x) = 0.8", "P(y[x] | not x)", 0.4),
    (f"x -> y; {Y_X}; P(not y[x], y[not x]) = 0", "pns(x, y)", 0.3),
    ("x -> y; P(x) = 0; P(y | x) = 0.9", "P(y | do(x))", 0.9),
    ("x -> y; P(y | x) >= 0.3; P(y | x) <= 0.3", "E(y | x)", 0.3),
    ("w in {a, b, c}; P(w=a) = 0.5; P(w=b) = 0.2", "P(w=c | not w=a)", 0.6),
    ("latent u; m = u and x; y = m or v", "P(y[not x] | not v)", 0),
    ("y = 0.1*a + 0.2*b > 0.3", "P(y)", 0),
    ("y = a or b; P(a) = 0.5; P(y) = 0.6", "P(b)", 0.2),
]


@pytest.mark.parametrize(("model", "query", "value"), EXACT)
def test_a_few_statements_can_fix_the_answer(model, query, value):
    answer = solve(model, query)
    assert answer.status == "exact"
    assert answer.value == answer.low == answer.high == answer.guess == pytest.approx(value)
    assert answer.missing is None
    assert answer.steps


BOTH_KINDS = f"x -> y; x <-> y; P(x) = 0.5; {Y_X}; P(y | do(x)) = 0.6; P(y | do(not x)) = 0.45"
BOUNDED = [
    (f"x -> y; {Y_X}", "pns(x, y)", 0.3, 0.6),
    (f"x -> y; {Y_X}", "ps(x, y)", 0.3 / 0.6, 1),
    # Tian and Pearl's bounds from an experiment and an observation together.
    (BOTH_KINDS, "pn(x, y)", (0.55 - 0.45) / 0.35, (0.55 - 0.3) / 0.35),
    (f"x -> y; x <-> y; P(x) = 0.5; {Y_X}", "ate(x, y)", 0.35 - 0.2 - 0.5, 0.35 - 0.2 + 0.5),
    (f"x -> y; P(x) <= 0.2; {Y_X}", "P(y)", 0.4, 0.46),
    ("w in {a, b, c}; P(w=a) = 0.5", "P(w=b) - P(w=c)", -0.5, 0.5),
    (
        f"a -> x; a -> y; {rows('x', 'a', [0.9, 0.1])}; {rows('y', 'a', [0.9, 0.1])}",
        "P(y | x) - P(y | not x)",
        0,
        0.64,
    ),
]


@pytest.mark.parametrize(("model", "query", "low", "high"), BOUNDED)
def test_sharp_bounds(model, query, low, high):
    answer = solve(model, query)
    assert (answer.status, answer.value, answer.sharp) == ("bounded", None, True)
    assert (answer.low, answer.high) == pytest.approx((low, high), abs=1e-6)


def test_several_hidden_causes_are_not_claimed_to_act_as_one():
    graph = f"x -> m -> y; x -> y; P(x) = 0.5; {M_X}; {Y_XM}"
    assert solve(f"{graph}; latent u; u -> x; u -> m; u -> y", "ate(x, y)").sharp
    assert not solve(f"{graph}; x <-> m; m <-> y", "ate(x, y)").sharp


GUESSES = [
    (
        f"{INSTRUMENT}; {rows('y', 'z', [0.6, 0.45])}; {rows('x', 'z', [0.8, 0.3])}",
        "ate(x, y)",
        0.15 / 0.5,
        "Wald ratio",
    ),
    (
        f"{ARROWHEAD}; P(v) = 0.5; {rows('m', 'xv', [0.9, 0.7, 0.4, 0.2])}; {Y_XM}",
        "nde(x, y, m)",
        0.3 * 0.4 + 0.7 * 0.5,
        "mediation formula",
    ),
    (f"m -> x -> y; m -> y; P(m) = 0.2; {Y_XM}", "att(x, y)", 0.2 * 0.4 + 0.8 * 0.5, "even"),
    (f"x -> y; {Y_X}", "pn(x, y)", 0.3 / 0.7, "monotonicity"),
    (f"x -> y; x <-> y; {Y_X}", "ate(x, y)", 0.3, "confound"),
]


@pytest.mark.parametrize(("model", "query", "guess", "assumed"), GUESSES)
def test_a_guess_says_what_it_assumes(model, query, guess, assumed):
    answer = solve(model, query)
    assert answer.status == "bounded"
    assert answer.guess == pytest.approx(guess)
    assert any(assumed in assumption for assumption in answer.assumptions)


def test_a_guess_is_kept_within_the_bounds():
    numbers = f"{rows('y', 'z', [0.6, 0.4])}; {rows('x', 'z', [0.55, 0.45])}"
    answer = solve(f"{INSTRUMENT}; {numbers}", "ate(x, y)")
    assert answer.guess == answer.high < 1
    assert "rule out" in answer.assumptions[-1]


@pytest.mark.parametrize(
    ("query", "verdict", "guess"),
    [
        ("ate(x, y) = 0.3", "yes", "yes"),
        ("ate(x, y) != 0.3", "no", "no"),
        ("ate(x, y) > 0.3", "no", "no"),
        ("ate(x, y) >= 0.3", "yes", "yes"),
        ("ate(x, y) < att(x, y)", "no", "no"),
        ("P(y) >= 0.4", "yes", "yes"),
        ("P(y) > 0.4", None, "yes"),
        ("P(y) = 0.5", None, "no"),
        ("P(y) != 0.9", "yes", "yes"),
        ("P(y) < P(not y)", None, "no"),
    ],
)
def test_a_verdict_holds_over_the_whole_range(query, verdict, guess):
    answer = solve(f"x -> y; {Y_X}", query)
    assert (answer.verdict, answer.guess) == (verdict, guess)


def test_a_tiny_probability_is_not_a_tie_with_zero():
    assert solve("P(a) = 1e-9; P(b) = 1e-9", "P(a, b) > 0").verdict == "yes"


def test_a_rounded_total_gives_way_to_its_rows():
    model = f"x -> y; P(x) = 0.25; {Y_X}"
    answer = solve(f"{model}; P(y) = 0.48", "P(y)")
    assert (answer.status, answer.value) == ("exact", pytest.approx(0.475))
    assert "P(y) = 0.48 as 0.475" in answer.assumptions[0]
    assert solve(f"{model}; P(y) = 0.475", "P(y)").assumptions == ()


def test_rows_move_when_the_total_cannot():
    answer = solve(f"x -> y; P(x) = 1/4; {Y_X}; P(y) = 12/25", "P(y | x)")
    assert answer.value == pytest.approx(0.705)


@pytest.mark.parametrize(
    ("model", "status"),
    [
        ("w in {a, b, c}; P(w=a) = 0.33; P(w=b) = 0.33; P(w=c) = 0.33; P(y) = 1", "exact"),
        ("w in {a, b, c}; P(w=a) = 0.33; P(w=b) = 0.33; P(w=c) = 0.32; P(y) = 1", "contradictory"),
        ("P(y) = 0.33; P(not y) = 0.66", "exact"),
        ("P(y) = 0.330; P(not y) = 0.660", "contradictory"),
        ("P(y) = 1/3; P(not y) = 33/50", "contradictory"),
        ("P(y) = 1; P(not y) = 0.004", "contradictory"),
    ],
)
def test_numbers_move_no_further_than_their_rounding(model, status):
    assert solve(model, "P(y)").status == status


def test_rounding_does_not_make_independent_causes_correlate():
    model = "x -> c; y -> c; P(x) = 0.37; P(x, y) = 0.15; P(not x, y) = 0.26"
    answer = solve(model, "P(y | x) > P(y | not x)")
    assert (answer.value, answer.verdict) == (0, "no")
    assert "rounding" in answer.assumptions[0]


@pytest.mark.parametrize(
    ("model", "clash"),
    [
        ("P(q) = 0.5; P(a) = 0.2; P(b) = 0.9; P(a, b) = 0.5", "P(a) = 0.2; P(a, b) = 0.5"),
        ("y = a and b; q = not a; P(a) = 0.2; P(y) = 0.5", "y = a and b; P(a) = 0.2; P(y) = 0.5"),
        ("a -> b -> q; P(a) = 0; P(q | a) = 0.5", "P(a) = 0; P(q | a) = 0.5"),
        # Pearl's instrumental inequality.
        (
            f"{INSTRUMENT}; P(q) = 0.5; P(x, y | z) = 0.9; P(x, not y | not z) = 0.8",
            "P(x, y | z) = 0.9; P(x, not y | not z) = 0.8",
        ),
    ],
)
def test_a_clash_anywhere_in_the_model_is_named(model, clash):
    answer = solve(model, "P(q)")
    assert (answer.status, answer.low, answer.guess) == ("contradictory", None, None)
    assert "; ".join(map(write_statement, answer.clash)) == clash


@pytest.mark.parametrize(
    ("model", "query"),
    [
        (f"x -> y; P(x) = 0; {Y_X}", "P(y | x)"),
        (f"x -> y; P(x) = 0; {Y_X}", "att(x, y)"),
        ("x -> y", "P(y | x, not x)"),
        ("x -> y", "P(y | do(x), not x)"),
        ("y = a or b; P(y) = 0; c -> d", "P(d | a)"),
        ("x -> y; x <-> y; P(y | do(x)) = 0", "pn(x, y)"),
    ],
)
def test_impossible_evidence_is_undefined(model, query):
    answer = solve(model, query)
    assert (answer.status, answer.value) == ("undefined", None)
    assert "probability 0" in answer.reason


def test_the_missing_number_is_the_one_that_narrows_most():
    model = "m -> y; x -> y; P(x) = 0.9; P(m) = 0.5; P(y | x, m) = 0.5; P(y | not x, m) = 0.5"
    assert solve(model, "P(y)").missing == "P(y | not m, x)"


def test_the_derivation_can_be_checked_by_hand():
    steps = solve(f"m -> x -> y; m -> y; P(m) = 0.2; {Y_XM}", "ate(x, y) > 0").steps
    assert steps == (
        "ate(x, y) = P(y | do(x)) - P(y | do(not x))",
        "P(y | do(x)) = Σ(m') P(m') * P(y | x, m') = 0.2 * 0.9 + 0.8 * 0.6 = 0.66",
        "P(y | do(not x)) = Σ(m') P(m') * P(y | not x, m') = 0.2 * 0.5 + 0.8 * 0.1 = 0.18",
        "ate(x, y) = 0.66 - 0.18 = 0.48",
        "Is 0.48 > 0? Yes.",
    )


def test_warnings_about_the_model_reach_the_answer():
    assert "x -> y" in solve("P(y | x) = 0.5", "P(y)").warnings[0]


def chain(length, stated):
    lines = [f"v{i} -> v{i + 1}; {stated(f'v{i + 1}', f'v{i}')}" for i in range(length)]
    return "; ".join(["P(v0) = 0.5", *lines])


def test_a_long_chain():
    model = parse_model(chain(1500, lambda y, x: rows(y, [x], [0.999, 0.001])).replace("; ", "\n"))
    effect = 0.998**1500
    assert butfor.solve(model, "P(v0 | v1500)").value == pytest.approx((1 + effect) / 2)
    answer = butfor.solve(model, "att(v0, v1500)")
    assert answer.value == pytest.approx(effect)
    assert len("".join(answer.steps)) < 2000


def test_much_evidence_does_not_underflow():
    signs = [
        f"h -> s{i}; {rows(f's{i}', 'h', [0.01, 0.02] if i % 2 else [0.02, 0.01])}"
        for i in range(600)
    ]
    evidence = ", ".join(f"s{i}" for i in range(600))
    for prior, low, high in (("= 0.3", 0.3, 0.3), ("<= 0.3", 0, 0.3)):
        answer = solve("; ".join([f"P(h) {prior}", *signs]), f"P(h | {evidence})")
        assert (answer.low, answer.high) == pytest.approx((low, high))


def test_too_many_unknowns_still_give_useful_bounds():
    answer = solve(chain(300, lambda y, x: f"P({y} | {x}) = 0.999"), "P(v300)")
    assert (answer.low, answer.high) == pytest.approx((0.5 * 0.999**300, 0.9995), abs=6e-4)
    assert (answer.status, answer.sharp) == ("bounded", False)
    assert answer.steps
    assert answer.missing


def test_a_wide_mechanism_needs_no_wide_table():
    votes = [f"v{i}" for i in range(41)]
    model = f"wins = {' + '.join(votes)} > 20; " + "; ".join(f"P({vote}) = 0.5" for vote in votes)
    assert solve(model, "P(wins)").value == pytest.approx(0.5)
    assert solve(model, "pns(v0, wins)").value == pytest.approx(math.comb(40, 20) / 2**40)


def test_a_dense_network_is_refused_with_its_size():
    pairs = list(itertools.combinations(range(30), 2))
    roots = [f"P(r{i}) = 0.5" for i in range(30)]
    links = [
        f"r{i} -> c{i}_{j}; r{j} -> c{i}_{j}; "
        + rows(f"c{i}_{j}", [f"r{i}", f"r{j}"], [0.9, 0.2, 0.3, 0.4])
        for i, j in pairs
    ]
    with pytest.raises(LimitError, match="1,073,741,824 entries"):
        solve("; ".join(roots + links), f"P(r0 | {', '.join(f'c{i}_{j}' for i, j in pairs)})")


@pytest.mark.parametrize("seed", range(8))
def test_posteriors_on_one_larger_network_match_its_joint_table(seed):
    rng = random.Random(seed)
    names = [f"v{i}" for i in range(12)]
    parents = [rng.sample(range(i), min(i, rng.randint(0, 3))) for i in range(12)]
    tables = [
        [rng.choice([0, 1, 0.3, 0.6, 0.15, 0.9, 0.5]) for _ in range(2 ** len(p))] for p in parents
    ]
    lines = [f"{names[p]} -> {names[i]}" for i in range(12) for p in parents[i]]
    for name, causes, table in zip(names, parents, tables, strict=True):
        lines.append(rows(name, [names[p] for p in causes], table).replace(" | )", ")"))
    model = parse_model("; ".join(lines).replace("; ", "\n"))
    for _ in range(12):
        target, forced, *seen = rng.sample(range(12), 4)
        cases = [((), 1.0)]
        for i in range(12):
            rates = [
                1
                if i == forced
                else tables[i][sum((not case[p]) << k for k, p in enumerate(parents[i][::-1]))]
                for case, _ in cases
            ]
            cases = [
                ((*case, state), weight * share)
                for (case, weight), rate in zip(cases, rates, strict=True)
                for state, share in ((True, rate), (False, 1 - rate))
                if share and (state or i not in seen)
            ]
        total = sum(weight for _, weight in cases)
        truth = sum(weight for case, weight in cases if case[target]) / total if total else None
        query = f"P(v{target} | do(v{forced}), v{seen[0]}, v{seen[1]})"
        assert butfor.solve(model, query).value == pytest.approx(truth)


def test_the_examples_in_the_manual_run_as_printed():
    page = Path(__file__).parents[2] / "docs" / "answers.md"
    assert not doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed


@pytest.mark.parametrize(
    ("mechanism", "chance"),
    [
        ("1e-13*a > 0", 0.5),
        ("1e-13*a + b > 1", 0.25),
        ("1e20*a + b > 1e20", 0.25),
        ("0.1*a + 0.2*b > 0.3", 0),
        ("a/3 + 2*b/3 = 1", 0.25),
        ("(0.1 if a else 0.7) + 0.2*b = 0.3", 0.25),
        ("a + normal(0.5, 0) > 1", 0.5),
    ],
)
def test_sums_in_mechanisms_are_exact(mechanism, chance, tmp_path):
    model = parse_model(f"P(a) = 0.5\nP(b) = 0.5\nz = {mechanism}")
    model.save(tmp_path / "sum.bif")
    for each in (model, butfor.load(tmp_path / "sum.bif")):
        assert butfor.solve(each, "P(z)").value == chance


@pytest.mark.parametrize("others", [0, 20])
@pytest.mark.parametrize("query", ["P(x | y)", "P(x, y | y)", "P(z | y)"])
def test_evidence_too_rare_for_a_float_is_still_possible(query, others):
    idle = "".join(f"; P(v{number}) = 0.5" for number in range(others))
    model = f"x -> y; P(x) = 1e-300; {rows('y', 'x', [1e-300, 0])}; P(z) = 1{idle}"
    answer = solve(model, query)
    assert answer.value == 1
    assert answer.steps


@pytest.mark.parametrize("asked", ["c", "c, v0"])
def test_long_runs_of_evidence_that_cancel_out(asked):
    signs = [f"v{number}" for number in range(800)]
    tables = [rows(v, "c", [0.9, 0.01] if n < 400 else [0.01, 0.9]) for n, v in enumerate(signs)]
    model = "; ".join(["P(c) = 0.3", *(f"c -> {sign}" for sign in signs), *tables])
    assert solve(model, f"P({asked} | {', '.join(signs)})").value == pytest.approx(0.3, abs=1e-12)


def test_elimination_without_underflow_agrees_with_the_plain_kind():
    random = np.random.default_rng(0)
    scopes = [(0,), (0, 1), (2, 0), (1, 3, 2), (), (4, 3), (5, 4, 1), (6, 5), (2, 6)]
    tables = [random.integers(0, 8, [3] * len(scope)) / 8 for scope in scopes]
    for keep in [(), (3,), (6, 1)]:
        plain, _ = contract(scopes, tables, keep)
        scaled, power = contract(scopes, [table * 2.0**-200 for table in tables], keep)
        assert plain.any()
        assert np.ldexp(scaled, power + 200 * len(tables)) == pytest.approx(plain)


@pytest.mark.parametrize("kind", ["pn", "pns"])
def test_a_large_counterfactual_is_no_vaguer_than_tian_and_pearl(kind):
    chain = [f"v{n} -> v{n + 1}; {rows(f'v{n + 1}', [f'v{n}'], [0.99, 0.02])}" for n in range(30)]
    model = "; ".join(["P(v0) = 0.5", *chain])
    treated, effect = (solve(model, query).value for query in ("P(v30 | v0)", "ate(v0, v30)"))
    answer = solve(model, f"{kind}(v0, v30)")
    assert answer.low == pytest.approx(effect / treated if kind == "pn" else effect)
    assert answer.high <= (1 if kind == "pn" else treated) + 1e-12


def test_necessity_fixed_by_an_experiment_and_a_survey_together():
    experiment = "P(y | do(x)) = 16/1000; P(y | do(not x)) = 14/1000"
    survey = "P(x) = 1/2; P(y | x) = 2/1000; P(y | not x) = 28/1000"
    answer = solve(f"x -> y; x <-> y; {experiment}; {survey}", "pn(x, y)")
    assert answer.steps[-2:] == ("The statements leave no choice but p1 = 0.", "So pn(x, y) = 1.")


def test_an_instrument_whose_empty_cells_go_unstated():
    control = "P(not x, not y | not z) = 0.0064; P(not x, y | not z) = 0.9936"
    offered = "P(not x, not y | z) = 0.0028; P(not x, y | z) = 0.1972; P(x, y | z) = 0.799"
    answer = solve(f"{INSTRUMENT}; P(z) = 0.5; {control}; {offered}", "ate(x, y)")
    assert (answer.low, answer.high) == pytest.approx((-0.1946, 0.0054))
    assert answer.guess == pytest.approx((0.9962 - 0.9936) / 0.8)
    assert answer.missing == "P(y | do(x))"


def test_seeing_does_not_ask_for_a_number_that_spans_worlds():
    assert "[" not in solve(INSTRUMENT, "P(y)").missing


def test_an_impossible_condition_is_named_once():
    assert solve("x -> y; P(x) = 0", "att(x, y)").reason.startswith("The condition `x` has")


def test_actual_lines_are_not_silently_left_out_of_a_counterfactual():
    model = "y = a or b; P(a) = 0.5; P(b) = 0.5; actual a, b"
    assert "`actual`" in solve(model, "P(y[not a])").warnings[0]
    assert not solve(model, "P(y[not a] | a, b)").warnings
