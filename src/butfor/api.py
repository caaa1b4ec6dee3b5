"""The functions that `butfor` exports. The engine and the reader load on first use."""

from __future__ import annotations

from butfor.errors import InputError, NotationError
from butfor.model.answer import Answer
from butfor.model.formats import load
from butfor.model.model import Model
from butfor.model.notation import parse_model, parse_query
from butfor.model.query import Query

__all__ = ["ask", "load", "solve"]


def ask(text: str) -> Answer:
    """Answer the question in a story. A story that makes no model gives an `unread` answer.

    Empty, binary or oversized text raises a `ButforError`.
    """
    from butfor.read import answer_story

    return answer_story(text)


def solve(model: Model | str, query: Query | str) -> Answer:
    """Answer a query about a model. Either may be given as notation.

    >>> solve("rain -> wet\\nP(wet | rain) = 0.9", "P(wet | do(rain))").value
    0.9
    """
    from butfor import engine

    if isinstance(model, str):
        model = parse_model(model)
    elif not isinstance(model, Model):
        raise InputError(
            f"a model is a Model or notation text, not {type(model).__name__}; "
            "butfor.load reads one from a file"
        )
    return engine.solve(model, checked_query(query, model))


def checked_query(query: Query | str, model: Model) -> Query:
    if not isinstance(query, str):
        model.check(query)
        return query
    try:
        return parse_query(query, model)
    except NotationError as error:
        error.origin = "the query"
        raise
