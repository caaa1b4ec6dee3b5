"""The functions that `butfor` exports. The engine and the reader load on first use."""

from __future__ import annotations

from butfor.errors import InputError, LimitError, NotationError
from butfor.files import is_binary
from butfor.model.answer import Answer
from butfor.model.formats import load
from butfor.model.model import Model
from butfor.model.notation import parse_model, parse_query
from butfor.model.query import Query

__all__ = ["ask", "load", "solve"]

MAX_STORY_CHARACTERS = 100_000


def ask(text: str) -> Answer:
    """Answer the question in a story. A story that makes no model gives an `unread` answer.

    Empty, binary or oversized text raises a `ButforError`.
    """
    if not isinstance(text, str):
        raise InputError(f"a story is a string, not {type(text).__name__}")
    if len(text) > MAX_STORY_CHARACTERS:
        raise LimitError(
            f"the story is too large: it has {len(text):,} characters, and the limit is "
            f"{MAX_STORY_CHARACTERS:,}"
        )
    if not text.removeprefix("\ufeff").strip():
        raise InputError("the story is empty")
    if is_binary(text):
        raise InputError("the story holds binary data, not text")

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
