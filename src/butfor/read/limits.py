"""What the reader refuses as bad input, and what it leaves unread without trying."""

from __future__ import annotations

import re

from butfor.errors import InputError, LimitError
from butfor.model.reading import Remark
from butfor.read.language import looks_english
from butfor.read.sentences import Sentence, split_sentences, split_words

MOST_CHARACTERS = 50_000
MOST_SENTENCES = 400
MOST_WORDS_IN_A_SENTENCE = 120
MOST_PHRASES = 160
_LONGEST_SENTENCE = 2000


def checked_sentences(text: str) -> list[Sentence]:
    if not isinstance(text, str):
        raise InputError(f"a story is a string, not {type(text).__name__}")
    if len(text) > MOST_CHARACTERS:
        raise LimitError(
            f"the story has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}"
        )
    if odd := re.search("[\x00\ud800-\udfff]", text):
        raise InputError(f"the story is not text: character {odd.start() + 1} is {odd[0]!a}")
    sentences = list(split_sentences(text))
    if not sentences:
        raise InputError("the story is empty: give a few sentences and a question")
    if len(sentences) > MOST_SENTENCES:
        raise LimitError(
            f"the story has {len(sentences):,} sentences; the limit is {MOST_SENTENCES}"
        )
    return sentences


def beyond_reading(text: str, sentences: list[Sentence]) -> Remark | None:
    prose = " ".join(each.text for each in sentences if each.text == each.span.text)
    if not looks_english(text) and not looks_english(prose):
        return Remark(
            sentences[0].span, "the story does not seem to be in English, the only language read"
        )
    limit = f"{MOST_WORDS_IN_A_SENTENCE} words and {_LONGEST_SENTENCE:,} characters"
    for each in sentences:
        if each.flaw:
            return Remark(each.span, each.flaw)
        if (
            len(each.text) > _LONGEST_SENTENCE
            or len(split_words(each.text)) > MOST_WORDS_IN_A_SENTENCE
        ):
            return Remark(each.span, f"it is too long; split it into parts of under {limit}")
    return None
