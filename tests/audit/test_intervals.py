"""Intervals and paired tests, against other libraries, enumeration and simulation."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from butfor.audit.intervals import mean_interval, proportion_interval
from butfor.audit.paired import compare, holm


def ends(estimate, tolerance=1e-9):
    return pytest.approx((estimate.low, estimate.high), abs=tolerance)


@pytest.mark.parametrize(("right", "size"), [(0, 1), (0, 20), (7, 20), (20, 20), (499, 500)])
def test_independent_items_get_wilsons_interval(right, size):
    wilson = stats.binomtest(right, size).proportion_ci(method="wilson")
    assert tuple(wilson) == ends(proportion_interval(np.arange(size) < right))


@pytest.mark.parametrize("right", [0, 4, 12])
def test_copies_of_an_item_add_nothing(right):
    scores = np.arange(12) < right
    copied = proportion_interval(np.repeat(scores, 30), np.repeat(np.arange(12), 30))
    single = proportion_interval(scores)
    assert (single.low, single.high) == ends(copied)


def test_one_family_tells_little():
    interval = proportion_interval([1, 0] * 50, ["only"] * 100)
    assert interval.low < 0.1 and interval.high > 0.9
    assert mean_interval([1, 2], "aa").high == np.inf
    assert compare([0] * 100, [1] * 100, ["only"] * 100).p == 1


@pytest.mark.parametrize("clusters", [2, 3, 4, 5, 6, 300])
def test_equal_clusters_give_students_interval_of_their_means(clusters):
    values = np.random.default_rng(0).normal(size=(clusters, 4))
    expected = stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    found = mean_interval(values.ravel(), np.repeat(np.arange(clusters), 4))
    assert tuple(expected) == ends(found, 0.001 * stats.sem(values.mean(axis=1)))


@pytest.mark.parametrize(("families", "truth"), [(5, 0.5), (12, 0.95), (40, 0.7)])
def test_coverage_with_unequal_families(families, truth):
    rng, draws, covered = np.random.default_rng(families), 400, np.zeros(2)
    for _ in range(draws):
        family = np.repeat(np.arange(families), rng.integers(1, 30, families))
        before, after = (
            rng.random(family.size) < rng.beta(3 * mean, 3 * (1 - mean), families)[family]
            for mean in (truth, truth - 0.1)
        )
        share, change = proportion_interval(before, family), compare(before, after, family)
        gap = change.difference
        covered += share.low <= truth <= share.high, gap.low <= -0.1 <= gap.high
    assert covered.min() / draws > 0.95 - 3 * np.sqrt(0.95 * 0.05 / draws)


def test_independent_items_get_mcnemars_exact_test():
    paired = compare([0] * 14 + [1] * 30, [1] * 14 + [0] * 5 + [1] * 25)
    assert (paired.pairs, paired.gained, paired.lost) == (44, 14, 5)
    assert paired.difference.estimate == pytest.approx(9 / 44)
    assert paired.p == pytest.approx(stats.binomtest(14, 19).pvalue)


@pytest.mark.parametrize("divisor", [1, 3, 7])
@pytest.mark.parametrize("seed", range(4))
def test_sign_flips_agree_with_enumeration(seed, divisor):
    sums = np.random.default_rng(seed).integers(-4, 8, 11)
    totals = np.array(list(product((-1, 1), repeat=11))) @ sums
    halves, families = np.repeat(sums / divisor / 2, 2), np.repeat(np.arange(11), 2)
    assert compare(np.zeros_like(halves), halves, families).p == pytest.approx(
        (abs(totals) >= abs(sums.sum())).mean()
    )


@pytest.mark.parametrize("size", [40, 400])
def test_sign_flips_of_any_numbers_agree_with_simulation(size):
    rng = np.random.default_rng(1)
    values = rng.normal(1.5 / np.sqrt(size), 1, size)
    totals = rng.choice((-1, 1), (10_000, size)) @ values
    expected = (abs(totals) >= abs(values.sum())).mean()
    assert compare(np.zeros_like(values), values).p == pytest.approx(expected, abs=0.02)


def test_full_agreement_leaves_an_open_interval():
    paired = compare([1] * 20, [1] * 20)
    assert paired.p == 1
    assert paired.difference.low < -0.1 < 0.1 < paired.difference.high


def test_holm():
    values = [0.04, 0.001, 0.5, 0.012, 0.013, 0.9]
    assert holm(values) == pytest.approx(multipletests(values, method="holm")[1])
