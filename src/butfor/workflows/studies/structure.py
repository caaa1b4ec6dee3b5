"""How well the graph is extracted, by noise and by prompt, and by the built-in reader."""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import replace

from butfor.methods.base import Method, Options, Problem, Result, result_of_engine
from butfor.methods.graph_guided import Plan
from butfor.methods.graphing.extraction import Style
from butfor.read import answer_story
from butfor.report.page import Block
from butfor.report.run.results import Results
from butfor.report.study import Arm, by_method, contrast, folded, llm_column
from butfor.report.tables import Cell, Table, percent
from butfor.workflows.studies.diagnosis.graphs import Extracted
from butfor.workflows.studies.diagnosis.truth import Truth
from butfor.workflows.studies.kit import items
from butfor.workflows.studies.kit.lab import Attempt, Lab, Marks
from butfor.workflows.studies.kit.variations import by_variant, legend

_PAPER = {"structured": {"clean": 85.2, "VP": 80.1, "CI+PM": 74.1}, "natural": {"clean": 79.8}}
_MEASURES = {
    "edge_precision": "Precision, %",
    "edge_recall": "Recall, %",
    "exact_graph": "Whole graph right, %",
    "variable_recall": "Variables found, %",
    "no_graph": "No graph, %",
}


def add_arguments(parser: ArgumentParser) -> None:
    items.add_item_flags(parser, noise=",".join((*items.PAPERS_KINDS, "CI+PM")))


def conduct(lab: Lab) -> Iterator[Block]:
    variants = list(dict.fromkeys([items.CLEAN, *items.chosen_variants(lab)]))
    if not lab.llms:
        lab.warn("With no --llm, only the built-in reader is measured.")
    methods = [Plan(style).method(style.value) for style in Style if lab.llms]
    methods.append(Method(_read, most_calls=0, name="builtin"))
    results = lab.run(items.chosen_items(lab, variants), methods, mark=_mark)
    notes = [
        "The mean over items. A reversed edge is both false and missed, and an extraction that "
        "failed has no edges.",
        legend(variants),
    ]
    panels = by_variant(results, variants, _PAPER, "edge_f1")
    paper = "GPT-4's in NoisyCausal, on its own items."
    yield from contrast("F1 of the extracted edges", panels, paper, notes, measure="F1")
    yield _parts(results, variants)
    if lab.llms:
        panels = by_method(results, {}, score="edge_f1")
        yield from folded(contrast("The readers, over all the items", panels, measure="F1"))


def _read(problem: Problem, options: Options) -> Result:
    """Unlike `builtin`, this keeps the graph of a story whose question was not understood."""
    answer = answer_story(problem.story)
    steps = {"model": str(answer.reading.model)} if answer.reading else {}
    return replace(result_of_engine(answer, problem), steps=steps)


def _mark(attempt: Attempt) -> Marks:
    assert attempt.question.item
    truth = Truth(attempt.question.item)
    graph = Extracted.from_steps(attempt.steps, truth) or Extracted.nothing(attempt.steps, truth)
    return Marks(graph.scores() | {"no_graph": int(not graph.edges)}, graph.to_steps())


def _parts(results: Results, variants: Sequence[items.Variant]) -> Table:
    rows: list[list[Cell]] = []
    for each in results.conditions:
        for label in (variant.label for variant in variants):
            arms = [Arm.of(label, results, each, {"condition": label}, score=s) for s in _MEASURES]
            shares = [percent(arm.estimate) if arm.scores else None for arm in arms]
            rows.append([*llm_column(results, each).values(), each.method, label, *shares])
    labels = [*llm_column(results, results.conditions[0]), "Method", "Condition"]
    note = "Precision is over the items for which some edge was extracted."
    title = "Precision and recall of the extracted edges"
    return Table(title, [*labels, *_MEASURES.values()], rows, [note], labels=len(labels))
