"""The stages after the tagger, with no weights: marks stand in for the tagger and the pair scorer.

`src/butfor/read/training/written/README.md` describes the marks.
"""

from contextlib import contextmanager
from itertools import product
from unittest.mock import patch

import numpy as np

from butfor.model.reading import Span
from butfor.read import limits, story, variables, wording
from butfor.read.passages import name_mentions
from butfor.read.sentences import Sentence
from butfor.read.training.examples import label
from butfor.read.training.pair_stories import from_written
from butfor.read.training.written.marks import parse_sentence

DIFFERENT, SAME_STATE, OTHER_STATE = range(3)
SURE = 0.999

POTS = """
    {1: 20%} of <pots> are [x t1: damp].
    {1: 60%} of [x g1: damp] <pots> [y t1: crack].
    {1: 10%} of <pots> that are not [x !g1: damp] [y t1: crack].
"""


def ask(marked, slips=None):
    """`slips` gives, for some phrases, the pair scorer's chance that they name nothing."""
    with _standing_in(marked, slips or {}) as sentences:
        return story.answer_story(" ".join(each.text for each in sentences))


def anchors(marked):
    """The readings of each anchor, as the search gets them."""
    with _standing_in(marked, {}) as sentences:
        return story.find_anchors(sentences)


def passages(marked):
    return _tagged(_drafts(marked))[1]


def _drafts(marked):
    lines = filter(None, map(str.strip, marked.splitlines()))
    return tuple(parse_sentence(line, str(at)) for at, line in enumerate(lines))


def _tagged(drafts):
    examples, sentences, start = list(label(drafts)), [], 0
    for each in examples:
        sentences.append(Sentence(Span(start, start + len(each.text), each.text), each.text))
        start += len(each.text) + 1
    words, taggings = [each.words for each in examples], [each.tagging for each in examples]
    return sentences, name_mentions(sentences, words, taggings)


@contextmanager
def _standing_in(marked, slips):
    drafts = _drafts(marked)
    sentences, tagged = _tagged(drafts)
    with (
        patch.object(limits, "split_sentences", lambda _: sentences),
        patch.object(story, "tag_sentences", lambda *_: tagged),
        patch.object(wording, "compare", _scorer(from_written(drafts).meanings, slips)),
        # What one scorer made of some facts must not be remembered for another.
        patch.object(variables, "_best_of", variables._best_of.__wrapped__),
    ):
        yield sentences


def _scorer(meanings, slips):
    def relation(one, other):
        if not (one and other) or one.variable != other.variable:
            return DIFFERENT
        return SAME_STATE if one.state == other.state else OTHER_STATE

    def compare(phrases, _claims):
        chances = np.full((len(phrases), len(phrases), 3), (1 - SURE) / 2)
        for (row, one), (column, other) in product(enumerate(phrases), repeat=2):
            chances[row, column, relation(meanings.get(one), meanings.get(other))] = SURE
        for at, phrase in enumerate(phrases):
            slip = slips.get(" ".join(phrase), 1e-4)
            chances[at, at] = slip, 1 - slip, 0
        return chances

    return compare
