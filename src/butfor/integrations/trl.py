"""The reward for TRL's `GRPOTrainer`, on the rows of `butfor export --to trl-grpo`.

`eval` reads a reply generously. An llm in training would exploit that, so this is stricter.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.evaluate.scoring import grade, score
from butfor.integrations.grading import unpacked_gold
from butfor.llm.changes import asks_for_a_fall
from butfor.llm.choices import Choices
from butfor.llm.numerals import find_amounts, plain
from butfor.llm.reasoning import part_reasoning
from butfor.llm.stated import UNDETERMINED, Form, Kind, StatedAnswer
from butfor.llm.verdicts import find_non_answer, phrases

__all__ = ["reward"]

_ANNOUNCEMENT = phrases(r"\banswers?\W{0,3}(?::|=|\bis\b)|\\boxed|<answer>")
_NO_NOUN_FOLLOWS = r"(?! (?!(?:or|and|but|maybe|perhaps|yes|no)\b)[a-z]{2})"
"""This tells the answers "no" and "A" from "no effect" and "A rise in price"."""
_VERDICT = phrases(rf"\byes\b|\bno\b{_NO_NOUN_FOLLOWS}")
_BETWEEN_ANSWERS = phrases(r"[\n,;/|]|\. |\b(?:or|and)\b")


def reward(
    completions: Sequence[str | Sequence[Mapping[str, Any]]],
    gold: Sequence[str] | None = None,
    **_: object,
) -> list[float]:
    """1 for each completion that commits to the right answer and offers no other, and else 0."""
    if gold is None:
        raise InputError("the reward needs the column `gold` of `butfor export --to trl-grpo`")
    texts = (each if isinstance(each, str) else each[-1]["content"] or "" for each in completions)
    pairs = zip(texts, map(unpacked_gold, gold), strict=True)
    return [float(grade(*pair).correct and not _hedges(*pair)) for pair in pairs]


def _hedges(reply: str, question: Question) -> bool:
    """Whether it announces another answer too, or names one beside its last."""
    *earlier, last = _ANNOUNCEMENT.split(part_reasoning(reply).said)
    lines = (each.strip().partition("\n")[0] for each in earlier[1:])
    announced = (question.problem().find_answer(f"Answer: {line}") for line in lines)
    if any(answer and not score(answer, question.gold).correct for answer in announced):
        return True
    return not all(_is_part_of(answer, question.gold) for answer in _named(plain(last), question))


def _is_part_of(answer: StatedAnswer, gold: StatedAnswer) -> bool:
    if answer.kind is gold.kind is Kind.OPTIONS:
        return set(answer.options) <= set(gold.options)
    return score(answer, gold).correct or (answer == UNDETERMINED and gold.kind is Kind.RANGE)


def _named(text: str, question: Question) -> Iterator[StatedAnswer]:
    """Every answer that occurs in a text, whatever is said about it."""
    if question.form is Form.TEXT:  # Its line must match exactly, so only later ones can add any.
        yield from map(StatedAnswer.text, filter(str.strip, text.strip().splitlines()[1:]))
        return
    if question.form is Form.NUMBER:
        amounts = find_amounts(text, not asks_for_a_fall(question.question))
        yield from (each.answer for each in amounts if each.answer)
    elif question.form is Form.YES_NO:
        yield from (StatedAnswer.verdict(each.lower() == "yes") for each in _VERDICT.findall(text))
    else:
        for index in question.gold.options:  # Its own words may hold anything.
            text = re.sub(re.escape(question.options[index].rstrip(".")), " ", text, flags=re.I)
        yield from map(StatedAnswer.option, _options_named(text, question))
    yield from filter(None, map(find_non_answer, _BETWEEN_ANSWERS.split(text)))


def _options_named(text: str, question: Question) -> Iterator[int]:
    labels = question.problem().option_labels
    for index, label in enumerate(labels):
        if re.search(rf"\b{re.escape(label)}\b{_NO_NOUN_FOLLOWS if label in 'AIa' else ''}", text):
            yield index
    choices = Choices(question.options, labels)
    for part in _BETWEEN_ANSWERS.split(text):
        yield from choices.cited(part) or choices.leading(part, several=True) or ()
