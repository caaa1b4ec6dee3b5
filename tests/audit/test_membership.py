"""The comparison of two sets by their scores of membership."""

from statistics import NormalDist

import numpy as np
import pytest

from butfor.audit.membership import Scored, area_under_curve, matched_on_length


def texts(lengths, random):
    return [Scored(str(n), str(n), *random.normal(size=(2, n))) for n in lengths]


def test_the_area_is_the_share_of_pairs_won_with_ties_as_half():
    one, other = np.random.default_rng(0).integers(0, 6, (2, 30))
    won = [(a > b) + (a == b) / 2 for a in one for b in other[:17]]
    assert area_under_curve(one, other[:17]).estimate == pytest.approx(np.mean(won))


def test_sets_that_do_not_overlap_still_have_an_interval():
    area = area_under_curve([5, 6, 7, 8], [1, 2, 3, 4])
    assert area.estimate == area.high == 1 and 0.5 < area.low < 0.8
    assert area_under_curve([2], [1]).low < 0.5


@pytest.mark.parametrize("shift, spread, copies", [(0, 1, 1), (2, 1, 1), (1, 4, 1), (0.5, 1, 5)])
def test_the_interval_covers_the_true_area(shift, spread, copies):
    random, trials = np.random.default_rng(1), 300
    truth = NormalDist().cdf(shift / np.hypot(1, spread))
    families, covered = (np.arange(15).repeat(copies), np.arange(30).repeat(copies)), 0
    for _ in range(trials):
        one, other = random.normal(shift, spread, 15), random.normal(0, 1, 30)
        area = area_under_curve(one.repeat(copies), other.repeat(copies), families)
        covered += area.low <= truth <= area.high
    assert covered / trials > 0.95 - 2.5 * np.sqrt(0.95 * 0.05 / trials)


def test_matching_gives_both_sets_the_same_lengths_and_drops_nothing():
    random = np.random.default_rng(2)
    one, other = matched_on_length(texts([50, 5, 20], random), texts([10, 30, 15], random))
    assert [each.tokens for each in one] == [30, 5, 15]
    assert [each.tokens for each in other] == [5, 30, 15]


def test_a_gap_that_comes_of_length_alone_goes_when_matched():
    random = np.random.default_rng(3)
    short, long = texts(random.integers(10, 20, 80), random), texts(range(100, 200), random)
    for each in (*short, *long):  # As with an llm, a token is easier the more comes before it.
        each.log_probabilities[:10] -= 4

    def area(one, other):
        return area_under_curve(*([each.min_k(20) for each in own] for own in (one, other)))

    matched = area(*matched_on_length(long, short))
    assert area(long, short).low > 0.9 and matched.low < 0.5 < matched.high
