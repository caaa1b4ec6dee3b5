"""Rules that pick an answer without understanding the question, scored against chance."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from butfor.audit.intervals import Estimate, Sample, proportion_interval
from butfor.audit.shortcuts.terms import FEWEST_FAMILIES, LEVEL, content_words, terms
from butfor.evaluate.question import Question
from butfor.llm.stated import Kind, letter

_MOST_POSITIONS = 10


@dataclass(frozen=True)
class Rule:
    kind: str
    name: str
    questions: int
    accuracy: Estimate
    """A tie is shared. Where several options are right, any one of them scores."""
    chance: float
    p: float
    corrected_p: float = 1.0

    @property
    def found(self) -> bool:
        return self.corrected_p < LEVEL

    @property
    def misleads(self) -> bool:
        """Such a rule is a shortcut too, to one who rules out what it picks."""
        return self.accuracy.estimate < self.chance


class _Try(NamedTuple):
    score: float
    chance: float
    family: str
    decides: bool = True
    """False where all the options tie, which tells nothing either way."""


def simple_rules(questions: Sequence[Question]) -> Iterator[Rule]:
    verdicts = [each for each in questions if each.gold.kind in (Kind.YES, Kind.NO)]
    if verdicts:
        [(usual, _)] = Counter(each.gold.kind for each in verdicts).most_common(1)
        tries = [_Try(each.gold.kind is usual, 0.5, each.family) for each in verdicts]
        yield _tested("balance", f"always {usual}", tries, sides=2)

    choices = _choices(questions)
    widest = max((len(each.options) for each in choices), default=0)
    # Of two options, a rule that does badly is the mirror of another that does well.
    sides = 1 if widest == 2 else 2
    for place in range(min(widest, _MOST_POSITIONS)):
        tries = [_picking(each, [place]) for each in choices if place < len(each.options)]
        yield _tested("position", f"always option {letter(place)}", tries, sides)
    if len({len(each.options) for each in choices}) > 1:
        tries = [_picking(each, [len(each.options) - 1]) for each in choices]
        yield _tested("position", "always the last option", tries, sides)
    for kind, measure, most, least in _MEASURES:
        measured = [(each, measure(each)) for each in choices]
        if any(len(set(values)) > 1 for _, values in measured):
            for name, best in ((most, max), (least, min)):
                tries = [
                    _picking(each, [at for at, value in enumerate(values) if value == best(values)])
                    for each, values in measured
                ]
                yield _tested(kind, name, tries, sides)


def option_word_rules(questions: Sequence[Question]) -> Iterator[Rule]:
    """For each word, picking an option that has it. It may do better than chance, or worse."""
    tries = defaultdict(list)
    for question in _choices(questions):
        held = [terms(option) for option in question.options]
        for term in set.union(*held) - set.intersection(*held):
            tries[term].append(_picking(question, [at for at, h in enumerate(held) if term in h]))
    for term in sorted(tries):
        if len({each.family for each in tries[term]}) >= FEWEST_FAMILIES:
            yield _tested("word", term, tries[term], sides=2)


def _choices(questions: Sequence[Question]) -> list[Question]:
    return [each for each in questions if each.gold.kind is Kind.OPTIONS and each.options]


def _picking(question: Question, places: Sequence[int]) -> _Try:
    right, count = question.gold.options, len(question.options)
    score = sum(place in right for place in places) / len(places)
    return _Try(score, len(right) / count, question.family, len(places) < count)


def _lengths(question: Question) -> list[int]:
    return [len(option) for option in question.options]


def _shared_with_context(question: Question) -> list[int]:
    text = question.context or question.question
    if question.labels and not question.context:
        for option in question.options:
            text = "".join(text.rsplit(option, 1))
    known = content_words(text)
    return [len(known & content_words(option)) for option in question.options]


def _shared_with_rivals(question: Question) -> list[int]:
    """Wrong options are often made by editing the right one, which leaves it in their middle."""
    words = [content_words(option) for option in question.options]
    counts = Counter(word for each in words for word in each)
    return [sum(counts[word] - 1 for word in each) for each in words]


_MEASURES: Sequence[tuple[str, Callable[[Question], list[int]], str, str]] = (
    ("length", _lengths, "the longest option", "the shortest option"),
    ("overlap", _shared_with_context, "most words from the context", "fewest from the context"),
    ("likeness", _shared_with_rivals, "most like the other options", "least like the others"),
)


def _tested(kind: str, name: str, tries: Sequence[_Try], sides: int) -> Rule:
    accuracy = proportion_interval([t.score for t in tries], [t.family for t in tries])
    chance = sum(each.chance for each in tries) / len(tries)
    above, below = _tails([each for each in tries if each.decides])
    p = above if sides == 1 else min(1.0, 2 * min(above, below))
    return Rule(kind, name, len(tries), accuracy, chance, p)


def _tails(tries: Sequence[_Try]) -> tuple[float, float]:
    """Binomial chances of so many hits and so few, in what the families are worth in tries."""
    from scipy.special import betainc  # type: ignore[import-untyped]

    if not tries:
        return 1.0, 1.0
    sample = Sample([each.score for each in tries], [each.family for each in tries])
    size = sample.effective_size(events=sample.size * min(sample.mean, 1 - sample.mean))
    hits, chance = size * sample.mean, float(np.mean([each.chance for each in tries]))
    above = betainc(hits, size - hits + 1, chance) if sample.mean > chance else 1.0
    below = betainc(size - hits, hits + 1, 1 - chance) if sample.mean < chance else 1.0
    return float(above), float(below)
