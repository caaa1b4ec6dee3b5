"""The words of a text, as the tests count them."""

from __future__ import annotations

import re
from itertools import pairwise

LEVEL = 0.05
FEWEST_FAMILIES = 5
"""A word that fewer have belongs to their stories, and is no pattern of the set."""

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|\w+(?:'\w+)?|[^\w\s]")
_COMMON = (
    "a an the of to in on at by for with from as and or is are was were be been has have had it "
    "its this that these those he she they his her their"
)
_STOP_WORDS = frozenset(_COMMON.split())


def tokens(text: str) -> list[str]:
    """Words, numbers and marks, in lower case."""
    return _TOKEN.findall(text.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def terms(text: str) -> set[str]:
    """Words, and pairs of words that stand side by side."""
    words = [token if token[0].isalpha() else "" for token in tokens(text)]
    return {*filter(None, words), *(" ".join(pair) for pair in pairwise(words) if all(pair))}


def content_words(text: str) -> set[str]:
    return {token for token in tokens(text) if token[0].isalnum()} - _STOP_WORDS
