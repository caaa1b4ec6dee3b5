"""Each method on clean stories, and under each kind of noise."""

from argparse import ArgumentParser
from collections.abc import Iterator

from butfor.report.page import Block
from butfor.report.study import by_method, contrast, folded
from butfor.workflows.studies.kit import items
from butfor.workflows.studies.kit.flags import add_methods_flag, chosen_methods
from butfor.workflows.studies.kit.lab import Lab
from butfor.workflows.studies.kit.variations import by_variant, golds, legend

_METHODS = "direct,causal-cot,graph-guided"
_PAPER = {
    "direct": {"clean": 62.8},
    "causal-cot": {"clean": 73.4},
    "graph-guided": {
        "clean": 80.7,
        "VP": 77.3,
        "IV": 74.6,
        "CS": 71.8,
        "PM": 76.2,
        "CI": 73.5,
        "QP": 69.9,
    },
}


def add_arguments(parser: ArgumentParser) -> None:
    add_methods_flag(parser, _METHODS)
    items.add_gold_flag(parser)
    items.add_item_flags(parser, noise=",".join(items.PAPERS_KINDS))


def conduct(lab: Lab) -> Iterator[Block]:
    methods = chosen_methods(lab, _METHODS)
    variants = list(dict.fromkeys([items.CLEAN, *items.chosen_variants(lab)]))
    results = lab.run(items.chosen_items(lab, variants), methods)
    paper = "NoisyCausal's, on its own items. For direct it is GPT-4's."
    panels = by_variant(results, variants, _PAPER)
    yield from contrast("Accuracy under noise", panels, paper, [legend(variants)])
    yield golds(results, variants)
    if methods[1:]:
        yield from folded(contrast("The methods, over all the items", by_method(results, {})))
