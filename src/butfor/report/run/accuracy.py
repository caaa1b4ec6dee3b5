"""How often each llm and method is right, beside what guessing would score."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from butfor.evaluate.question import Question
from butfor.llm.stated import Form, Kind
from butfor.report.page import Block, Folded
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.run.context import own_wording
from butfor.report.run.groups import NOISES, breakdowns, noise_groups
from butfor.report.run.results import Places, Results, Scores
from butfor.report.tables import Cell, Table, percent

OUTCOMES = ("right", "wrong", "unparsed", "cut_off", "refused", "failed")


class Accuracy:
    def __init__(self, results: Results) -> None:
        self.results = results

    def overall(self) -> Iterator[Block]:
        results = self.results
        rows: list[list[Cell]] = []
        for each in results.conditions:
            counts = Counter(row["outcome"] for row in each.rows)
            share, items = results.share(each.correct), len(each.by_item)
            rows.append([each.llm, each.method, items, share, *map(counts.__getitem__, OUTCOMES)])
        for name, scores in self._baselines.items():
            share = percent(scores.mean())
            rows.append(["baseline", name, len(scores), share, *[None] * len(OUTCOMES)])
        heads = [outcome.replace("_", " ").capitalize() for outcome in OUTCOMES]
        majorities = ", ".join(f"“{gold[:30]}”" for gold in self._majorities.values())
        families = results.families.max() + 1
        repeated = any(len(each.rows) > len(each.by_item) for each in results.conditions)
        yield Table(
            "Accuracy",
            ["llm", "Method", "Items", "Accuracy, %", *heads],
            rows,
            [
                f"In brackets: 95% intervals, clustered by family ({families:,} in all).",
                "Replies that are unparsed, cut off, refused or failed count as not right.",
                *["The counts take in every repeat; accuracy averages an item's."] * repeated,
                f"The majority is the commonest gold of each form of question: {majorities}.",
                *own_wording(results),
            ],
            labels=2,
        )
        if groups := noise_groups(results):
            yield self._by_noise(groups)
        if len(results.conditions) > 1:
            marks = [
                Mark(c.name, e) for c in results.conditions if (e := results.interval(c.correct))
            ]
            majority = float(self._baselines["majority"].mean())
            note = "The dashed line is the majority answer."
            yield IntervalPlot("Overall accuracy", marks, "Right, %", "percent", majority, [note])

    def by_group(self) -> Iterator[Block]:
        """Plots by size and by task; their tables, and every other column's, are folded away."""
        folded: list[Block] = []
        for column in breakdowns(self.results):
            title = f"Accuracy by {column.title}"
            if column.is_plotted:
                yield self._plot(title, column.groups)
            folded.append(self._table(title, column.title, column.groups))
        if folded:
            yield Folded("Tables of accuracy by every column of the data", folded)

    def _by_noise(self, groups: Mapping[str, Places]) -> Table:
        """A column for each kind, as in Table 1 of NoisyCausal."""
        results, places = self.results, groups.values()
        rows: list[list[Cell]] = [
            [each.llm, each.method, *(results.share(each.correct, some) for some in places)]
            for each in results.conditions
        ]
        for name, scores in self._baselines.items():
            rows.append(["baseline", name, *(percent(scores[some].mean()) for some in places)])
        sizes = ", ".join(f"{name} {len(some):,}" for name, some in groups.items())
        notes = [*own_wording(results), f"Items: {sizes}."]
        if meanings := "; ".join(f"{kind}: {NOISES[kind]}" for kind in groups if kind in NOISES):
            notes.append(f"{meanings}.")
        if sum(map(len, places)) > len(results.questions):
            notes.append("An item with several kinds of noise counts under each.")
        return Table("Accuracy by noise", ["llm", "Method", *groups], rows, notes, labels=2)

    def _table(self, title: str, column: str, groups: Mapping[str, Places]) -> Table:
        conditions = self.results.conditions
        rows: list[list[Cell]] = [
            [
                name,
                len(places),
                *(self.results.share(each.correct, places) for each in conditions),
                *(percent(scores[places].mean()) for scores in self._baselines.values()),
            ]
            for name, places in groups.items()
        ]
        names = [each.name for each in conditions]
        return Table(title, [column.capitalize(), "Items", *names, "Chance", "Majority"], rows)

    def _plot(self, title: str, groups: Mapping[str, Places]) -> IntervalPlot:
        marks = [
            Mark(name, interval, each.name)
            for name, places in groups.items()
            for each in self.results.conditions
            if (interval := self.results.interval(each.correct, places))
        ]
        return IntervalPlot(title, marks, "Right, %")

    @cached_property
    def _majorities(self) -> dict[str, str]:
        golds: dict[str, Counter[str]] = defaultdict(Counter)
        for question, row in zip(self.results.questions, self.results.golds, strict=True):
            golds[question.form][row["gold"]] += 1
        return {form: counts.most_common(1)[0][0] for form, counts in golds.items()}

    @cached_property
    def _baselines(self) -> dict[str, Scores]:
        items = list(zip(self.results.questions, self.results.golds, strict=True))
        chance = [guess_chance(each, row["gold_kind"]) for each, row in items]
        majority = [row["gold"] == self._majorities[each.form] for each, row in items]
        return {"chance": np.array(chance), "majority": np.array(majority, dtype=float)}


def across_sets(sets: Sequence[Results]) -> Table:
    shares = [{(c.llm, c.method): each.share(c.correct) for c in each.conditions} for each in sets]
    keys = dict.fromkeys(key for each in shares for key in each)
    rows: list[list[Cell]] = [[*key, *(each.get(key) for each in shares)] for key in keys]
    notes = list(dict.fromkeys(note for each in sets for note in own_wording(each)))
    heads = ["llm", "Method", *(each.name for each in sets)]
    return Table("Accuracy by data set", heads, rows, notes, labels=2)


def guess_chance(question: Question, gold_kind: str) -> float:
    """Of a guess among yes and no, or the options. No guess hits a number or "contradictory"."""
    if gold_kind in (Kind.YES, Kind.NO):
        return 0.5
    if gold_kind == Kind.OPTIONS and (options := len(question.options)):
        return 1 / (2**options - 1 if question.form is Form.CHOICES else options)
    return 0.0
