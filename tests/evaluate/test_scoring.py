import random
from itertools import combinations

import pytest

from butfor.evaluate.scoring import Tolerance, score
from butfor.llm.finding import find_answer
from butfor.llm.stated import CONTRADICTORY, UNDETERMINED, Form, StatedAnswer

number, span, option = StatedAnswer.number, StatedAnswer.range, StatedAnswer.option


@pytest.mark.parametrize(
    ("reply", "gold", "correct", "overclaimed"),
    [
        ("0.74", number(0.745), True, None),
        ("0.739", number(0.745), False, None),
        ("-0.745", number(0.745), False, None),
        ("74.5", number(0.745), False, None),
        ("352.7", number(353), True, None),
        ("352", number(353), False, None),
        ("0", number(0.004), False, None),
        ("0.008", number(0.004), False, None),
        ("-0.001", number(0.001), False, None),
        ("0.003", number(-0.003), False, None),
        ("0.0002", number(0.00015), True, None),
        ("0.02", number(0.015), True, None),
        ("0", number(1e-17), True, None),
        ("0", span(0.001, 0.004), False, 1),
        ("0 to 0.5", span(0.001, 0.5), True, 0),
        ("45%", number(45), True, None),
        ("150%", number(1.5), True, None),
        ("110 to 150%", span(1.1, 1.5), True, 0),
        ("0.45%", number(0.45), False, None),
        ("0 to 1", number(0.745), False, None),
        ("0.2 to 0.5", span(0.201, 0.499), True, 0),
        ("0.2 to 0.6", span(0.2, 0.5), False, 0),
        ("0.3", span(0.2, 0.5), False, 1),
        ("0.3", span(0.299, 0.302), True, 0),
        ("undetermined", span(0.2, 0.5), False, 0),
        ("contradictory", CONTRADICTORY, True, 0),
        ("contradictory", UNDETERMINED, False, 0),
        ("0.3", CONTRADICTORY, False, 1),
        ("Not sure", CONTRADICTORY, False, 0),
    ],
)
def test_numbers_and_ranges(reply, gold, correct, overclaimed):
    marks = score(find_answer(reply, Form.NUMBER), gold)
    assert (marks.correct, marks.fields.get("overclaimed")) == (correct, overclaimed)


def test_the_tolerance_can_be_set():
    assert score(number(0.7), number(0.745), Tolerance(0.05)).correct
    assert not score(number(0.744), number(0.745), Tolerance(0, 0)).correct
    assert score(number(0), number(0.004), Tolerance(0.005, 0)).correct


def test_any_rounding_that_keeps_a_figure_and_two_places_is_right():
    rng = random.Random(0)
    for gold in (rng.choice((-1, 1)) * 10 ** rng.uniform(-8, 0) for _ in range(500)):
        rounded = float(f"{gold:.1g}") if abs(gold) < 0.1 else round(gold, 2)
        assert score(number(rounded), number(gold)).correct
        assert not score(number(0), number(gold)).correct


@pytest.mark.parametrize(
    ("answer", "exact", "partial"),
    [(option(2, 0), 1, 1), (option(0), 0, 1), (option(0, 1, 2), 0, 0), (None, 0, 0)],
)
def test_a_partial_score_forgives_a_missed_option_but_no_wrong_one(answer, exact, partial):
    marks = score(answer, option(0, 2), form=Form.CHOICES)
    assert (marks.correct, marks.fields["partial"]) == (exact, partial)


def test_free_text_is_scored_against_its_best_gold():
    gold = StatedAnswer.text("heavy rain", "a blocked drain")
    assert score(StatedAnswer.text("The blocked drain."), gold).correct
    fields = score(StatedAnswer.text("drain was blocked"), gold).fields
    assert fields == pytest.approx({"exact_match": 0, "f1": 4 / 5, "rouge_l": 1 / 3})
    assert score(None, gold).fields == {"exact_match": 0, "f1": 0, "rouge_l": 0}


def test_rouge_agrees_with_trying_every_subsequence():
    rng = random.Random(0)
    for _ in range(50):
        one, other = (rng.choices("wxyz", k=rng.randint(1, 6)) for _ in range(2))
        longest = max(n for n in range(7) if {*combinations(one, n)} & {*combinations(other, n)})
        fields = score(*(StatedAnswer.text(" ".join(each)) for each in (one, other))).fields
        assert fields["rouge_l"] == pytest.approx(2 * longest / (len(one) + len(other)))
