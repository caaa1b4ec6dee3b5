import pytest

from butfor.read.numbers import Form, find_figures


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
        ("never", 0, 0),
        ("always", 1, 0),
    ],
)
def test_a_number_is_found_with_its_precision(written, value, slack):
    (figure,) = find_figures(f"It is {written} here.")
    assert figure.number.value == pytest.approx(value)
    assert figure.number.slack == pytest.approx(slack)
    assert figure.form is not Form.PLAIN


def test_a_sample_keeps_its_counts_and_a_rate_does_not():
    sample, rate = find_figures("120 of the 1,400 hens and 3 in 10 ducks")
    assert sample.number.counts == (120, 1400)
    assert rate.number.counts is None


@pytest.mark.parametrize("text", ["n0 and v12", "covid-19", "a half-term trip", "one van"])
def test_names_are_not_numbers(text):
    assert find_figures(text) == []


@pytest.mark.parametrize("text", ["in 2019", "cost 2.50", "1/0", "9" * 400])
def test_other_figures_are_no_shares(text):
    assert all(figure.form is not Form.SHARE for figure in find_figures(text))
