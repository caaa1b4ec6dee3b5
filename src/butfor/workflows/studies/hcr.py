"""HCR-Reasoner beside its ablations, with the accuracy and the effect of each factor."""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import methodcaller

import numpy as np

from butfor.audit.intervals import Estimate
from butfor.errors import InputError
from butfor.llm.stated import Form
from butfor.methods.registry import find_method
from butfor.report.page import Block
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.run.method_scores import method_scores
from butfor.report.run.results import Places, Results, Scores
from butfor.report.study import Panel, by_method, contrast, folded, gap, llm_column, published
from butfor.report.tables import Cell, Table, points
from butfor.workflows.studies.kit.lab import Lab
from butfor.workflows.studies.kit.sets import add_set_flag, chosen_sets

_SETS = ("hcr-bench", "bbh")
_METHODS = ("direct", "cot", "hcr-fo", "hcr-ft", "hcr", "hcr-exact")
_ORACLE = "hcr-oracle"
_PAPER = {
    "HCR-Bench": {"direct": 63.77, "hcr-fo": 62.31, "hcr-ft": 64.32, "hcr": 71.82},
    "BBH": {"hcr": 75.04},
}
_EVENTS_IN_PAPER = {"Paper's CE": 95.91, "Paper's OE": 93.96}
_FACTORS = {
    "sufficient": "Sufficient",
    "necessary": "Necessary",
    "halpern_pearl": "Halpern-Pearl",
    "norm_violated": "Norm violated",
    "behavior_intended": "Intended",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_set_flag(parser, _SETS)


def conduct(lab: Lab) -> Iterator[Block]:
    sets = chosen_sets(lab, _SETS)
    for label, some in sets.items():
        if any(each.form is not Form.YES_NO for each in some):
            raise InputError(f"this study needs questions of yes or no, and {label} has others")
    annotated = [k for k, some in sets.items() if any("hcr" in q.annotations for q in some)]
    if not annotated:
        lab.warn(
            "No set has annotated events, as HCR-Bench has, so CE, OE, the accuracy of the factors "
            f"and {_ORACLE} are missing."
        )
    methods = [find_method(name) for name in (*_METHODS, *([_ORACLE] if annotated else []))]
    results = lab.run([each for some in sets.values() for each in some], methods)

    def panels(label: str, kind: str = "") -> Iterator[Panel]:
        where, names = {"set": label}, {"Set": label}
        if kind:
            where, names = where | {"asks_about": kind}, names | {"Asks about": kind}
        for panel in by_method(results, {} if kind else _PAPER.get(label, {}), where, names):
            arms = [arm for arm in panel.arms if arm.label != _ORACLE or label in annotated]
            yield replace(panel, arms=arms)

    notes = [
        "hcr-fo finds the events and hcr-ft their factors too, and then the llm answers. hcr "
        f"applies the rules. In hcr-exact the engine computes the factors, and {_ORACLE} is given "
        "the annotated ones."
    ]
    paper = "GPT-4's on the whole sets, from Zhang et al. (2025) and their logs."
    whole = [panel for label in sets for panel in panels(label)]
    yield from contrast("HCR-Reasoner and its ablations", whole, paper, notes)
    if "intention" in results.column("asks_about"):
        kinds = [(label, kind) for label in sets for kind in ("cause", "intention")]
        apart = [panel for each in kinds for panel in panels(*each)]
        note = "Every hcr method puts an intention question to the llm plainly."
        yield from folded(contrast("Cause and intention questions apart", apart, notes=[note]))
    yield from map(_with_published_events, method_scores(results))
    yield from _factor_effects(results)


def _with_published_events(block: Block) -> Block:
    if not isinstance(block, Table) or "Causal events (CE)" not in block.columns:
        return block
    figures = list(map(published, _EVENTS_IN_PAPER.values()))
    return replace(
        block,
        columns=[*block.columns, *_EVENTS_IN_PAPER],
        rows=[[*row, *(each if "hcr" in row else None for each in figures)] for row in block.rows],
        notes=[*block.notes, "The last two columns are not ours: they are Qwen2.5-32B's."],
    )


def _factor_effects(results: Results) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    marks, labels = [], []
    for each in results.conditions:
        said = each.mean_by_item(methodcaller("get", "said_yes"))
        gold = each.mean_by_item(lambda row: row["gold_kind"] == "yes")
        names = llm_column(results, each) | {"Method": each.method}
        for column, factor in _FACTORS.items():
            holds = each.mean_by_item(methodcaller("get", column))
            holds[np.isnan(said)] = np.nan
            groups = np.flatnonzero(holds > 0.5), np.flatnonzero(holds <= 0.5)
            if not any(group.size for group in groups):
                continue
            effects = [_effect(results, scores, groups) for scores in (said, gold)]
            cells = [points(effect) if effect else None for effect in effects]
            rows.append([*names.values(), factor, *(group.size for group in groups), *cells])
            labels = [*names, "Factor"]
            if effects[0]:
                marks.append(Mark(factor, effects[0], ", ".join(names.values())))
    title = "Each factor's effect on the verdict"
    heads = [*labels, "Holds", "Does not", "On its yes, points", "On the gold's yes, points"]
    note = (
        "The share of yes where the method finds the factor in the event asked about, less the "
        "share where it does not. Factors go together, so this is an association. Cause questions "
        "only, over all the sets."
    )
    if rows:
        yield Table(title, heads, rows, [note], labels=len(labels))
    if marks:
        yield IntervalPlot(title, marks, "Share of yes, with less without, points", "points", 0.0)


def _effect(results: Results, scores: Scores, groups: Sequence[Places]) -> Estimate | None:
    present, absent = (results.interval(scores, group) for group in groups)
    return gap(present, absent) if present and absent else None
