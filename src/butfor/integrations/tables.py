"""Questions as an Arrow table. Its types are declared, so a column of nulls still has one."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]

from butfor.evaluate.question import Question
from butfor.evaluate.run import FORMAT
from butfor.integrations.exporting import uniform
from butfor.integrations.grading import written_gold
from butfor.llm.stated import StatedAnswer
from butfor.methods.base import Scalar
from butfor.model.item import REDRAW_REASONS, Item

_TEXT, _WHOLE, _NUMBER = pa.string(), pa.int64(), pa.float64()
_TEXTS = pa.list_(_TEXT)
_ROWS_AT_ONCE = 5000


def _all(kind: pa.DataType, names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), kind)


_GOLD = {"status": _TEXT, **_all(_NUMBER, "value low high"), **_all(_TEXT, "verdict choice")}
_TOLD = {**_all(_TEXT, "text model query"), "answer": pa.struct(_GOLD)}
_OBSERVATION = pa.list_(pa.struct(_all(_TEXT, "variable value")))
_CHANGE = pa.struct({"what": _TEXT, "variables": _TEXTS, **_all(_TEXT, "before after")})
_ITEM = {
    "format": _WHOLE,
    **_all(_TEXT, "id family"),
    **_TOLD,
    **_all(_TEXTS, "options option_queries"),
    "observation": _OBSERVATION,
    "clean": pa.struct({**_TOLD, "observation": _OBSERVATION}),
    "noise": pa.list_(pa.struct({"type": _TEXT, "severity": _NUMBER, "change": _CHANGE})),
    **_all(_TEXT, "task form domain grounding shape graph"),
    "nodes": _WHOLE,
    "variables": pa.list_(pa.struct({**_all(_TEXT, "name type role"), "observed": pa.bool_()})),
    **_all(_WHOLE, "seed index generator"),
    "redraws": pa.struct(dict.fromkeys(REDRAW_REASONS, _WHOLE)),
}
_STATED = {"kind": _TEXT, **_all(_NUMBER, "low high"), "options": pa.list_(_WHOLE), "texts": _TEXTS}
_QUESTION = {
    "format": _WHOLE,
    **_all(_TEXT, "id family text answer form context question instruction"),
    **_all(_TEXTS, "options labels"),
    **_all(pa.struct(_STATED), "gold clean_gold"),
}


def as_table(questions: Sequence[Question]) -> pa.Table:
    """Generated items keep their own fields. Any other set has those of a run's questions."""
    generated = all(each.item for each in questions)
    schema, row = (_ITEM, _item_row) if generated else (_QUESTION, _question_row)
    starts = range(0, len(questions), _ROWS_AT_ONCE)
    parts = (_encodable(list(map(row, questions[at : at + _ROWS_AT_ONCE]))) for at in starts)
    table = pa.concat_tables(pa.Table.from_pylist(part, pa.schema(schema)) for part in parts)
    if generated:
        added = uniform(list(map(_added_columns, questions)))
        more = {name: pa.array(_encodable([each[name] for each in added])) for name in added[0]}
    else:
        more = {
            name: _objects([dict(getattr(each, name)) for each in questions])
            for name in ("metadata", "annotations")
        }
    for name, column in more.items():
        table = table.append_column(name, column)
    return table


def _item(question: Question) -> Item:
    assert question.item
    return replace(question.item, id=question.id, family=question.family)


def _item_row(question: Question) -> Any:
    return json.loads(_item(question).to_json())


def _added_columns(question: Question) -> dict[str, Scalar]:
    """Those that a user or `--paraphrase` has put beside the item's own."""
    own = Question.from_item(_item(question)).metadata
    return {name: cell for name, cell in question.metadata.items() if name not in own}


def _question_row(question: Question) -> dict[str, Any]:
    return question.to_row() | {
        "format": FORMAT,
        "text": question.problem().text,
        "answer": written_gold(question),
        "gold": _stated(question.gold),
        "clean_gold": question.clean_gold and _stated(question.clean_gold),
    }


def _stated(answer: StatedAnswer) -> dict[str, Any]:
    return {name: getattr(answer, name) for name in _STATED}


def _objects(objects: Sequence[Mapping[str, Any]]) -> pa.Array:
    """A column of structs if that loses nothing, and otherwise of JSON text."""
    texts = [json.dumps(each, sort_keys=True) for each in objects]
    with suppress(pa.ArrowException, OverflowError, UnicodeError):
        column = pa.array(objects)
        same = texts == [json.dumps(each, sort_keys=True) for each in column.to_pylist()]
        if same and "struct<>" not in str(column.type):  # Parquet has no empty struct.
            return column
    return pa.array(texts, _TEXT)


def _encodable(values: list[Any]) -> Any:
    """JSON can hold half of a surrogate pair, and Arrow cannot."""
    return json.loads(json.dumps(values, ensure_ascii=False).encode(errors="replace"))
