"""Written stories with some words changed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from random import Random

from butfor.read.phrases import FUNCTION_WORDS
from butfor.read.training.examples import Draft
from butfor.read.training.lexicon import scenes
from butfor.read.training.written import written_stories

_LONGEST = 12


def varied_story(rng: Random, story: Sequence[Draft]) -> list[Draft]:
    """Often its words are swapped, the same way throughout, so that its form is learnt."""
    scene, swapping = rng.choice(scenes()), rng.choice((0, 0, 0.3, 0.6))
    swaps_units = rng.random() < swapping

    def unit(match: re.Match[str]) -> str:
        return f"⟦{scene.units if match[1].endswith('s') else scene.unit}⟧"

    @cache
    def swapped(word: str) -> str:
        if word in FUNCTION_WORDS or rng.random() >= swapping:
            return word
        return rng.choice(_words_by_ending().get(_ending(word), [word]))

    def mention(match: re.Match[str]) -> str:
        return match[1] + re.sub(r"[A-Za-z']{4,}", lambda word: swapped(word[0].lower()), match[2])

    def vary(marked: str) -> str:
        marked = re.sub(r"⟦([^⟧]*)⟧", unit, marked) if swaps_units else marked
        return re.sub(r"(«m[\d.]+\|)([^»]*)", mention, marked)

    start = rng.choice((0, max(len(story) - _LONGEST, 0)))
    return [replace(draft, marked=vary(draft.marked)) for draft in story[start:][:_LONGEST]]


def _ending(word: str) -> str:
    """A rough sign of a word's part of speech."""
    found = re.search(r"(?:ing|ed|ly|ness|ion|ment|al|ive|ous|ful|ic|(?<!s)s|y)$", word)
    return found[0] if found else ""


@cache
def _words_by_ending() -> dict[str, list[str]]:
    drafts = (draft for story in written_stories() for draft in story)
    written = (meaning.words for draft in drafts for meaning in draft.meanings.values())
    words = {word for text in written for word in re.findall(r"[a-z]{4,}", text.lower())}
    by_ending = defaultdict(list)
    for word in sorted(words - FUNCTION_WORDS):
        by_ending[_ending(word)].append(word)
    return by_ending
