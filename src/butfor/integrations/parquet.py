"""Writes a set as Parquet with a data card, laid out as a repository on the Hugging Face hub."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa  # type: ignore[import-untyped]
from pyarrow import parquet

from butfor.errors import InputError
from butfor.evaluate.datasets import load
from butfor.evaluate.question import Question
from butfor.files import read_text, write_file
from butfor.integrations.data_card import MARK, data_card
from butfor.integrations.exporting import Export, make_folder
from butfor.integrations.tables import as_table

_SPLITS = ("train", "validation", "test")
_SPLIT_IN_NAME = re.compile(rf"(?<![a-z])({'|'.join(_SPLITS)})(?![a-z])")
_ROWS_IN_GROUP = 2000
"""The hub's viewer reads a whole group at once."""


def export(job: Export) -> None:
    if job.method:
        raise InputError("Parquet holds the questions and no prompt, so --method has no effect")
    splits: dict[str, list[Question]] = defaultdict(list)
    if job.path.suffix.lower() == ".parquet":
        splits[_split_of(job.data.name)] = list(job.data.questions)
        card, paths = job.path.with_suffix(".md"), dict.fromkeys(splits, job.path)
        _check_ours(card, [])
    else:
        for each in job.data.questions:
            splits[_split_of(each.file or job.data.name)].append(each)
        card = job.path / "README.md"
        paths = {name: job.path / "data" / f"{name}.parquet" for name in _SPLITS}
        _check_ours(card, [path for path in paths.values() if path.exists()])
        splits |= _earlier_splits(job, {n: p for n, p in paths.items() if n not in splits})
        make_folder(job.path / "data")

    # One table for all, since the splits of a set must agree on their columns.
    ordered = {name: splits[name] for name in _SPLITS if name in splits}
    table, start = as_table([each for part in ordered.values() for each in part]), 0
    if job.data.canary:
        table = table.replace_schema_metadata({"canary": job.data.canary})
    for name, questions in ordered.items():
        _write(table.slice(start, len(questions)), paths[name])
        job.wrote(len(questions), paths[name])
        start += len(questions)
    places = {name: paths[name].relative_to(card.parent).as_posix() for name in ordered}
    # The last file exported, such as data.test.jsonl, is no name for all the splits.
    data = replace(job.data, name=card.resolve().parent.name) if len(ordered) > 1 else job.data
    write_file(card, data_card(data, ordered, places))
    job.tell(f"its data card is {card}; add a licence there before you publish it")


def _split_of(file_name: str) -> str:
    named = _SPLIT_IN_NAME.findall(file_name.lower())
    return named[-1] if named else "test"


def _check_ours(card: Path, replaced: Sequence[Path]) -> None:
    taken = [card, *replaced] if card.exists() else replaced
    if taken and not (card.is_file() and MARK in read_text(card)):
        raise InputError(f"{taken[0]} would be replaced, and is not ours; choose another name")


def _earlier_splits(job: Export, paths: dict[str, Path]) -> dict[str, list[Question]]:
    """So that a set can be exported a split at a time."""
    found = {name: list(load(path).questions) for name, path in paths.items() if path.exists()}
    for name, questions in found.items():
        if bool(questions[0].item) != bool(job.data.questions[0].item):
            raise InputError(f"{paths[name]} is a set of another kind; choose another folder")
    return found


def _write(table: pa.Table, path: Path) -> None:
    buffer = pa.BufferOutputStream()
    parquet.write_table(table, buffer, row_group_size=_ROWS_IN_GROUP, compression="zstd")
    write_file(path, buffer.getvalue().to_pybytes())
