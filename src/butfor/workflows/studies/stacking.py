"""One, two, three, four and six kinds of noise at once."""

from argparse import ArgumentParser
from collections.abc import Iterator

from butfor.report.page import Block
from butfor.report.study import contrast
from butfor.workflows.studies.kit import items
from butfor.workflows.studies.kit.flags import add_methods_flag, chosen_methods
from butfor.workflows.studies.kit.lab import Lab
from butfor.workflows.studies.kit.variations import by_variant, golds

_METHODS = "graph-guided"
_PAPER = {"1 kind": 73.47, "2 kinds": 67.32, "3 kinds": 63.45, "4 kinds": 60.51, "6 kinds": 57.98}
_VARIANTS = [
    items.CLEAN,
    *(items.Variant(label, items.PAPERS_KINDS, int(label.split()[0])) for label in _PAPER),
]


def add_arguments(parser: ArgumentParser) -> None:
    add_methods_flag(parser, _METHODS)
    items.add_gold_flag(parser)
    items.add_item_flags(parser)


def conduct(lab: Lab) -> Iterator[Block]:
    methods = chosen_methods(lab, _METHODS)
    results = lab.run(items.chosen_items(lab, _VARIANTS), methods)
    yield from contrast(
        "Accuracy under several kinds of noise",
        by_variant(results, _VARIANTS, {"graph-guided": _PAPER}),
        "NoisyCausal's, on its own items.",
        [f"Each story draws its kinds from {', '.join(items.PAPERS_KINDS)}."],
    )
    yield golds(results, _VARIANTS)
