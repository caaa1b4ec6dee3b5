"""The functions that `butfor` exports. The engine and the reader load on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from butfor.errors import InputError, NotationError
from butfor.model.answer import Answer
from butfor.model.formats import is_model_file, load
from butfor.model.model import Model
from butfor.model.notation import parse_model, parse_query
from butfor.model.query import Query

if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Unpack

    from butfor.generator.options import Options
    from butfor.llm.backend import Llm
    from butfor.llm.settings import LlmSettings
    from butfor.model.item import Item

__all__ = ["ask", "generate", "load", "solve"]


def ask(text: str, llm: Llm | LlmSettings | str | None = None, *, samples: int = 1) -> Answer:
    """Answer the question in a story. A story that makes no model gives an `unread` answer.

    With an `llm`, such as "openai:NAME", that reads the story in place of the built-in reader. It
    does so `samples` times, and the answer is `unread` unless they all agree.

    Empty, binary or oversized text raises a `ButforError`.
    """
    if llm is None:
        if samples != 1:
            raise InputError("samples are readings by an llm, so give one")
        from butfor.read import answer_story

        return answer_story(text)

    from butfor.workflows.asking import Asking, ask_llm

    return ask_llm(text, Asking.of(llm, samples))


def solve(model: Model | str, query: Query | str) -> Answer:
    """Answer a query about a model. Either may be given as notation.

    >>> solve("rain -> wet\\nP(wet | rain) = 0.9", "P(wet | do(rain))").value
    0.9
    """
    from butfor import engine

    if isinstance(model, str):
        if len(model.split()) == 1 and is_model_file(model):
            raise InputError(f"a model is a Model or notation text; use butfor.load({model!r})")
        model = parse_model(model)
    elif not isinstance(model, Model):
        raise InputError(
            f"a model is a Model or notation text, not {type(model).__name__}; "
            "butfor.load reads one from a file"
        )
    return engine.solve(model, checked_query(query, model))


def generate(n: int | None = None, seed: int = 0, **options: Unpack[Options]) -> Iterator[Item]:
    """Benchmark items with proved gold, made as they are taken. Options are checked at once.

    The options are those of `butfor generate`. `n` is 100, or the size of the preset.

    >>> [len(item.noise) for item in generate(4, noise="VP,PM")]
    [0, 1, 1, 0]
    """
    from butfor.generator.options import make_order
    from butfor.generator.stream import items

    return items(make_order(n, seed, options))


def checked_query(query: Query | str, model: Model) -> Query:
    if not isinstance(query, str):
        model.check(query)
        return query
    try:
        return parse_query(query, model)
    except NotationError as error:
        error.origin = "the query"
        raise
