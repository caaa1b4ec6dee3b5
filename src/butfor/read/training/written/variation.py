"""Written sentences with some words changed."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from random import Random

from butfor.read.phrases import FUNCTION_WORDS
from butfor.read.training.examples import Draft
from butfor.read.training.lexicon import scenes
from butfor.read.training.written import written_stories


def varied_sentence(rng: Random) -> Draft:
    """A freely written sentence. Often its words are swapped, so that its form is learnt."""
    draft = rng.choice(rng.choice(written_stories())).draft
    scene, swapping = rng.choice(scenes()), rng.choice((0, 0.3, 0.7))

    def unit(match: re.Match[str]) -> str:
        fresh = scene.units if match[1].endswith("s") else scene.unit
        return f"⟦{fresh}⟧" if rng.random() < swapping else match[0]

    def word(match: re.Match[str]) -> str:
        if match[0] in FUNCTION_WORDS or rng.random() >= swapping:
            return match[0]
        return rng.choice(_words_by_ending().get(_ending(match[0]), [match[0]]))

    marked = re.sub(r"⟦([^⟧]*)⟧", unit, draft.marked)
    marked = re.sub(
        r"(«m\d+\|)([^»]*)", lambda m: m[1] + re.sub(r"[A-Za-z']{4,}", word, m[2]), marked
    )
    return replace(draft, marked=marked)


def _ending(word: str) -> str:
    """A rough sign of a word's part of speech."""
    found = re.search(r"(?:ing|ed|ly|ness|ion|ment|al|ive|ous|ful|ic|(?<!s)s|y)$", word)
    return found[0] if found else ""


@cache
def _words_by_ending() -> dict[str, list[str]]:
    written = (text for story in written_stories() for each in story for _, text in each.mentions)
    words = {word for text in written for word in re.findall(r"[a-z]{4,}", text.lower())}
    by_ending = defaultdict(list)
    for word in sorted(words - FUNCTION_WORDS):
        by_ending[_ending(word)].append(word)
    return by_ending
