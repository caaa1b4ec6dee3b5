"""The files that butfor writes: generated items, and the questions that a run keeps."""

from __future__ import annotations

import json
from dataclasses import replace

from butfor.evaluate.datasets import cells
from butfor.evaluate.datasets.layout import Layout, check_row_format
from butfor.evaluate.datasets.records import Record
from butfor.evaluate.question import Question
from butfor.model.item import Item

_ITEM_FIELDS = frozenset({"format", *Item.__dataclass_fields__})


def _item(record: Record) -> Question:
    question = Question.from_item(Item.from_row(record.row))
    if record.row.keys() <= _ITEM_FIELDS:
        return question
    added = cells.metadata(record.row, skip=_ITEM_FIELDS)
    return replace(question, metadata={**question.metadata, **added})


def _question(record: Record) -> Question:
    """In Parquet, objects that differ in shape from row to row are JSON text."""
    check_row_format(record)
    objects = {name: record.row.get(name) for name in ("metadata", "annotations")}
    decoded = {name: json.loads(text) for name, text in objects.items() if isinstance(text, str)}
    return Question.from_row({**record.row, **decoded})


LAYOUTS = (
    Layout("butfor", "format text model query answer clean generator", _item),
    Layout("questions", "id question form gold clean_gold labels", _question),
)
