"""What the page shows of a story or a model, as plain data."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from butfor import api
from butfor.errors import ButforError, LimitError
from butfor.model.answer import Answer
from butfor.model.drawing.layout import BOX_HEIGHT, lay_out
from butfor.model.formats import parse_file
from butfor.model.model import Model
from butfor.model.notation import parse_model, write_name, write_query, write_statement
from butfor.model.query import (
    ActualCause,
    Comparison,
    Difference,
    Effect,
    Expectation,
    Probability,
    Query,
)
from butfor.model.reading import Reading
from butfor.model.statements import Ignore
from butfor.report.contrast import find_contrast, measured_quantity
from butfor.report.editable import write_reading
from butfor.report.fields import answer_fields
from butfor.report.text import one_line
from butfor.web.exploring import opening, reckoning

MOST_DRAWN = 150


def story_view(story: str) -> dict[str, Any]:
    answer = api.ask(story)
    reading = answer.reading or Reading(Model())
    return {
        **_model_view(reading.model, reading.query),
        "answer": _answer_view(answer, reading.model, reading.query),
        "notation": _notation(reading),
        "query": write_query(reading.query) if reading.query else "",
        "file": write_reading(reading, "story.causal"),
    }


def notation_view(notation: str, query_text: str) -> dict[str, Any]:
    """A query that is absent or at fault still leaves a graph to explore."""
    model = parse_model(notation)
    if not query_text.strip():
        return _model_view(model, None)
    try:
        query = api.checked_query(query_text, model)
        answer = _answer_view(api.solve(model, query), model, query)
    except ButforError as error:
        return {**_model_view(model, None), "query_error": error_view(error)}
    return {**_model_view(model, query), "answer": answer}


def file_view(name: str, text: str) -> dict[str, Any]:
    """A network file as notation."""
    return {"notation": str(parse_file(text, name))}


def error_view(error: Exception) -> dict[str, Any]:
    return {
        "message": str(error),
        "problem": getattr(error, "problem", str(error)),
        "line": getattr(error, "line", None),
        "column": getattr(error, "column", None),
    }


def _notation(reading: Reading) -> str:
    """The statements in the order of their sentences, and a place for each that was not read."""
    sources = {source.statement: source for source in reversed(reading.sources)}
    lines = []
    for statement in reading.model.statements:
        if not isinstance(statement, Ignore):
            source = sources.get(statement)
            remark = "  # assumed" if source and source.assumed else ""
            lines.append((source.span.start if source else -1, write_statement(statement) + remark))
    for span in dict.fromkeys(remark.span for remark in reading.unread):
        lines.append((span.start, f"# Not understood: {one_line(span.text)}"))
    return "\n".join(line for _, line in sorted(lines, key=lambda placed: placed[0]))


def _model_view(model: Model, query: Query | None) -> dict[str, Any]:
    return {
        "variables": [
            {
                "name": name,
                "written": write_name(name),
                "states": model.states(name),
                "continuous": name in model.continuous,
            }
            for name in model.variables
        ],
        "graph": _graph(model),
        "opening": asdict(opening(query)),
    }


def _graph(model: Model) -> dict[str, Any] | None:
    if not 0 < len(model.variables) <= MOST_DRAWN:
        return None
    try:
        return {**asdict(lay_out(model)), "box_height": BOX_HEIGHT}
    except LimitError:
        return None


def _answer_view(answer: Answer, model: Model, query: Query | None) -> dict[str, Any]:
    quantity = measured_quantity(query) if query else None
    threshold = None
    if isinstance(query, Comparison):
        threshold = query.right if isinstance(query.right, float | int) else 0.0
    contrast = find_contrast(model, query, answer) if query else None
    sides = (contrast.seeing, contrast.doing) if contrast else ()
    return {
        **answer_fields(answer),
        "asked": write_query(query) if query else None,
        "measured": write_query(quantity) if quantity else None,
        "threshold": threshold,
        "scale": _scale(quantity or query, model),
        "contrast": [reckoning(side.quantity, side.answer) for side in sides],
    }


def _scale(query: Query | None, model: Model) -> tuple[float, float] | None:
    """The values that a quantity could take, or None where nothing limits them."""
    match query:
        case Probability() | Effect("pn" | "ps" | "pns") | ActualCause("responsibility" | "blame"):
            return (0, 1)
        case Expectation(variable) if variable not in model.continuous:
            return (0, 1)
        case Effect(outcome=outcome) if outcome.variable not in model.continuous:
            return (-1, 1)
        case Difference(left, right) if _scale(left, model) == _scale(right, model) == (0, 1):
            return (-1, 1)
    return None
