"""Puts premises in another order, where each is a general statement that stands alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from random import Random
from typing import TypeAlias

from butfor.evaluate.question import Question
from butfor.workflows.perturb import base
from butfor.workflows.perturb.base import Skip

_Span: TypeAlias = tuple[int, int]

_PREMISE = re.compile(
    r"%|\b(?:percent|probability|chances?|likelihood|likely|\d+ in \d+|causes?|affects?|influences?"
    r"|prevents?|effect on|depends? on|leads? to|correlate[sd]|independent|unobserved|implies)\b"
    r"|^(?:if|whenever|all|every|no|some)\b",
    re.IGNORECASE,
)
_PAST = re.compile(r"\b(?:was|were|had|did|went|said|caused|led|yesterday|ago)\b", re.IGNORECASE)
_LEANS_BACK = re.compile(
    r"\b(?:this|these|(?<!for )(?<!among )those|those(?! who| with| that)|such|same|others?"
    r"|otherwise|another|rest|remaining|remainder|also|too|instead|again|still|however"
    r"|similarly|conversely|therefore|thus|hence|meanwhile|afterwards?|later|next|finally|here"
    r"|additionally|in addition|alternatively|furthermore|moreover|likewise"
    r"|in turn|in contrast|by contrast|in that case|as well|as a result|he|she|his|her|him"
    r"|(?:ris|ros|fall|fell|drop|jump|climb|increas|decreas)\w* (?:\w+ )?to)\b"
    r"|^(?:and|but|or|so|then|now|yet|that|there(?! is| are|'s)|only|just|whereas|even|without)\b"
    r"|^(?:(?:if not|if so|first|second|third)(?:ly)?,|\d+[.)] |[\d.]+ ?(?:%|percent)(?! of))"
    # What the number measures, or what is done, was said before.
    r"|\b(?:the|that) (?:\w+ )?(?:rate|figure|share|number|risk|odds|proportion|probability"
    r"|chances?|likelihood) (?:is|are)\b"
    r"|\b(?:do|does|are|is|will|have|has)(?: not|n't| so)?\W*$",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"^(?:for|among|amongst|of|in|under|with|should|assuming)\b|\b(?:if|when|whenever|given)\b",
    re.I,
)
_AMOUNT = re.compile(r"%|\b(?:percent|probability|chances?|likelihood|likely|\d+ in \d+)\b", re.I)
_OVERALL = re.compile(r"\b(?:overall|of all)\b", re.IGNORECASE)
_PRONOUN = re.compile(r"\b(?:it|its|they|them|their)\b", re.IGNORECASE)
_OWN_SUBJECT = re.compile(r"(?:if|when|should|for|given)\b[^,]*?\b(?:an?|the)\b[^,]*,", re.I)
_BY_PLACE = re.compile(
    r"\b(?:first|second|third|last|final|previous|preceding|next) (?:\w+ )?(?:premise|statement"
    r"|fact|rule|sentence|line|claim|step)s?\b|\b(?:premise|statement|fact|rule|step|line)s? \(?\d"
    r"|\b(?:former|latter|in (?:this|that|the following) order|in sequence|overrid\w+)\b",
    re.IGNORECASE,
)
_ABOUT_TIME = re.compile(r"\b(?:first|last|before|after|earlier|later|order)\b", re.IGNORECASE)
_RULE_LIST = re.compile(r"((?:\w+ )*?(?:know|suppose|assume) that )(.+,.+)\.", re.IGNORECASE)
_RULE = re.compile(r"(?:\w+ ){1,7}(?:causes?|prevents?|implies|leads? to)(?: \w+){1,7}")
_MOST_DRAWS = 20


def reorder(question: Question, rng: Random) -> Question:
    field = "context" if question.context else "question"
    text: str = getattr(question, field)
    if base.is_templated(question):
        runs = [base.sentence_spans(text)[1:]]
    else:
        base.refuse_if_about_wording(question)
        runs = list(_runs(question, text))
    runs = [run for run in runs if len({text[start:end] for start, end in run}) > 1]
    if not runs:
        raise Skip("it has no two premises in a row that stand alone")
    for _ in range(_MOST_DRAWS):
        if (shuffled := _shuffled(text, runs, rng)) != text:
            break
    edited = replace(question, context=shuffled) if question.context else None
    edited = edited or replace(question, question=shuffled)
    return base.noting(edited, f"{sum(map(len, runs))} premises shuffled")


def _runs(question: Question, text: str) -> Iterator[list[_Span]]:
    """Stretches of premises. What lies between them stays, and so does what it leans on."""
    spans = _statements(question, text)
    told = [text[start:end] for start, end in spans]
    asked = (
        question.question[spans[-1][1] :] if spans and not question.context else question.question
    )
    if _BY_PLACE.search(question.problem().text) or _ABOUT_TIME.search(asked):
        raise Skip("the order may matter to what it asks")
    premises = [bool(_PREMISE.search(each)) and not _PAST.search(each) for each in told]
    if told[1:] and 2 * sum(premises) < len(told):
        raise Skip("it is a narrative")
    # An amount with no condition of its own may be read as under the one before it.
    scoped = any(map(_CONDITION.search, told))
    leaning = [_leans_back(each) or (scoped and _is_bare_amount(each)) for each in told]
    free = [
        is_premise and not (leans or next_leans) and _is_whole(sentence)
        for sentence, is_premise, leans, next_leans in zip(
            told, premises, leaning, [*leaning[1:], _leans_on_last(asked)], strict=False
        )
    ]
    for is_free, run in groupby(zip(free, spans, strict=True), key=lambda each: each[0]):
        if is_free:
            yield from _by_paragraph(text, [span for _, span in run])
    for (start, _), sentence in zip(spans, told, strict=True):
        yield _clauses(sentence, start)


def _statements(question: Question, text: str) -> list[_Span]:
    """The sentences before any question or option, the first without its lead-in."""
    spans = []
    for start, end in base.sentence_spans(text):
        sentence = text[start:end]
        if sentence.endswith("?") or (question.labels and re.match(r"\(?\w[).:]", sentence)):
            break
        lead = re.match(r"(?:[^:\s]+ ){4,}[^:\s]+: +(?=[A-Z])", sentence)
        spans += [(start, start + lead.end() - 1), (start + lead.end(), end)] if lead else []
        spans += [] if lead else [(start, end)]
    return spans


def _is_whole(sentence: str) -> bool:
    balanced = sentence.count('"') % 2 == 0 and sentence.count("(") == sentence.count(")")
    # "We know that" or "Suppose that" may govern the sentences after it.
    sets_a_scope = re.match(r"(?:we|i|you|suppose|assume|imagine|consider|let)\b", sentence, re.I)
    return sentence.endswith(".") and ":" not in sentence and balanced and not sets_a_scope


def _leans_back(sentence: str) -> bool:
    if _LEANS_BACK.search(sentence):
        return True
    own_subject = _OWN_SUBJECT.match(sentence)
    pronoun = _PRONOUN.search(sentence)
    return bool(pronoun and not (own_subject and pronoun.start() >= own_subject.end()))


def _is_bare_amount(sentence: str) -> bool:
    return bool(_AMOUNT.search(sentence)) and not any(
        pattern.search(sentence) for pattern in (_CONDITION, _OVERALL)
    )


def _leans_on_last(asked: str) -> bool:
    return bool(
        re.search(r"\b(?:this|that|it|they|them|so)\W*\?|^\W*(?:why|it|they)\b", asked, re.I)
    )


def _by_paragraph(text: str, spans: Sequence[_Span]) -> Iterator[list[_Span]]:
    """A paragraph may have a scope of its own."""
    for _, run in groupby(spans, key=lambda span: text.count("\n\n", 0, span[0])):
        yield list(run)


def _clauses(sentence: str, offset: int) -> list[_Span]:
    """The rules in one sentence, as in "Suppose that a causes b, b causes c, and c causes d"."""
    if not (listed := _RULE_LIST.fullmatch(sentence)):
        return []
    spans = []
    for clause in re.finditer(r"(?:^|, (?:and )?)([^,]+)", listed[2]):
        is_rule = _RULE.fullmatch(clause[1]) and len(_PREMISE.findall(clause[1])) == 1
        if not is_rule or _leans_back(clause[1]):
            return []
        start = offset + listed.start(2)
        spans.append((start + clause.start(1), start + clause.end(1)))
    return spans


def _shuffled(text: str, runs: Sequence[Sequence[_Span]], rng: Random) -> str:
    moves = [move for run in runs for move in zip(run, rng.sample(run, len(run)), strict=True)]
    parts, position = [], 0
    for (start, end), (source, source_end) in sorted(moves):
        if start >= position:  # Else it is a clause of a sentence that has moved whole.
            parts += [text[position:start], text[source:source_end]]
            position = end
    return "".join([*parts, text[position:]])
