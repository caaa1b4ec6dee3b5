import pytest

from tests.read.marked import POTS, ask

TWO_SHARES = """
    {1: 20%} of <pots> are [x t1: damp].
    {1: 30%} of <pots> are [z t1: blue].
    probability > What share of <pots> are [x t: damp] and [z t: blue]?
"""
ONE_HIDDEN = (
    POTS
    + """
    [x cA: Damp] affects [y affectsA: cracking].
    {1: 30%} of <pots> are [z t1: blue].
    confounded > A hidden factor affects both [x t: damp] and being [z t: blue].
    probability > If we make all <pots> [x do: damp], what share [y t: crack]?
"""
)


@pytest.mark.parametrize(
    "remark",
    [
        "These are independent.",
        "The two arise independently.",
        "unrelated > Being [x t: damp] is unrelated to being [z t: blue].",
        "unrelated > Being [z t: blue] is independent of all else.",
        "Being [z cA: blue] has no effect on [x no_effectA: damp].",
        "plain closed > There are no other links.",
    ],
)
def test_variables_may_be_called_independent(remark):
    assert ask(TWO_SHARES + remark).value == pytest.approx(0.2 * 0.3)


@pytest.mark.parametrize(
    "remark",
    [
        "An independent lab checked the <pots>.",
        "These are not independent.",
        "unrelated > Being [x t: damp] is not independent of being [z t: blue].",
        "unrelated > Being [x t: damp] is independent of being [w t: tall].",
        "The [v cA: moon] has no effect on [w no_effectA: sales].",
    ],
)
def test_other_talk_of_independence_is_no_ground_for_it(remark):
    assert "Nothing was found on how" in ask(TWO_SHARES + remark).reason


def test_a_second_hidden_cause_is_not_passed_over():
    answer = ask(ONE_HIDDEN + "Something unmeasured lies behind both damp and cracking.")
    assert "hidden cause" in answer.reason


def test_a_hidden_cause_may_be_spoken_of_twice():
    answer = ask(ONE_HIDDEN + "That factor behind damp is unmeasured.")
    assert answer.value == pytest.approx(0.6)


def test_a_hidden_cause_of_both_needs_no_names_where_there_are_two():
    asked = "probability > If all were made [x do: damp], what share would [y t: crack]?"
    answer = ask(f"{POTS}Something that nobody measured lies behind both.\n{asked}")
    assert (answer.low, answer.high) == pytest.approx((0.2 * 0.6, 0.2 * 0.6 + 0.8))
    assert not answer.reading.set_aside
