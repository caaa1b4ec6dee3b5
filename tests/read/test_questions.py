"""Every part of a question is in its query, or the question is unread."""

import pytest

from butfor.model.notation import write_query
from tests.read.marked import POTS, ask

# Only damp pots crack, so damp is sufficient as often as they do.
RUSHED = """
    [z cA cB: Rush] affects [x affectsA cB: damp], and both affect [y affectsB: cracking].
    {1: 40%} of <pots> are [z t1: rushed].
    {1: 80%} of [z g1: rushed] <pots> are [x t1: damp].
    {1: 25%} of <pots> not [z !g1: rushed] are [x t1: damp].
    {1: 90%} of [z g1: rushed] <pots> that are [x g1: damp] [y t1: crack].
    {1: 0%} of [z g1: rushed] <pots> that are not [x !g1: damp] [y t1: crack].
    {1: 35%} of <pots> not [z !g1: rushed] that are [x g1: damp] [y t1: crack].
    {1: 0%} of <pots> not [z !g1: rushed] that are not [x !g1: damp] [y t1: crack].
"""
DAMP_TO_CRACK = "[x c: damp] for [y t: cracking]"
RUSH_ON_CRACK = "effect of [z c: rush] on [y t: cracking]"
OFFERED = "\nchoice > (A) it is [x c: damp]\nchoice > (B) it does not [y !c: crack]"
ACTIONS = "\nchoice > (A) make it [x c: damp]\nchoice > (B) stop it being [x !c: damp]"
BELL = """
    The [y rule_anyA: bell rings] exactly when the [x cA: door opens] or the [z cA: timer ends].
    case > The [x g: door opens] and the [z g: timer ends].
"""


@pytest.mark.parametrize(
    ("question", "value"),
    [
        (f"ps > How sufficient is {DAMP_TO_CRACK}?", (0.08 * 0.9 + 0.45 * 0.35) / 0.53),
        (f"ps > Among [z g: rushed] <pots>, how sufficient is {DAMP_TO_CRACK}?", 0.9),
        (f"pns > How necessary and sufficient is {DAMP_TO_CRACK}?", 0.4 * 0.9 + 0.6 * 0.35),
        (f"pns > If [z g: rushed], how necessary and sufficient is {DAMP_TO_CRACK}?", 0.9),
        (f"pn > Among [z g: rushed] <pots>, how necessary is {DAMP_TO_CRACK}?", 1),
        (f"cde > With all kept [x do: damp], what is the {RUSH_ON_CRACK}?", 0.9 - 0.35),
        (f"cde > If we [z do: rush] and keep all [x do: damp], what is the {RUSH_ON_CRACK}?", 0.55),
        (f"nde > What is the direct {RUSH_ON_CRACK}?", 0.25 * (0.9 - 0.35)),
        (f"nde > Given a [z had: rush], what is the direct {RUSH_ON_CRACK}?", 0.25 * 0.55),
        (f"nie > If we [z do: rush], what is the indirect {RUSH_ON_CRACK}?", (0.8 - 0.25) * 0.35),
        (f"att > Among the [z g: rushed], what is the {RUSH_ON_CRACK}?", 0.8 * 0.9 - 0.25 * 0.35),
        ("ate > Among the [z g: rushed], what does [x c: damp] do to [y t: cracking]?", 0.9),
        ("ate > Adjusting for [z via: rush], what does [x c: damp] do to [y t: cracking]?", 0.57),
    ],
)
def test_a_group_or_a_repeated_cause_is_answered(question, value):
    answer = ask(RUSHED + question)
    assert answer.value == pytest.approx(value), answer.reason


def test_a_controlled_effect_within_a_group():
    answer = ask("""
        A <pot> [y rule_allA: cracks] iff it is [x cA: damp], [z cA: thin] and [w cA: old].
        {1: 30%} of <pots> are [w t1: old].
        cde > Of [w g: old] <pots>, all made [z do: thin], does [x c: damp] add [y t: cracks]?
    """)
    assert answer.value == 1


@pytest.mark.parametrize(
    ("question", "ending"),
    [
        (
            "adjusts > Within the [z g: rushed], do we see what [x c: damp] does to [y t: cracks]?",
            "})",
        ),
        ("independent > Fixing [z via: rush], are [x c: damp] and [y t: cracking] unrelated?", ")"),
    ],
)
def test_a_question_on_the_graph_keeps_its_group(question, ending):
    assert write_query(ask(RUSHED + question).reading.query).endswith("rushed" + ending)


@pytest.mark.parametrize(
    "story",
    [
        RUSHED + f"nde > If we make all <pots> [x do: damp], what is the direct {RUSH_ON_CRACK}?",
        RUSHED + f"nie > Had it been [x had: damp], what is the indirect {RUSH_ON_CRACK}?",
        RUSHED + f"ate > Holding [x via: damp] as it is, what is the {RUSH_ON_CRACK}?",
        RUSHED + f"ps > Where we see [y g: cracking], how sufficient is {DAMP_TO_CRACK}?",
        RUSHED + "association > At equal [z via: rush], do the [x c: damp] [y t: crack] more?",
        BELL
        + "but_for > Had no [z !had: timer ended], is [x c: door opens] why a [y t: bell rings]?",
        POTS + "which > Which of these is the worst bet?" + OFFERED,
        POTS + "which below > Which of these comes last?" + OFFERED,
        POTS + "which > Which is most likely to [y t: crack]?" + ACTIONS,
        POTS + "which_action > Which gives the lowest chance of a [y !t: crack]?" + ACTIONS,
        POTS + "which_reason > Which is the least likely reason for a [y t: crack]?" + ACTIONS,
    ],
    ids=range(11),
)
def test_a_part_that_fits_no_query_is_not_dropped(story):
    answer = ask(story)
    assert answer.status == "unread"
    assert answer.reason.startswith("The question was not understood")


@pytest.mark.parametrize(
    ("question", "choice", "value"),
    [
        ("which > Which of these is most likely?" + OFFERED, "it does not crack", 0.8),
        ("which > Which of these is least likely?" + OFFERED, "it is damp", 1 - 0.2),
        ("which below > Which of these is less probable?" + OFFERED, "it is damp", 1 - 0.2),
        ("which_action > Which makes a [y t: crack] likeliest?" + ACTIONS, "make it damp", 0.6),
        (
            "which_action > Which gives the lowest chance of a [y t: crack]?" + ACTIONS,
            "stop it being damp",
            1 - 0.1,
        ),
    ],
)
def test_the_least_likely_option_is_the_one_likeliest_to_fail(question, choice, value):
    answer = ask(POTS + question)
    assert (answer.choice, answer.value) == (choice, pytest.approx(value))


def test_a_choice_of_actions_keeps_an_action_already_taken():
    asked = "which_action > If we [z do: rush] it, which makes a [y t: crack] likeliest?"
    answer = ask(RUSHED + asked + ACTIONS)
    assert (answer.choice, answer.value) == ("make it damp", pytest.approx(0.9))


def test_responsibility_is_compared_with_its_threshold():
    asked = "Is [x c: door opens] over {1 threshold: 60%} responsible that the [y t: bell rings]?"
    answer = ask(f"{BELL}responsibility above > {asked}")
    assert (answer.value, answer.verdict) == (1 / 2, "no")
