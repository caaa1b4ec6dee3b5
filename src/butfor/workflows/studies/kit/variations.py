"""The tables of the studies that vary the noise and keep the method."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import TypeAlias

from butfor.report.run.groups import NOISES
from butfor.report.run.results import Results
from butfor.report.study import Arm, Panel, llm_column, places_where
from butfor.report.tables import Cell, Table, percent
from butfor.workflows.studies.kit.items import Variant

Published: TypeAlias = Mapping[str, Mapping[str, float]]
"""The paper's figures, by method and by variant."""


def by_variant(
    results: Results, variants: Sequence[Variant], paper: Published, score: str = "correct"
) -> Iterator[Panel]:
    """A panel for each llm and method."""
    for each in results.conditions:
        figures = paper.get(each.method, {})
        arms = [
            Arm.of(label, results, each, {"condition": label}, figures.get(label), score)
            for label in (variant.label for variant in variants)
        ]
        yield Panel(llm_column(results, each) | {"Method": each.method}, arms)


def legend(variants: Sequence[Variant]) -> str:
    kinds = dict.fromkeys(kind for variant in variants for kind in variant.kinds)
    return " ".join(f"{kind}: {NOISES.get(kind, 'see `generate`')}." for kind in kinds)


def golds(results: Results, variants: Sequence[Variant]) -> Table:
    """Noise may make a question harder, or change what its right answer is."""
    rows: list[list[Cell]] = []
    for variant in variants:
        places = places_where(results, {"condition": variant.label})
        if columns := [results.questions[at].metadata for at in places]:
            shares = [fmean(bool(each["answer_changed"]) for each in columns)]
            for status in ("bounded", "contradictory"):
                shares.append(fmean(each["status"] == status for each in columns))
            rows.append([variant.label, *map(percent, shares)])
    heads = ["Condition", "Answer changed, %", "Only a range, %", "Contradictory, %"]
    note = "What the text supports. `--gold clean` scores against the answer before noise instead."
    return Table("What the noise does to the gold", heads, rows, [note])
