"""The words of a set's items as they were published, or of texts that ask nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from butfor.errors import InputError
from butfor.evaluate.datasets import DataSet, Fault, cells, load
from butfor.evaluate.datasets.own import CONTEXTS, TEXTS
from butfor.evaluate.datasets.records import NotQuestions, Record, fold, read_source
from butfor.evaluate.question import Question
from butfor.files import read_text
from butfor.methods.base import Scalar
from butfor.model.suggestions import quote, suggest

_DOCUMENTS = (".txt", ".md")
_ASKED_IN_OUR_WORDS = ("copa", "ecare")
_COLUMNS = (*TEXTS, *CONTEXTS)


@dataclass(frozen=True)
class Text:
    id: str
    family: str
    words: str
    columns: Mapping[str, Scalar] = field(default_factory=dict)


@dataclass(frozen=True)
class Texts:
    texts: Sequence[Text]
    warnings: Sequence[str] = ()
    canary: str | None = None


def load_texts(source: str) -> Texts:
    """Whatever `eval` takes, rows with no answer, a document, or a folder of documents."""
    path = Path(source)
    try:
        data = load(source, items=False)
    except InputError as error:
        if documents := _documents(path):
            return _read_documents(documents, source)
        if isinstance(error, NotQuestions):
            return _read_rows(path)
        raise
    texts = [_text_of(question, data.kind) for question in data.questions]
    return Texts(texts, data.warnings(), data.canary)


def split_by(texts: Sequence[Text], column: str, source: str) -> dict[str, list[Text]]:
    """A set for each value of the column, in the order in which they occur."""
    names = {fold(name): name for each in texts for name in each.columns}
    if not (name := names.get(fold(column))):
        hint = suggest(column, list(names.values())) if names else ""
        raise InputError(f"{source} has no column {quote(column)} to part it by{hint}")
    sets: dict[str, list[Text]] = {}
    for each in texts:
        value = each.columns.get(name)
        sets.setdefault(f"{name}={'' if value is None else value}", []).append(each)
    return sets


def _text_of(question: Question, kind: str) -> Text:
    """Without the words that `eval` adds, which cannot have been seen. To ours it adds none."""
    asked = "\n".join(question.options) if kind in _ASKED_IN_OUR_WORDS else question.question
    published = "\n\n".join(filter(None, (question.context, asked)))
    words = question.problem().text if question.is_generated else published
    return Text(question.id, question.family, words, question.metadata)


def _documents(path: Path) -> list[Path]:
    files = sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
    return [each for each in files if each.suffix.lower() in _DOCUMENTS and each.is_file()]


def _read_documents(paths: Sequence[Path], source: str) -> Texts:
    names = [path.name for path in paths]
    names = names if len(set(names)) == len(names) else list(map(str, paths))

    def read() -> Iterator[Text | Fault]:
        for name, path in zip(names, paths, strict=True):
            try:
                words = read_text(path).strip()
                yield Text(name, name, words) if words else Fault(name, "it is empty")
            except InputError as error:
                yield Fault(name, str(error))

    return _gathered(list(read()), f"{source} holds no questions, so each file is one text.")


def _read_rows(path: Path) -> Texts:
    records = list(read_source(path, _COLUMNS).records)
    if not any(each.fields.keys() & _COLUMNS for each in records):
        raise InputError(f"{path} has no rows with a column `text`")

    def read() -> Iterator[Text | Fault]:
        for record in records:
            try:
                yield _row(record)
            except InputError as error:
                yield Fault(f"{path.name}, {record.place},", str(error))

    return _gathered(list(read()))


def _row(record: Record) -> Text:
    if record.problem:
        raise InputError(record.problem)
    found = (next(filter(record.first, names), None) for names in (CONTEXTS, TEXTS))
    used = list(dict.fromkeys(filter(None, found))) or ["text"]
    words, name = "\n\n".join(map(record.text, used)), record.id("id")
    family = name if record.first("family") is None else record.id("family")
    return Text(name, family, words, cells.metadata(record.row, skip={"id", "family", *used}))


def _gathered(read: Sequence[Text | Fault], *notes: str) -> Texts:
    faults = tuple(each for each in read if isinstance(each, Fault))
    if not (texts := [each for each in read if isinstance(each, Text)]):
        raise InputError(f"there is no text to use: {faults[0]}")
    return Texts(texts, DataSet("", "", (), faults, notes).warnings())
