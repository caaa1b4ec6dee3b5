"""What `probe` writes, and where."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.files import check_format, read_text, write_file
from butfor.report.probe import FORMAT, Account
from butfor.workflows.probe.documents import RECORD
from butfor.workflows.probe.drafts import Draft, Rejected, Task

Row = dict[str, Any]

_ITEMS, _REJECTED, _REPORT = "items.jsonl", "rejected.jsonl", "report.html"


@dataclass(frozen=True)
class Destination:
    folder: Path
    items: Path

    @classmethod
    def at(cls, out: Path, inputs: Sequence[Path]) -> Destination:
        """`out` is a folder, or a .jsonl file with the rest in a folder beside it."""
        if out.suffix.lower() in (".csv", ".tsv", ".json", ".gz", ".parquet"):
            raise InputError(f"the items are JSON Lines, so {out} should be a folder or a .jsonl")
        is_file = out.suffix.lower() == ".jsonl"
        chosen = cls(out.with_suffix(".probe"), out) if is_file else cls(out, out / _ITEMS)
        folder, items = (Path(os.path.realpath(each)) for each in (chosen.folder, chosen.items))
        for source in (Path(os.path.realpath(each)) for each in inputs):
            if source.is_relative_to(folder) or (is_file and items.is_relative_to(source)):
                raise InputError(f"{out} would be mixed with the documents; choose another --out")
        names = {entry.name for entry in folder.glob("[!.]*")}
        if names and RECORD not in names:
            raise InputError(f"{chosen.folder} holds other files; choose another --out")
        if names:
            _check_record(chosen.folder / RECORD)
        return chosen

    @property
    def report(self) -> Path:
        return self.folder / _REPORT

    def claim(self) -> None:
        """Mark the folder before the first reply is stored, in case the work is cut short."""
        if not (self.folder / RECORD).exists():
            write_file(self.folder / RECORD, json.dumps({"format": FORMAT, "finished": False}))

    def save(self, account: Account, items: Sequence[Row], rejected: Sequence[Row]) -> None:
        """With no items, an earlier set stays: a mistyped llm must not wipe it."""
        if not items and self.items.exists():
            return
        if items:
            write_file(self.items, _lines(items))
        write_file(self.folder / _REJECTED, _lines(rejected))
        write_file(self.report, account.html())
        write_file(self.folder / RECORD, json.dumps(account.fields(), indent=1) + "\n")


def item_row(draft: Draft, question: Question, account: Account) -> Row:
    document = draft.order.document
    right = [option for option in question.options if option in draft.right]
    return {
        "format": FORMAT,
        "id": question.id,
        "family": question.family,
        "task": draft.order.task,
        "context": question.context,
        "question": question.question,
        "options": question.options,
        "form": question.form,
        "answer": right if draft.order.task is Task.MULTIPLE else right[0],
        "passages": draft.passages,
        "source": document.source,
        "title": document.title,
        "url": document.url,
        "date": document.dated and str(document.dated),
        "model_written": True,
        "written_by": account.writer,
        "checked_by": account.checker,
    }


def rejected_row(rejected: Rejected) -> Row:
    order, draft = rejected.order, rejected.draft
    row: Row = {"format": FORMAT, "source": order.document.source, "task": order.task}
    row |= {"reason": rejected.reason, "detail": rejected.detail}
    shown = ("id", "context", "question", "right", "wrong", "passages") if draft else ()
    return row | {name: getattr(draft, name) for name in shown}


def _check_record(path: Path) -> None:
    """A later butfor's folder must not be written over. A damaged record is only made again."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        check_format(path, json.loads(read_text(path))["format"], FORMAT)


def _lines(rows: Sequence[Row]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)
