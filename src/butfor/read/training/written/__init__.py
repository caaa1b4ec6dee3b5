"""Freely written stories and their labels. `README.md` here describes the marks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from butfor.errors import InputError
from butfor.read.cells import split_table
from butfor.read.tables import table_sentences
from butfor.read.training.examples import Draft
from butfor.read.training.written.marks import parse_sentence

Story = tuple[Draft, ...]


@cache
def written_stories() -> tuple[Story, ...]:
    paths = sorted(Path(__file__).parent.glob("*.txt"))
    return tuple(story for path in paths for story in read_stories(path))


def read_stories(path: Path) -> Iterator[Story]:
    faults = []
    lines = enumerate(map(str.strip, path.read_text("utf-8").splitlines()), 1)
    for is_story, block in groupby(lines, lambda line: bool(line[1])):
        story: list[Draft] = []
        for number, line in _sentences(list(block)) if is_story else ():
            try:
                story.append(parse_sentence(line, str(len(story))))
                _check_understood(story)
            except ValueError as error:
                faults.append(f"{path.name}, line {number}: {error}")
        if story:
            yield tuple(story)
    if faults:
        raise InputError("\n".join(faults))


def _sentences(lines: Sequence[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for is_table, block in groupby(lines, lambda line: line[1].startswith("|")):
        numbers, texts = zip(*block, strict=True)
        if not is_table:
            yield from zip(numbers, texts, strict=True)
        elif len(rows := split_table(texts)) < len(texts):
            yield numbers[len(rows)], "[a row that does not fit its table"
        else:
            yield from ((numbers[at], text) for at, text in table_sentences(rows, _denied))


def _denied(heading: str) -> str:
    return "not " + re.sub(r" ([gt]1)(?=[ :])", r" !\1", heading)


def _check_understood(story: Sequence[Draft]) -> None:
    named = {each.variable for draft in story[:-1] for each in draft.meanings.values()}
    for meaning in story[-1].meanings.values():
        if not meaning.words and meaning.variable not in named:
            raise ValueError(f"{meaning.variable} is understood, but no earlier sentence has it")
