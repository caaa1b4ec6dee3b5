"""From a story to its answer, through the five stages."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import islice

from butfor.errors import ButforError, InputError, LimitError, ModelError
from butfor.model.answer import Answer, Status
from butfor.model.model import Model
from butfor.model.reading import Reading, Remark
from butfor.read.abstention import doubts
from butfor.read.assembly import Assembled, assemble
from butfor.read.claims import find_claims, phrases_of
from butfor.read.diagnostics import spell_out_diagnostics
from butfor.read.language import looks_english
from butfor.read.passages import tag_sentences
from butfor.read.sentences import Sentence, split_sentences, split_words
from butfor.read.solving import solve_reading
from butfor.read.variables import find_candidates

MOST_CHARACTERS = 50_000
MOST_SENTENCES = 400
MOST_WORDS_IN_A_SENTENCE = 120
MOST_PHRASES = 160
_LONGEST_SENTENCE = 2000
_MOST_CANDIDATES = 40


def answer_story(text: str) -> Answer:
    """Read a story and its question, and solve it. What cannot be read is `unread`."""
    sentences = _sentences(text)
    if problem := _beyond_reading(text, sentences):
        return _unread(Reading(Model()), problem)
    last = sentences[-1].span
    anchors = spell_out_diagnostics(find_claims(tag_sentences(sentences)))
    if len(phrases_of(anchors)) > MOST_PHRASES:
        reason = f"the story names things in more than {MOST_PHRASES} different phrases"
        return _unread(Reading(Model()), Remark(last, reason))
    candidates = list(islice(find_candidates(anchors), _MOST_CANDIDATES))
    best = assemble(candidates[0])
    reading = best.reading
    if reading.unread or reading.query is None:
        return _unread(reading)
    try:
        answer = solve_reading(reading)
    except ModelError as error:
        return _unread(reading, Remark(reading.question or last, str(error)))
    if doubt := next(doubts(candidates, best, answer, _solve_rival), None):
        return _unread(reading, doubt)
    return replace(answer, assumptions=best.assumptions + answer.assumptions)


def _sentences(text: str) -> list[Sentence]:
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


def _beyond_reading(text: str, sentences: list[Sentence]) -> Remark | None:
    if not looks_english(text):
        return Remark(
            sentences[0].span, "the story does not seem to be in English, the only language read"
        )
    limit = f"{MOST_WORDS_IN_A_SENTENCE} words and {_LONGEST_SENTENCE:,} characters"
    for each in sentences:
        if (
            len(each.text) > _LONGEST_SENTENCE
            or len(split_words(each.text)) > MOST_WORDS_IN_A_SENTENCE
        ):
            return Remark(each.span, f"it is too long; split it into parts of under {limit}")
    return None


def _solve_rival(rival: Assembled) -> Answer | None:
    """None for a reading that gives no answer, and so cannot be the one that was meant."""
    if rival.reading.unread or rival.reading.query is None:
        return None
    try:
        return solve_reading(rival.reading)
    except ButforError:
        return None


def _unread(reading: Reading, *more: Remark) -> Answer:
    unread = reading.unread + more
    spans = {remark.span for remark in unread}
    set_aside = tuple(remark for remark in reading.set_aside if remark.span not in spans)
    first = unread[0]
    shown = " ".join(first.span.text.split())
    shown = shown if len(shown) <= 160 else f"{shown[:157]}..."
    reason = f'{first.reason[0].upper()}{first.reason[1:]}. The sentence: "{shown}"'
    return Answer(
        Status.UNREAD, reason=reason, reading=replace(reading, unread=unread, set_aside=set_aside)
    )
