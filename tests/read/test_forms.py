"""A story for each way of writing that the reader takes, with its answer worked out here."""

import pytest

import butfor
from butfor.read import tagger
from butfor.read.sentences import split_sentences

DAMP = "20% of pots are damp. "
OVERALL = " What share of pots crack?"
TOTAL = 0.2 * 0.6 + 0.8 * 0.1
CLAYS = (
    "50% of pots are made of red clay, 30% of white clay and 20% of black clay. "
    "Pots of red clay crack 10% of the time, pots of white clay 20% of the time, "
    "and pots of black clay 40% of the time. "
)
GRID = (
    "Damp and thickness affect cracking. 20% of pots are damp. Half of the pots are thick."
    "\n\n{}\n\nWhat share of pots crack?"
)
CELLS = [("yes", "yes", "70%"), ("yes", "no", "50%"), ("no", "yes", "20%"), ("no", "no", "10%")]
GRID_TOTAL = 0.2 * (0.7 + 0.5) / 2 + 0.8 * (0.2 + 0.1) / 2


def table(separator, edge=""):
    rows = [("Damp", "Thick", "Share that crack"), *CELLS]
    return "\n".join(edge + separator.join(row) + edge for row in rows)


@pytest.mark.parametrize(
    ("story", "value"),
    [
        (DAMP + "Of those, 60% crack. Of the rest, 10% do." + OVERALL, TOTAL),
        (DAMP + "A pot cracks 60% of the time if it is damp, and 10% otherwise." + OVERALL, TOTAL),
        (DAMP + "Damp and dry pots crack 60% and 10% of the time respectively." + OVERALL, TOTAL),
        (DAMP + "60% of damp pots crack. For dry pots the figure is 10%." + OVERALL, TOTAL),
        (
            "We fired 500 pots, and 100 were damp. Of the damp pots, 60 cracked. "
            "Of the pots that were not damp, 40 cracked. What share of cracked pots were damp?",
            60 / 100,
        ),
        (
            "2% of pots are cracked. The ring test has 90% sensitivity and 80% specificity. "
            "A pot tests positive. What is the probability that it is cracked?",
            0.02 * 0.9 / (0.02 * 0.9 + 0.98 * 0.2),
        ),
        (CLAYS + "What share of pots crack?", 0.05 + 0.06 + 0.08),
        (CLAYS + "A pot has cracked. How likely is it to be made of black clay?", 0.08 / 0.19),
        (GRID.format(table(" | ", "|")), GRID_TOTAL),
        (GRID.format(table("\t")), GRID_TOTAL),
        (GRID.format(table(",").replace("\n", "\r\n")), GRID_TOTAL),
        (
            "- damp: 20% of pots\n- 60% of damp pots crack\n- 10% of dry pots crack\n\n" + OVERALL,
            TOTAL,
        ),
        (
            "A pot cracks exactly when it is damp and either thick or old. 20% of pots are damp. "
            "50% of pots are thick. 10% of pots are old. These are independent." + OVERALL,
            0.2 * (1 - 0.5 * 0.9),
        ),
        (
            DAMP
            + "60% of damp pots crack. 10% of pots that are not damp crack. For this question, "
            "replace the figure given above and assume that 50% of pots are damp." + OVERALL,
            0.5 * 0.6 + 0.5 * 0.1,
        ),
    ],
    ids=range(14),
)
def test_ways_of_writing(story, value):
    answer = butfor.ask(story)
    assert answer.value == pytest.approx(value), answer.reason


CONFOUNDED = (
    "Being rushed affects both damp and cracking, and damp affects cracking. "
    "Half of the pots are rushed. "
    "80% of rushed pots are damp, and 20% of pots that are not rushed are damp. "
    "Rushed pots crack 70% of the time if damp and 50% of the time if not damp. "
    "Pots that are not rushed crack 30% of the time if damp and 10% of the time if not damp. "
)


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Among pots that are damp, what share crack?", 0.8 * 0.7 + 0.2 * 0.3),
        ("We notice that a pot is damp. How likely is it to crack?", 0.8 * 0.7 + 0.2 * 0.3),
        ("If we made every pot damp, what share would crack?", 0.5 * 0.7 + 0.5 * 0.3),
        ("Suppose we force all pots to be damp. How likely is a pot to crack?", 0.5),
    ],
)
def test_seeing_is_not_doing(question, value):
    assert butfor.ask(CONFOUNDED + question).value == pytest.approx(value)


def test_an_actual_cause_need_not_be_a_but_for_cause():
    story = (
        "The bell rings exactly when the door opens or the timer ends. "
        "The door opened, the timer ended and the bell rang. "
    )
    assert butfor.ask(story + "Did the door opening cause the bell to ring?").verdict == "yes"
    asked = "Was the door opening a but-for cause of the bell ringing?"
    assert butfor.ask(story + asked).verdict == "no"


def test_a_choice_names_its_option():
    offered = "Which of these is most likely?\n(A) the pot is damp\n(B) the pot does not crack"
    answer = butfor.ask(DAMP + "60% of damp pots crack. 10% of dry pots crack. " + offered)
    assert (answer.choice, answer.value) == ("the pot does not crack", pytest.approx(1 - TOTAL))


def test_each_cell_of_a_table_points_to_its_row():
    story = "Rates (%):\nClay   Damp   Dry\nred    60     10\nwhite  30     5\nThat is all."
    cells = [each for each in split_sentences(story) if each.text != each.span.text]
    assert [each.text for each in cells[:2]] == [
        "| Clay : red | Damp = 60%",
        "| Clay : red | Dry = 10%",
    ]
    assert [each.span.text.split()[0] for each in cells] == ["red", "red", "white", "white"]
    assert all(story[each.span.start : each.span.end] == each.span.text for each in cells)


def test_a_second_question_does_not_read_the_story_again(monkeypatch):
    story = CONFOUNDED + "The pottery opened in 1950. " * 10 + "10% of the shelves are new. "
    butfor.ask(story + "What share of pots crack?")
    read = []
    real = tagger.decode
    monkeypatch.setattr(tagger, "decode", lambda *given: read.append(given) or real(*given))
    assert butfor.ask(story + "What fraction of the pots are damp?").value == pytest.approx(0.5)
    assert len(read) == 1
