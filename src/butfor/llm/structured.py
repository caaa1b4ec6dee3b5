"""Finds JSON in a reply, and checks its shape.

The shape is stated in the prompt and checked here, since several services ignore a schema that is
sent with the request, or honour only part of it.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Any, overload

from butfor.llm.conversation import Conversation, Prompt, T, say_until_parsed
from butfor.llm.messages import Unusable
from butfor.llm.reasoning import part_reasoning

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_MOST_CHARACTERS = 200_000
_MOST_FALSE_STARTS = 200
_OPENING = re.compile(r"[\[{]")
_SLIP = re.compile(r'"(?:[^"\\\n]|\\.)*+"|,(?=\s*[\]}])|//[^\n]*|\b(?:True|False|None)\b')
_MENDED = {"True": "true", "False": "false", "None": "null"}
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


@overload
def find_json(text: str, shape: type[T]) -> T: ...
@overload
def find_json(text: str, shape: Any = None) -> Any: ...
def find_json(text: str, shape: Any = None) -> Any:
    """The last object or array that fits `shape`, a type that pydantic can check.

    Fences, prose, comments and trailing commas are allowed. Raises `Unusable` with the reason.
    """
    from pydantic import ValidationError

    text = part_reasoning(text).said[-_MOST_CHARACTERS:]
    found = list(_values(text))
    faults = []
    for _, value in reversed(found):
        try:
            return value if shape is None else _adapter(shape).validate_python(value)
        except ValidationError as error:
            faults.append(error.errors()[:3])
    if not found:
        raise Unusable("it holds no valid JSON")
    _, errors = max(zip(reversed(found), faults, strict=True), key=lambda pair: pair[0][0])
    named = (f"{'.'.join(map(str, e['loc'])) or 'the whole'}: {e['msg']}" for e in errors)
    raise Unusable(f"its JSON has the wrong shape ({'; '.join(named)})")


@overload
def say_json(
    prompt: Prompt, shape: type[T], step: str = "", repairs: int = 1
) -> Conversation[T]: ...
@overload
def say_json(
    prompt: Prompt, shape: Any = None, step: str = "", repairs: int = 1
) -> Conversation[Any]: ...
def say_json(
    prompt: Prompt, shape: Any = None, step: str = "", repairs: int = 1
) -> Conversation[Any]:
    return say_until_parsed(prompt, partial(find_json, shape=shape), step, repairs)


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    from pydantic import TypeAdapter

    return TypeAdapter(shape)


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each outermost value, with its length."""
    start = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (opening := _OPENING.search(text, start)):
        start = opening.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            false_starts += 1
            if (mended := _SLIP.sub(_mend, text[start:])) != text[start:]:
                text = text[:start] + mended
            else:  # What lies inside a broken value is not the value.
                start = max(error.pos, start + 1)
        except (ValueError, RecursionError):
            return
        else:
            yield end - start, value
            start = end


def _mend(slip: re.Match[str]) -> str:
    return slip[0] if slip[0].startswith('"') else _MENDED.get(slip[0], "")
