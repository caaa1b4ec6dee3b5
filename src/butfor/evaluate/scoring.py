"""Whether a stated answer is the gold."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from butfor.evaluate.question import Question
from butfor.llm.settings import check_range
from butfor.llm.stated import Form, Kind, StatedAnswer
from butfor.methods.base import Scalar

_NUMERIC = (Kind.NUMBER, Kind.RANGE)
_OPEN = (Kind.RANGE, Kind.UNDETERMINED, Kind.CONTRADICTORY)
_FLOAT_ERROR = 1e-9
_MOST_WORDS = 2000
_ONE_FIGURE = 1 / 3
"""The most by which rounding to one significant figure moves a number, as a share of it."""


@dataclass(frozen=True)
class Tolerance:
    """A number is right within `absolute` of the gold, or `relative` of it if that is more."""

    absolute: float = 0.005
    relative: float = 0.001

    def __post_init__(self) -> None:
        check_range("the tolerance", self.absolute, 0)
        check_range("the relative tolerance", self.relative, 0)

    def allows(self, value: float, gold: float) -> bool:
        return abs(value - gold) <= max(self.absolute, self.relative * abs(gold)) + _FLOAT_ERROR

    def narrowed(self, gold: StatedAnswer) -> Tolerance:
        """So that 0 does not pass for a small gold. One that is purely absolute stays as it is."""
        size = max(abs(gold.low or 0), abs(gold.high or 0))
        if not self.relative or size <= _FLOAT_ERROR:
            return self
        return replace(self, absolute=min(self.absolute, size * _ONE_FIGURE))


@dataclass(frozen=True)
class Score:
    correct: bool
    fields: Mapping[str, Scalar] = field(default_factory=dict)


def grade(reply: str, question: Question, tolerance: Tolerance | None = None) -> Score:
    """The score of a reply's text."""
    return score(question.problem().find_answer(reply), question.gold, tolerance, question.form)


def score(
    answer: StatedAnswer | None,
    gold: StatedAnswer,
    tolerance: Tolerance | None = None,
    form: Form | None = None,
) -> Score:
    """No answer scores 0 on every measure, so that it stays in each denominator."""
    if gold.kind is Kind.TEXT:
        return _score_text(answer.written() if answer else "", gold.texts)
    fields: dict[str, Scalar] = {}
    correct = answer == gold
    if answer and answer.kind in _NUMERIC and gold.kind in _NUMERIC:
        pairs = _paired_ends(answer, gold)
        allows = (tolerance or Tolerance()).narrowed(gold).allows
        correct = all(allows(*pair) for pair in pairs)
        if answer.kind is gold.kind is Kind.NUMBER:
            fields["error"] = abs(pairs[0][0] - pairs[0][1])
    if gold.kind in _OPEN:
        fields["overclaimed"] = int(bool(answer and answer.kind not in _OPEN and not correct))
    if form is Form.CHOICES:
        chosen = set(answer.options if answer else ())
        fields["partial"] = int(correct or (bool(chosen) and chosen <= set(gold.options)))
    return Score(correct, fields)


def _paired_ends(answer: StatedAnswer, gold: StatedAnswer) -> list[tuple[float, float]]:
    assert answer.low is not None and answer.high is not None
    assert gold.low is not None and gold.high is not None
    # "45%" states a gold of 45, whose unit is the per cent, and "150%" a gold of 1.5 too.
    scales = (1, 100) if answer.percent and max(gold.high, -gold.low) > 1 else (1,)
    readings = ([(answer.low * s, gold.low), (answer.high * s, gold.high)] for s in scales)
    return min(readings, key=lambda pairs: sum(abs(said - true) for said, true in pairs))


def _score_text(text: str, golds: Sequence[str]) -> Score:
    """Each measure against the gold that suits it best, with SQuAD's normal form."""
    said, wanted = _words(text), [_words(gold) for gold in golds]
    bare, bare_golds = _without_articles(said), [_without_articles(each) for each in wanted]
    exact = bool(said) and bare in bare_golds
    shared = (sum((Counter(bare) & Counter(each)).values()) for each in bare_golds)
    f1 = max(_f_measure(n, bare, each) for n, each in zip(shared, bare_golds, strict=True))
    rouge = max(_f_measure(_longest_common(said, each), said, each) for each in wanted)
    return Score(exact, {"exact_match": int(exact), "f1": max(f1, exact * 1.0), "rouge_l": rouge})


def _words(text: str) -> list[str]:
    return re.sub(r"[^\w\s]", "", text.casefold()).split()[:_MOST_WORDS]


def _without_articles(words: Sequence[str]) -> list[str]:
    return [word for word in words if word not in ("a", "an", "the")]


def _f_measure(shared: int, said: Sequence[str], gold: Sequence[str]) -> float:
    return 2 * shared / (len(said) + len(gold)) if shared else 0.0


def _longest_common(one: Sequence[str], other: Sequence[str]) -> int:
    lengths = [0] * (len(other) + 1)
    for word in one:
        above = lengths.copy()
        for place, rival in enumerate(other):
            longer = max(above[place + 1], lengths[place])
            lengths[place + 1] = above[place] + 1 if word == rival else longer
    return lengths[-1]
