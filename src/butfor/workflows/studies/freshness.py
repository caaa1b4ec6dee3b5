"""Old sets against fresh ones, with and without context, corrected for chance."""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from statistics import fmean

from butfor.audit.intervals import Estimate
from butfor.evaluate.question import Question
from butfor.report.page import Block
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.run.accuracy import guess_chance
from butfor.report.run.results import Results
from butfor.report.study import Arm, Panel, contrast, folded, gap, llm_column
from butfor.report.tables import Cell, Table, percent, points
from butfor.workflows.studies.kit import causalprobe
from butfor.workflows.studies.kit.flags import add_methods_flag, chosen_methods
from butfor.workflows.studies.kit.lab import Lab
from butfor.workflows.studies.kit.sets import add_set_flag, chosen_sets

_SETS = ("copa", "ecare", "causalprobe-e", "causalprobe-h", "causalprobe-m")
_METHODS = "direct"
_WITH, _WITHOUT = "with context", "without context"
_PARTIAL_IN_PAPER = {"CausalProbe-M": 75.0}


def add_arguments(parser: ArgumentParser) -> None:
    add_set_flag(parser, _SETS)
    add_methods_flag(parser, _METHODS)


def conduct(lab: Lab) -> Iterator[Block]:
    methods, sets = chosen_methods(lab, _METHODS), chosen_sets(lab, _SETS)
    questions = [twin for some in sets.values() for each in some for twin in _both_ways(each)]
    results = lab.run(questions, methods)
    panels = list(_panels(results, list(sets), "correct"))
    note = "In COPA and e-CARE the context is the premise, so without it only the options are left."
    yield from contrast("Accuracy with and without context", panels, causalprobe.WHOSE, [note])
    chances = {k: fmean(guess_chance(q, q.gold.kind) for q in some) for k, some in sets.items()}
    yield from _beyond_chance(panels, chances)
    yield from contrast(
        "Partial scores",
        _panels(results, list(sets), "partial"),
        "roughly GPT-3.5's, from Chi et al. (2024).",
        ["Where several options are right, this forgives a missed one but no wrong one."],
        measure="Partial",
    )
    yield from folded([causalprobe.table()])


def _both_ways(question: Question) -> Iterator[Question]:
    yield replace(question, metadata={**question.metadata, "condition": _WITH})
    if question.context:
        columns = {**question.metadata, "condition": _WITHOUT}
        yield replace(question, id=f"{question.id}/bare", context="", metadata=columns)


def _panels(results: Results, sets: Sequence[str], score: str) -> Iterator[Panel]:
    several = len({each.method for each in results.conditions}) > 1
    for each in results.conditions:
        names = llm_column(results, each) | ({"Method": each.method} if several else {})
        for label in sets:
            paper = causalprobe.figures(label).get(each.method)
            if score == "partial":
                paper = _PARTIAL_IN_PAPER.get(label) if each.method == "direct" else None
            arms = [
                Arm.of(way, results, each, {"set": label, "condition": way}, figure, score)
                for way, figure in ((_WITH, paper), (_WITHOUT, None))
            ]
            yield Panel(names | {"Set": label}, arms)


def _beyond_chance(panels: Sequence[Panel], chances: Mapping[str, float]) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    marks = []
    firsts: dict[str, Estimate] = {}
    for panel in panels:
        *who, label = panel.names.values()
        if (chance := chances[label]) == 1:
            continue
        for arm in (arm for arm in panel.arms if arm.scores):
            corrected = Estimate(*((end - chance) / (1 - chance) for end in astuple(arm.estimate)))
            series = ", ".join((*who, arm.label))
            first = firsts.setdefault(series, corrected)
            drop = None if first is corrected else points(gap(corrected, first))
            rows.append([*who, label, arm.label, percent(chance), percent(corrected), drop])
            marks.append(Mark(label, corrected, series))
    title, labels = "Accuracy corrected for chance", [*panels[0].names, "Condition"]
    notes = [
        "(accuracy - chance) / (1 - chance): 0 is guessing and 100 is always right. Where several "
        "options may be right, a guess is any non-empty set of them.",
        "Sets differ in much besides their age, so a gap is no proof that one was trained on.",
    ]
    heads = [*labels, "Chance, %", "Corrected, %", "Against the first set, points"]
    yield Table(title, heads, rows, notes, labels=len(labels))
    yield IntervalPlot(title, marks, "Corrected accuracy, %", reference=0.0)
