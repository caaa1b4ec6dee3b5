"""Published sets, for a study: from files or by name, and a sample of each."""

from __future__ import annotations

import re
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from butfor.errors import InputError
from butfor.evaluate.datasets import DataSet, load
from butfor.evaluate.question import Question
from butfor.llm.stated import Form
from butfor.workflows.studies.kit.lab import Lab

QUESTIONS = 200

_LABELS = {
    "bbh": "BBH",
    "causalprobe-e": "CausalProbe-E",
    "causalprobe-h": "CausalProbe-H",
    "causalprobe-m": "CausalProbe-M",
    "causalqa": "CausalQA",
    "cladder": "CLadder",
    "copa": "COPA",
    "ecare": "e-CARE",
    "hcr-bench": "HCR-Bench",
}


def add_set_flag(parser: ArgumentParser, names: Sequence[str]) -> None:
    parser.add_argument(
        "--data",
        action="append",
        metavar="DATA",
        help=f"a file, or the name of a public set; may be repeated (default: {', '.join(names)})",
    )


def chosen_sets(lab: Lab, names: Sequence[str]) -> dict[str, list[Question]]:
    """By label. Ids and families begin with it, since many sets count their rows from 1."""
    size, sets = lab.size(QUESTIONS), dict[str, list[Question]]()
    for source in dict.fromkeys(lab.options.data or names):
        data = _load(source, names if not lab.options.data else ())
        for warning in data.warnings():
            lab.warn(warning)
        label = _label(data, source)
        label = source if label in sets else label
        # The whole order is drawn, so that a larger sample holds a smaller one.
        sample = Random(lab.seed).sample(data.questions, len(data.questions))[:size]
        sets[label] = [_within(label, question) for question in sample]
    if missing := [name for name in names if _LABELS.get(name, name) not in sets]:
        lab.warn(
            f"Missing from this study: {', '.join(_LABELS.get(name, name) for name in missing)}. "
            f"Add {' '.join(f'--data {name}' for name in missing)}, or give files."
        )
    return sets


def _load(source: str, defaults: Sequence[str]) -> DataSet:
    try:
        return load(source)
    except InputError as error:
        if not defaults:
            raise
        raise InputError(
            f"the set {source} is missing: {error}. This study uses {', '.join(defaults)}; "
            "give those that you have, each as --data FILE"
        ) from None


def _label(data: DataSet, source: str) -> str:
    kind = data.kind
    if kind == "causalprobe":  # Sets E and H have one layout, so only a name tells them apart.
        letter = re.search(r"(?<![a-z])[eh](?![a-z])", Path(source).stem.lower())
        several = data.questions[0].form is Form.CHOICES
        kind += f"-{'m' if several else letter and letter[0]}"
    return _LABELS.get(kind, data.name)


def _within(label: str, question: Question) -> Question:
    return replace(
        question,
        id=f"{label}/{question.id}",
        family=f"{label}/{question.family}",
        metadata={**question.metadata, "set": label, "original": f"{label}/{question.id}"},
    )
