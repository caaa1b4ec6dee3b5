"""A quick check that a story is in English, since the tagger would label anything at all."""

from __future__ import annotations

import re
from collections import Counter

# Common in English stories about causes, and rare in other languages of the same alphabet.
_ENGLISH = re.compile(
    r"the|that|this|these|those|it|its|they|their|she|you|our|there|are|were|been|have|does|did"
    r"|would|not|and|with|without|from|who|which|what|how|when|if|whether|than|then|given|true"
    r"|probability|likely|share|causes|affects?|influences|effects?|leads?|makes?|depends?"
)
_FEWEST_WORDS = 4
_LEAST_SHARE = 0.06
_MOST_REPEATS = 3
"""How often any other word counts, since lists and tables repeat their labels on every line."""


def looks_english(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    if sum(letter.isascii() for letter in letters) < 0.8 * len(letters):
        return False
    words = Counter(re.findall(r"[^\W\d_]+", text.lower()))
    known = sum(words.pop(word) for word in list(words) if _ENGLISH.fullmatch(word))
    total = known + sum(min(count, _MOST_REPEATS) for count in words.values())
    return total < _FEWEST_WORDS or known >= _LEAST_SHARE * total
