"""A phrase that the tagger marked may name nothing, but a question must not lose a real one."""

import pytest

from butfor.read.labels import Kind
from tests.read.marked import POTS, anchors, ask


def test_a_slip_among_the_conditions_of_a_number_is_dropped():
    story = POTS.replace("[y t1: crack].", "[y t1: crack] on [q g1: average].", 1)
    answer = ask(story + "probability > What share of <pots> [y t: crack]?", {"average": 0.95})
    assert answer.value == pytest.approx(0.2 * 0.6 + 0.8 * 0.1), answer.reason


@pytest.mark.parametrize(
    "asked",
    [
        "probability > Given that a <pot> is [z g: glazed], how likely is it to [y t: crack]?",
        "probability > If every <pot> is [z do: glazed], how likely is one to [y t: crack]?",
        "case > This <pot> is [z g: glazed].\nprobability > How likely is it to [y t: crack]?",
    ],
)
@pytest.mark.parametrize("chance", [0.001, 0.1, 0.25])
def test_a_stranger_in_the_question_is_not_taken_for_a_slip(asked, chance):
    answer = ask(POTS + asked, {"glazed": chance})
    assert answer.status == "unread"


@pytest.mark.parametrize(
    ("marked", "kind", "left"),
    [
        ("[q cA: This] affects [y affectsA: cracking].", Kind.PLAIN, []),
        (
            "[q cA: This] and [x cA: damp] affect [y affectsA: leaks].",
            Kind.AFFECTS,
            ["damp", "leaks"],
        ),
        ("case > Take [q g: this].", Kind.PLAIN, []),
        ("In [q g1: this], {1: 5%} [y t1: crack].", Kind.EQUAL, ["crack"]),
    ],
)
def test_what_is_left_of_a_claim_without_a_slip(marked, kind, left):
    (claim,) = (best.without({("this",)}) for best, *_ in anchors(marked) if best.uses)
    assert (claim.kind, [use.phrase[0] for use in claim.uses]) == (kind, left)
