"""What the tagger can say about a sentence. The order of each list is fixed by the weights."""

from __future__ import annotations

from enum import IntEnum, auto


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
    TOPIC = 5
    """The first word of a subject that its states stand apart from: "the sky is grey or blue"."""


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
    CASE = auto()
    BELIEF = auto()
    TENDENCY = auto()
    UNKNOWN = auto()
    UNRELATED = auto()
    CONFOUNDED = auto()
    OPTION = auto()
    VAGUE = auto()
    SUPPOSE = auto()
    """Its numbers replace those that the story gave."""
    CHOICE = auto()
    """One of the answers that a "which" question offers."""
    # Of a question.
    PROBABILITY = auto()
    HOLDS = auto()
    SHIFT = auto()
    ASSOCIATION = auto()
    ATE = auto()
    ATT = auto()
    NDE = auto()
    NIE = auto()
    CDE = auto()
    INFLUENCES = auto()
    ADJUSTS = auto()
    BETTER = auto()
    INDEPENDENT = auto()
    CAUSE = auto()
    BUT_FOR = auto()
    RESPONSIBILITY = auto()
    PN = auto()
    PS = auto()
    PNS = auto()
    WHICH = auto()
    WHICH_ACTION = auto()
    WHICH_REASON = auto()
    SEVERAL = auto()
    OTHER_QUESTION = auto()
    # Of a number.
    ASIDE = auto()
    EQUAL = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    THRESHOLD = auto()
    TOTAL = auto()
    RELATIVE = auto()
    ELLIPTIC = auto()
    SENSITIVITY = auto()
    SPECIFICITY = auto()
    FALSE_POSITIVE = auto()
    FALSE_NEGATIVE = auto()
    # Of an effect.
    AFFECTS = auto()
    ONLY_THROUGH = auto()
    NO_EFFECT = auto()
    CAUSES_ALL = auto()
    CAUSES_ANY = auto()
    RULE_ALL = auto()
    RULE_ANY = auto()
    RULE_MIXED = auto()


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
ASKING_KINDS = frozenset((*map(Kind, QUESTION_KINDS), Kind.CASE, Kind.OPTION, Kind.CHOICE))
