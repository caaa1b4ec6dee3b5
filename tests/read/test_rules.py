"""The logic of a rule, checked against a Python expression in every case that it covers."""

from itertools import product

import pytest

import butfor
from tests.read.marked import POTS, ask

A, B, C = "[a cA: damp]", "[b cA: thick]", "[c cA: old]"
NO_A, NO_B, NO_C = (each.replace("cA", "!cA") for each in (A, B, C))


def read(kind, condition):
    rule = f"A <pot> [y {kind}A: cracks] {condition}."
    return ask(f"{rule}\nprobability > If a <pot> is [a g: damp], does it [y t: crack]?")


RULES = [
    ("rule_all", f"unless it is {NO_A} or {NO_B}", lambda a, b, c: not (a or b)),
    ("rule_any", f"unless it is {NO_A} and {NO_B}", lambda a, b, c: not (a and b)),
    ("rule_all", f"unless it is {NO_A}, {NO_B} and {NO_C}", lambda a, b, c: not (a and b and c)),
    ("rule_any", f"unless it is {NO_A} and not {B}", lambda a, b, c: not (a and not b)),
    ("rule_all", f"except when it is {NO_A} or {NO_B}", lambda a, b, c: not (a or b)),
    ("rule_any", f"exactly when it is not {NO_A} or {NO_B}", lambda a, b, c: not (a or b)),
    ("rule_all", f"iff it is fired without being {NO_A} or {NO_B}", lambda a, b, c: not (a or b)),
    ("rule_all", f"iff it is not {NO_A}, {NO_B} or {NO_C}", lambda a, b, c: not (a or b or c)),
    ("rule_all", f"iff it is not both {NO_A} and {NO_B}", lambda a, b, c: not (a and b)),
    ("rule_all", f"iff it is not {NO_A} or not {NO_B}", lambda a, b, c: not a or not b),
    ("rule_any", f"iff it is not {NO_A} and not {NO_B}", lambda a, b, c: not a and not b),
    ("rule_any", f"iff it is not {NO_A} or is {B}", lambda a, b, c: not a or b),
    ("rule_mixed", f"iff it is {A} and not {NO_B} or {NO_C}", lambda a, b, c: a and not (b or c)),
    ("rule_mixed", f"if it is {A} or {B}, unless it is {NO_C}", lambda a, b, c: (a or b) and not c),
    (
        "rule_all",
        f"if it is {A} unless it is {NO_B} and {NO_C}",
        lambda a, b, c: a and not (b and c),
    ),
    ("rule_any", f"when it is {A}, and also when it is {B}", lambda a, b, c: a or b),
    ("rule_mixed", f"iff it is {A} and either {B} or {C}", lambda a, b, c: a and (b or c)),
    ("rule_mixed", f"iff {A} and at least one of {B} or {C}", lambda a, b, c: a and (b or c)),
    ("rule_mixed", f"iff it is {A} or {B} but not both", lambda a, b, c: a != b),
    ("rule_all", f"iff it is {A} for at least 2 hours, {B} and {C}", lambda *each: all(each)),
    ("rule_all", f"iff it is at least two of {A}, {B} and {C}", lambda *each: sum(each) >= 2),
    ("rule_all", f"iff it is at least one of {A}, {B} and {C}", lambda *each: any(each)),
    ("rule_mixed", f"iff it is exactly two of {A}, {B} and {C}", lambda *each: sum(each) == 2),
    ("rule_mixed", f"iff it is at most 1 of {A}, {B} and {C}", lambda *each: sum(each) <= 1),
    ("rule_mixed", f"when two or more of {A}, {B} and {C} hold", lambda *each: sum(each) >= 2),
    ("rule_mixed", f"when two of the three hold: {A}, {B}, {C}", lambda *each: sum(each) >= 2),
    ("rule_mixed", f"when a majority of {A}, {B} and {C} hold", lambda *each: sum(each) >= 2),
]


@pytest.mark.parametrize(("kind", "condition", "holds"), RULES, ids=[each[1] for each in RULES])
def test_a_rule_has_the_logic_of_its_words(kind, condition, holds):
    model = read(kind, condition).reading.model
    (effect,) = model.mechanisms
    for case in product((False, True), repeat=3):
        states = zip(("damp", "thick", "old"), case, strict=True)
        world = ", ".join(
            "not " * (not on) + name for name, on in states if name in model.variables
        )
        assert butfor.solve(model, f"P({effect} | do({world}))").value == holds(*case), world


@pytest.mark.parametrize(
    "condition",
    [
        f"iff it is {A}, or {B} while {C}",
        f"iff it is {A} and exactly one of {B} or {C}",
        f"iff it is {A} and either {B} or {C}, but not both",
        f"iff it is at least four of {A}, {B} and {C}",
        f"unless at least two of {NO_A}, {NO_B} and {NO_C} hold",
    ],
)
def test_a_rule_whose_logic_is_unclear_is_unread(condition):
    answer = read("rule_mixed", condition)
    assert answer.status == "unread"
    assert "it is not clear" in answer.reason.lower()


def test_free_of_denies_only_the_number_that_it_goes_with():
    answer = ask("""
        {1: 20%} of <lawns> have [x t1: moss].
        A <lawn> is [y t1 t2: lush] in {1: 90%} of years if free of [x !g1 g2: moss], else {2: 55%}.
        probability > What share of <lawns> are [y t: lush]?
    """)
    assert answer.value == pytest.approx(0.8 * 0.9 + 0.2 * 0.55)


@pytest.mark.parametrize(
    ("action", "value"),
    [
        ("we stop the", 0.1),
        ("the potter stopped all", 0.1),
        ("we put a stop to", 0.1),
        ("the potter bans", 0.1),
        ("we do not stop the", 0.6),
        ("we give every bus stop a", 0.6),
    ],
)
def test_preventing_denies_though_the_tagger_missed_it(action, value):
    asked = f"probability > If {action} [x do: damp], what share of <pots> [y t: crack]?"
    assert ask(POTS + asked).value == pytest.approx(value)
