"""The graph-guided method with each of its parts removed or spoilt."""

from argparse import ArgumentParser
from collections.abc import Iterator

from butfor.methods.graph_guided import Plan
from butfor.methods.graphing.extraction import Style
from butfor.methods.graphing.layout import Layout
from butfor.report.page import Block
from butfor.report.study import by_method, contrast
from butfor.workflows.studies.kit import faults, items
from butfor.workflows.studies.kit.lab import Lab

_CONDITIONS = {
    "full": (Plan(), 80.68),
    "no graph": (Plan(layout=Layout.NO_GRAPH), 65.32),
    "random graph": (Plan(alter=faults.random_graph), 60.87),
    "shuffled names": (Plan(alter=faults.shuffled_names), 63.41),
    "edges only": (Plan(layout=Layout.EDGES_ONLY), 74.34),
    "natural prompt": (Plan(Style.NATURAL, Layout.PROSE), 78.92),
    "question paraphrased": (Plan(paraphrase=True), 80.12),
}


def add_arguments(parser: ArgumentParser) -> None:
    items.add_gold_flag(parser)
    items.add_item_flags(parser, noise="none")


def conduct(lab: Lab) -> Iterator[Block]:
    methods = [plan.method(name) for name, (plan, _) in _CONDITIONS.items()]
    results = lab.run(items.pooled_items(lab), methods)
    yield from contrast(
        "Ablations of graph-guided",
        by_method(results, {name: figure for name, (_, figure) in _CONDITIONS.items()}),
        "NoisyCausal's, on its own items.",
        ["All but the natural prompt share one extraction, and every prompt keeps the story."],
    )
