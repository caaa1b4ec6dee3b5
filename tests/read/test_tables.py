import pytest

from butfor.read.sentences import split_sentences
from butfor.read.story import answer_story


def piped(rows):
    return "\n".join(f"| {row.replace(',', ' | ')} |" for row in rows.split(";"))


def cells(story):
    sentences = list(split_sentences(story))
    assert not any(each.flaw for each in sentences)
    return [each.text.removeprefix("| ") for each in sentences if each.text != each.span.text]


@pytest.mark.parametrize(
    ("caption", "rows", "numbers"),
    [
        ("", "Offer,Buy;10% off,0.6;none,0.2", "0.6;0.2"),
        ("", "Shop,10% off,Full price;old,0.6,0.2", "0.6;0.2"),
        ("", "Clay,Crack (%);red,0.6;white,20", "0.6%;20%"),
        ("", "% cracked,Damp,Dry;red,60,0.5", "60%;0.5%"),
        ("", "Outcome,Damp,Dry;Cracked (%),60,10", "60%;10%"),
        ("", "Clay,Cracks per 1000;red,0.5;white,12", "0.5 per 1000;12 per 1000"),
        ("", "Clay,Cracked n (%);red,12 (30);white,6 (10%)", "12;6"),
        ("", "Clay,Damp,Dry;red,30%,<1%;white,about 20%,5%", "30%;<1%;about 20%;5%"),
        ("", "Clay,Damp,Dry;red,1,0.2;white,0,0.1", "1;0.2;0;0.1"),
        ("Percentage that crack:", "Clay,Damp,Dry;red,60,0.5", "60%;0.5%"),
        ("Results (%)", "Clay,N,Cracked;red,80,25", "80;25%"),
        ("Results (%)", "Clay,Pots,Cracked;red,180,25;white,20,5", "180;25%;20;5%"),
        ("Results (%)", "Clay,Pots,Cracked;red,80,25%", "80;25%"),
        ("Thirty percent are damp.", "Clay,Cracked,Whole;red,8,25", "8;25"),
    ],
)
def test_a_number_has_the_unit_of_its_own_column(caption, rows, numbers):
    found = cells(f"{caption}\n{piped(rows)}")
    assert [text.rpartition(" = ")[2] for text in found] == numbers.split(";")


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("Damp,Thick,Crack;yes,yes,30%;yes,no,5%", "Damp , not Thick | Crack = 5%"),
        ("Damp,Thick,Crack;1,1,0.3;0,0,0.1", "not Damp , not Thick | Crack = 0.1"),
        ("Dose,Recover;10,30%;20,60%", "Dose : 20 | Recover = 60%"),
        ("Sex,Dose,Recover;men,10,30%;men,20,60%", "Sex : men , Dose : 20 | Recover = 60%"),
        ("Children,Move;0,30%;1-2,20%;3+,5%", "Children : 3+ | Move = 5%"),
        ("Clay,2019,2020;red,30%,40%", "Clay : red | 2020 = 40%"),
        ("Clay,Damp,Crack;red,yes,30%;,no,5%", "Clay : red , not Damp | Crack = 5%"),
        ("Clay,Crack;red,30%;white,unknown;black,10%", "Clay : black | Crack = 10%"),
        ("Clay,Crack;red,n/a;black,10%", "Clay : black | Crack = 10%"),
        ("Clay,Crack;red,30%;white,never", "Clay : white | Crack = never"),
        ("Clay,Crack;red,30%;Glaze,Crack;matt,5%", "Glaze : matt | Crack = 5%"),
        ("damp,30%;dry,5%", "dry |  = 5%"),
    ],
)
def test_a_number_keeps_its_labels_and_its_heading(rows, last):
    assert cells(piped(rows))[-1] == last


def test_a_blank_line_parts_two_tables():
    story = piped("Clay,Crack;red,30%") + "\n\n" + piped("Glaze,Chip;matt,5%")
    assert cells(story) == ["Clay : red | Crack = 30%", "Glaze : matt | Chip = 5%"]


def test_prose_with_commas_is_no_part_of_a_table():
    story = "First, the rates.\nClay,Crack\nred,30%\nwhite,5%\nGiven red, will it crack?"
    assert cells(story) == ["Clay : red | Crack = 30%", "Clay : white | Crack = 5%"]
    assert [*split_sentences(story)][-1].text == "Given red, will it crack?"


@pytest.mark.parametrize(
    ("caption", "first"),
    [
        ("", "The probability of Damp is 0.7."),
        ("Damp affects cracking.", "The probability of Damp is 0.7."),
        ("The share of pots by dampness:", "The probability of Damp is 0.7."),
        ("Chance that a pot cracks:", "Damp | Probability = 0.7"),
        ("Cracking", "Damp | Probability = 0.7"),
    ],
)
def test_shares_divide_the_whole_unless_the_caption_names_an_outcome(caption, first):
    assert cells(f"{caption}\n{piped('Damp,Probability;yes,0.7;no,0.3')}")[0] == first


@pytest.mark.parametrize(
    ("caption", "rows", "cause"),
    [
        ("Results (%)", "Clay,Pots,Cracked;red,80,25;white,20,5", '"Pots" holds counts'),
        ("", "Clay,Percentage;red,0.3;white,0.1", "in per cent"),
        ("", "Clay,Crack;red,30%;white,rarely;black,10%", '"rarely"'),
        ("", "Clay,Damp,Crack;red,yes,30%;no,5%", "equally many cells"),
        ("", "red,30%,10%;white,20%,5%", "heading"),
    ],
)
def test_a_table_that_could_be_misread_is_unread(caption, rows, cause):
    answer = answer_story(f"{caption}\n{piped(rows)}\nWhat is the share that crack?")
    assert answer.status == "unread"
    (remark,) = answer.reading.unread
    assert cause in remark.reason
    assert remark.span.text.startswith("|")


def test_a_question_above_a_table_is_no_caption():
    story = f"What percentage crack?\n{piped('Clay,Cracked,Whole;red,8,25')}"
    assert cells(story) == ["Clay : red | Cracked = 8", "Clay : red | Whole = 25"]
