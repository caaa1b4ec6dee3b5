"""The working that leads to a question's gold."""

from __future__ import annotations

from butfor.engine import solve
from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.model.notation import parse_model, parse_query


def working(question: Question, gold: str = "stated") -> str:
    """Its own derivation, or else the engine's, or else its explanation."""
    notes = question.annotations
    if given := notes.get("derivation"):
        return str(given)
    if notes.get("model") and notes.get("query"):
        return derive(question, gold)
    if given := notes.get("explanation"):
        return str(given)
    raise InputError("it has no `derivation`, no `explanation`, and no `model` with `query`")


def derive(question: Question, gold: str = "stated") -> str:
    """The engine's, a step a line. For the `clean` gold, it is of the question before noise."""
    notes, prefix = question.annotations, "clean_" if gold == "clean" else ""
    model_text, query = (str(notes.get(prefix + n) or notes[n]) for n in ("model", "query"))
    model = parse_model(model_text)
    lines: list[str] = []
    for each in notes.get("option_queries") or [query]:
        answer = solve(model, parse_query(each, model))
        lines += [*answer.steps, *filter(None, [answer.reason])]
    return "\n".join(dict.fromkeys(lines))
