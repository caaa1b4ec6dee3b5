"""Rules that count their causes: "at least two of", "a majority of", "but not both"."""

from __future__ import annotations

import re

from butfor.model.events import Relation

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_LIMITS: dict[str, Relation] = {
    "at least": ">=",
    "no fewer than": ">=",
    "no less than": ">=",
    "any": ">=",
    "or more": ">=",
    "more than": ">",
    "exactly": "=",
    "precisely": "=",
    "just": "=",
    "only": "=",
    "at most": "<=",
    "no more than": "<=",
    "not more than": "<=",
    "or fewer": "<=",
    "or less": "<=",
    "fewer than": "<",
    "less than": "<",
}
_LIMIT, _NUMBER = "|".join(_LIMITS), "|".join((*_NUMBERS, "half", r"\d\d?"))
_COUNT = re.compile(
    # "When one of the pots is damp" counts pots, not causes.
    rf"\b(?:({_LIMIT}) |(?:if|when|whenever|unless) (?!one of))"
    rf"({_NUMBER})(?: (or more|or fewer|or less))? (?:out )?of\b"
)
_MAJORITY = re.compile(r"\b(?:majority|(?:if|when|whenever|unless) most) of\b")
_NOT_BOTH = re.compile(r"\b(?:but|and|though) (?:not|never) (?:\w+ )?both\b")


def find_quorum(text: str, causes: int) -> tuple[Relation, float] | None:
    """How many of a rule's causes must hold, if these lower-case words say."""
    if found := _COUNT.search(text):
        before, number, after = found.groups()
        sizes = {"half": causes / 2} | {word: at for at, word in enumerate(_NUMBERS, 1)}
        return _LIMITS[after or before or "at least"], float(sizes.get(number, number))
    if _MAJORITY.search(text):
        return ">", causes / 2
    return ("=", 1.0) if _NOT_BOTH.search(text) else None
