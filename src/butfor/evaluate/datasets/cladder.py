"""CLadder (Jin et al., 2023): JSON with a file of models beside it, or one CSV."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from butfor.errors import InputError
from butfor.evaluate.datasets import cells
from butfor.evaluate.datasets.layout import Layout, Reader, columns, split_question
from butfor.evaluate.datasets.records import Record, Source, read_source
from butfor.evaluate.question import Question
from butfor.llm.stated import Form

_COLUMNS = ("rung", "query_type", "graph_id", "story_id", "question_property")

_ModelKey: TypeAlias = tuple[str, ...]


def _prepare(source: Source, notes: list[str]) -> Reader:
    needed = {_key(_meta(record)) for record in source.records if not record.first("background")}
    backgrounds: dict[_ModelKey, str] = {}
    # Two releases use the same ids for other models, so the story and the graph must match too.
    for found in _model_files(source.path) if needed else ():
        if len(needed & found.keys()) > len(needed & backgrounds.keys()):
            backgrounds = found
        if needed <= backgrounds.keys():
            break
    if 2 * len(needed & backgrounds.keys()) < len(needed):
        raise InputError(
            f"{source.path} holds CLadder's questions without their causal graphs; put the file "
            "of models that came with it, such as cladder-v1-meta-models.json, in the same folder"
        )

    def read(record: Record) -> Question:
        meta = _meta(record)
        background = record.first("background") or backgrounds.get(_key(meta))
        if not background:
            raise InputError(f"its model, {meta.first('model_id')}, is not in the file of models")
        steps = record.first("reasoning")
        return Question(
            record.id("question_id"),
            record.text("question"),
            Form.YES_NO,
            cells.verdict(record.text("answer")),
            f"{background} {record.first('given_info') or ''}".strip(),
            meta.text("story_id"),
            metadata=columns(meta, _COLUMNS),
            annotations=_annotations(meta, steps.values() if isinstance(steps, dict) else ()),
        )

    return read


def _table_row(record: Record) -> Question:
    context, question = split_question(record.text("prompt"))
    return Question(
        record.id("id"),
        question,
        Form.YES_NO,
        cells.verdict(record.text("label")),
        context,
        record.text("story_id"),
        metadata=columns(record, _COLUMNS),
        annotations=_annotations(record, str(record.first("reasoning") or "").split("\n")),
    )


def _meta(record: Record) -> Record:
    meta = record.first("meta")
    return Record(record.number, record.place, meta if isinstance(meta, dict) else {})


def _key(record: Record) -> _ModelKey:
    return tuple(str(record.first(name)) for name in ("model_id", "story_id", "graph_id"))


def _model_files(questions: Path) -> Iterator[dict[_ModelKey, str]]:
    beside = {*questions.parent.glob("*.json"), *questions.parent.glob("*.json.gz")} - {questions}
    for path in sorted(beside, key=lambda path: ("model" not in path.name.lower(), path)):
        with suppress(InputError):
            yield {_key(row): row.text("background") for row in read_source(path).records}


def _annotations(meta: Record, steps: Iterable[object]) -> dict[str, object]:
    """The published working has slips, so it is for reading and never for running."""
    working = "\n".join(str(step) for step in steps if step not in (None, "", "nan"))
    found = {"derivation": working or None}
    found |= {name: meta.first(name) for name in ("formal_form", "groundtruth")}
    return {name: value for name, value in found.items() if value is not None}


LAYOUTS = (
    Layout("cladder", "desc_id given_info question answer meta", prepare=_prepare),
    Layout("cladder", "prompt label rung query_type story_id", _table_row),
)
