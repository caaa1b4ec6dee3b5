"""The means of the scores that some methods give themselves."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from operator import methodcaller

from butfor.report.page import Block
from butfor.report.run.results import Results
from butfor.report.tables import Cell, Table


def method_scores(results: Results) -> Iterator[Block]:
    yield from _shares(
        results,
        "Double counterfactual consistency, %",
        {"consistent": "Consistent", "responsive": "Responsive"},
        "Consistent: the answer came back when an intervention was undone. Responsive: the "
        "intervention had changed it. Items whose check could not be made are left out.",
    )
    yield from _shares(
        results,
        "Events found, %",
        {"ce": "Causal events (CE)", "oe": "Outcomes (OE)"},
        "Of the annotated events, matched one to one by meaning.",
    )
    yield from _shares(
        results,
        "Factors that agree with the annotation, %",
        {
            "sufficient_accuracy": "Sufficient",
            "necessary_accuracy": "Necessary",
            "halpern_pearl_accuracy": "Halpern-Pearl",
            "norm_violated_accuracy": "Norm violated",
            "behavior_intended_accuracy": "Intended",
        },
        "Over the events that were found.",
    )


def _shares(results: Results, title: str, columns: Mapping[str, str], note: str) -> Iterator[Block]:
    if any(name in question.metadata for question in results.questions for name in columns):
        return  # The data set has a column of that name, which may mean anything.
    rows: list[list[Cell]] = []
    for each in results.conditions:
        shares = [results.share(each.mean_by_item(methodcaller("get", name))) for name in columns]
        if any(shares):
            rows.append([each.llm, each.method, *shares])
    if rows:
        yield Table(title, ["llm", "Method", *columns.values()], rows, [note], labels=2)
