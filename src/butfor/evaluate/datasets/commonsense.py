"""Sets that ask for a cause or an effect from knowledge of the world, or from a passage."""

from __future__ import annotations

from dataclasses import replace

from butfor.errors import InputError
from butfor.evaluate.datasets import cells
from butfor.evaluate.datasets.layout import Layout, Reader, digest
from butfor.evaluate.datasets.records import Record, Source
from butfor.evaluate.question import Question
from butfor.llm.stated import Form, StatedAnswer
from butfor.model.suggestions import quote

_FOUR_CHOICES = tuple(f"choice_{number}" for number in range(1, 5))


def _causalprobe(source: Source, notes: list[str]) -> Reader:
    # In set M, an item with one right option must look like the rest.
    several = any(cells.as_list(record.first("answer")) for record in source.records)

    def read(record: Record) -> Question:
        options, context = tuple(map(record.text, _FOUR_CHOICES)), record.text("context")
        answers = cells.as_list(record.first("answer")) or [record.text("answer")]
        return Question(
            record.id("id"),
            record.text("question"),
            Form.CHOICES if several else Form.CHOICE,
            StatedAnswer.option(*(cells.option(each, options, first=1) for each in answers)),
            context,
            digest(context),
            options,
            metadata={"right_options": len(set(answers))} if several else {},
        )

    return read


def _alternatives(record: Record, names: str) -> Question:
    """A premise, and two candidates for its cause or its effect, which count from 0."""
    premise, asks_for, first, second, answer = map(record.text, names.split())
    if (wanted := cells.plain(asks_for)) not in ("cause", "effect"):
        raise InputError(f"it asks for {quote(asks_for)}, and not for a cause or an effect")
    return Question(
        record.id("id", "index"),
        f"Which is the more plausible {wanted} of this?",
        Form.CHOICE,
        StatedAnswer.option(cells.option(answer, (first, second), first=0)),
        premise,
        options=(first, second),
        metadata={"asks_for": wanted},
    )


def _ecare(record: Record) -> Question:
    question = _alternatives(record, _ECARE)
    if not (explanation := record.first("conceptual_explanation")):
        return question
    # Several questions were written for each explanation.
    family = digest(str(explanation))
    return replace(question, family=family, annotations={"explanation": explanation})


def _prepare_causalqa(source: Source, notes: list[str]) -> Reader:
    notes.append("CausalQA is read by its described columns; none of its rows was at hand to test.")
    return _causalqa


def _causalqa(record: Record) -> Question:
    """The text as it was written, and not the lower-cased `_processed` columns."""
    answers = [each.strip() for each in record.text("answer").split("\t") if each.strip()]
    return Question(
        record.id("id"),
        record.text("question"),
        Form.TEXT,
        StatedAnswer.text(*answers),
        str(record.first("context") or ""),
    )


_COPA = "context asks_for choice_0 choice_1 answer"
_ECARE = "premise ask_for hypothesis1 hypothesis2 label"

LAYOUTS = (
    Layout("copa", _COPA, lambda record: _alternatives(record, _COPA)),
    Layout("ecare", _ECARE, _ecare),
    Layout(
        "causalprobe",
        f"id context question answer {' '.join(_FOUR_CHOICES)}",
        prepare=_causalprobe,
        fits=lambda record: len(record.row) == 8 and type(record.first("answer")) in (int, list),
    ),
    Layout(
        "causalqa", "question question_processed answer answer_processed", prepare=_prepare_causalqa
    ),
)
