"""Our own items, for a study: the same stories under each variant of noise."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeAlias

from butfor.errors import InputError
from butfor.evaluate.datasets import load
from butfor.evaluate.question import Question
from butfor.generator.families import family
from butfor.generator.noise import KINDS
from butfor.generator.options import Recipe, make_order
from butfor.llm.progress import Progress
from butfor.model.item import Item
from butfor.model.suggestions import quote, suggest
from butfor.report.text import counted
from butfor.workflows.studies.kit.lab import Lab

STORIES = 100
PAPERS_KINDS = ("VP", "IV", "CS", "PM", "CI", "QP")

_GENERATOR_FLAGS = ("nodes", "types", "tasks", "forms", "domains", "groundings", "severity")
_MOST_UNSUITED = 150
"""Stories in a row, after which no more are drawn."""

_Story: TypeAlias = Sequence[Question]
"""One family's question under each variant."""


class NoItems(InputError):
    """No story can take all the study's conditions."""


@dataclass(frozen=True)
class Variant:
    """`count` kinds of noise at once, out of `kinds`."""

    label: str
    kinds: tuple[str, ...] = ()
    count: int = 0

    def fits(self, item: Item) -> bool:
        return len(item.noise) == self.count and all(n.type in self.kinds for n in item.noise)


CLEAN = Variant("clean")


def variants(listed: str) -> list[Variant]:
    """From a list such as `none,VP,CI+PM`. `all` is each kind alone."""
    found = []
    for entry in filter(None, "".join(listed.upper().split()).split(",")):
        if entry in ("NONE", "CLEAN"):
            found.append(CLEAN)
        elif entry == "ALL":
            found += variants(",".join((*PAPERS_KINDS, *KINDS)))
        else:
            kinds = tuple(sorted(set(entry.split("+"))))
            for kind in (kind for kind in kinds if kind not in KINDS):
                raise InputError(f"there is no noise {quote(kind)}{suggest(kind, KINDS)}")
            found.append(Variant("+".join(kinds), kinds, len(kinds)))
    if not found:
        raise InputError(f"--noise must name none, all, or some of {', '.join(KINDS)}")
    return list(dict.fromkeys(found))


def add_item_flags(parser: ArgumentParser, noise: str = "", **defaults: str) -> None:
    """With a default for `noise`, the user may choose the variants."""
    parser.set_defaults(item_defaults=defaults, default_noise=noise)
    add = parser.add_argument_group("items (as for `butfor generate`)").add_argument
    add("--data", metavar="FILE", help="generated items to use, in place of new ones")
    if noise:
        add("--noise", metavar="LIST", help=f"such as none,VP,CI+PM (default: {noise})")
    add("--severity", type=float, metavar="0.5", help="of the noise, from 0 to 1")
    usual = {"nodes": "3-7", "groundings": "plausible"} | defaults
    add("--nodes", metavar="A-B", help=f"default: {usual['nodes']}")
    for name in ("types", "tasks", "forms", "domains", "groundings"):
        add(f"--{name}", metavar="LIST", help=f"default: {usual.get(name, 'all')}")


def add_gold_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--gold", choices=("stated", "clean"), help="what the text supports (default), or the clean"
    )


def chosen_variants(lab: Lab) -> list[Variant]:
    return variants(lab.options.default_noise if lab.options.noise is None else lab.options.noise)


def chosen_items(
    lab: Lab, wanted: Sequence[Variant], suits: Callable[[Item], bool] = lambda _: True
) -> list[Question]:
    """A story is kept only if it takes every variant, so that the conditions share their stories.

    Each question has a `condition` column, and in `original` the id of its story's first variant.
    """
    size, path = lab.size(STORIES), lab.options.data
    stories = _loaded(lab, wanted) if path else _generated(lab, wanted)
    kept: list[_Story] = []
    passed = in_a_row = 0
    progress = Progress(None if path else size, "stories")
    for story in stories:
        if len(story) == len(wanted) and all(each.item and suits(each.item) for each in story):
            kept.append(story)
            progress.advance()
            in_a_row = 0
        else:
            passed, in_a_row = passed + 1, in_a_row + 1
        if len(kept) == size or (in_a_row == _MOST_UNSUITED and not path):
            break
    progress.close()

    if not kept:
        needed = ", ".join(each.label for each in wanted)
        advice = "leave out --data to have them made" if path else "try more --nodes"
        raise NoItems(f"no story {f'in {path} ' * bool(path)}suits this study ({needed}); {advice}")
    if len(kept) < size and (lab.options.limit or not path):
        lab.warn(f"Only {counted(len(kept), 'story', 'stories')} of the {size:,} could be had.")
    if passed:
        left_out = counted(passed, "story", "stories")
        lab.notices.append(f"{left_out} could not take every condition, and went unused in all.")
    return [each for story in kept for each in _labelled(story, wanted)]


def pooled_items(lab: Lab) -> list[Question]:
    """For a study that does not compare variants, and so can take a file's rows as they are."""
    if not lab.options.data or lab.options.noise is not None:
        return chosen_items(lab, chosen_variants(lab))
    stories = list(_families(lab).values())[: lab.size(STORIES)]
    return [question for story in stories for question in story]


def _generated(lab: Lab, wanted: Sequence[Variant]) -> Iterator[_Story]:
    def recipe(variant: Variant) -> Recipe:
        noise = {"noise": variant.kinds, "noise_count": variant.count} if variant.count else {}
        return make_order(None, lab.seed, lab.options.item_defaults | _given(lab) | noise).recipe

    recipes = list(map(recipe, wanted))
    for number in count():
        yield [Question.from_item(item) for each in recipes for item in family(each, number)]


def _loaded(lab: Lab, wanted: Sequence[Variant]) -> Iterator[_Story]:
    for rows in _families(lab).values():
        fitting = ([q for q in rows if q.item and each.fits(q.item)] for each in wanted)
        yield [questions[0] for questions in fitting if questions]


def _families(lab: Lab) -> dict[str, list[Question]]:
    if given := _given(lab):
        raise InputError(f"--{min(given)} is for making items, and --data brings its own")
    data = load(lab.options.data)
    if not all(question.item for question in data.questions):
        raise InputError(
            f"{lab.options.data} is not a file of `butfor generate`, and this study needs each "
            "item's true model"
        )
    for warning in data.warnings():
        lab.warn(warning)
    families: dict[str, list[Question]] = {}
    for question in data.questions:
        families.setdefault(question.family, []).append(question)
    return families


def _given(lab: Lab) -> Mapping[str, object]:
    chosen = {name: getattr(lab.options, name) for name in _GENERATOR_FLAGS}
    return {name: value for name, value in chosen.items() if value is not None}


def _labelled(story: _Story, wanted: Sequence[Variant]) -> Iterator[Question]:
    original = f"{story[0].family}/{wanted[0].label}"
    for question, variant in zip(story, wanted, strict=True):
        columns = {**question.metadata, "condition": variant.label, "original": original}
        yield replace(question, id=f"{question.family}/{variant.label}", metadata=columns)
