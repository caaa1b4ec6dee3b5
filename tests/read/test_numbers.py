import pytest

from butfor.read.flaws import checked_figures
from butfor.read.numbers import Form, find_figures
from tests.read.marked import POTS, ask


@pytest.mark.parametrize(
    ("written", "value", "slack"),
    [
        ("30%", 0.3, 0.005),
        ("30 %", 0.3, 0.005),
        ("12.5 per cent", 0.125, 0.0005),
        ("12,5%", 0.125, 0.0005),
        ("thirty-five percent", 0.35, 0.005),
        ("100%", 1, 0),
        ("130%", 1.3, 0.005),
        ("-5%", -0.05, 0.005),
        ("0.3", 0.3, 0.005),
        (".125", 0.125, 0.0005),
        ("0,25", 0.25, 0.005),
        ("3 in 10", 0.3, 0),
        ("one in a thousand", 0.001, 0),
        ("1-in-4", 0.25, 0),
        ("four out of five", 0.8, 0),
        ("seven students in ten", 0.7, 0),
        ("18 of every 100", 0.18, 0),
        ("5 per 1,000", 0.005, 0),
        ("1/8", 0.125, 0),
        ("a third", 1 / 3, 0),
        ("an eighth", 0.125, 0),
        ("two-thirds", 2 / 3, 0),
        ("half", 0.5, 0),
        ("¾", 0.75, 0),
        ("12,5 %", 0.125, 0.0005),
        ("1,5 percent", 0.015, 0.0005),
        ("5‰", 0.005, 0.0005),
        ("two and a half percent", 0.025, 0),
        ("2½%", 0.025, 0),
        ("33 1/3%", 1 / 3, 0),
        ("half a percent", 0.005, 0),
        ("half of 1%", 0.005, 0),
        ("a tenth of a percent", 0.001, 0),
        ("Three point five percent", 0.035, 0.0005),
        ("1e-3", 0.001, 0.0005),
        ("one hundred and twenty of 400", 0.3, 0),
        ("two hundred fifty of 1000", 0.25, 0),
        ("3 in two thousand five hundred", 0.0012, 0),
        ("one in a hundred thousand", 1e-5, 0),
        ("1 in 10 000", 0.0001, 0),
        ("1 in 2.5 million", 4e-7, 0),
        ("0.5 per 1,000", 0.0005, 0),
        ("1.5 in 1000", 0.0015, 0),
        ("1/1,000", 0.001, 0),
        ("50:50", 0.5, 0),
        ("never", 0, 0),
        ("always", 1, 0),
    ],
)
def test_a_number_is_found_with_its_precision(written, value, slack):
    (figure,) = checked_figures(f"It is {written} here.")
    assert not figure.flaw
    assert figure.number.value == pytest.approx(value)
    assert figure.number.slack == pytest.approx(slack)
    assert figure.form is not Form.PLAIN


def test_a_sample_keeps_its_counts_and_a_rate_does_not():
    sample, rate = find_figures("120 of the 1,400 hens and 3 in 10 ducks")
    assert sample.number.counts == (120, 1400)
    assert rate.number.counts is None


@pytest.mark.parametrize(
    "text",
    ["n0 and v12", "covid-19", "a half-term trip", "one van", "f\u0131ve percent", "F\u0130VE%"],
)
def test_names_are_not_numbers(text):
    assert find_figures(text) == []


@pytest.mark.parametrize(
    "text", ["in 2019", "cost 2.50", "1/0", "9" * 400, "40 in 2019", "12 cracked in 30 days"]
)
def test_other_figures_are_no_shares(text):
    assert all(figure.form is not Form.SHARE for figure in find_figures(text))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("between 30 and 40% crack", [0.3, 0.4]),
        ("it rises from 1 to 2.5 per cent", [0.01, 0.025]),
        ("it rises from 1 in 10 to 3 in 10", [0.1, 0.3]),
        ("it rises from 5% to 30% of pots", [0.05, 0.3]),
        ("they crack more, 58% to 22%", [0.58, 0.22]),
        ("it is 0.3 in 50 trials", [0.3, 50]),
        ("give him one and nine times in ten he comes", [0.9]),
        ("the 8:15 train is late 5% of the time", [0.05]),
        ("does it add more than 5 percentage points?", [0.05]),
        ("a 50/50 chance", [0.5]),
    ],
)
def test_numbers_side_by_side_keep_their_own_values(text, values):
    figures = checked_figures(text)
    assert [figure.number.value for figure in figures] == pytest.approx(values)
    assert not any(figure.flaw for figure in figures)


@pytest.mark.parametrize(
    "written",
    [
        "30-40%",
        "30%-40%",
        "30 - 40%",
        "30 to 40 percent",
        "30% to 40%",
        "0.2-0.3",
        "two or three percent",
        "1 or 2 in 10",
        "between 1 and 2 in 10",
        "30 ± 5%",
        "1:4",
        "1:20",
        "3 to 1",
        "50/50",
        "1/2%",
        "point five percent",
        "1 in 1.000",
        "1 in 2 500",
        "1 in 1,00,000",
        "1 in 100k",
        "0.5 in 1000",
        "1 in half a million",
        "one in a hundred and twenty thousand",
        "one in a hundred and two",
        "half a dozen",
        "5 x 10^-3",
        "almost never",
        "not always",
    ],
)
def test_a_number_that_could_be_misread_is_flawed(written):
    figures = checked_figures(f"Cracks show in {written} of pots.")
    assert figures
    assert all(figure.flaw for figure in figures)


def test_a_flaw_spoils_only_its_own_figures():
    *slope, share = checked_figures("A slope of 5-15% slides 40% of the time.")
    assert all('"5-15%" is a range' in figure.flaw for figure in slope)
    assert not share.flaw


@pytest.mark.parametrize(
    ("text", "limit"), [("<1%", "<"), ("P(a) >= 0.2", ">"), ("≤ 5%", "<"), ("damp -> 5%", "")]
)
def test_a_sign_before_a_number_makes_it_a_limit(text, limit):
    assert [figure.limit for figure in checked_figures(text)] == [limit]


ASKED = "probability > What share of <pots> [y t: crack]?"


def test_a_flawed_number_makes_the_story_unread_only_as_a_probability():
    answer = ask(POTS.replace("{1: 60%}", "50-{1: 60%}") + ASKED)
    assert answer.status == "unread"
    assert '"50-60%" is a range' in answer.reason
    assert ask(f"Prices rose 3-4%.{POTS}{ASKED}").value == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("written", "low", "high"),
    [("≤{1: 10%}", 0.12, 0.2), ("Between {2 at_least: 5} and {1 at_most: 10%}", 0.16, 0.2)],
)
def test_limits_give_bounds(written, low, high):
    facts = POTS.replace("[x !g1: damp] [y t1: crack]", "[x !g1 !g2: damp] [y t1 t2: crack]")
    answer = ask((facts if "{2" in written else POTS).replace("{1: 10%}", written) + ASKED)
    assert (answer.low, answer.high) == pytest.approx((low, high), abs=1e-6)
