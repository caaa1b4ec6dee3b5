"""Recognises a file's layout and reads its questions, setting faulty rows aside."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from butfor.errors import InputError
from butfor.evaluate.datasets import cladder, commonsense, formal, generated, judgements, own
from butfor.evaluate.datasets.dataset import DataSet, Fault
from butfor.evaluate.datasets.families import story_families
from butfor.evaluate.datasets.layout import Layout, Reader, check_row_format
from butfor.evaluate.datasets.records import NotQuestions, Record, Source, read_source
from butfor.evaluate.question import Question
from butfor.files import suffix
from butfor.llm.stated import StatedAnswer
from butfor.model.suggestions import quote

_LAYOUTS = tuple(
    layout
    for module in (generated, cladder, judgements, commonsense, formal)
    for layout in module.LAYOUTS
)
_COLUMNS = frozenset(chain(own.TEXTS, own.ANSWERS, *(each.fields.split() for each in _LAYOUTS)))
_ROWS_TO_RECOGNISE = 20
_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".parquet")


def load_file(path: Path, items: bool = True) -> DataSet:
    layout, source = _recognise(read_source(path, _COLUMNS))
    notes: list[str] = []
    if layout.prepare:
        source = replace(source, records=list(source.records))
    read = layout.prepare(source, notes) if layout.prepare else layout.read
    assert read, "a layout reads or prepares"

    questions: dict[str, Question] = {}
    places: dict[str, str] = {}
    faults = []
    for record in source.records:
        try:
            question = _read(read, record)
        except InputError as error:
            faults.append(Fault(f"{path.name}, {_place(record)},", str(error)))
            continue
        if question.item and not items:
            question = replace(question, item=None)
        if question.id in questions:
            renamed = f"{question.id}#{record.number}"
            problem = f"{places[question.id]} has the same id; it is now {quote(renamed)}"
            faults.append(Fault(f"{path.name}, {record.place},", problem, kept=True))
            question = _renamed(question, renamed)
        questions[question.id], places[question.id] = question, _place(record)
    if not questions:
        raise InputError(f"{path} has no question that can be asked: {faults[0]}")

    found = list(questions.values())
    for question, problem in _doubts(found, places, layout):
        faults.append(Fault(f"{path.name}, {places[question.id]},", problem, kept=True))
    if layout.kind == "own":
        found = own.with_offers(found)
    if layout.retold:
        families = story_families([question.context for question in found])
        found = [replace(each, family=name) for each, name in zip(found, families, strict=True)]
    if canary := source.header.get("canary"):  # So that it goes wherever the text is copied.
        found = [
            replace(each, annotations={**each.annotations, "canary": canary}) for each in found
        ]
    return DataSet(path.name, layout.kind, tuple(found), tuple(faults), tuple(notes), canary)


def load_folder(folder: Path, items: bool = True) -> DataSet:
    """All the sets in a folder and its `data` folder, which must be of one kind."""
    sets, passed_over = [], []
    for path in sorted([*folder.glob("*"), *folder.glob("data/*")]):
        if suffix(path) in _SUFFIXES and path.is_file() and not path.name.startswith("."):
            try:
                sets.append(load_file(path, items))
            except NotQuestions:
                passed_over.append(path.name)
    if not sets:
        raise InputError(f"{folder} is a folder with no set of questions in it")
    if len(kinds := {each.kind: each.name for each in sets}) > 1:
        names = " and ".join(kinds.values())
        raise InputError(f"{folder} holds sets of different kinds, {names}; name one file")
    notes = [note for each in sets for note in each.notes]
    if passed_over and sets[0].kind == "own":
        notes.append(f"These files hold no questions: {', '.join(passed_over)}.")
    questions = [_from_file(q, each) if sets[1:] else q for each in sets for q in each.questions]
    faults = tuple(fault for each in sets for fault in each.faults)
    name, kind, canary = folder.absolute().name, sets[0].kind, sets[0].canary
    return DataSet(name, kind, tuple(questions), faults, tuple(dict.fromkeys(notes)), canary)


def _recognise(source: Source) -> tuple[Layout, Source]:
    rest = iter(source.records)
    first = list(islice(rest, _ROWS_TO_RECOGNISE))
    if not first:
        raise NotQuestions(f"{source.path} has no rows of questions")
    source = replace(source, records=chain(first, rest))
    for layout in _LAYOUTS:
        wanted = set(layout.fields.split())
        fitting = sum(wanted <= each.fields.keys() and layout.fits(each) for each in first)
        if fitting and 2 * fitting >= sum(not each.problem for each in first):
            return layout, source
    if all(each.problem for each in first):
        raise InputError(f"{source.path}, {first[0].place}: {first[0].problem}")
    try:
        return own.own_layout(source, {name for each in first for name in each.fields}), source
    except InputError as error:
        raise NotQuestions(str(error)) from None


def _read(read: Reader, record: Record) -> Question:
    if record.problem:
        raise InputError(record.problem)
    if "written_by" in record.row and "checked_by" in record.row:  # From `butfor probe`.
        check_row_format(record)
    try:
        return read(record)
    except KeyError as error:
        raise InputError(f"it has no `{error.args[0]}`") from None
    except (TypeError, ValueError, AttributeError, IndexError, RecursionError) as error:
        raise InputError(f"a field is not of the kind that its set has ({error})") from None


def _place(record: Record) -> str:
    name = record.first("id", "question_id", "index")
    return record.place if name is None else f"{record.place} (id {str(name)[:60]})"


def _doubts(
    questions: list[Question], places: dict[str, str], layout: Layout
) -> Iterator[tuple[Question, str]]:
    """These stay in, so that a score can be set beside those published for the whole set."""
    seen: dict[tuple[object, ...], tuple[str, StatedAnswer]] = {}
    for each in questions:
        text = each.context, each.question, each.options, each.instruction
        earlier, gold = seen.setdefault(text, (each.id, each.gold))
        if gold != each.gold:
            answers = f"{quote(str(gold))}, not {quote(str(each.gold))}"
            yield each, f"{places[earlier]} has the same text with the answer {answers}"
    for each in own.stray_texts(questions) if layout.kind == "own" else ():
        yield each, f"its answer {quote(str(each.gold))} is scored as free text, unlike most"


def _from_file(question: Question, part: DataSet) -> Question:
    if part.kind == "quite" or question.file:  # Its ids and columns name the file already.
        return question
    renamed = _renamed(question, f"{part.name}:{question.id}")
    return replace(renamed, metadata={**question.metadata, "file": part.name})


def _renamed(question: Question, name: str) -> Question:
    return replace(
        question, id=name, family="" if question.family == question.id else question.family
    )
