"""The published estimates of five classic studies."""

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from benchmarks.public_data import public_data
from tests.audit.running import audit, holds, warned

TABLES = public_data("classic_tables")
CARD = ["exper", "expersq", "black", "smsa", "south", "smsa66"] + [
    f"reg66{n}" for n in range(2, 10)
]


def adjusted_means(found):
    return {arm["value"]: arm["adjusted_mean"] for arm in found["arms"]}


def test_kidney_stones():
    found = audit(
        TABLES / "kidney_stones.csv",
        "--treatment treatment --treated open_surgery --outcome success --confounder stone_size "
        "--weight count",
    )
    assert found["naive"]["estimate"] == approx(-0.0457, abs=5e-5)
    assert found["effect"]["estimate"] == approx(0.0537, abs=5e-5)
    assert adjusted_means(found) == approx(
        {"open_surgery": 0.8325, "percutaneous": 0.7789}, abs=5e-5
    )
    assert warned(found, "Simpson")


def test_berkeley():
    claim = "--treatment Gender --outcome Admit --weight Freq"
    found = audit(TABLES / "UCBAdmissions.csv", f"{claim} --confounder Dept")
    assert found["naive"]["estimate"] == approx(1198 / 2691 - 557 / 1835)
    assert adjusted_means(found) == approx({"Male": 0.3873, "Female": 0.4300}, abs=5e-5)
    assert warned(found, "Simpson")
    found = audit(TABLES / "UCBAdmissions.csv", f"{claim} --mediator Dept")
    assert holds(found["direct"], 0) and found["indirect"]["low"] > 0.1


@pytest.mark.parametrize(("name", "difference"), [("nsw_mixtape", 1794.34), ("lalonde", -635.03)])
def test_job_training(name, difference):
    found = audit(TABLES / f"{name}.csv", "--treatment treat --outcome re78")
    assert found["effect"]["estimate"] == approx(difference, abs=0.005)


def test_job_training_with_survey_controls(saved):
    treated = pd.read_csv(TABLES / "nsw_mixtape.csv").query("treat == 1")
    found = audit(
        saved(**treated),
        TABLES / "cps_mixtape.csv",
        "--treatment treat --outcome re78 --confounder age,educ,black,hisp,marr,nodegree,re74,re75",
    )
    assert found["naive"]["estimate"] == approx(-8497.52, abs=0.005)
    assert warned(found, "Overlap is poor")
    assert holds(found["on_treated"], 1794) and found["on_treated"]["low"] > -500


@pytest.mark.parametrize("flag", ["", "--no-interaction"])
def test_jobs_two(flag):
    found = audit(
        TABLES / "jobs.csv",
        "--treatment treat --outcome depress2 --mediator job_seek "
        f"--confounder econ_hard --confounder sex --confounder age {flag}",
    )
    for figure, value in {"indirect": -0.015745, "direct": -0.040265, "effect": -0.056009}.items():
        assert found[figure]["estimate"] == approx(value, abs=1e-6)
        assert holds(found[figure], 0)


def test_card():
    claim = f"--treatment educ --outcome lwage --confounder {','.join(CARD)}"
    found = audit(TABLES / "card.csv", f"{claim} --instrument nearc4")
    assert found["effect"]["estimate"] == approx(0.1315038, abs=1e-7)
    assert found["adjusted"]["estimate"] == approx(0.0746933, abs=1e-7)
    # The published errors assume equal variances, and ours do not.
    assert found["effect"]["standard_error"] == approx(0.05496, rel=0.03)
    assert not found["warnings"]
    line = smf.ols(f"lwage ~ educ + {' + '.join(CARD)}", pd.read_csv(TABLES / "card.csv"))
    effect = audit(TABLES / "card.csv", claim)["effect"]
    assert effect["estimate"] == approx(0.0746933, abs=1e-7)
    assert effect["standard_error"] == approx(line.fit(cov_type="HC0").bse["educ"])
