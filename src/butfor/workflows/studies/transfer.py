"""Train a local llm on generated items, and test it before and after on other sets."""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.evaluate.run import Run
from butfor.generator.domain import built_in_names
from butfor.generator.options import make_order
from butfor.generator.stream import items
from butfor.llm.backend import Llm, open_llm
from butfor.llm.local import check_installed
from butfor.llm.settings import check_range
from butfor.methods.registry import find_method
from butfor.model.suggestions import quote, suggest
from butfor.report.page import Block
from butfor.report.run.results import Results
from butfor.report.study import Arm, Panel, contrast, places_where
from butfor.report.tables import Cell, Table, percent, points
from butfor.workflows.studies.kit.lab import MOST_ITEMS, Lab
from butfor.workflows.studies.kit.sets import QUESTIONS, add_set_flag, chosen_sets
from butfor.workflows.train.folder import train
from butfor.workflows.train.lessons import make_lessons
from butfor.workflows.train.settings import (
    METHODS,
    add_tuning_flags,
    chosen_tuning,
    trainable_name,
)

_SETS = ("cladder", "copa", "ecare")
_OURS = "Held-out domains"
_HELD_OUT = "farming,transport"
_TRAINING_ITEMS = 2000
_NOTES = (
    "Xu and Fu report that training on NoisyCausal took LLaMA-7B from 44.2 to 49.3 on CausalQA. "
    "That figure is not ours, and is not comparable with these.",
    "Training also teaches the form of a reply. A gain that comes with a fall in `No answer`, and "
    "does not pass the majority answer, shows no more than that.",
)


def add_arguments(parser: ArgumentParser) -> None:
    add_set_flag(parser, _SETS)
    add = parser.add_argument_group("our items (as for `butfor generate`)").add_argument
    add("--train-items", type=int, metavar="N", help=f"default: {_TRAINING_ITEMS}")
    add("--held-out", metavar="LIST", help=f"domains kept for the test (default: {_HELD_OUT})")
    add("--noise", metavar="LIST", help="each item takes one of these kinds (default: all)")
    add("--nodes", metavar="A-B", help="default: 3-7")
    for name in ("types", "tasks", "forms"):
        add(f"--{name}", metavar="LIST")
    add_tuning_flags(parser, list(METHODS))


def conduct(lab: Lab) -> Iterator[Block]:
    tuning, size = chosen_tuning(lab.options), lab.options.train_items
    check_range("--train-items", size, 1, MOST_ITEMS)
    if not [trainable_name(llm.settings.spec) for llm in lab.llms]:
        raise InputError("this study trains a local llm: give --llm hf:NAME_OR_FOLDER")
    if not lab.limits.dry_run:  # Before any set is fetched, or thousands of items are made.
        check_installed("peft", "accelerate")
    Run(lab.folder).check_free()
    taught, held_out = _domains(lab.options.held_out or _HELD_OUT)
    sets = {_OURS: _items(lab, lab.size(QUESTIONS), held_out, lab.seed + 1)}
    sets |= chosen_sets(lab, _SETS)

    llms, summaries = list[Llm](), []
    method, folders = METHODS[tuning.loss], list(_folders(lab))
    if not lab.limits.dry_run:
        questions = _items(lab, size or _TRAINING_ITEMS, taught, lab.seed)
        lessons = make_lessons(questions, method, lab.warn)
        for llm, folder in zip(lab.llms, folders, strict=True):
            record = train(lessons, llm.settings.spec, folder, tuning, lab.tell)
            summaries.append(f"{llm.name}: {record.summary()} Its adapter is in {folder}.")
    for llm, folder in zip(lab.llms, folders, strict=True):
        after = replace(llm.settings, spec=f"hf:{folder}", name=f"{llm.name}, trained")
        llms += llm, open_llm(after)
    results = lab.run([each for own in sets.values() for each in own], [find_method(method)], llms)

    yield f"The training items are from {', '.join(taught)}. Held out: {', '.join(held_out)}."
    yield from summaries
    panels = list(_panels(results, llms, list(sets)))
    yield from contrast("Accuracy before and after training", panels, notes=_NOTES)
    if finished := [panel for panel in panels if all(arm.scores for arm in panel.arms[1:])]:
        yield _against_majority(results, finished)


def _domains(listed: str) -> tuple[list[str], list[str]]:
    """Those to train on, and those held out."""
    known = sorted(built_in_names())
    held_out = sorted(set(filter(None, map(str.strip, listed.lower().split(",")))))
    for name in (name for name in held_out if name not in known):
        raise InputError(f"there is no domain {quote(name)}{suggest(name, known)}")
    if not 0 < len(held_out) < len(known):
        raise InputError(f"--held-out must name some, but not all, of {', '.join(known)}")
    return [name for name in known if name not in held_out], held_out


def _items(lab: Lab, size: int, domains: Sequence[str], seed: int) -> list[Question]:
    """With a count of noise, every item is a story of its own."""
    options = {name: getattr(lab.options, name) for name in ("nodes", "types", "tasks", "forms")}
    if (noise := lab.options.noise or "all").strip().lower() != "none":
        options |= {"noise": noise, "noise_count": 1}
    questions = map(
        Question.from_item, items(make_order(size, seed, options | {"domains": domains}))
    )
    return [replace(each, metadata={**each.metadata, "set": _OURS}) for each in questions]


def _folders(lab: Lab) -> Iterator[Path]:
    for number, _ in enumerate(lab.llms, 1):
        yield lab.folder / ("adapter" if number == 1 else f"adapter-{number}")


def _panels(results: Results, llms: Sequence[Llm], sets: Sequence[str]) -> Iterator[Panel]:
    """`llms` has each before its training, and then after."""
    conditions = {each.llm: each for each in results.conditions}
    for before, after in zip(llms[::2], llms[1::2], strict=True):
        for label in sets:
            arms = [
                Arm.of(when, results, conditions[llm.name], {"set": label})
                if llm.name in conditions
                else Arm(when, {})
                for when, llm in (("before", before), ("after", after))
            ]
            yield Panel(({"llm": before.name} if llms[2:] else {}) | {"Set": label}, arms)


def _against_majority(results: Results, panels: Sequence[Panel]) -> Table:
    rows: list[list[Cell]] = []
    for panel in panels:
        questions = [
            results.questions[at] for at in places_where(results, {"set": panel.names["Set"]})
        ]
        answers, after = _commonest(questions), panel.arms[-1]
        scores = {
            (q.family, str(q.metadata.get("original", q.id))): float(str(q.gold) == answers[q.form])
            for q in questions
        }
        majority = Arm("majority", scores)
        paired = after.against(majority)
        figures = percent(majority.estimate), points(paired.difference) if paired else None
        rows.append([*panel.names.values(), ", ".join(answers.values()), *figures])
    names = panels[0].names
    heads = [*names, "Majority answer", "Its accuracy, %", "After training against it, points"]
    note = "The commonest gold of each form of question, among the items asked."
    return Table("Against the majority answer", heads, rows, [note], labels=len(names))


def _commonest(questions: Sequence[Question]) -> Mapping[str, str]:
    golds: dict[str, Counter[str]] = {}
    for each in questions:
        golds.setdefault(each.form, Counter())[str(each.gold)] += 1
    return {form: counts.most_common(1)[0][0] for form, counts in golds.items()}
