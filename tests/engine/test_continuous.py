"""Continuous variables, against closed forms, quadrature and plain simulation."""

import math
import random
from statistics import NormalDist

import numpy as np
import pytest

import butfor
from butfor.engine.continuous import paths
from butfor.errors import LimitError, ModelError
from butfor.model.notation import parse_model

UNIT = NormalDist()
MECHANISMS = "pressure = 120 + 15*smoker + normal(0, 10)\nhigh = pressure > 130\n"
PRESSURE = MECHANISMS + "P(smoker) = 0.3\n"
STROKE = "high -> stroke\nP(stroke | high) = 0.2\nP(stroke | not high) = 0.05\n"
IF_SMOKER, IF_NOT = UNIT.cdf(0.5), UNIT.cdf(-1)
HIGH = 0.3 * IF_SMOKER + 0.7 * IF_NOT
DENSITIES = 0.3 * UNIT.pdf(0.5), 0.7 * UNIT.pdf(2)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("E(pressure)", 124.5),
        ("E(pressure | do(smoker))", 135),
        ("ate(smoker, pressure)", 15),
        ("att(smoker, high)", IF_SMOKER - IF_NOT),
        ("P(high)", HIGH),
        ("P(smoker | high)", 0.3 * IF_SMOKER / HIGH),
        ("P(smoker | pressure = 140)", DENSITIES[0] / sum(DENSITIES)),
        ("P(smoker | do(pressure = 140))", 0.3),
        ("P(pressure > 110, pressure < 130 | not smoker)", 1 - 2 * IF_NOT),
        ("P(pressure = 130)", 0),
        ("P(pressure >= 130 | pressure = 130)", 1),
        ("E(pressure | high, not smoker)", 120 + 10 * UNIT.pdf(1) / IF_NOT),
        ("E(pressure[not smoker] | smoker, pressure = 150)", 135),
        ("E(pressure[not smoker] | pressure = 140)", 140 - 15 * DENSITIES[0] / sum(DENSITIES)),
        ("pn(smoker, high)", 1 - IF_NOT / IF_SMOKER),
        ("ps(smoker, pressure > 130)", (IF_SMOKER - IF_NOT) / (1 - IF_NOT)),
        ("pns(smoker, high)", IF_SMOKER - IF_NOT),
        ("P(stroke)", 0.05 + 0.15 * HIGH),
        ("P(high | stroke)", 0.2 * HIGH / (0.05 + 0.15 * HIGH)),
        ("ate(smoker, stroke)", 0.15 * (IF_SMOKER - IF_NOT)),
        ("ate(pressure=140 vs 120, stroke)", 0.15),
        ("nie(smoker, high, pressure)", IF_SMOKER - IF_NOT),
        ("nde(smoker, stroke, pressure)", 0),
        ("E(pressure | smoker) - E(pressure)", 10.5),
    ],
)
def test_closed_forms(query, expected):
    answer = butfor.solve(PRESSURE + STROKE, query)
    assert answer.status == "exact"
    assert answer.value == pytest.approx(expected, abs=1e-10)
    assert answer.steps


def test_exact_evidence_in_a_linear_model_is_regression():
    model = "z = normal(0, 1)\nx = z + normal(0, 1)\ny = 2*x + 3*z + normal(1, 1)"
    assert butfor.solve(model, "E(y | x = 2)").value == pytest.approx(1 + 4 + 3)
    assert butfor.solve(model, "E(y | do(x = 2))").value == pytest.approx(5)
    assert butfor.solve(model, "E(y[x = 0] | x = 2, y = 9)").value == pytest.approx(5)
    assert butfor.solve(model, "P(y > 9 | x = 2)").value == pytest.approx(UNIT.cdf(-1 / 5.5**0.5))


def test_each_normal_is_a_noise_of_its_own():
    twice = butfor.solve("y = normal(0, 1) - normal(0, 1) > 1", "P(y)")
    assert twice.value == pytest.approx(UNIT.cdf(-(0.5**0.5)))


def test_a_value_with_a_chance_outweighs_a_density():
    model = "P(works) = 0.9\nwage = normal(1, 5) if works else 0"
    assert butfor.solve(model, "P(works | wage = 0)").value == 0
    assert butfor.solve(model, "P(works | wage = 0.001)").value == 1
    unsure = butfor.solve(model.split("\n")[1], "P(works | wage = 0)")
    assert (unsure.low, unsure.high) == (0, 1)


def test_far_tails_keep_their_digits():
    assert butfor.solve(PRESSURE, "P(smoker | pressure = 1000)").value == 1
    beyond = butfor.solve("x = normal(0, 1)", "E(x | x > 100)").value
    assert beyond == pytest.approx(100 + 1 / 100 - 2 / 100**3, abs=1e-8)
    tail = butfor.solve("x = normal(0, 1)", "P(x < -10)").value
    assert tail == pytest.approx(math.erfc(10 / 2**0.5) / 2, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    "query",
    [
        "P(smoker | high, pressure < 120)",
        "E(pressure | high, pressure = 130)",
        "P(high | pressure = 1, pressure = 2)",
        "E(pressure | smoker, not smoker)",
        "E(x | x > 0, y > 0, sum < 0)",
    ],
)
def test_impossible_evidence_is_undefined(query):
    answer = butfor.solve(PRESSURE + "x = normal(0, 1)\ny = normal(0, 1)\nsum = x + y", query)
    assert (answer.status, answer.value) == ("undefined", None)
    assert answer.reason


CORRELATED = "x = normal(0, 1)\ny = 0.6*x + normal(0, 0.8)"


def test_an_estimate_has_an_honest_error():
    answer = butfor.solve(CORRELATED, "P(x > 0, y > 0)")
    truth = 1 / 4 + math.asin(0.6) / math.tau
    assert answer.status == "estimated"
    assert abs(answer.value - truth) < 4 * answer.standard_error < 1e-3
    assert answer == butfor.solve(CORRELATED, "P(x > 0, y > 0)")
    assert butfor.solve(CORRELATED, "P(x > 0, y > 0) > 0.35").verdict == "yes"
    assert butfor.solve(CORRELATED, f"P(x > 0, y > 0) > {answer.value}").verdict is None


def test_rare_evidence_against_quadrature():
    xs = np.linspace(6, 12, 6001)[:-1] + 0.0005
    weights = [math.exp(-x * x / 2) * math.erfc((5 - 0.6 * x) / 0.8 / 2**0.5) for x in xs]
    answer = butfor.solve(CORRELATED, "E(x | x > 6, y > 5)")
    assert abs(answer.value - np.average(xs, weights=weights)) < 4 * answer.standard_error < 2e-3
    with pytest.raises(LimitError, match="rare"):
        butfor.solve(CORRELATED, "E(x | x > 60, y > 50)")


@pytest.mark.parametrize("blur", [1e-2, 1e-4, 1e-6])
def test_a_sliver_that_the_samples_miss_is_in_the_interval(blur):
    answer = butfor.solve(f"x = normal(0, 1)\ny = x + normal(0, {blur})", "P(y < 0 | x > 0)")
    assert answer.low <= math.atan(blur) / math.pi <= answer.high


@pytest.mark.parametrize("query", ["P(x > 0)", "P(z > 0)", "P(y > 0 | y = 1e300)"])
def test_numbers_beyond_floats_are_refused(query):
    with pytest.raises(LimitError):
        butfor.solve("x = normal(0, 1e200)\ny = normal(0, 1)\nz = normal(0, 1e-200)", query)


def test_missing_numbers_give_bounds():
    answer = butfor.solve(MECHANISMS, "E(pressure)")
    assert (answer.status, answer.low, answer.high, answer.sharp) == ("bounded", 120, 135, True)
    assert butfor.solve(MECHANISMS, "P(high | smoker)").value == pytest.approx(IF_SMOKER)
    answer = butfor.solve(PRESSURE + "high -> stroke\nP(stroke | high) = 0.2", "P(high | stroke)")
    assert (answer.low, answer.high) == pytest.approx((0.2 * HIGH / (1 - 0.8 * HIGH), 1))


def test_an_unknown_chance_cancels_from_an_effect():
    model = "y = 2*x + 3*z + normal(0, 1)\nhigh = y > 1"
    assert butfor.solve(model, "ate(x, y)").value == 2
    answer = butfor.solve(model, "ate(x, high) > 0")
    assert answer.verdict == "yes"
    assert (answer.low, answer.high) == pytest.approx((UNIT.cdf(4) - UNIT.cdf(2), 1 - 2 * IF_NOT))


def test_a_table_does_not_couple_its_worlds():
    answer = butfor.solve(PRESSURE + STROKE, "pns(smoker, stroke)")
    moved = IF_SMOKER - IF_NOT
    assert (answer.low, answer.high) == pytest.approx((0.15 * moved, 0.2 * moved))


@pytest.mark.parametrize(
    ("line", "query"), [("pressure -> stroke", "P(stroke)"), ("smoker <-> pressure", "P(high)")]
)
def test_an_unstated_dependence_on_noise_is_refused(line, query):
    with pytest.raises(ModelError, match="pressure"):
        butfor.solve(PRESSURE + line, query)
    assert butfor.solve(PRESSURE + line, "ate(smoker, pressure)").value == 15


def test_stated_chances_of_a_threshold_are_checked():
    assert butfor.solve(PRESSURE + "P(high) = 0.32", "E(pressure)").value == 124.5
    assert butfor.solve(PRESSURE + "P(high) = 0.6", "E(pressure)").status == "contradictory"
    assert butfor.solve(PRESSURE + "P(pressure < 0) = 0.6", "P(smoker)").status == "contradictory"


def test_the_stated_chance_of_a_threshold_fixes_a_missing_number():
    answer = butfor.solve(MECHANISMS + "P(high) = 0.32", "P(smoker)")
    assert answer.value == pytest.approx((0.32 - IF_NOT) / (IF_SMOKER - IF_NOT))
    answer = butfor.solve(MECHANISMS + "P(pressure > 130) = 0.32", "E(pressure)")
    assert (answer.sharp, len(answer.warnings)) == (False, 1)


def test_many_discrete_causes(monkeypatch):
    monkeypatch.setattr(paths, "MOST_PATHS", 64)
    lines = [f"P(r{i}) = 0.5" for i in range(30)]
    lines.append(f"score = {' + '.join(f'r{i}' for i in range(30))} + normal(0, 2)")
    model = parse_model("\n".join(lines))
    assert butfor.solve(model, "E(score | r0)").value == 15.5
    truth = sum(math.comb(30, k) * UNIT.cdf((k - 18) / 2) for k in range(31)) / 2**30
    answer = butfor.solve(model, "P(score > 18)")
    assert abs(answer.value - truth) < 4 * answer.standard_error < 0.01
    weights = [math.comb(30, k) * UNIT.pdf((k - 20) / 2) for k in range(31)]
    answer = butfor.solve(model, "P(r0 | score = 20)")
    assert (
        abs(answer.value - np.average(range(31), weights=weights) / 30) < 4 * answer.standard_error
    )


def test_a_long_chain():
    lines = ["x0 = normal(0, 1)", *(f"x{i + 1} = x{i} + normal(1, 1)" for i in range(1199))]
    assert butfor.solve("\n".join(lines), "E(x0 | x1199 = 2399)").value == pytest.approx(1)


class HiddenWorld:
    """A mixed model as notation and as a simulator, whose tables have one particular coupling."""

    SIZE = 60_000

    def __init__(self, seed):
        self.rng, draws = random.Random(seed), np.random.default_rng(seed)
        self.lines, self.rows, self.rules = [], [], {}
        self.binary, self.continuous = [], []
        kinds = ["table", "table", "sum", "threshold", "table", "sum", "threshold", "table"]
        for number, kind in enumerate(kinds):
            getattr(self, kind)(f"v{number}", draws)
            (self.continuous if kind == "sum" else self.binary).append(f"v{number}")

    def table(self, name, draws):
        parents = self.rng.sample(self.binary, min(len(self.binary), self.rng.randint(1, 2)))
        chances = np.array([self.rng.randint(2, 8) / 10 for _ in range(2 ** len(parents))])
        shifts, uniform = draws.random(len(chances)), draws.random(self.SIZE)
        self.lines += [f"{parent} -> {name}" for parent in parents] + [f"binary {name}"]
        for row, chance in enumerate(chances):
            given = ", ".join("not " * (1 - (row >> i & 1)) + p for i, p in enumerate(parents))
            self.rows.append(f"P({name}{' | ' * bool(given)}{given}) = {chance}")

        def rule(w):
            row = sum(w[parent].astype(int) << i for i, parent in enumerate(parents))
            return (uniform + shifts[row]) % 1 < chances[row]

        self.rules[name] = rule

    def sum(self, name, draws):
        sources = self.continuous + self.rng.sample(self.binary, 2)
        weights = {source: self.rng.choice([-1, 0.5, 1, 2]) for source in sources}
        noise = draws.normal(0, 1.5, self.SIZE)
        terms = "".join(f" + {weight}*{source}" for source, weight in weights.items())
        self.lines.append(f"{name} = normal(0, 1.5){terms}")
        self.rules[name] = lambda w: noise + sum(c * w[source] for source, c in weights.items())

    def threshold(self, name, draws):
        source, limit = self.continuous[-1], self.rng.choice([0, 0.5, 1])
        self.lines.append(f"{name} = {source} > {limit}")
        self.rules[name] = lambda w: w[source] > limit

    def run(self, **held):
        world = {}
        for name, rule in self.rules.items():
            world[name] = np.broadcast_to(held[name], self.SIZE) if name in held else rule(world)
        return world

    def questions(self):
        """Each query with the values whose mean is its answer."""
        seen, on, off = self.run(), self.run(v1=True), self.run(v1=False)
        return {
            "P(v0 | v7, v2 < 1)": seen["v0"][seen["v7"] & (seen["v2"] < 1)],
            "E(v5 | do(v1), v3)": on["v5"][on["v3"]],
            "ate(v1, v5)": on["v5"] - off["v5"],
            "att(v1, v7)": (1.0 * on["v7"] - off["v7"])[seen["v1"]],
            "pn(v1, v6)": ~off["v6"][seen["v1"] & seen["v6"]],
            "nde(v1, v5, v2)": self.run(v1=True, v2=off["v2"])["v5"] - off["v5"],
            "E(v5[v2 = 1] | v6)": self.run(v2=1.0)["v5"][seen["v6"]],
        }


@pytest.mark.parametrize("seed", range(6))
def test_the_truth_lies_within_the_answer(seed):
    world = HiddenWorld(seed)
    rows = world.rng.sample(world.rows, len(world.rows) - seed % 3)
    model = parse_model("\n".join(world.lines + rows))
    for query, values in world.rng.sample(list(world.questions().items()), 3):
        answer = butfor.solve(model, query)
        margin = 4.5 * values.std() / len(values) ** 0.5 + 1e-9
        assert answer.low - margin <= values.mean() <= answer.high + margin, query
        assert answer.steps


def test_simulation_agrees_and_couples_no_tables(monkeypatch):
    monkeypatch.setattr(paths, "MOST_PATHS", 0)
    world = HiddenWorld(0)
    model = parse_model("\n".join(world.lines + world.rows))
    for query, values in list(world.questions().items())[:2]:
        answer = butfor.solve(model, query)
        error = math.hypot(answer.standard_error, values.std() / len(values) ** 0.5)
        assert abs(answer.value - values.mean()) < 4 * error
    with pytest.raises(LimitError, match="worlds"):
        butfor.solve(PRESSURE + STROKE, "pns(smoker, stroke)")
