"""The tagger's training text: written stories, mixed with passages from the grammar."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from butfor.read.labels import Tag
from butfor.read.training.examples import Example, label
from butfor.read.training.grammar import Grammar
from butfor.read.training.written import Story
from butfor.read.training.written.variation import varied_story

_GRAMMAR_SHARE = 0.17
_BLUR = 0.06
_MOST_WORDS = 110


def passages(grammar: Grammar, stories: Sequence[Story]) -> Iterator[list[Example]]:
    """Without end. No story comes twice before all have come once."""
    rng = grammar.rng
    while True:
        for story in rng.sample(stories, len(stories)):
            drafts = [varied_story(rng, story)]
            while rng.random() < _GRAMMAR_SHARE:
                drafts.append(grammar.passage())
            for examples in map(list, map(label, drafts)):
                if all(len(each.words) <= _MOST_WORDS for each in examples):
                    yield [_blurred(each, rng, grammar.vocabulary) for each in examples]


def _blurred(example: Example, rng: Random, vocabulary: Sequence[str]) -> Example:
    """Some long words are swapped for random ones, so that no single word is relied on."""
    words = [
        replace(word, text=rng.choice(vocabulary))
        if tag is not Tag.OUTSIDE and word.text[4:].isalpha() and rng.random() < _BLUR
        else word
        for word, tag in zip(example.words, example.tags, strict=True)
    ]
    return replace(example, words=words)
