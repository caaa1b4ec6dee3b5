"""Named sums of many terms, against the binomial law and against listing every case."""

from itertools import product
from math import comb, prod

import pytest

import butfor
from butfor.engine.continuous import paths
from butfor.errors import LimitError

CHANCES = {"a": 0.2, "b": 0.5, "c": 0.7, "d": 0.4}
SMALL = "\n".join(f"P({name}) = {chance}" for name, chance in CHANCES.items())
SMALL += "\npart = 0.1*a + 0.2*b\ntotal = part + (0.3 if c else 0) - 0.1*d\ny = total >= 0.3"


def tenths(a, b, c, d):
    return a + 2 * b + 3 * c - d


def mean(value, given=lambda *_: True):
    cases = [case for case in product((0, 1), repeat=4) if given(*case)]
    weights = [
        prod(p if on else 1 - p for on, p in zip(case, CHANCES.values(), strict=True))
        for case in cases
    ]
    return sum(w * value(*case) for w, case in zip(weights, cases, strict=True)) / sum(weights)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("P(y)", mean(lambda *case: tenths(*case) >= 3)),
        ("P(a | total = 0.3)", mean(lambda a, *_: a, lambda *case: tenths(*case) == 3)),
        ("E(total | y)", mean(tenths, lambda *case: tenths(*case) >= 3) / 10),
        ("P(y | do(part = 0.1))", mean(lambda a, b, c, d: tenths(1, 0, c, d) >= 3)),
        ("P(total > 0.2 | do(not c))", mean(lambda a, b, c, d: tenths(a, b, 0, d) > 2)),
        (
            "pn(b, total > 0.3)",
            mean(
                lambda a, b, c, d: tenths(a, 0, c, d) <= 3,
                lambda a, b, c, d: b and tenths(a, b, c, d) > 3,
            ),
        ),
        (
            "nie(b, y, part)",
            mean(lambda a, b, c, d: (tenths(a, 1, c, d) >= 3) - (tenths(a, 0, c, d) >= 3)),
        ),
    ],
)
def test_sums_of_sums_agree_with_listing_every_case(query, expected):
    answer = butfor.solve(SMALL, query)
    assert (answer.status, answer.value) == ("exact", pytest.approx(expected))
    assert answer.steps


def vote(known=41, noise=""):
    voters = [f"v{number}" for number in range(41)]
    lines = [f"P({voter}) = 0.4" for voter in voters[:known]]
    return "\n".join([*lines, f"votes = {' + '.join(voters)}{noise}", "wins = votes >= 21"])


def at_least(count, among):
    return sum(comb(among, k) * 0.4**k * 0.6 ** (among - k) for k in range(count, among + 1))


@pytest.fixture
def no_paths(monkeypatch):
    monkeypatch.setattr(paths._Path, "_state", lambda *_: pytest.fail("cases were listed"))


def test_a_large_vote_is_exact_without_listing_cases(no_paths):
    assert butfor.solve(vote(), "P(wins | do(v0))").value == pytest.approx(at_least(20, 40))
    assert butfor.solve(vote(), "P(v0 | votes = 10)").value == pytest.approx(10 / 41)


def test_an_unknown_voter_gives_sharp_bounds(no_paths):
    answer = butfor.solve(vote(known=40), "P(wins)")
    assert (answer.low, answer.high) == pytest.approx((at_least(21, 40), at_least(20, 40)))
    assert (answer.sharp, answer.missing) == (True, "P(v40)")


def test_a_large_sum_with_noise_is_simulated_or_refused_at_once(no_paths):
    noise = " + normal(0, 0.01)"
    answer = butfor.solve(vote(noise=noise), "P(votes > 20.5)")
    assert abs(answer.value - at_least(21, 41)) < 4 * answer.standard_error
    with pytest.raises(LimitError, match="v40 is incomplete"):
        butfor.solve(vote(known=40, noise=noise), "P(wins)")


def test_a_clash_names_the_lines_as_they_were_written():
    lines = ["P(a) = 0.9", "total = a + b", "y = total >= 1", "P(y) = 0.2"]
    answer = butfor.solve("\n".join(lines), "P(b)")
    assert set(str(butfor.Model(answer.clash)).split("\n")) == set(lines)
