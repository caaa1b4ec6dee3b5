"""G2-Reasoner beside its halves, retrieval and the goal prompt."""

from argparse import ArgumentParser
from collections.abc import Iterator

from butfor.methods.registry import find_method
from butfor.report.page import Block
from butfor.report.study import by_method, contrast, folded
from butfor.workflows.studies.kit import causalprobe
from butfor.workflows.studies.kit.flags import add_method_options
from butfor.workflows.studies.kit.lab import Lab
from butfor.workflows.studies.kit.sets import add_set_flag, chosen_sets

_SETS = ("copa", "ecare", "causalprobe-e", "causalprobe-h")


def add_arguments(parser: ArgumentParser) -> None:
    add_set_flag(parser, _SETS)
    add_method_options(parser)


def conduct(lab: Lab) -> Iterator[Block]:
    sets, names = chosen_sets(lab, _SETS), ["direct", "cot", "goal"]
    if lab.settings.options.knowledge:
        names += ["rag", "g2"]
    else:
        lab.warn(
            "Missing from this study: rag and g2, which need a knowledge base. Add --knowledge "
            "PATH, a file or folder of text."
        )
    questions = [question for each in sets.values() for question in each]
    results = lab.run(questions, list(map(find_method, names)))
    panels = [
        panel
        for label in sets
        for panel in by_method(results, causalprobe.figures(label), {"set": label}, {"Set": label})
    ]
    yield from contrast("G2-Reasoner and its halves", panels, causalprobe.WHOSE)
    yield from folded([causalprobe.table()])
