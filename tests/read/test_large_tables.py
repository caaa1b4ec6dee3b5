"""Rows that the tagger misread are read again from their words, or else left out."""

from itertools import product

import pytest

from butfor.model.reading import Span
from butfor.read.claims import Claim, Use
from butfor.read.labels import Kind, Role
from butfor.read.places import Place
from butfor.read.recognition import recognise
from butfor.read.rereading import reread
from tests.read.marked import ask

CAUSES = {"x": "damp", "z": "thick", "w": "old"}
CASES = list(product((True, False), repeat=3))
PLACES = {(word,): Place(at, 0, 2) for at, word in enumerate(("crack", "damp", "thick", "old"))}
PLACES["damp", "thick"] = Place(4, 0, 2)


def row(text, *conditions, role=Role.GIVEN):
    uses = [Use((*c.removeprefix("not ").split(),), role, c.startswith("not ")) for c in conditions]
    return Claim(Span(0, 0, text), Kind.EQUAL, uses=(*uses, Use(("crack",), Role.TARGET, False)))


def given(claim):
    return ["not " * use.negated + " ".join(use.phrase) for use in claim.playing(Role.GIVEN)]


TABLE = [
    row(f"If {one} and {other}, 5% crack.", one, other)
    for one, other in product(("damp", "not damp"), ("thick", "not thick"))
]


@pytest.mark.parametrize(
    ("odd", "expected"),
    [
        (row("If damp and not thick, 9% crack.", "damp"), ["damp", "not thick"]),
        (row("If not damp and thick, 9% crack.", "damp thick"), ["not damp", "thick"]),
        (row("In that case 9% crack."), ["not damp", "not thick"]),
        (row("Overall, 9% crack."), []),
        (row("If damp, 9% crack.", "damp"), ["damp"]),
        (row("If damp and non-thick, 9% crack.", "damp"), ["damp"]),
        (row("If damp and thick is false, 9% crack.", "damp"), ["damp"]),
        (row("If made damp and thick, 9% crack.", "damp", "thick", role=Role.DO), []),
    ],
    ids=lambda each: each.span.text if isinstance(each, Claim) else "",
)
def test_an_odd_row_takes_only_the_conditions_that_its_words_give(odd, expected):
    *others, last = reread([*TABLE, odd], PLACES)
    assert given(last) == expected
    assert others == TABLE


def test_rows_with_no_conditions_in_common_are_left_alone():
    states = [denial + word for word in CAUSES.values() for denial in ("", "not ")]
    rows = [row(f"If {state}, 5% crack.", state) for state in states]
    assert list(map(given, reread(rows, PLACES))) == [[state] for state in states]


def chance(case):
    return 11 + 7 * CASES.index(case)


def sentence(effect, case):
    damp, thick, old = (
        f"[{letter} g1: {word}]" if on else f"not [{letter} !g1: {word}]"
        for (letter, word), on in zip(CAUSES.items(), case, strict=True)
    )
    return f"If {damp}, {thick} and {old}, {{1: {chance(case)}%}} of the <pots> {effect}."


def long_story(right, misread, asked):
    """Two full tables, with the marks of one row of the second spoilt."""
    rows = [sentence(e, case) for e in ("[y t1: crack]", "[u t1: leak]") for case in CASES]
    assert right in rows[8]
    rows[8] = rows[8].replace(right, misread)
    priors = [f"{{1: 40%}} of <pots> are [{letter} t1: {word}]." for letter, word in CAUSES.items()]
    seen = "[x g: damp], [z g: thick] and [w g: old]"
    return "\n".join([*priors, *rows, f"probability > What share of the {seen} <pots> {asked}?"])


def test_a_long_story_gets_a_lost_condition_back():
    answer = ask(long_story("[z g1: thick]", "thick", "[u t: leak]"))
    assert answer.value == pytest.approx(chance((True, True, True)) / 100), answer.reason


@pytest.mark.parametrize(
    ("right", "misread", "reason"),
    [
        ("[z g1: thick]", "stout", "its conditions are not those of the rest of its table"),
        ("[z g1: thick]", "[z !g1: thick]", "its row seems to be given twice"),
    ],
)
def test_a_misread_row_is_left_out_only_if_the_answer_does_not_need_it(right, misread, reason):
    answer = ask(long_story(right, misread, "[y t: crack]"))
    assert answer.value == pytest.approx(chance((True, True, True)) / 100), answer.reason
    assert any(reason in each.reason for each in answer.reading.set_aside)
    needed = ask(long_story(right, misread, "[u t: leak]"))
    assert needed.status == "unread"
    assert reason in needed.reason.lower()


GRADES = [(name, "heat", grade) for name in ("kiln", "yard") for grade in ("low", "fair", "high")]


@pytest.mark.parametrize(
    ("text", "tagged", "expected"),
    [
        ("The heat of the kiln is now high.", ["kiln", "heat"], ["kiln heat high"]),
        ("The heat in the yard is fair.", ["kiln heat fair"], ["yard heat fair"]),
        ("The heat is high.", ["heat"], ["heat"]),
        ("The heat of the kiln is not high.", ["kiln"], ["kiln"]),
    ],
)
def test_an_observation_is_looked_up_only_if_it_names_one_state(text, tagged, expected):
    places = {phrase: Place(at // 3, at % 3, 3) for at, phrase in enumerate(GRADES)}
    places |= {("kiln",): Place(7, 0, 2), ("heat",): Place(8, 0, 2)}
    rows = [Claim(Span(0, 0, ""), Kind.EQUAL, uses=(Use(e, Role.TARGET, False),)) for e in GRADES]
    uses = tuple(Use(tuple(each.split()), Role.GIVEN, False) for each in tagged)
    *_, seen = recognise([*rows, Claim(Span(0, 0, text), Kind.CASE, uses=uses)], places)
    assert given(seen) == expected
