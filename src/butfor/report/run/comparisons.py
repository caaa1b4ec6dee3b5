"""Paired comparisons: of two llms or methods on each item, and of an item with its twin."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from butfor.audit.paired import Paired, compare, holm
from butfor.evaluate.question import ORIGINAL, Question
from butfor.evaluate.run import NO_LLM
from butfor.llm.stated import Kind
from butfor.report.page import Block, Folded
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.run.groups import noise_groups
from butfor.report.run.results import Condition, Places, Results, Row, Scores, grouped
from butfor.report.tables import Cell, Table, p_value, percent, points

_MOST_ALL_PAIRED = 6
_LONGEST_OPEN_TABLE = 16
_TEST = "p is from a sign-flip test over families; Holm's correction covers this table."


def between_conditions(results: Results) -> Iterator[Block]:
    conditions, found = results.conditions, []
    for first, second in combinations(conditions, 2):
        related = first.llm == second.llm or first.method == second.method
        if related or NO_LLM in (first.llm, second.llm) or len(conditions) <= _MOST_ALL_PAIRED:
            both = np.flatnonzero(~np.isnan(first.correct + second.correct))
            if both.size:
                paired = compare(first.correct[both], second.correct[both], results.families[both])
                found.append((second.name, first.name, paired))
    if not found:
        return
    rows: list[list[Cell]] = [
        [this, that, each.pairs, points(each.difference), each.gained, each.lost, *tests]
        for (this, that, each), tests in zip(found, _tests([f[2] for f in found]), strict=True)
    ]
    notes = ["Over the items that both were asked; better and worse count items.", _TEST]
    if len(conditions) > _MOST_ALL_PAIRED:
        notes.append("Pairs that differ in both llm and method are left out.")
    heads = ["This", "Against", "Items", "Difference, points", "Better", "Worse", "p", "Holm p"]
    yield Table("Paired comparisons", heads, rows, notes, labels=2)


def noise_effects(results: Results) -> Iterator[Block]:
    groups = noise_groups(results)
    if (clean := groups.pop("Clean", None)) is not None:
        yield from _effects(results, _Change("noise", "Clean", "Noisy"), clean, groups)


def edit_effects(results: Results) -> Iterator[Block]:
    groups = {str(edit): places for edit, places in grouped(results.column("edit")).items()}
    if (originals := groups.pop(ORIGINAL, None)) is not None:
        yield from _effects(results, _Change("edit", "Original", "Edited"), originals, groups)


@dataclass(frozen=True)
class _Change:
    column: str
    before: str
    after: str


@dataclass(frozen=True)
class _Effect:
    condition: Condition
    kind: str
    before: Places
    after: Places
    paired: Paired


def _effects(
    results: Results, change: _Change, originals: Places, groups: dict[str, Places]
) -> Iterator[Block]:
    twins = _twins(results, change.column, originals)
    effects = []
    for condition in results.conditions:
        scores = condition.correct
        for kind, places in groups.items():
            after = places[twins[places] >= 0]
            after = after[~np.isnan(scores[after] + scores[twins[after]])]
            if after.size:
                paired = compare(scores[twins[after]], scores[after], results.families[after])
                effects.append(_Effect(condition, kind, twins[after], after, paired))
    twin = f"{change.before.lower()} twin"
    if not effects:
        if groups:
            yield f"No {change.after.lower()} item has exactly one {twin} in its family."
        return

    marks = [Mark(each.kind, each.paired.difference, each.condition.name) for each in effects]
    title = f"Effect of each {change.column}"
    yield IntervalPlot(title, marks, f"Accuracy against the {twin}, points", "points", 0.0)
    flips = [results.interval(_flips(results, each)) for each in effects]
    marks = [Mark(e.kind, f, e.condition.name) for e, f in zip(effects, flips, strict=True) if f]
    if marks:
        yield IntervalPlot(f"Answers flipped by each {change.column}", marks, "Answer flips, %")

    rows: list[list[Cell]] = []
    for each, flip, tests in zip(effects, flips, _tests([e.paired for e in effects]), strict=True):
        shares = [percent(each.condition.correct[at].mean()) for at in (each.before, each.after)]
        pairs = zip(each.before.tolist(), each.after.tolist(), strict=True)
        rows.append(
            [
                each.condition.name,
                each.kind,
                each.paired.pairs,
                *shares,
                points(each.paired.difference),
                *tests,
                percent(flip) if flip else None,
                percent(sum(_gold_flips(results, *pair) for pair in pairs) / each.paired.pairs),
            ]
        )
    heads = ["Of", change.column.capitalize(), "Pairs", change.before, change.after]
    heads += ["Effect, points", "p", "Holm p", "Answer flips, %", "Gold flips, %"]
    notes = [
        f"Each item is set against its {twin}.",
        "Flips are among pairs with two answers, and are right only where the gold flips too.",
        _TEST,
    ]
    table = Table(title, heads, rows, notes, labels=2)
    is_long = len(rows) > _LONGEST_OPEN_TABLE and change.column == "noise"
    yield Folded(f"{title}, with tests", [table]) if is_long else table


def _twins(results: Results, column: str, originals: Places) -> Places:
    """For each item, its family's one original that is alike in the other kind of change, or -1."""
    other = results.column("edit" if column == "noise" else "noise")
    named = results.column("original") if column == "edit" else [None] * len(other)
    keys = list(zip(results.families.tolist(), other, strict=True))
    by_key: dict[object, int] = {}
    for place in originals.tolist():
        by_key[keys[place]] = -1 if keys[place] in by_key else place
    by_id = {results.questions[place].id: place for place in originals.tolist()}
    found = [by_id.get(str(n), by_key.get(key, -1)) for key, n in zip(keys, named, strict=True)]
    return np.array(found, dtype=np.intp)


def _flips(results: Results, effect: _Effect) -> Scores:
    condition, flips = effect.condition, np.full(len(results.questions), np.nan)
    for before, after in zip(effect.before.tolist(), effect.after.tolist(), strict=True):
        one, other = results.questions[before], results.questions[after]
        same_gold = not _gold_flips(results, before, after)
        flipped = []
        for numbers in zip(condition.by_item[before], condition.by_item[after], strict=False):
            first, second = (condition.rows[number] for number in numbers)
            if first.get("answer") is not None and second.get("answer") is not None:
                # 0.65 and 0.653 are no flip if both pass for the same gold.
                agree = same_gold and first["correct"] and second["correct"]
                differ = _said(first, "answer", one, other) != _said(second, "answer", other, one)
                flipped.append(differ and not agree)
        if flipped:
            flips[after] = sum(flipped) / len(flipped)
    return flips


def _gold_flips(results: Results, before: int, after: int) -> bool:
    one, other = results.questions[before], results.questions[after]
    golds = results.golds
    return _said(golds[before], "gold", one, other) != _said(golds[after], "gold", other, one)


def _said(row: Row, field: str, question: Question, twin: Question) -> object:
    """An option by its words, which an edit may have moved, or by its label if they changed."""
    if row.get(f"{field}_kind") != Kind.OPTIONS:
        return row[field].casefold()
    listed = zip(question.problem().option_labels, question.options, strict=False)
    words = {label: text for label, text in listed if text in twin.options}
    return {words.get(label, label) for label in row[field].split(", ")}


def _tests(comparisons: Sequence[Paired]) -> Iterator[tuple[Cell, Cell]]:
    raw = [each.p for each in comparisons]
    return zip(map(p_value, raw), map(p_value, holm(raw)), strict=True)
