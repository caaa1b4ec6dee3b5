"""A pasted table as sentences, one for each number, so that the tagger reads it like prose."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from butfor.model.reading import Span
from butfor.read.captions import UnclearTable, divides_the_whole, find_caption, with_unit
from butfor.read.cells import Cells, is_missing, is_numeric, looks_like_a_row, split_table
from butfor.read.columns import YES, Layout, lay_out
from butfor.read.numbers import find_figures

_LINE = re.compile(r"[^\r\n]+")
_SENTENCE = "| {} | {} = {}"
_MOST_ROWS = 400


def find_tables(story: str, start: int) -> Iterator[tuple[Span, list[tuple[Span, str]], str]]:
    """Each table, with its sentences and the row that each comes from, or else why it has none."""
    found = _LINE.finditer(story, start)
    lines = [Span(*each.span(), each[0]) for each in found if not each[0].isspace()]
    texts, at = [line.text for line in lines], 0
    after_gaps = [story.count("\n", a.end, b.start) > 1 for a, b in pairwise(lines)]
    after_gaps = [True, *after_gaps, True]
    while at < len(lines):
        rows = split_table(texts[at : at + _MOST_ROWS], after_gaps[at : at + _MOST_ROWS])
        end = at + len(rows)
        if rows:
            first, last = lines[at].start, lines[end - 1].end
            span = Span(first, last, story[first:last])
            try:
                if not after_gaps[end] and looks_like_a_row(texts[end]):
                    raise UnclearTable("the rows of a table must have equally many cells")
                cells = _read(lay_out(rows), find_caption(texts[at - 1]) if at else "")
                yield span, [(lines[at + row], text) for row, text in cells], ""
            except UnclearTable as problem:
                yield span, [], str(problem)
        at = max(end, at + 1)


def _read(table: Layout, caption: str) -> list[tuple[int, str]]:
    if len(table.values) > 1 and not any(table.header):
        raise UnclearTable("a table with several columns of numbers needs a heading over each")
    sentences = []
    for column in table.values:
        rows = {at: row for at, row in table.body.items() if not is_missing(row[column])}
        numbers = [with_unit(table, row, column, caption) for row in rows.values()]
        is_whole = divides_the_whole(table, column, numbers, caption)
        for (at, row), number in zip(rows.items(), numbers, strict=True):
            if not is_numeric(number) and not find_figures(number):
                raise UnclearTable(f'"{row[column]}" stands among numbers, but is not one')
            labels = _labels(table, row, "not {}".format)
            if is_whole:
                labels = labels.replace(" : ", " being ").replace(" , ", " and ")
                sentences.append((at, f"The probability of {labels} is {number}."))
            else:
                sentences.append((at, _SENTENCE.format(labels, table.header[column], number)))
    return sorted(sentences, key=lambda sentence: sentence[0])


def table_sentences(rows: Sequence[Cells], deny: Callable[[str], str]) -> Iterator[tuple[int, str]]:
    """For the training stories, whose marked numbers are taken as they stand.

    Each comes with the position of its row. `deny` words the heading of a cell that says "no".
    """
    table = lay_out(rows)
    for at, row in table.body.items():
        labels = _labels(table, row, deny)
        for column in table.values:
            if is_numeric(row[column]):
                yield at, _SENTENCE.format(labels, table.header[column], row[column].split("(")[0])


def _labels(table: Layout, row: Cells, deny: Callable[[str], str]) -> str:
    return " , ".join(
        (heading if cell.lower() in YES else deny(heading))
        if column in table.flags
        else f"{heading} : {cell}".removeprefix(" : ")
        for column, (heading, cell) in enumerate(zip(table.header, row, strict=True))
        if column not in table.values
    )
