"""A quick check that a story is in English, since the tagger would label anything at all."""

from __future__ import annotations

import re

# Common in English stories about causes, and rare in other languages of the same alphabet.
_ENGLISH = re.compile(
    r"the|that|this|these|those|it|its|they|their|she|you|our|there|are|were|been|have|does|did"
    r"|would|not|and|with|without|from|who|which|what|how|when|if|whether|than|then|given|true"
    r"|probability|likely|share|causes|affects?|influences|effects?|leads?|makes?|depends?"
)
_FEWEST_WORDS = 4
_LEAST_SHARE = 0.06


def looks_english(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    if sum(letter.isascii() for letter in letters) < 0.8 * len(letters):
        return False
    words = re.findall(r"[^\W\d_]+", text.lower())
    known = sum(bool(_ENGLISH.fullmatch(word)) for word in words)
    return len(words) < _FEWEST_WORDS or known >= _LEAST_SHARE * len(words)
