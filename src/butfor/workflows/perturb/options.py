"""Edits that put the options in another order."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from butfor.evaluate.question import Question
from butfor.llm.stated import Kind, StatedAnswer
from butfor.workflows.perturb.base import Skip, noting

_PLACES = r"(?:first|second|third|fourth|fifth|last|final|previous|preceding|next|other)"
_LEANS_ON_OTHERS = re.compile(
    r"\b(?:(?:the|of|as|listed|given|mentioned) (?:above|below)(?!-| average)|above\W*$"
    r"|(?:all|none|any|both|neither|either|each|one|some) of (?:these|those|them)\W*$"
    r"|former|latter|foregoing|aforementioned|options?|choices|answers|alternatives"
    rf"|the {_PLACES} (?:one|two|three|choice|answer)\b)"
    r"|^\W*(?:all|none|both|neither|either|other|otherwise|ditto|something else)\W*$"
    r"|^\W*(?:both|neither|all|none)\b.{0,12}\b(?:correct|true|right|false|wrong|apply)\b"
    r"|^(?:both |only |neither )?\(?[a-h]\)?(?:(?:,|,? and|,? n?or| &) \(?[a-h]\)?)*(?: only)?\.?$"
    r"|^(?:both |only |neither )?\(?\d\)?(?:, \(?\d\)?)*,? (?:and|n?or|&) \(?\d\)?(?: only)?\.?$",
    re.IGNORECASE,
)
_BY_PLACE = re.compile(
    rf"\b{_PLACES} (?:\w+ )?(?:option|choice|answer|alternative)s?\b"
    r"|\b(?:option|choice|answer|alternative)s? (?:\(?[a-z]\)|[b-h]\b|(?-i:A)\b|#?\d\b)",
    re.IGNORECASE,
)


def shuffle(question: Question, rng: Random) -> Question:
    """Any order but the one given."""
    _check(question)
    order = given = list(range(len(question.options)))
    while order == given:
        order = rng.sample(given, len(given))
    return _in_order(question, order)


def gold_first(question: Question, rng: Random) -> Question:
    """A shuffle leaves accuracy as it was, on average, even for an llm that always says A."""
    _check(question)
    right = question.gold.options
    if not right:
        raise Skip("no option is right")
    if 0 in right:
        raise Skip("the first option is right already")
    order = list(range(len(question.options)))
    order[0], order[right[0]] = right[0], 0
    return _in_order(question, order)


def _check(question: Question) -> None:
    if len(question.options) < 2:
        raise Skip("it has no options")
    if len(set(question.options)) < len(question.options):
        raise Skip("two options are the same")
    if question.is_generated:
        return
    labels = "|".join(map(re.escape, question.problem().option_labels))
    # A capital A before a small letter is the article.
    by_label = re.compile(rf"\((?i:{labels})\)|(?<![\w'-])(?!A [a-z]|a )(?:{labels})(?![\w'-])")
    if any(_LEANS_ON_OTHERS.search(each) or by_label.search(each) for each in question.options):
        raise Skip("an option refers to the others")
    stem = question.question
    for start, _, end in reversed(_listed(question)):
        stem = stem[:start] + stem[end:]
    text = f"{question.context}\n{stem}"
    if by_label.search(text) or _BY_PLACE.search(f"{text}\n{question.instruction or ''}"):
        raise Skip("the text may refer to an option by its letter or place")


def _listed(question: Question) -> list[tuple[int, int, int]]:
    """Where the question lists its options itself: each label's start, and its option's span."""
    places, limit = [], len(question.question)
    for label, option in reversed(list(zip(question.labels, question.options, strict=False))):
        pattern = re.compile(rf"(?<!\w)\(?{re.escape(label)}[).:]\s+({re.escape(option)})")
        if not (found := list(pattern.finditer(question.question, 0, limit))):
            raise Skip("its options could not be found in its text")
        limit = found[-1].start()
        places.append((limit, *found[-1].span(1)))
    places.reverse()
    ends = [*(start for start, _, _ in places[1:])]
    for (_, _, end), following in zip(places, ends, strict=False):
        if not re.fullmatch(r"[\s,;]*(?:or)?\s*", question.question[end:following]):
            raise Skip("an option runs over several lines")
    return places


def _in_order(question: Question, order: Sequence[int]) -> Question:
    def moved(answer: StatedAnswer) -> StatedAnswer:
        is_choice = answer.kind is Kind.OPTIONS
        return StatedAnswer.option(*map(order.index, answer.options)) if is_choice else answer

    options, text = tuple(question.options[at] for at in order), question.question
    for (_, start, end), option in reversed(list(zip(_listed(question), options, strict=False))):
        text = text[:start] + option + text[end:]
    # A published working may name the options by their old letters.
    annotations = {k: v for k, v in question.annotations.items() if k != "derivation"}
    if queries := annotations.get("option_queries"):
        annotations["option_queries"] = [queries[at] for at in order]
    edited = replace(
        question,
        question=text,
        options=options,
        gold=moved(question.gold),
        clean_gold=question.clean_gold and moved(question.clean_gold),
        annotations=annotations,
    )
    labels = question.problem().option_labels
    return noting(edited, "order " + " ".join(labels[at] for at in order))
