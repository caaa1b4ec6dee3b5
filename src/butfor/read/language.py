"""A quick check that a story is in English, since the tagger would label anything at all."""

from __future__ import annotations

import re

from butfor.read.phrases import FUNCTION_WORDS

# Common English words, less those that are as common in another language of the same alphabet.
_ENGLISH = (
    FUNCTION_WORDS | {"what", "how", "given", "probability", "chance", "cause", "causes"}
) - {
    *("a", "i", "no", "do", "to", "by", "am", "as", "at", "an", "is", "was", "of", "we", "he"),
    *("for", "her", "my", "or", "has", "had", "be", "will", "all", "but", "chance", "cause"),
}
_FEWEST_WORDS = 4
_LEAST_SHARE = 0.05


def looks_english(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    if sum(letter.isascii() for letter in letters) < 0.8 * len(letters):
        return False
    words = re.findall(r"[^\W\d_]+", text.lower())
    return len(words) < _FEWEST_WORDS or sum(
        word in _ENGLISH for word in words
    ) >= _LEAST_SHARE * len(words)
