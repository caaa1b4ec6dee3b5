"""The engine's working for a question that carries its model and query."""

from __future__ import annotations

from butfor.engine import solve
from butfor.evaluate.question import Question
from butfor.model.notation import parse_model, parse_query


def derive(question: Question, prefix: str = "") -> str:
    """A step a line. With the prefix `clean_`, it is of the question before noise."""
    notes = question.annotations
    model_text, query = (str(notes.get(prefix + n) or notes[n]) for n in ("model", "query"))
    model = parse_model(model_text)
    lines: list[str] = []
    for each in notes.get("option_queries") or [query]:
        answer = solve(model, parse_query(each, model))
        lines += [*answer.steps, *filter(None, [answer.reason])]
    return "\n".join(dict.fromkeys(lines))
