import pytest

from tests.read.marked import ask

RATES = (
    "The [y t1 t2: scan] has {1 sensitivity: 90%} sensitivity and {2 specificity: 80%} specificity."
)
POSITIVE = "probability > What share of <people> have a [y t: positive scan]?"


def positive(prevalence):
    return pytest.approx(prevalence * 0.9 + (1 - prevalence) * 0.2)


@pytest.mark.parametrize(
    ("share", "state", "prevalence", "row"),
    [
        ("2%", "[x t1: ill]", 0.02, "| ill) = "),
        ("98%", "not [x !t1: ill]", 0.02, "| ill) = "),
        ("60%", "[x t1: ill]", 0.6, "| ill) = "),
        ("98%", "[x t1: healthy]", 0.02, "| not healthy) = "),
    ],
)
def test_the_condition_guessed_for_a_test_is_an_assumption(share, state, prevalence, row):
    answer = ask(f"{{1: {share}}} of <people> are {state}.\n{RATES}\n{POSITIVE}")
    assert answer.value == positive(prevalence)
    assert row in answer.assumptions[0].partition(";")[0]


def test_a_test_may_be_for_the_opposite_of_a_very_common_state():
    answer = ask(f"{{1: 98%}} of <people> are [x t1: sober].\n{RATES}\n{POSITIVE}")
    assert answer.status == "unread"
    assert "sensitivity" in answer.reason


def test_a_rate_may_name_those_without_the_condition():
    answer = ask(f"""
        {{1: 2%}} of <people> are [x t1: ill].
        The [y t1: scan] has {{1 sensitivity: 90%}} sensitivity in [x g1: ill] <people>.
        The [y t1: scan] has {{1 specificity: 80%}} specificity in [-x g1: healthy] <people>.
        {POSITIVE}
    """)
    assert answer.value == positive(0.02)
    assert not any("test is for" in each for each in answer.assumptions)


def test_a_sensitivity_may_be_a_variable():
    answer = ask("""
        {1: 20%} of <children> have [x t1: pollen sensitivity].
        <Children> with [x g1: pollen sensitivity] [y t1: sneeze] on {1: 60%} of days.
        probability > What share have [x t: pollen sensitivity] and [y t: sneeze]?
    """)
    assert answer.value == pytest.approx(0.2 * 0.6)


def test_a_group_larger_than_the_whole_gives_no_share():
    answer = ask("""
        We fired {1 total: 100} <pots>.
        {1: 30 of the 120} [x g1: damp] <pots> [y t1: cracked].
        {1: 10%} of <pots> that were not [x !g1: damp] [y t1: cracked].
        probability > What share of <pots> [y t: cracked]?
    """)
    assert (answer.low, answer.high) == pytest.approx((0.1, 30 / 120))


def test_rules_that_make_no_model_are_unread():
    answer = ask("""
        A <pot> [y rule_allA: cracks] exactly when it is [x cA: damp].
        A <pot> is [x rule_allA: damp] exactly when it [y cA: cracks].
        probability > What share of <pots> [y t: crack]?
    """)
    assert answer.status == "unread"
    assert "cycle" in answer.reason


def test_the_groups_of_many_conditions_are_never_listed():
    conditions = ", ".join(
        f"[{letter} g1: {letter}q{letter}]" for letter in "abcdefghijklmnopqrstuvwx"
    )
    answer = ask(f"""
        {{1: 20%}} of the <pots> that are {conditions} [y t1: crack].
        probability > What share of the <pots> that are [a g: aqa] [y t: crack]?
    """)
    assert len(answer.reading.model.stated[0].probability.given) == 24
