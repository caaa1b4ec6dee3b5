"""Signs that the words settle, here marked wrongly as a tagger might have them."""

import pytest

from tests.read.marked import POTS, anchors, ask

OVERALL = "probability > What share [y t: crack]?"
FACTS = "{1: 20%} of <pots> are [x t1: damp].\n{1: 60%} of [x g1: damp] <pots> [y t1: crack].\n"


@pytest.mark.parametrize(
    "row",
    [
        "With no [x g1: damp], {1: 10%} [y t1: crack].",
        "In the absence of [x g1: damp], {1: 10%} [y t1: crack].",
        "If [x g1: there is no damp], {1: 10%} [y t1: crack].",
        "If [x g1: nothing is damp], {1: 10%} [y t1: crack].",
        "Of the rest, {1: 90%} don't [y t1: crack]. [x !g1:]",
        "Others have a {1: 90%} chance of not [y t1 !t2: cracking], {2: 10%} of it. [x !g1 !g2:]",
    ],
)
def test_a_written_denial_counts(row):
    assert ask(f"{FACTS}{row}\n{OVERALL}").value == pytest.approx(0.2 * 0.6 + 0.8 * 0.1)


def test_a_denial_that_stands_alone_does_not_reach_the_outcome():
    story = """
        {1: 20%} of <pots> have [x t1: damp].
        {1: 60%} of those with [x g1 !g2: damp] and {2: 10%} of those without [y t1 t2: crack].
    """
    assert ask(story + OVERALL).value == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("sentence", "denied"),
    [
        ("case > It went without [z !g: glaze] and [y g: cracked].", [True, False]),
        ("case > It went without [z !g: glaze] or [x g: damp].", [True, True]),
        ("Without [z !g1: glaze] and [x g1: damp], {1: 5%} [y t1: crack].", [True, True, False]),
        ("case > [x !g: Damp] is true and [y g: cracking] is false.", [False, True]),
        ("case > It [-y g: escaped cracking].", [True]),
    ],
)
def test_how_far_a_denial_reaches(sentence, denied):
    claim, *_ = anchors(POTS + sentence)[-1]
    assert [use.negated for use in claim.uses] == denied


def test_a_supposition_before_a_number_is_its_condition():
    story = f"""{FACTS}
        case > Suppose that a <pot> is not [x !g: damp].
        It then [y t1: cracks] {{1: 10%}} of the time.
        {OVERALL}
    """
    assert ask(story).value == pytest.approx(0.2)


def test_shares_of_a_whole_are_no_conditions():
    story = """
        {1: 20%} of <pots> [q t1 t2 t3: are made] in [x.a t1: spring], {2: 30%} in [x.b g2: summer] and {3: 50%} in [x.c g3: autumn].
        probability > What share are from [x.b t: summer]?
    """  # noqa: E501
    assert ask(story).value == pytest.approx(0.3)


@pytest.mark.parametrize(("first", "last", "effect"), [("dry", "wet", 0.5), ("wet", "dry", -0.5)])
def test_a_bare_name_stands_for_the_state_told_last(first, last, effect):
    rows = {
        "dry": "In the [-x g1: dry season], {1: 10%} [y t1: crack].",
        "wet": "In the [x g1: wet season], {1: 60%} [y t1: crack].",
    }
    asked = "ate > What does the [x c: season] do to [y t: cracking]?"
    assert ask("\n".join((rows[first], rows[last], asked))).value == pytest.approx(effect)


@pytest.mark.parametrize(
    "row",
    [
        "{1: 10%} of the <pots> that aren't [x !g1: damp] [y !t1: crack].",
        "All but {1: 90%} of the others [y t1: crack]. [x !g1:]",
    ],
)
def test_an_outcome_takes_only_its_own_denial(row):
    assert ask(f"{FACTS}{row}\n{OVERALL}").value == pytest.approx(0.2)


def test_a_multiple_does_not_pass_for_a_missing_number():
    answer = ask(f"{FACTS}That is six times the rate for the others.\n{OVERALL}")
    assert "compares chances" in answer.reason


def test_a_number_parts_a_condition_from_its_outcome():
    story = f"{FACTS}A [-x t1: dry] <pot> {{1: always}} [y t1: cracks].\n{OVERALL}"
    assert ask(story).value == pytest.approx(0.2 * 0.6 + 0.8)


def test_a_later_denial_leaves_a_link_alone():
    told = "[x cA: Damp] makes <pots> [y no_effectA: crack], and not the other way round."
    asked = "probability > If all were made [x do: damp], what share would [y t: crack]?"
    assert ask(f"{POTS}{told}\n{asked}").value == pytest.approx(0.6)


def test_a_condition_that_passed_for_the_thing_counted_is_found():
    story = POTS.replace("[x g1: damp] <pots>", "the damp")
    (claim, *rivals), *_ = (each for each in anchors(story) if each[0].written == "60%")
    assert [use.phrase for use in claim.uses] == [("crack",)]
    assert [use.phrase for use in rivals[-1].uses] == [("crack",), ("damp",)]
