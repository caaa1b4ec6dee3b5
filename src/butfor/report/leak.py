"""The report of `butfor leak`: each item, each set, and the sets against the first."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from butfor.audit.intervals import Estimate, mean_interval
from butfor.audit.membership import Scored, area_under_curve, matched_on_length
from butfor.report.fields import finite
from butfor.report.page import Block, Folded, Notice
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.study import gap
from butfor.report.tables import Cell, Table, number
from butfor.report.text import counted

FORMAT = 1

CAUTION = (
    "These scores cannot prove that a text was trained on, or that it was not. Plain, formulaic or "
    "familiar prose scores high unseen, and a text seen once, or in other words, may score low. No "
    "threshold holds across llms. A gap between sets is evidence only if they are alike in topic, "
    "style and source."
)

_SCORES: Mapping[str, tuple[str, Callable[[Scored, float], float]]] = {
    "min_k": ("Min-K%", Scored.min_k),
    "min_k_plus": ("Min-K%++", Scored.min_k_plus),
}
_TITLES = [title for title, _ in _SCORES.values()]
_MOST_LISTED = 10
_FEW_TOKENS = 20
_FEW_FAMILIES = 10


@dataclass(frozen=True)
class Comparison:
    """A set against the first, on texts cut to the same lengths. The mappings are by score."""

    set: str
    tokens: float
    difference: Mapping[str, Estimate]
    auc: Mapping[str, Estimate]


@dataclass(frozen=True)
class LeakReport:
    llm: str
    k: float
    sets: Mapping[str, Sequence[Scored]]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [self._against_first(name) for name in list(self._usable)[1:]]

    def fields(self) -> dict[str, Any]:
        items = [
            {"id": each.id, "set": name}
            | {key: finite(score(each, self.k)) for key, (_, score) in _SCORES.items()}
            | {"tokens": each.tokens, "windows": each.windows}
            for name, texts in self.sets.items()
            for each in texts
        ]
        sets = [
            {"set": name, "items": len(texts), "tokens": _mean_length(texts)}
            | _plain(self._means(texts))
            for name, texts in self._usable.items()
        ]
        comparisons = [
            {"set": each.set, "against": self._first, "tokens": each.tokens}
            | {"difference": _plain(each.difference), "auc": _plain(each.auc)}
            for each in self.comparisons
        ]
        head = {"format": FORMAT, "llm": self.llm, "k": self.k, "items": items, "sets": sets}
        return head | {"comparisons": comparisons, "notes": [CAUTION, *self._notes()]}

    def blocks(self, every_item: bool = False) -> Iterator[Block]:
        yield from self._overview()
        if self.comparisons:
            yield from self._compared()
        count = sum(map(len, self._usable.values()))
        some = f"The {_MOST_LISTED} highest of {count:,} items"
        yield self._items(some if count > _MOST_LISTED else "Items", _MOST_LISTED)
        if every_item and count > _MOST_LISTED:
            yield Folded("Every item", [self._items("Items", count)])
        yield from map(Notice, [*self._notes(), CAUTION])

    @cached_property
    def _usable(self) -> dict[str, list[Scored]]:
        kept = {name: [each for each in own if each.tokens] for name, own in self.sets.items()}
        return {name: texts for name, texts in kept.items() if texts}

    @property
    def _first(self) -> str:
        return next(iter(self._usable))

    def _means(self, texts: Sequence[Scored]) -> dict[str, Estimate]:
        return {
            key: mean_interval([score(each, self.k) for each in texts], _families(texts))
            for key, (_, score) in _SCORES.items()
        }

    def _against_first(self, name: str) -> Comparison:
        own, first = matched_on_length(self._usable[name], self._usable[self._first])
        means, families = (self._means(own), self._means(first)), (_families(own), _families(first))
        areas = {
            key: area_under_curve(
                [score(each, self.k) for each in own],
                [score(each, self.k) for each in first],
                families,
            )
            for key, (_, score) in _SCORES.items()
        }
        gaps = {key: gap(means[0][key], means[1][key]) for key in _SCORES}
        return Comparison(name, _mean_length([*own, *first]), gaps, areas)

    def _overview(self) -> Iterator[Block]:
        means = {name: self._means(texts) for name, texts in self._usable.items()}
        rows: list[list[Cell]] = [
            [name, len(texts), round(_mean_length(texts)), *map(_shown, means[name].values())]
            for name, texts in self._usable.items()
        ]
        note = f"Of whole texts. Higher is more likely seen. K is {self.k:g}. Intervals are 95%."
        yield Table("Mean scores", ["Set", "Items", "Mean tokens", *_TITLES], rows, [note])
        if not self.comparisons:  # Sets are drawn side by side only once their lengths match.
            marks = [Mark(_SCORES[key][0], mean) for key, mean in means[self._first].items()]
            yield IntervalPlot("Mean scores", marks, "Higher is more likely seen", "number")

    def _compared(self) -> Iterator[Block]:
        rows: list[list[Cell]] = []
        gaps, areas = [], []
        for each in self.comparisons:
            for key, (title, _) in _SCORES.items():
                figures = _shown(each.difference[key]), _shown(each.auc[key])
                rows.append([each.set, title, round(each.tokens), *figures])
                gaps.append(Mark(each.set, each.difference[key], title))
                areas.append(Mark(each.set, each.auc[key], title))
        note = (
            f"The AUC is the chance that an item of the set scores above one of {self._first}: "
            "0.5 is no difference. Texts are cut so that both sets have the same lengths."
        )
        title = f"Against {self._first}, matched on length"
        heads = ["Set", "Score", "Mean tokens", "Difference", "AUC"]
        yield Table(title, heads, rows, [note], labels=2)
        yield IntervalPlot(f"AUC against {self._first}", areas, "AUC", "number", 0.5)
        yield IntervalPlot(f"Difference from {self._first}", gaps, "Mean score", "number", 0.0)

    def _items(self, title: str, most: int) -> Table:
        listed = [(name, each) for name, texts in self._usable.items() for each in texts]
        listed.sort(key=lambda pair: -pair[1].min_k_plus(self.k))
        rows: list[list[Cell]] = [
            [name, each.id, each.tokens, *(number(s(each, self.k), 2) for _, s in _SCORES.values())]
            for name, each in listed[:most]
        ]
        notes = ["By Min-K%++. --json and --html list them all."] if listed[most:] else []
        return Table(title, ["Set", "Item", "Tokens", *_TITLES], rows, notes, labels=2)

    def _notes(self) -> Iterator[str]:
        texts = [each for own in self.sets.values() for each in own]
        for name, own in self._usable.items():
            if (count := len(set(_families(own)))) < min(_FEW_FAMILIES, len(own)):
                families = counted(count, "family", "families")
                yield f"The items of {name} come from only {families}, so its intervals are wide."
        if count := sum(each.windows > 1 for each in texts):
            yield f"{counted(count, 'long text')} had every token scored, in overlapping windows."
        if count := sum(not each.tokens for each in texts):
            yield f"{counted(count, 'text')} of one token could not be scored."
        if count := sum(0 < each.tokens < _FEW_TOKENS for each in texts):
            yield (
                f"{counted(count, 'text')} had under {_FEW_TOKENS} tokens to score, and a score "
                "from so few is noisy."
            )


def _families(texts: Sequence[Scored]) -> list[str]:
    return [each.family for each in texts]


def _mean_length(texts: Sequence[Scored]) -> float:
    return fmean(each.tokens for each in texts)


def _shown(value: Estimate) -> Cell:
    """One family gives no interval."""
    return number(value if math.isfinite(value.low) else value.estimate, 2)


def _plain(estimates: Mapping[str, Estimate]) -> dict[str, dict[str, float | None]]:
    return {
        key: {name: finite(value) for name, value in vars(each).items()}
        for key, each in estimates.items()
    }
