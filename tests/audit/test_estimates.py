"""Each estimate against another route to it: statsmodels, a jackknife, a formula, or the truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from benchmarks.audit_worlds import WORLDS, audit_frame
from butfor.audit import regression
from butfor.audit.findings import Claim
from tests.audit.running import audit, holds, warned

CLAIM = "--treatment t --outcome y"


def logistic(x):
    return 1 / (1 + np.exp(-x))


@pytest.mark.parametrize("name", WORLDS)
def test_planted_effects_are_found(name):
    world = WORLDS[name]
    found = audit_frame(world.table(0, clusters=1500), world.claim).estimates
    for figure, truth in world.truth.items():
        if found[figure].estimate is None:
            assert found[figure].low <= truth <= found[figure].high
        else:
            assert abs(found[figure].estimate - truth) < 3.5 * found[figure].standard_error < 0.2


@pytest.mark.parametrize("name", [name for name in WORLDS if "spurious" not in name])
def test_errors_match_the_jackknife_over_clusters(name):
    world, count = WORLDS[name], 30
    claim = replace(world.claim, interaction=True) if world.claim.mediator else world.claim
    table = world.table(1, count)
    whole = audit_frame(table, claim).estimates
    parts = [audit_frame(table[table.cluster != c], claim).estimates for c in range(count)]
    for figure in whole.keys() - {"bounds"}:
        jackknife = np.std([part[figure].estimate for part in parts]) * np.sqrt(count - 1)
        assert whole[figure].standard_error == approx(jackknife, rel=0.12), figure


def test_standardisation_and_double_robustness_follow_their_formulas():
    world = WORLDS["confounding, by measurements"]
    table = world.table(2)
    chance = smf.logit("t ~ z + w", table).fit(disp=0).predict()
    means = []
    for arm, share in ((0, 1 - chance), (1, chance)):
        expected = smf.ols("y ~ z + w", table[table.t == arm]).fit().predict(table)
        correction = np.average(table.y - expected, weights=(table.t == arm) / share)
        means.append(np.array([expected.mean(), expected.mean() + correction]))
    found = audit_frame(table, world.claim).estimates
    assert [found["standardised"].estimate, found["effect"].estimate] == approx(means[1] - means[0])


def test_large_and_small_logistic_fits_agree(chance, monkeypatch):
    design = np.c_[np.ones(2000), chance.normal(size=(2000, 3))]
    target = chance.random(2000) < logistic(design @ [0.5, 1, -2, 0])
    weights = chance.integers(0, 4, 2000).astype(float)
    small = regression.fit(design, target, weights, logistic=True)
    monkeypatch.setattr(regression, "_MOST_FOR_STATSMODELS", 0)
    large = regression.fit(design, target, weights, logistic=True)
    assert large.coefficients == approx(small.coefficients, abs=1e-3)


@pytest.mark.parametrize("name", [name for name in WORLDS if "spurious" not in name])
@pytest.mark.parametrize("cluster", [None, "cluster"])
def test_counts_equal_repeated_rows(name, cluster, chance):
    table, claim = WORLDS[name].table(3, 20), replace(WORLDS[name].claim, cluster=cluster)
    table["count"] = chance.integers(0, 3, len(table))
    counted = audit_frame(table, replace(claim, weight="count")).estimates
    repeated = audit_frame(table.loc[table.index.repeat(table["count"])], claim).estimates
    for figure, found in counted.items():
        assert (found.low, found.high) == approx((repeated[figure].low, repeated[figure].high))


def test_the_scale_of_sampling_weights_does_not_matter(chance):
    table = WORLDS["confounding, by labels"].table(4).assign(w=lambda t: chance.random(len(t)))
    claim = Claim("t", "y", ("z",), weight="w")
    small, large = (audit_frame(table.assign(w=table.w * k), claim) for k in (1, 1000.5))
    assert small.estimates["effect"].low == approx(large.estimates["effect"].low)
    assert "sampling weights" in small.warnings[-1]


@pytest.mark.parametrize("dose", [False, True])
def test_a_curved_confounder_is_adjusted_for(dose, chance, saved):
    z, w = chance.normal(size=(2, 4000))
    pull = 0.7 * (z**2 - 1) + 0.5 * z * w
    t = pull + chance.normal(size=4000) if dose else 1 * (chance.random(4000) < logistic(pull))
    table = saved(z=z, w=w, t=t, y=t + 2 * z**2 + z * w + chance.normal(size=4000))
    found = audit(table, f"{CLAIM} --confounder z --confounder w")
    assert found["effect"]["estimate"] == approx(1, abs=0.1)
    assert found["naive"]["low"] > 2


def test_many_labels_beside_a_measurement(chance, saved):
    topic, z = chance.integers(0, 30, 6000), chance.normal(size=6000)
    t = 1 * (chance.random(6000) < logistic(np.sin(topic) + z / 2))
    m = t + chance.normal(size=6000)
    y = t + m + 2 * np.sin(topic) + z + chance.normal(size=6000)
    table = saved(topic=[f"topic {n}" for n in topic], z=z, t=t, m=m, y=y)
    adjusted = f"{CLAIM} --confounder topic --confounder z"
    assert audit(table, adjusted)["effect"]["estimate"] == approx(2, abs=0.12)
    found = audit(table, f"{adjusted} --mediator m --interaction")
    assert found["indirect"]["estimate"] == approx(1, abs=0.12)


def test_the_mediation_formula_over_strata(chance, saved):
    z, t, m = chance.integers(0, 2, 3000), chance.integers(0, 2, 3000), chance.integers(0, 2, 3000)
    m += t * chance.integers(0, 2, 3000) * (1 - m) + (chance.random(3000) < 0.2 + 0.3 * z)
    table = pd.DataFrame({"z": z, "t": t, "m": m, "y": t * m * z + m + chance.normal(size=3000)})
    means = table.groupby(["t", "z", "m"]).y.mean()
    shares = table.groupby(["t", "z"]).m.value_counts(normalize=True)
    mix = table.z.value_counts(normalize=True)

    def mean(given, arisen):
        return (means[given] * shares[arisen]).groupby("z").sum() @ mix

    found = audit(saved(**table), f"{CLAIM} --mediator m --confounder z")
    assert found["direct"]["estimate"] == approx(mean(1, 0) - mean(0, 0))
    assert found["indirect"]["estimate"] == approx(mean(1, 1) - mean(1, 0))
    assert found["pure_indirect"]["estimate"] == approx(mean(0, 1) - mean(0, 0))
    held = (means[1] - means[0]).xs(2, level="m") @ mix
    assert found["controlled"]["2"]["estimate"] == approx(held)


def test_an_interaction_with_a_measured_mediator_is_found(chance, saved):
    t = chance.integers(0, 2, 5000)
    m = 1 + 2 * t + chance.normal(size=5000)
    table = saved(t=t, m=m, y=t + m + 0.5 * t * m + chance.normal(size=5000))
    found = audit(table, f"{CLAIM} --mediator m --hold 4")
    assert found["interaction"]
    assert [found[key]["estimate"] for key in ("direct", "indirect")] == approx([1.5, 3], abs=0.15)
    assert found["controlled"]["4"]["estimate"] == approx(3, abs=0.15)
    assert not audit(table, f"{CLAIM} --mediator m --no-interaction")["interaction"]


def test_a_measured_mediator_of_a_binary_outcome(chance, saved):
    z, noise = chance.normal(size=(2, 20_000))
    t = 1 * (chance.random(20_000) < logistic(z))

    def risk(given, arisen):
        return logistic(-1 + given + (arisen + z + noise) + z / 2)

    table = saved(z=z, t=t, m=t + z + noise, y=1 * (chance.random(20_000) < risk(t, t)))
    found = audit(table, f"{CLAIM} --mediator m --confounder z")
    assert found["direct"]["estimate"] == approx(np.mean(risk(1, 0) - risk(0, 0)), abs=0.02)
    assert found["indirect"]["estimate"] == approx(np.mean(risk(1, 1) - risk(1, 0)), abs=0.02)


def test_a_dose_through_a_mediator_is_the_product_of_coefficients(chance, saved):
    t = chance.normal(5, 2, 500)
    m = t / 2 + chance.normal(size=500)
    table = pd.DataFrame({"t": t, "m": m, "y": t + 3 * m + chance.normal(size=500)})
    first, second = (smf.ols(formula, table).fit().params for formula in ("m ~ t", "y ~ t + m"))
    found = audit(saved(**table), f"{CLAIM} --mediator m --no-interaction")
    assert found["indirect"]["estimate"] == approx(first.t * second.m)
    assert found["direct"]["estimate"] == approx(second.t)


def test_an_instrument_gives_the_wald_ratio_and_its_strength(saved):
    table = WORLDS["instrument"].table(5)
    moved = table.groupby("z").mean().diff().iloc[-1]
    found = audit(saved(**table), f"{CLAIM} --instrument z")
    assert found["effect"]["estimate"] == approx(moved.y / moved.t)
    first = smf.ols("t ~ z", table).fit(cov_type="HC1")
    assert found["instrument"]["first_stage_f"] == approx(first.tvalues.z**2, rel=0.01)
    assert "weak" not in str(found)


def test_a_weak_instrument_is_called_weak(chance, saved):
    z, u = chance.normal(size=(2, 500))
    t = 0.02 * z + u + chance.normal(size=500)
    found = audit(saved(z=z, t=t, y=t + u), f"{CLAIM} --instrument z")
    assert found["weak_instrument"] and warned(found, "weak instrument")
    assert found["instrument"]["robust_low"] is None
    assert "too weak" in found["summary"]


def test_an_association_comes_with_bounds_and_the_strength_to_explain_it(saved):
    table = saved("t,y,k\n1,1,40000\n1,0,60000\n0,1,20000\n0,0,80000")
    found = audit(table, f"{CLAIM} --weight k")
    assert "associated" in found["summary"]
    assert (found["bounds"]["low"], found["bounds"]["high"]) == approx((-0.4, 0.6), abs=0.003)
    assert found["sensitivity"]["e_value"] == approx(2 + np.sqrt(2))
    # A common cause that accounts for this share of both gives just the correlation seen.
    share, correlation = found["sensitivity"]["robustness_value"], 0.05 / np.sqrt(0.25 * 0.21)
    assert share / np.sqrt(1 - share) == approx(correlation / np.sqrt(1 - correlation**2))


def test_many_arms_are_each_compared_with_the_baseline(chance, saved):
    z, t = chance.normal(size=6000), chance.integers(0, 3, 6000)
    t = np.where(chance.random(6000) < logistic(z - 1), 2, t)
    table = saved(z=z, t=np.array(list("abc"))[t], y=t**2 + z + chance.normal(size=6000))
    found = audit(table, f"{CLAIM} --confounder z --baseline b")
    effects = {arm: each["estimate"] for arm, each in found["contrasts"].items()}
    assert effects == approx({"a": -1, "c": 3}, abs=0.12)
    assert found["effect"] == found["contrasts"]["c"]
    pair = audit(table, f"{CLAIM} --confounder z --baseline c --treated a")
    assert pair["effect"]["estimate"] == approx(-4, abs=0.12) and "contrasts" not in pair


def test_adjusting_for_the_item_is_the_paired_t_interval(chance, saved):
    scores = chance.normal(size=(40, 1)) * 5 + chance.normal(size=(40, 2))
    table = saved(q=[f"q{n // 2}" for n in range(80)], t=[0, 1] * 40, y=scores.ravel())
    paired = (
        smf.ols("I(b - a) ~ 1", pd.DataFrame(scores, columns=["a", "b"])).fit().conf_int().iloc[0]
    )
    for flag in ("--confounder q", "--cluster q"):
        effect = audit(table, f"{CLAIM} {flag}")["effect"]
        assert [effect["low"], effect["high"]] == approx(list(paired), abs=0.005)


def test_arms_with_no_spread_still_have_an_interval(saved):
    found = audit(saved("t,y,k\na,0,10\nb,1,10"), f"{CLAIM} --weight k")
    assert found["effect"]["high"] == 1 and 0.4 < found["effect"]["low"] < 0.7


def test_noise_about_zero_is_no_reversal(chance):
    def reverses():
        z, t, y = chance.normal(size=(3, 200))
        table = pd.DataFrame({"z": z, "t": t, "y": y + z})
        return audit_frame(table, Claim("t", "y", ("z",))).reversal

    assert sum(reverses() for _ in range(40)) <= 1


def test_ignoring_clusters_gives_too_narrow_an_interval(saved):
    table = saved(**WORLDS["confounding, whole clusters treated"].table(6))
    alone, together = (
        audit(table, f"{CLAIM} {flag}")["effect"] for flag in ("", "--cluster cluster")
    )
    assert together["standard_error"] > 2 * alone["standard_error"]
    assert holds(together, alone["low"])


@pytest.mark.parametrize("dose", [False, True])
def test_numbers_that_only_name_subjects(dose, chance, saved):
    subject = chance.integers(0, 40, 5000)
    ease = chance.normal(size=40)[subject]
    t = ease + chance.normal(size=5000)
    t = t if dose else 1 * (t > ease / 2)
    table = saved(subject=subject, t=t, y=t + 2 * ease + chance.normal(size=5000))
    found = audit(table, f"{CLAIM} --confounder subject")
    assert found["effect"]["estimate"] == approx(1, abs=0.1) and found["naive"]["low"] > 1.4


def test_a_mediator_whose_arms_lie_apart(chance, saved):
    t = chance.integers(0, 2, 200)
    table = saved(t=t, m=50 * t + chance.normal(size=200), y=chance.normal(size=200))
    assert warned(audit(table, f"{CLAIM} --mediator m"), "extrapolation")


def test_very_unequal_counts_do_not_throw_the_propensity_off(saved):
    arms, levels = "caaabcabbaabacbabaabaaacaa", "06101415531005650052451330"
    counts = [(1, 3, 900)[int(size)] for size in "00011112202212211112012200"]
    outcomes = [-0.3, -0.3, 2.0, -0.8, -0.4, -2.0, -1.2, -1.1, -2.3, -0.1, 3.4, -1.4, 0.9]
    outcomes += [0.6, 2.8, 0.5, -0.0, 0.7, -0.1, -1.4, -0.1, 0.3, -1.3, 0.9, 0.0, -0.3]
    path = saved(t=list(arms), z=list(levels), w=counts, y=outcomes)
    overlap = audit(path, f"{CLAIM} --confounder z --weight w")["overlap"]
    assert overlap["highest_chance"] < 0.9999
    assert overlap["effective_treated"] > 1
