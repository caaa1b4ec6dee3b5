"""Probabilities taken from tables, and the sampling error of counts."""

import numpy as np
import pytest

import butfor
from benchmarks.interval_coverage import study
from benchmarks.public_data import public_data
from butfor.engine import sampling_error
from butfor.engine.observations import with_observations
from butfor.errors import InputError
from butfor.model.formats.table import parse_table
from butfor.model.notation import parse_model, write_statement


def observed(text, table):
    model = parse_model(text)
    return with_observations(model, parse_table(table, model))


def stated(text, table):
    return [write_statement(each) for each in observed(text, table).stated]


def test_kidney_stones():
    model = observed(
        "treatment in {open_surgery, percutaneous}\nstone_size in {small, large}\n"
        "stone_size -> treatment -> success\nstone_size -> success",
        (public_data("classic_tables") / "kidney_stones.csv").read_text(),
    )
    assert butfor.solve(model, "P(success | treatment=open_surgery)").value == 0.78
    answer = butfor.solve(model, "ate(treatment=open_surgery, success)")
    assert answer.value == pytest.approx(0.0537, abs=5e-5)
    strata = [(0.51, 81, 87), (0.51, 234, 270), (0.49, 192, 263), (0.49, 55, 80)]
    margin = 1.96 * sum(w * w * k * (n - k) / n**3 for w, k, n in strata) ** 0.5
    assert answer.sampling_interval == pytest.approx((0.0537 - margin, 0.0537 + margin), abs=0.012)
    assert parse_model(str(model)) == model


def test_berkeley_admissions():
    model = observed(
        "Gender in {Male, Female}\nDept in {A, B, C, D, E, F}\nAdmit in {Admitted, Rejected}\n"
        "Dept -> Gender -> Admit\nDept -> Admit",
        (public_data("classic_tables") / "UCBAdmissions.csv").read_text(),
    )
    for gender, raw, standardised in [("Male", 1198 / 2691, 0.3873), ("Female", 557 / 1835, 0.43)]:
        seen = butfor.solve(model, f"P(Admit=Admitted | Gender={gender})")
        done = butfor.solve(model, f"P(Admit=Admitted | do(Gender={gender}))")
        assert (seen.value, done.value) == pytest.approx((raw, standardised), abs=5e-5)


def test_chance_correlation_does_not_contradict_the_graph():
    model = observed("a -> y\nb -> y", "a,b,y,n\n1,1,1,9\n0,0,0,8\n1,0,1,1\n0,1,0,2")
    assert butfor.solve(model, "P(a | b)").value == 0.5


def test_an_empty_stratum_stays_unknown():
    model = observed("z -> x -> y\nz -> y", "z,x,y,n\n1,1,1,3\n1,1,0,1\n0,0,0,4")
    answer = butfor.solve(model, "P(y | do(x))")
    assert (answer.status, answer.low, answer.high) == ("bounded", 0.375, 0.875)
    assert answer.sampling_interval[0] < 0.375 < 0.875 < answer.sampling_interval[1]


def test_each_count_uses_the_rows_that_have_its_values():
    assert stated("x -> y", "x,y\n1,1\n1,\n,0\n0,0") == [
        "P(x) = 2 of 3",
        "P(y | not x) = 0 of 1",
        "P(y | x) = 1 of 1",
    ]


def test_a_variable_without_a_column_is_a_hidden_cause():
    lines = stated("u -> x -> m -> y\nu -> y", "x,m,y\n1,1,1")
    assert lines == ["P(x) = 1 of 1", "P(m | x) = 1 of 1", "P(y | x, m) = 1 of 1"]


def test_stated_rows_are_kept():
    assert stated("x -> y\nP(not x) = 0.3", "x,y\n1,1") == ["P(not x) = 0.3", "P(y | x) = 1 of 1"]


def test_mechanisms_are_worked_out_and_checked():
    text = "either = a or b\neither -> y"
    assert stated(text, "a,b,y\n1,0,1\n0,1,0")[-1] == "P(y | either) = 1 of 2"
    with pytest.raises(InputError, match="line 3: this row has not either"):
        observed(text, "a,b,either,y\n1,0,1,1\n0,1,0,0")


def test_an_instrument_may_miss_its_inequality_by_chance_but_not_by_far():
    def answer(scale):
        rows = {"0,0,1": 10, "0,0,0": 40, "1,0,1": 12, "1,0,0": 8, "1,1,1": 20, "1,1,0": 10}
        table = "z,x,y,n\n" + "\n".join(f"{row},{n * scale}" for row, n in rows.items())
        model = observed("z -> x -> y\nx <-> y", table)
        assert parse_model(str(model)) == model
        return butfor.solve(model, "ate(x, y)")

    assert answer(1).status == "bounded"
    assert "sampling error" in answer(1).assumptions[0]
    assert answer(1000).status == "contradictory"


def test_samples_of_a_graph_with_a_hidden_constraint():
    random = np.random.default_rng(0)
    for _ in range(4):
        answer, truth = study("x -> a -> b -> y\na <-> y", 100_000, (0.1, 0.9), random)
        assert answer.value == pytest.approx(truth, abs=0.02)


def test_one_count_gives_the_jeffreys_interval():
    answer = butfor.solve("P(x) = 120 of 400", "P(x)")
    assert (answer.status, answer.low, answer.high) == ("exact", 0.3, 0.3)
    assert answer.sampling_interval == pytest.approx((0.2567, 0.3463), abs=0.002)
    both = butfor.solve("P(x) = 120 of 400\nP(not x) = 280 of 400", "P(x)")
    assert both.sampling_interval == answer.sampling_interval
    none = butfor.solve("P(x) = 0 of 20", "P(x)")
    assert none.sampling_interval == pytest.approx((0, 0.1166), abs=0.01)
    assert butfor.solve("P(x) = 3/10", "P(x)").sampling_interval is None


def test_counts_reach_a_continuous_answer():
    answer = butfor.solve("P(x) = 120 of 400\ny = 10*x + normal(0, 1)", "E(y)")
    assert answer.sampling_interval == pytest.approx((2.567, 3.463), abs=0.02)


def test_coverage(monkeypatch):
    monkeypatch.setattr(sampling_error, "_DRAWS", 39)
    random, held = np.random.default_rng(0), 0
    for _ in range(80):
        answer, truth = study("x -> y", 150, (0.1, 0.9), random)
        low, high = answer.sampling_interval
        held += low <= truth <= high
        assert high - low < 0.9
    assert held >= 70  # Three standard deviations below 95% of 80.
