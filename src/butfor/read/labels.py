"""What the tagger can say about a sentence. The order of each list is fixed by the weights."""

from __future__ import annotations

from enum import IntEnum


class Tag(IntEnum):
    """What a word is, whatever the anchor."""

    OUTSIDE = 0
    FIRST = 1
    """The first word of a mention of a variable."""
    EFFECT = 2
    """The first word of a mention that the sentence gives causes for."""
    INSIDE = 3
    UNIT = 4
    """The thing counted: "trees" in "trees that are sprayed"."""


class Role(IntEnum):
    """What a mention is to one anchor."""

    NONE = 0
    TARGET = 1
    GIVEN = 2
    DO = 3
    HAD = 4
    """Supposed, against what really happened."""
    CAUSE = 5
    VERSUS = 6
    """The other side of "rather than" or "more likely than"."""
    THROUGH = 7
    """A mediator, or a variable adjusted for."""
    HIDDEN = 8
    LABEL = 9
    """The name of a way of adjusting, such as "plan A"."""


class Kind(IntEnum):
    """What an anchor states or asks. An anchor is the sentence, a number or an effect."""

    # Of a sentence.
    PLAIN = 0
    CASE = 1
    BELIEF = 2
    TENDENCY = 3
    UNKNOWN = 4
    UNRELATED = 5
    CONFOUNDED = 6
    OPTION = 7
    VAGUE = 8
    # Of a question.
    PROBABILITY = 9
    HOLDS = 10
    SHIFT = 11
    ASSOCIATION = 12
    ATE = 13
    ATT = 14
    NDE = 15
    NIE = 16
    INFLUENCES = 17
    ADJUSTS = 18
    BETTER = 19
    INDEPENDENT = 20
    CAUSE = 21
    PN = 22
    PS = 23
    PNS = 24
    SEVERAL = 25
    OTHER_QUESTION = 26
    # Of a number.
    ASIDE = 27
    EQUAL = 28
    AT_LEAST = 29
    AT_MOST = 30
    THRESHOLD = 31
    TOTAL = 32
    RELATIVE = 33
    ELLIPTIC = 34
    # Of an effect.
    AFFECTS = 35
    ONLY_THROUGH = 36
    NO_EFFECT = 37
    CAUSES_ALL = 38
    CAUSES_ANY = 39
    RULE_ALL = 40
    RULE_ANY = 41
    RULE_MIXED = 42


class Test(IntEnum):
    """What a question wants of its quantity. For other sentences, whether they close the graph."""

    VALUE = 0
    ABOVE = 1
    BELOW = 2
    CERTAIN = 3
    DENIED = 4
    CLOSED = 5


SENTENCE_KINDS = range(Kind.PLAIN, Kind.ASIDE)
QUESTION_KINDS = range(Kind.PROBABILITY, Kind.ASIDE)
NUMBER_KINDS = range(Kind.ASIDE, Kind.AFFECTS)
EFFECT_KINDS = range(Kind.AFFECTS, len(Kind))
