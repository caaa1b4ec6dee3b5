"""Sets of stories on which people were asked who or what caused an outcome."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from butfor.errors import InputError
from butfor.evaluate.datasets import cells
from butfor.evaluate.datasets.layout import Layout, columns, split_question
from butfor.evaluate.datasets.records import Record
from butfor.evaluate.question import Question
from butfor.llm.stated import Form
from butfor.methods.base import Scalar

# BIG-bench puts its request for a typical person's view before the story. Ours follows it.
_AS_PEOPLE_DO = 'Answer as a typical person would, with "yes" or "no".'
_OPTIONS = re.compile(r"\nOptions:\s*- Yes\s*- No\s*$")
_OPENING_REQUEST = re.compile(r"\A[^.\n]*\?\n")


def _judgement(
    record: Record,
    told: tuple[str, str],
    answer: object,
    metadata: Mapping[str, Scalar] | None = None,
    **annotations: Any,
) -> Question:
    story, question = told
    asks_about = "intention" if re.search(r"\binten[dt]", question) else "cause"
    return Question(
        record.id("id"),
        question,
        Form.YES_NO,
        cells.verdict(answer),
        story,
        instruction=_AS_PEOPLE_DO,
        metadata={"asks_about": asks_about, **(metadata or {})},
        annotations={name: value for name, value in annotations.items() if value is not None},
    )


def _bbh(record: Record) -> Question:
    text = _OPTIONS.sub("", _OPENING_REQUEST.sub("", record.text("input")))
    return _judgement(record, split_question(text.strip()), record.text("target"))


def _bigbench(record: Record) -> Question:
    scores = record.fields["target_scores"]
    best = [answer for answer, score in scores.items() if score == max(scores.values())]
    if len(best) != 1:
        raise InputError("its `target_scores` favour no one answer")
    told = split_question(record.text("input"))
    return _judgement(record, told, best[0], comment=record.first("comment"))


def _moca(record: Record) -> Question:
    return _judgement(
        record,
        (record.text("story"), record.text("question")),
        record.text("answer"),
        {"share_yes": float(record.fields["answer_dist"][0]), **columns(record, ["is_ambiguous"])},
        factors=record.first("annotated_sentences"),
        votes=record.first("individual_votes"),
    )


def _hcr(record: Record) -> Question:
    told = record.text("story"), record.text("question")
    return _judgement(record, told, record.text("answer"), hcr=record.first("reasoning"))


LAYOUTS = (
    Layout(
        "bbh",
        "input target",
        _bbh,
        fits=lambda record: bool(_OPTIONS.search(str(record.first("input")))),
        retold=True,
    ),
    Layout("bigbench", "input target_scores", _bigbench, retold=True),
    Layout("moca", "story question answer answer_dist", _moca, retold=True),
    Layout(
        "hcr-bench",
        "story question reasoning answer",
        _hcr,
        fits=lambda record: isinstance(record.first("reasoning"), dict),
        retold=True,
    ),
)
