"""The cases in tests/cases, whose values were computed by a separate brute-force program."""

import json
from pathlib import Path

import pytest

import butfor

CASES = Path(__file__).parent.parent / "cases"


def cases(*names):
    rows = [
        json.loads(row) for n in names for row in (CASES / f"{n}.jsonl").read_text().splitlines()
    ]
    return pytest.mark.parametrize("case", rows, ids=[row["id"] for row in rows])


@cases("pitfalls", "worked", "stories", "scrambled")
def test_formal_model_gives_the_expected_answer(case):
    answer = butfor.solve(case["model"], case["query"])
    assert (answer.status, answer.verdict) == (case["status"], case["verdict"])
    expected = [case[field] for field in ("value", "low", "high")]
    assert [answer.value, answer.low, answer.high] == pytest.approx(expected, abs=1e-8)
    assert answer.steps
    if answer.status == "bounded":
        assert answer.sharp
        assert answer.missing


@cases("engine")
def test_truth_lies_within_bounds_that_are_sharp_where_known(case):
    answer = butfor.solve(case["model"], case["query"])
    assert answer.low - 1e-8 <= case["truth"] <= answer.high + 1e-8
    if case["low"] is not None:
        assert answer.sharp
        expected = e106_by_hand() if case["id"] == "e106" else (case["low"], case["high"])
        assert (answer.low, answer.high) == pytest.approx(expected, abs=1e-8)


def e106_by_hand():
    """The file's range, 0.0336 to 0.9608, is sound but not sharp.

    Its ends are reached only by dropping the row `P(c | not b, not a) = 0.049` where `b` is certain
    without `a`. A row holds even if its condition never occurs.
    """
    a, b, c_with_b, c_without_b = 0.150792278873, 0.524253909411, 0.924359769183, 0.467183462318
    row = 0.049043709320
    seen = a * b * c_with_b
    # Without `a`, the cases with c and no c[not b] are at most 1 - row, and those with both, row.
    low = a * b * (c_with_b + c_without_b - 1) / (seen + (1 - a) * (1 - row))
    high = (a * b * c_without_b + (1 - a) * row) / (seen + (1 - a) * row)
    return low, high
