"""Numbers that add up to one, and the states that they are for."""

import pytest

from butfor.read.claims import phrases_of
from butfor.read.rows import Rows
from tests.read.marked import POTS, anchors, ask

CLAYS = """
    {1: 50%} of <pots> are [x.a t1: red], {2: 30%} [x.b t2: white] and {3: 20%} [x.c t3: black].
"""
OVERALL = "probability > What share of <pots> [y t: crack]?"


def numbers(marked):
    return [best for best, *_ in anchors(marked) if best.number]


def written(claim):
    return ", ".join(
        f"{use.role.name.lower()} {'not ' * use.negated}{' '.join(use.phrase)}"
        for use in claim.uses
    )


@pytest.mark.parametrize(
    ("story", "value"),
    [
        (
            """{1: 20%} of <pots> are [x t1: damp].
            Of those, {1: 70%} [y t1: crack]. [x g1:]
            Of the rest, {1: 10%} do. [x !g1:] [y t1:]
            """,
            0.2 * 0.7 + 0.8 * 0.1,
        ),
        (
            """{1: 20%} of <pots> are [x t1: damp].
            <Pots> [y t1 t2: crack] {1: 70%} of the time if [x g1 !g2: damp], else {2: 30%}.
            """,
            0.2 * 0.7 + 0.8 * 0.3,
        ),
        (
            "{1: 30%} of <pots> are [x t1: damp] and [y t1: crack], "
            "{2: 10%} are [x t2: damp] and do not [y !t2: crack], "
            "{3: 15%} are [-x t3: dry] and [y t3: crack], "
            "and {4: 45%} are [-x t4: dry] and do not [y !t4: crack].\n",
            0.3 + 0.15,
        ),
    ],
    ids=["ellipsis", "two rows", "joint table"],
)
def test_a_sum_of_one_may_be_chance(story, value):
    answer = ask(story + OVERALL)
    assert answer.value == pytest.approx(value), answer.reason


def test_numbers_under_other_actions_are_not_one_distribution():
    found = numbers("""
        If we [x do1: glaze] a <pot>, it [y.a t1: cracks] {1: 50%} of the time.
        If we do not [x !do1: glaze] a <pot>, it [y.b t1: warps] {1: 30%} of the time.
        If we do not [x !do1: glaze] a <pot>, it [y.c t1: survives] {1: 20%} of the time.
    """)
    assert [written(each).split(",")[0] for each in found] == ["do glaze", *["do not glaze"] * 2]


def test_a_condition_that_the_tagger_lost_holds_for_the_whole_distribution():
    found = numbers(
        "Of [z g1: old] <pots>, {1: 50%} are [x.a t1: red], {2: 30%} [x.b t2: white] "
        "and {3: 20%} [x.c t3: black]."
    )
    assert list(map(written, found)) == [
        f"given old, target {c}" for c in ("red", "white", "black")
    ]


def test_one_number_may_be_for_each_of_two_states():
    answer = ask("""
        A <pot> is [x.a t1: red] at {1: 60%}, and [x.b t2: white] or [x.c t2: black] {2: 20%}.
        probability > What share of <pots> are not [x.c !t: black]?
    """)
    assert answer.value == pytest.approx(0.6 + 0.2)


def test_a_tail_within_rounding_belongs_to_its_distribution():
    found = numbers("{1: 70%} are [x.a t1: red], {2: 29%} [x.b t2: tan], {3: 1%} [x.c t3: black].")
    assert [each.run for each in found] == [0, 0, 0]


def test_two_numbers_are_a_distribution_only_where_that_is_a_habit():
    pairs = [("a", "red", "blue"), ("b", "tall", "squat"), ("c", "old", "new")]
    lines = [f"{{1: 70%}} are [{v} t1: {on}], {{2: 30%}} [-{v} t2: {off}]." for v, on, off in pairs]
    assert [each.run for each in numbers(lines[0])] == [None, None]
    assert [each.run for each in numbers("\n".join(lines))] == [0, 0, 2, 2, 4, 4]


def test_beside_degrees_an_absence_is_a_state():
    found = numbers("""
        {1: 50%} have no [x !t1: rain], {2: 30%} [x t2: light rain] and {3: 20%} [x t3: heavy rain].
        Without [x !g1: rain], {1: 5%} [y t1: slip].
    """)
    assert [written(found[0]), written(found[3])] == [
        "target none rain",
        "given none rain, target slip",
    ]


def test_a_subject_told_once_heads_every_degree():
    found = numbers(
        "{1: 50%} have [x.a t1: light], {2: 30%} [x.b t2: moderate], {3: 20%} [x.c t3: heavy rain]."
    )
    assert [{*each.uses[0].phrase} for each in found] == [
        {"rain", degree} for degree in ("light", "moderate", "heavy")
    ]


def test_without_degrees_an_absence_is_a_denial():
    found = numbers(CLAYS + "With no [z !g1: rain], {1: 5%} [y t1: crack].")
    assert written(found[-1]) == "given not rain, target crack"


def test_not_avoiding_is_no_absence():
    found = numbers("""
        {1: 50%} [x.a t1: avoid salt], {2: 30%} [x.b t2: low salt], {3: 20%} [x.c t3: high salt].
        Of those who do not [x.a !g1: avoid salt], {1: 5%} [y t1: faint].
    """)
    assert written(found[0]) == "target none salt"
    assert written(found[-1]) == "given not avoid salt, target faint"


def test_a_distribution_favours_one_variable_with_a_state_for_each_number():
    found = anchors("Of [z g1 g2 g3: old] ones, " + CLAYS.strip())
    phrases = phrases_of(found)
    old, red, white, black = (phrases.index((word,)) for word in ("old", "red", "white", "black"))
    cost = Rows([best for best, *_ in found], phrases).cost
    whole = cost([[red], [white], [black]])
    assert whole < cost([[red], [white]]) < cost([[red]])
    assert whole < cost([[red, white], [black]])
    assert whole < cost([[red], [white], [black], [old]])


def test_numbers_that_make_no_distribution_favour_no_join():
    found = anchors(POTS)
    assert Rows([best for best, *_ in found], phrases_of(found)).cost([[0], [1]]) == 0


def test_the_rest_ends_a_list_of_states():
    story = "{1: Half} are [x.a t1: red], {2: 30%} [x.b t2: white] and the rest [x.c: black]."
    first, second = (choices[0].run for choices in anchors(story)[1:])
    assert first == second is not None
