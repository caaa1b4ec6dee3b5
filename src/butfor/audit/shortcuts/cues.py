"""Words and other surface features of a question that predict its answer.

Each gets Fisher's exact test, on counts shrunk by a design effect (Rao and Scott, 1981), since
the questions of a family share both their words and their answers.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from butfor.audit.intervals import Estimate, encode, proportion_interval
from butfor.audit.shortcuts.terms import FEWEST_FAMILIES, LEVEL, content_words, terms
from butfor.evaluate.question import Question
from butfor.llm.stated import Kind

_Feature: TypeAlias = tuple[str, str, str]
"""A cue's kind, name and place."""
_Floats: TypeAlias = NDArray[np.float64]

_MOST_LABELS = 12
_SAME_CUE = 0.9
"""Two features that are in the same questions this often are shown as one."""
_MOST_KEPT = 300


@dataclass(frozen=True)
class Cue:
    kind: str
    name: str
    place: str
    """`question`, `context` or `text`."""
    label: str
    """The answer that it makes likelier."""
    questions: int
    share_with: Estimate
    share_without: float
    p: float
    alike: tuple[str, ...] = ()
    """Words that come and go with it, and so cannot be told from it."""
    corrected_p: float = 1.0


def find_cues(questions: Sequence[Question]) -> tuple[list[Cue], int]:
    """The cues that might survive correction, and how many tests were made."""
    cues: list[Cue] = []
    tests = 0
    # Or the wording of every question with two options would predict "not option C".
    groups = defaultdict(list)
    for each in questions:
        groups[each.form, len(each.options)].append(each)
    for _, alike in sorted(groups.items()):
        labels = _labels(alike)
        common = [label for label, count in Counter(labels).items() if count >= FEWEST_FAMILIES]
        if len(set(labels)) < 2 or not 0 < len(common) <= _MOST_LABELS:
            continue
        table = _Table(alike)
        if not table.features:
            continue
        # Of two labels, a test of one is a test of the other.
        for label in common[:1] if len(set(labels)) == 2 else common:
            tests += len(table.features)
            cues += table.cues(np.array(labels), label)
    return cues, tests


def _labels(questions: Sequence[Question]) -> list[str]:
    values = [each.gold.value for each in questions if each.gold.value is not None]
    middle = median(values) if values else 0.0
    same_options = len({option for each in questions for option in each.options}) <= _MOST_LABELS

    def label(question: Question) -> str:
        gold = question.gold
        if gold.value is not None:
            return f"{'above' if gold.value > middle else 'at most'} {middle:.3g}"
        if gold.kind is Kind.OPTIONS and same_options:
            return ", ".join(sorted(question.options[at] for at in gold.options))
        if gold.kind is Kind.OPTIONS:
            return f"option {gold}"
        return "a range" if gold.kind is Kind.RANGE else str(gold).casefold()

    return list(map(label, questions))


def _features(questions: Sequence[Question]) -> Iterator[tuple[_Feature, int]]:
    """Each feature, with the place of a question that has it."""
    lengths, overlaps = [], []
    for row, each in enumerate(questions):
        for place, text in (("question", each.question), ("context", each.context)):
            yield from ((("word", term, place), row) for term in terms(text))
        asked = content_words(each.question)
        lengths.append(len(each.context) + len(each.question))
        overlaps.append(len(asked & content_words(each.context)) / max(1, len(asked)))
    for feature, values in (
        (("length", "longer than the median", "text"), lengths),
        (("overlap", "more words from the context than the median", "question"), overlaps),
    ):
        middle = median(values)
        # Where most values are the greatest, none is above the median.
        high = [
            value > middle or value == middle == top for top in [max(values)] for value in values
        ]
        yield from ((feature, row) for row, is_high in enumerate(high) if is_high)


class _Table:
    """Which questions have which features."""

    def __init__(self, questions: Sequence[Question]) -> None:
        from scipy.sparse import csr_array  # type: ignore[import-untyped]

        self.families, self.size = encode(each.family for each in questions), len(questions)
        holders = defaultdict(list)
        for feature, row in _features(questions):
            holders[feature].append(row)
        self.rows = {
            feature: rows
            for feature, rows in sorted(holders.items())
            if FEWEST_FAMILIES <= len(rows) <= self.size - FEWEST_FAMILIES
            and len(set(self.families[rows].tolist())) >= FEWEST_FAMILIES
        }
        self.features = list(self.rows)
        ends = np.cumsum([0, *map(len, self.rows.values())])
        held = np.array([row for rows in self.rows.values() for row in rows], dtype=np.intp)
        self.has = csr_array((np.ones(held.size), held, ends), (len(self.rows), self.size))
        self.member = csr_array((np.ones(self.size), (np.arange(self.size), self.families)))
        self.counts = np.diff(ends).astype(float)

    def cues(self, labels: NDArray[np.str_], label: str) -> Iterator[Cue]:
        is_label = (labels == label).astype(float)
        p = self._p_values(is_label)
        promising = [at for at in np.argsort(p, kind="stable") if p[at] < LEVEL / len(p) * 2]
        for first, *others in self._grouped(promising[:_MOST_KEPT]):
            has = np.zeros(self.size, dtype=bool)
            has[self.rows[self.features[first]]] = True
            name, favoured = label, is_label
            if is_label[has].mean() < is_label[~has].mean():
                rest = set(labels.tolist()) - {label}
                name, favoured = rest.pop() if len(rest) == 1 else f"not {label}", 1 - is_label
            yield Cue(
                *self.features[first],
                label=name,
                questions=int(has.sum()),
                share_with=proportion_interval(favoured[has], self.families[has]),
                share_without=float(favoured[~has].mean()),
                p=float(p[first]),
                alike=tuple(self.features[at][1] for at in others),
            )

    def _grouped(self, places: Sequence[int]) -> Iterator[list[int]]:
        groups: list[tuple[set[int], list[int]]] = []
        for at in places:
            rows, (kind, _, place) = set(self.rows[self.features[at]]), self.features[at]
            for first_rows, members in groups:
                alike = self.features[members[0]][::2] == (kind, place)
                if alike and len(rows & first_rows) >= _SAME_CUE * len(rows | first_rows):
                    members.append(at)
                    break
            else:
                groups.append((rows, [at]))
        return (members for _, members in groups)

    def _p_values(self, is_label: _Floats) -> _Floats:
        from scipy.stats import hypergeom  # type: ignore[import-untyped]

        hits, total = self.has @ is_label, is_label.sum()
        misses = self.counts - hits
        cells = np.array([hits, misses, total - hits, self.size - total - misses])
        a, b, c, d = np.rint(cells / self._design_effects(is_label, hits)).astype(int)
        # The exact tails are slow, and wasted on a table that is nowhere near significance.
        margins = (a + b).astype(float) * (c + d) * (a + c) * (b + d)
        near = (a + b + c + d) * (a * d - b * c).astype(float) ** 2 > 4 * margins
        drawn = ((a + b + c + d)[near], (a + c)[near], (a + b)[near])
        tails = np.minimum(hypergeom.cdf(a[near], *drawn), hypergeom.sf(a[near] - 1, *drawn))
        p = np.ones(len(a))
        p[near] = np.minimum(1.0, 2 * tails)
        return p

    def _design_effects(self, is_label: _Floats, hits: _Floats) -> _Floats:
        """The larger of two estimates, as each fails where the other holds.

        One takes the labels' correlation within families over the whole set. The other is the
        sandwich estimate for the feature alone, which sees nothing if its questions all agree.
        """
        sizes, sums = np.bincount(self.families), np.bincount(self.families, is_label)
        if sizes.max() == 1:
            return np.ones(len(hits))
        mean, share = is_label.mean(), self.counts / self.size
        variance = mean * (1 - mean)
        products = np.square(sums - sizes * mean).sum() - self.size * variance
        correlation = np.clip(products / (sizes * (sizes - 1)).sum() / variance, 0, 1)

        held, held_hits = self.has @ self.member, (self.has * is_label) @ self.member
        spread = self.counts * (1 - share)
        by_family = _squares(held, [(-share, sizes)])
        pooled = 1 + correlation * (by_family / spread - 1)

        rate, other = hits / self.counts, (is_label.sum() - hits) / (self.size - self.counts)
        own = held_hits - held * ((1 - share) * rate + share * other)[:, None]
        sandwich = _squares(own, [(-share, sums), (share * other, sizes)]) / (spread * variance)
        return np.asarray(np.maximum(1.0, np.maximum(pooled, sandwich)))


def _squares(sparse: Any, products: Sequence[tuple[_Floats, NDArray[Any]]]) -> _Floats:
    """Each row's sum of squares, of a sparse matrix plus outer products that would not fit."""
    total = (sparse * sparse).sum(axis=1)
    for column, row in products:
        total += 2 * column * (sparse @ row)
        total += sum(column * other * float(row @ along) for other, along in products)
    return np.asarray(total)
