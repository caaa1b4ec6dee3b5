"""A question's gold as one cell of another tool's data, and `eval`'s grading of a reply by it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass

from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.evaluate.scoring import score
from butfor.llm.messages import Ending, Exchange, Reply, Request, Unusable
from butfor.llm.reasoning import reply_from_text
from butfor.llm.refusals import why_unanswered
from butfor.llm.stated import Form, StatedAnswer
from butfor.methods.base import Scalar


@dataclass(frozen=True)
class Grade:
    outcome: str
    """As in a run's results."""
    answer: str | None
    measures: Mapping[str, Scalar]


def grade_reply(text: str, ending: Ending, gold: str) -> Grade:
    question, reply = unpacked_gold(gold), reply_from_text(text, Reply(ending=ending))
    problem, answer, failure = question.problem(), None, None
    try:
        answer = problem.find_answer(reply.complete_text())
    except Unusable as fault:
        failure = fault
    marks = score(answer, question.gold, form=question.form)
    if answer is None:
        failure = why_unanswered(failure, [Exchange(Request(()), reply)])
        return Grade(failure.outcome, None, marks.fields)
    outcome = "right" if marks.correct else "wrong"
    return Grade(outcome, answer.written(problem.option_labels), marks.fields)


def columns(question: Question) -> dict[str, Scalar]:
    """What grading needs, and what `audit` can then find in the tool's log."""
    own = {"family": question.family, "form": question.form.value, "gold": packed_gold(question)}
    return {**question.metadata, **own}


def written_gold(question: Question) -> str:
    return question.gold.written(question.problem().option_labels)


def packed_gold(question: Question) -> str:
    """One string, since a column of the `datasets` library has one shape in every row."""
    parts = {"form": question.form, "options": question.options, "labels": question.labels}
    if question.form is Form.NUMBER:  # Its wording gives the sign of "a fall of 0.1".
        parts["question"] = question.question
    return json.dumps({"answer": question.gold.to_row(), **parts}, ensure_ascii=False)


def unpacked_gold(text: str) -> Question:
    try:
        row = json.loads(text)
        form, answer = Form(row["form"]), StatedAnswer.from_row(row["answer"])
        asked = row.get("question", "")
        return Question("", asked, form, answer, options=row["options"], labels=row["labels"])
    except (ValueError, KeyError, TypeError):
        raise InputError(
            "a row's `gold` is not one of `butfor export --to trl-grpo` or `lm-eval`"
        ) from None
