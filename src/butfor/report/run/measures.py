"""What a run shows besides accuracy: overclaiming, partial scores and tokens."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from butfor.audit.intervals import Estimate, mean_interval
from butfor.llm.stated import Form, Kind
from butfor.report.page import Block
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.run.results import Condition, Results, Scores, grouped
from butfor.report.tables import Cell, Table, number

_OPEN_GOLDS = {
    Kind.RANGE: "Only a range",
    Kind.UNDETERMINED: "Undetermined",
    Kind.CONTRADICTORY: "Contradictory",
}
_PARTIAL_SCORES = {
    "partial": (Form.CHOICES, "Partial, %"),
    "exact_match": (Form.TEXT, "Exact match, %"),
    "f1": (Form.TEXT, "Token F1, %"),
    "rouge_l": (Form.TEXT, "ROUGE-L, %"),
}


def overclaiming(results: Results) -> Iterator[Block]:
    by_kind = grouped(row["gold_kind"] for row in results.golds)
    groups = {name: by_kind[kind] for kind, name in _OPEN_GOLDS.items() if kind in by_kind}
    if not groups:
        return
    groups["All"] = np.concatenate(list(groups.values()))
    rows: list[list[Cell]] = []
    marks = []
    for each in results.conditions:
        scores = _scores(each, "overclaimed")
        rows.append([each.llm, each.method, *(results.share(scores, at) for at in groups.values())])
        intervals = {name: results.interval(scores, places) for name, places in groups.items()}
        marks += [Mark(name, found, each.name) for name, found in intervals.items() if found]
    sizes = ", ".join(f"{name.lower()} {len(places):,}" for name, places in groups.items())
    title = "A single answer where none follows"
    note = f"How often, in %, one number, verdict or option was given all the same. Items: {sizes}."
    yield Table(title, ["llm", "Method", *groups], rows, [note], labels=2)
    yield IntervalPlot(title, marks, "Gave one number, verdict or option, %")


def partial_scores(results: Results) -> Iterator[Block]:
    by_form = grouped(each.form for each in results.questions)
    shown = {name: by_form[form] for name, (form, _) in _PARTIAL_SCORES.items() if form in by_form}
    if not shown:
        return
    rows: list[list[Cell]] = [
        [each.llm, each.method, *(results.share(_scores(each, n), at) for n, at in shown.items())]
        for each in results.conditions
    ]
    notes = ["A reply with no answer scores 0."]
    if "partial" in shown:
        notes.append("Partial credit forgives a missed option, but no wrong one.")
    heads = [_PARTIAL_SCORES[name][1] for name in shown]
    yield Table("Other scores", ["llm", "Method", *heads], rows, notes, labels=2)


def tokens(results: Results) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    marks = []
    for each in results.conditions:
        calls, prompt, completion, right = (
            sum(row.get(name) or 0 for row in each.rows)
            for name in ("calls", "prompt_tokens", "completion_tokens", "correct")
        )
        if not calls:
            continue
        total = prompt + completion
        shares = [number(total / count, 0) if count else None for count in (len(each.rows), right)]
        rows.append([each.llm, each.method, calls, prompt, completion, *shares])
        for part in ("prompt", "completion") if total else ():
            marks.append(Mark(part.capitalize(), _mean(results, each, f"{part}_tokens"), each.name))
    if rows:
        heads = ["llm", "Method", "Calls", "Prompt", "Completion", "Per item", "Per right answer"]
        note = "As the llm counted them. A reply that several methods share counts for each."
        yield Table("Tokens used", heads, rows, [note], labels=2)
    if marks:
        yield IntervalPlot("Tokens per item", marks, "Mean tokens", "number", 0.0)


def _scores(condition: Condition, name: str) -> Scores:
    return condition.mean_by_item(lambda row: row.get(name) or 0)


def _mean(results: Results, condition: Condition, name: str) -> Estimate:
    values = _scores(condition, name)
    asked = ~np.isnan(values)
    mean = mean_interval(values[asked], results.families[asked])
    return Estimate(mean.estimate, max(0.0, mean.low), mean.high)
