"""The true graph in the prompt, and then with edges deleted, added or reversed."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from butfor.evaluate.question import Question
from butfor.methods.base import Problem
from butfor.methods.graph_guided import Plan
from butfor.methods.graphing.sketch import Sketch
from butfor.model.item import Item
from butfor.model.notation import parse_model
from butfor.report.page import Block
from butfor.report.study import by_method, contrast
from butfor.workflows.studies.kit import faults, items
from butfor.workflows.studies.kit.lab import Lab

_MOST_ERRORS = 4
_PAPER = {"true graph": 85.0, "1 deleted": 81.7, "1 added": 76.8, "1 reversed": 73.2}


def add_arguments(parser: ArgumentParser) -> None:
    items.add_item_flags(parser, nodes="5-7")


def conduct(lab: Lab) -> Iterator[Block]:
    questions, most = _items_with_room(lab)
    if most < _MOST_ERRORS:
        lab.warn(f"These graphs have room for only {most} of the {_MOST_ERRORS} errors.")
    methods = [Plan(given=_truth).method("true graph")]
    for kind in faults.ERRORS:
        for count in range(1, most + 1):
            alter = partial(faults.with_errors, kind=kind, count=count)
            methods.append(Plan(given=_truth, alter=alter).method(f"{count} {kind}"))
    yield from contrast(
        "Accuracy with wrong edges in the graph",
        by_method(lab.run(questions, methods), _PAPER),
        "NoisyCausal's, on its own items.",
        ["Only the graph is altered: the story and the numbers beside it stay true."],
    )


def _items_with_room(lab: Lab) -> tuple[list[Question], int]:
    """Stories whose graphs can all take as many errors of each kind, and how many that is."""

    def with_room_for(errors: int) -> tuple[list[Question], int]:
        def suits(item: Item) -> bool:
            return faults.room_for_errors(Sketch.of_model(parse_model(item.model))) >= errors

        return items.chosen_items(lab, [items.CLEAN], suits), errors

    for errors in range(_MOST_ERRORS, 1, -1):
        with suppress(items.NoItems):
            return with_room_for(errors)
    return with_room_for(1)


def _truth(problem: Problem) -> Sketch:
    return Sketch.of_model(parse_model(problem.annotations["model"]))
