"""Stories with and without a popular belief that the facts contradict."""

from argparse import ArgumentParser
from collections.abc import Iterator

from butfor.report.page import Block
from butfor.report.study import contrast
from butfor.workflows.studies.kit import items
from butfor.workflows.studies.kit.flags import add_methods_flag, chosen_methods
from butfor.workflows.studies.kit.lab import Lab
from butfor.workflows.studies.kit.variations import by_variant

_METHODS = "direct,graph-guided"
_PAPER = {"direct": {"clean": 62.8, "BIP": 56.7}, "graph-guided": {"clean": 80.7, "BIP": 79.5}}


def add_arguments(parser: ArgumentParser) -> None:
    add_methods_flag(parser, _METHODS)
    items.add_item_flags(parser)


def conduct(lab: Lab) -> Iterator[Block]:
    methods, variants = chosen_methods(lab, _METHODS), items.variants("none,BIP")
    results = lab.run(items.chosen_items(lab, variants), methods)
    yield from contrast(
        "Accuracy with a false belief",
        by_variant(results, variants, _PAPER),
        "NoisyCausal's, on its own items. For direct it is GPT-4's.",
        ["BIP adds what people believe, against the graph. It never changes the right answer."],
    )
