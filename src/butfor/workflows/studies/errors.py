"""Wrong answers sorted by their cause, and right ones checked for wrong reasons."""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator

from butfor.audit.intervals import Estimate, proportion_interval
from butfor.methods.base import Scalar
from butfor.report.page import Block
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.run.results import Condition, Results, Row
from butfor.report.study import by_method, contrast
from butfor.report.tables import Cell, Table, percent
from butfor.workflows.studies.diagnosis.causes import Diagnosis
from butfor.workflows.studies.diagnosis.mistakes import Cause
from butfor.workflows.studies.kit import items
from butfor.workflows.studies.kit.flags import add_methods_flag, chosen_methods
from butfor.workflows.studies.kit.lab import Attempt, Lab, Marks

_METHODS = "graph-guided"
_PAPER = {Cause.PATH: "the commonest"}
_FLAWS = {
    "wrong_graph": "a wrong graph",
    "wrong_relevant_graph": "a graph wrong where the answer rests on it",
    "wrong_working": "a wrong intermediate number",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_methods_flag(parser, _METHODS)
    items.add_item_flags(parser, noise="none,all", forms="number")


def conduct(lab: Lab) -> Iterator[Block]:
    methods = chosen_methods(lab, _METHODS)
    results = lab.run(items.pooled_items(lab), methods, mark=_mark)
    yield from _causes(results)
    yield from _mistakes(results)
    yield _right_answers(results)
    yield next(contrast("Accuracy", by_method(results, {})))


def _mark(attempt: Attempt) -> Marks:
    if attempt.row["outcome"] not in ("right", "wrong"):
        return Marks({})
    diagnosis = Diagnosis(attempt)
    graph, checked = diagnosis.graph, [*diagnosis.sums, *diagnosis.probabilities]
    fields: dict[str, Scalar] = {
        "wrong_graph": int(not graph.scores()["exact_graph"]) if graph else None,
        "wrong_relevant_graph": int(bool(diagnosis.graph_faults)) if graph else None,
        "wrong_working": int(not all(step.holds for step in checked)) if checked else None,
    }
    steps = graph.to_steps() if graph else {}
    if false := [step.text for step in checked if not step.holds]:
        steps["wrong numbers"] = false
    if attempt.row["outcome"] == "wrong":
        found = diagnosis.cause()
        fields |= {"cause": found.cause.value, "mistake": found.mistake}
        steps["diagnosis"] = ": ".join(filter(None, (found.cause, found.mistake, found.detail)))
    return Marks(fields, steps)


def _causes(results: Results) -> Iterator[Block]:
    title, marks = "Causes of the wrong answers", []
    rows: list[list[Cell]] = []
    for each in results.conditions:
        wrong = [row for row in each.rows if row["outcome"] == "wrong"]
        for cause in Cause:
            count, share = _share(wrong, "cause", cause)
            rows.append(
                [
                    each.name,
                    cause.value,
                    count,
                    percent(share) if share else None,
                    _PAPER.get(cause),
                ]
            )
            marks += [Mark(cause.value, share, each.name)] if share else []
    notes = [
        "Each wrong answer has one cause, found from the true model. Replies with no answer are "
        "left out. The last column is not ours: NoisyCausal sorted its errors by hand."
    ]
    yield Table(title, ["Of", "Cause", "Answers", "Share, %", "Paper's"], rows, notes, labels=2)
    if marks:
        yield IntervalPlot(title, marks, "Share of the wrong answers, %")


def _mistakes(results: Results) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    for each in results.conditions:
        wrong = [row for row in each.rows if row["outcome"] == "wrong"]
        examples = {(row["cause"], row["mistake"]): row["item"] for row in reversed(wrong)}
        counts = Counter((row["cause"], row["mistake"]) for row in wrong)
        rows += ([each.name, *key, count, examples[key]] for key, count in counts.most_common())
    if rows:
        heads = ["Of", "Cause", "Mistake", "Answers", "For example"]
        note = "In the report, each item's steps end with its diagnosis."
        yield Table("The mistakes", heads, rows, [note], labels=3)


def _right_answers(results: Results) -> Table:
    rows: list[list[Cell]] = []
    for each in results.conditions:
        for column, flaw in _FLAWS.items():
            if not (checked := _checked(each, column)) and column != "wrong_working":
                continue
            count, share = _share(checked, column, 1)
            rows.append([each.name, flaw, len(checked), count, percent(share) if share else None])
    note = (
        "Checked counts the right answers that came with a graph, or with a sum or a probability "
        "that could be read."
    )
    heads = ["Of", "Reached with", "Checked", "Answers", "Share, %"]
    return Table("Right answers for wrong reasons", heads, rows, [note], labels=2)


def _checked(condition: Condition, column: str) -> list[Row]:
    return [row for row in condition.rows if row["correct"] and row.get(column) is not None]


def _share(rows: list[Row], column: str, value: object) -> tuple[int, Estimate | None]:
    hits = [int(row[column] == value) for row in rows]
    return sum(hits), proportion_interval(hits, [row["family"] for row in rows]) if rows else None
