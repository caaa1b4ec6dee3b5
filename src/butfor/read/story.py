"""From a story to its answer, through the five stages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from butfor.errors import ModelError
from butfor.model.answer import Answer, Status
from butfor.model.model import Model
from butfor.model.reading import Reading, Remark
from butfor.read.abstention import reason_to_abstain
from butfor.read.assembly import Assembled, assemble
from butfor.read.claims import Choices, find_claims, phrases_of
from butfor.read.diagnostics import spell_out_diagnostics
from butfor.read.distributions import join_distributions
from butfor.read.limits import MOST_PHRASES, beyond_reading, checked_sentences
from butfor.read.numbers import Form
from butfor.read.parallels import add_parallels
from butfor.read.passages import Passage, tag_sentences
from butfor.read.recognition import recognise
from butfor.read.rereading import reread
from butfor.read.sentences import Sentence, split_words
from butfor.read.solving import solve_reading
from butfor.read.suppositions import as_conditions
from butfor.read.variables import Candidate, find_candidates

_LONG_STORY, _LONGEST_QUESTION = 14, 12
"""In sentences."""
_MOST_CANDIDATES, _MOST_STAND_INS = 24, 5
_SECOND_BEST = 1.5
"""How much dearer a reading may be and still stand in for a best one that makes no model."""


@dataclass(frozen=True)
class Attempt:
    """The answer of a story's best reading, before it is decided whether to give it."""

    candidates: list[Candidate]
    best: Assembled
    answer: Answer


def answer_story(text: str) -> Answer:
    """Read a story and its question, and solve it. What cannot be read is `unread`."""
    tried = attempt(text)
    if isinstance(tried, Answer):
        return tried
    if doubt := reason_to_abstain(tried.candidates, tried.best, tried.answer):
        return _unread(tried.best.reading, doubt)
    return replace(tried.answer, assumptions=tried.best.assumptions + tried.answer.assumptions)


def attempt(text: str) -> Attempt | Answer:
    """An `unread` answer, if no reading makes a model and a query."""
    sentences = checked_sentences(text)
    if problem := beyond_reading(text, sentences):
        return _unread(Reading(Model()), problem)
    last, settled = sentences[-1].span, _settled(sentences)
    anchors = find_anchors(sentences, settled)
    if len(phrases_of(anchors)) > MOST_PHRASES:
        reason = f"the story names things in more than {MOST_PHRASES} different phrases"
        return _unread(Reading(Model()), Remark(last, reason))
    end = sentences[settled - 1].span.end if settled else 0
    facts = sum(choices[0].span.end <= end for choices in anchors)
    candidates = list(islice(find_candidates(anchors, facts), _MOST_CANDIDATES))
    if settled:
        candidates = [
            replace(each, claims=recognise(reread(each.claims, each.places), each.places))
            for each in candidates
        ]
    first = assemble(candidates[0])
    for at, candidate in enumerate(candidates[:_MOST_STAND_INS]):
        if candidate.cost > _SECOND_BEST:
            break
        best = assemble(candidate) if at else first
        if not best.reading.unread and best.reading.query is not None:
            rest = [replace(each, cost=each.cost - candidate.cost) for each in candidates[at:]]
            try:
                return Attempt(rest, best, solve_reading(best.reading))
            except ModelError as error:
                return _unread(best.reading, Remark(best.reading.question or last, str(error)))
    return _unread(first.reading)


def _settled(sentences: list[Sentence]) -> int:
    """In a long story, how many sentences there are up to the last that gives a share.

    They are joined into variables by themselves, so that the next question finds that done.
    """
    for count in range(len(sentences) - 1, _LONG_STORY, -1)[:_LONGEST_QUESTION]:
        text = sentences[count - 1].text
        figures = (word.figure for word in split_words(text))
        if "?" not in text and any(
            each and each.form in (Form.SHARE, Form.DECIMAL) for each in figures
        ):
            return count
    return 0


def find_anchors(sentences: list[Sentence], settled: int = 0) -> list[Choices]:
    anchors = anchors_of(tag_sentences(sentences, settled))
    return [_likely(choices) for choices in anchors] if settled else anchors


def anchors_of(passages: Sequence[Passage]) -> list[Choices]:
    """The readings of each anchor, in the light of the sentences around it."""
    claims = spell_out_diagnostics(as_conditions(find_claims(passages)))
    return add_parallels(join_distributions(claims))


def _likely(choices: Choices) -> Choices:
    """In a long story, the phrases of unlikely readings would swamp the search."""
    phrases = {use.phrase for use in choices[0].uses}
    return tuple(
        each
        for each in choices
        if each.cost < _SECOND_BEST or phrases.issuperset(use.phrase for use in each.uses)
    )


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
