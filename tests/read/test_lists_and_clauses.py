"""Where the order of the words overrules the tagger."""

import pytest

from butfor.read.clauses import whole_clauses
from butfor.read.frames import Mention
from butfor.read.labels import Kind, Role
from butfor.read.lists import paired_off
from tests.read.marked import passages


def conditions(marked):
    """For each number, the conditions of each of its readings."""
    (passage,) = passages(marked)
    return [
        [
            " ".join(
                "not " * part.negated + passage.named[part.mention].phrase[0]
                for part in frame.parts
                if part.role is Role.GIVEN
            )
            for frame in readings
        ]
        for readings in paired_off(passage).values()
        if readings[0].kind is Kind.EQUAL
    ]


SWAPPED = "[x g2: Damp] and [-x g1: dry] <pots> [y t1 t2: crack] at {1: 60%} and {2: 10%}"


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        (SWAPPED + " respectively.", [["damp", "dry"], ["dry", "damp"]]),
        (SWAPPED + ".", [["dry"], ["damp"]]),
        (
            "[x.a g1 g2: Red], [x.b: white] and [x.c g3: black] <pots> [y t1 t2 t3: crack] at "
            "{1: 10%}, {2: 20%} and {3: 40%} respectively.",
            [["red"], ["white", "red"], ["black"]],
        ),
        (
            "If [x g1 g2: damp] and not [z !g2: old], <pots> [y t1 t2: crack] at {1: 60%} and "
            "{2: 10%} respectively.",
            [["damp"], ["not old", "damp not old"]],
        ),
        (
            "If [x g1 g2: damp] and [z g1 g2: old], <pots> [y t1: crack] at {1: 60%} and "
            "[w t2: leak] at {2: 10%} respectively.",
            [["damp old"], ["damp old"]],
        ),
        (
            "[x g2: Damp] and [-x g1: dry] <pots> will then [y t1: crack] and [w t2: leak] at "
            "{1: 60%} and {2: 10%} respectively.",
            [["dry"], ["damp"]],
        ),
    ],
    ids=["overruled", "no such word", "three", "denied", "shared", "two lists fit"],
)
def test_respectively_pairs_numbers_off_in_order(marked, expected):
    assert conditions(marked) == expected


@pytest.mark.parametrize(
    ("sentence", "topic", "state", "expected"),
    [
        ("when the tide is low , the boat sticks # of the time", 2, 4, ["tide is low"]),
        ("if the tide is very low and it rains , # stick", 2, 5, ["tide is very low"]),
        ("when the tide is low or high , the boat sticks # of days", 2, 4, ["tide", "low"]),
        ("when the tide is low , middling or high , # stick", 2, 4, ["tide", "low"]),
        ("in # of days the tide is low , the log says", 5, 7, ["tide", "low"]),
        ("in # of days the tide is low .", 5, None, ["tide is low"]),
        ("at # , the chance of frost is low .", 6, None, ["frost"]),
        ("in # of days the tide is low at dawn .", 5, None, ["tide"]),
    ],
)
def test_a_subject_and_its_one_state_are_one_mention(sentence, topic, state, expected):
    words = sentence.split()
    mentions = [Mention(topic, topic + 1, is_topic=True)]
    mentions += [Mention(state, state + 1)] if state else []
    found = whole_clauses(mentions, words, [words.index("#")])
    assert [" ".join(words[each.start : each.end]) for each in found] == expected
