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
_PLACED = re.compile(r"((?:[\w']+⟧?|[,;:»]) |^)«(m[\d.]+)\|([^»]*)»(?=( ?⟦| ?\w+|.?))")
_UNMOVABLE = re.compile(r"\b(?:not?|never|without|both|neither|none|fails?|failed)\b|n't|\d", re.I)


def varied_story(rng: Random, story: Sequence[Draft]) -> list[Draft]:
    """Often its words or its mentions are swapped for others, so that its form is learnt."""
    scene, swapping = rng.choice(scenes()), rng.choice((0, 0, 0, 0.4))
    transplanting = 0 if swapping else rng.choice((0, 0.25, 0.6))
    swaps_units = rng.random() < swapping + transplanting

    def unit(match: re.Match[str]) -> str:
        return f"⟦{scene.units if match[1].endswith('s') else scene.unit}⟧"

    @cache
    def swapped(word: str) -> str:
        if word in FUNCTION_WORDS or rng.random() >= swapping:
            return word
        return rng.choice(_words_by_ending().get(_ending(word), [word]))

    def mention(match: re.Match[str]) -> str:
        return match[1] + re.sub(r"[A-Za-z']{4,}", lambda word: swapped(word[0].lower()), match[2])

    def transplant(match: re.Match[str]) -> str:
        alike = _mentions_by_place().get(_place(match))
        if not alike or rng.random() >= transplanting:
            return match[0]
        return f"{match[1]}«{match[2]}|{rng.choice(alike)}»"

    def vary(marked: str) -> str:
        marked = _PLACED.sub(transplant, marked) if transplanting else marked
        marked = re.sub(r"⟦([^⟧]*)⟧", unit, marked) if swaps_units else marked
        return re.sub(r"(«m[\d.]+\|)([^»]*)", mention, marked)

    start = rng.choice((0, max(len(story) - _LONGEST, 0)))
    return [replace(draft, marked=vary(draft.marked)) for draft in story[start:][:_LONGEST]]


def _place(match: re.Match[str]) -> tuple[object, ...] | None:
    """Mentions that begin alike and stand among like words can take each other's place."""
    before, words, after = match[1].strip().lower(), match[3].lower().split(), match[4].strip()
    if _UNMOVABLE.search(match[3]) or not words:
        return None
    opening = words[0] if words[0] in FUNCTION_WORDS else _ending(words[0])
    is_clause = not {"is", "are", "was", "were", "has", "have"}.isdisjoint(words)
    before = f"{before[-2:] == 's⟧'}⟧" if before.endswith("⟧") else before
    return (
        before,
        opening,
        is_clause,
        after if after in FUNCTION_WORDS or after == "⟦" else after.isalpha(),
    )


@cache
def _mentions_by_place() -> dict[object, list[str]]:
    by_place: dict[object, list[str]] = defaultdict(list)
    for draft in (draft for story in written_stories() for draft in story):
        for match in _PLACED.finditer(draft.marked):
            if (place := _place(match)) and not draft.meanings[match[2]].is_topic:
                by_place[place].append(match[3])
    return by_place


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
