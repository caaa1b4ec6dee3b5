"""Lessons as tokens, with the loss on the reply alone."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from butfor.errors import InputError
from butfor.llm.backend import Halt
from butfor.llm.local import context_length, encode_prompt, end_tokens
from butfor.llm.messages import assistant
from butfor.llm.progress import Progress
from butfor.model.suggestions import quote
from butfor.workflows.train.lessons import Lesson, Tell

_LONGEST_PIECE = 2048
"""Tokens of a plain text."""


@dataclass(frozen=True)
class Encoded:
    tokens: Sequence[int]
    """In an array, which takes a ninth of the memory of a list."""
    given: int
    """How many of the first tokens carry no loss."""


def encode(lessons: Sequence[Lesson], network: Any, tokenizer: Any, tell: Tell) -> list[Encoded]:
    """A lesson that is too long is left out, since cutting it would cut off its answer."""
    context, ends = context_length(network), end_tokens(network, tokenizer)
    encoded, too_long = list[Encoded](), []
    with closing(Progress(len(lessons), "tokenizing")) as progress:
        for lesson in lessons:
            if not lesson.prompt:
                tokens = tokenizer(lesson.reply, verbose=False)["input_ids"]
                encoded += _pieces(tokens, min(context, _LONGEST_PIECE))
            elif len((whole := _exchange(lesson, tokenizer, ends)).tokens) <= context:
                encoded.append(whole)
            else:
                too_long.append(lesson.id)
            progress.advance()
    excess = f"longer than the llm's context of {context:,} tokens"
    if not encoded:
        raise InputError(f"every item is {excess if too_long else 'a single token'}")
    if too_long:
        tell(f"Left out as {excess}: {len(too_long):,}, such as item {quote(too_long[0])}.")
    return encoded


def _pieces(tokens: Sequence[int], size: int) -> Iterator[Encoded]:
    """They overlap by a token, as none is learned without one before it."""
    for start in range(0, len(tokens) - 1, size - 1):
        yield Encoded(array("i", tokens[start : start + size]), 1)


def _exchange(lesson: Lesson, tokenizer: Any, ends: set[int]) -> Encoded:
    """The prompt has the very tokens that `eval` will send, and the reply ends as a turn does."""
    try:
        prompt = encode_prompt(tokenizer, lesson.prompt)
    except Halt as halt:
        raise InputError(str(halt)) from None
    reply = list(tokenizer(_turn(lesson, tokenizer), add_special_tokens=False)["input_ids"])
    end = next((at for at, token in enumerate(reply) if token in ends), None)
    reply = [*reply, tokenizer.eos_token_id] if end is None else reply[: end + 1]
    return Encoded(array("i", [*prompt, *reply]), len(prompt))


def _turn(lesson: Lesson, tokenizer: Any) -> str:
    """The reply with what the chat template puts around it, where that follows on the prompt."""
    if not tokenizer.chat_template:
        return lesson.reply
    write = tokenizer.apply_chat_template
    before = write(list(lesson.prompt), tokenize=False, add_generation_prompt=True)
    whole: str = write([*lesson.prompt, assistant(lesson.reply)], tokenize=False)
    return whole.removeprefix(before) if whole.startswith(before) else lesson.reply
