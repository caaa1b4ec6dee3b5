"""The conversation in which an llm reads a story, and mends its reading."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from string import Template

from butfor.errors import InputError, LimitError, ModelError
from butfor.llm.conversation import Conversation, together
from butfor.llm.messages import Ending, Reply, Request, Unusable, assistant, system, user
from butfor.model.answer import Answer, Status
from butfor.model.model import Model
from butfor.model.notation.guide import guide
from butfor.model.reading import Reading, Remark
from butfor.read.limits import MOST_CHARACTERS
from butfor.read.solving import solve_reading
from butfor.read.with_llm.checking import NOWHERE, Checked, check_reply
from butfor.read.with_llm.passages import Passages

REPAIRS = 2
_SAMPLING_TEMPERATURE = 0.7
_MOST_COMPLAINTS = 20
_SAME = 1e-6


def read_story(text: str, samples: int = 1) -> Conversation[Answer]:
    """The engine's answer to what the llm reads. It is `unread` unless all the samples agree.

    Raises `Unusable` if a reply is cut off, refused or failed.
    """
    check_story(text)
    story = Passages(text)
    answers = yield from together(_read_once(story, sample) for sample in range(samples))
    first = next((each for each in answers if each.status is not Status.UNREAD), answers[0])
    if first.status is Status.UNREAD or all(agree(first, other) for other in answers):
        return first
    assert first.reading
    results = "; ".join(map(_in_brief, answers))
    doubt = Remark(story.question, f"{samples} readings gave different answers: {results}")
    return _unread(first.reading, [doubt])


def check_story(text: object) -> None:
    """Refuse, before it is paid for, what is no story."""
    if not isinstance(text, str):
        raise InputError(f"a story is a string, not {type(text).__name__}")
    if not text.strip():
        raise InputError("the story is empty: give a few sentences and a question")
    if len(text) > MOST_CHARACTERS:
        raise LimitError(f"the story passes the limit of {MOST_CHARACTERS:,} characters")
    if re.search("[\x00\ud800-\udfff]", text):
        raise InputError("the story holds binary data, not text")


def agree(one: Answer, other: Answer) -> bool:
    if (one.status, one.verdict, one.choice) != (other.status, other.verdict, other.choice):
        return False
    # One verdict may be reached from a difference or from its mirror.
    if one.verdict or one.choice:
        return True
    if one.low is None or one.high is None or other.low is None or other.high is None:
        return (one.low, one.high) == (other.low, other.high)
    if one.status is Status.ESTIMATED:
        return one.low <= other.high and other.low <= one.high
    ends = ((one.low, other.low), (one.high, other.high))
    return all(math.isclose(*pair, rel_tol=_SAME, abs_tol=_SAME**2) for pair in ends)


def _read_once(story: Passages, sample: int) -> Conversation[Answer]:
    messages = [system(_instructions()), user(f"Story: {story.text.strip()}")]
    # The first sample is the reading that one alone would be, so it is never paid for twice.
    temperature = _SAMPLING_TEMPERATURE if sample else None
    fullest = Checked(Reading(Model()))
    for attempt in range(1 + REPAIRS):
        step = "repair" if attempt else "read"
        reply: Reply = yield Request(tuple(messages), step, sample, temperature)
        if reply.ending is not Ending.COMPLETE:
            reason = f"the llm's reply was {reply.ending.replace('_', ' ')}: {reply.reason}"
            raise Unusable(reason.replace("was failed", "failed"), reply.ending.value)
        checked = check_reply(reply.text, story)
        reading = checked.reading
        if reading.unread:
            return _unread(reading, checked.faults)
        if not checked.faults and not attempt:
            # A sign of a forgotten edge is worth one look, though the llm may stand by its model.
            doubts = (Remark(NOWHERE, warning) for warning in reading.model.warnings)
            checked = replace(checked, faults=tuple(doubts))
        if not checked.faults:
            try:
                answer = solve_reading(reading)
                return replace(answer, assumptions=checked.assumptions + answer.assumptions)
            except ModelError as error:
                checked = replace(checked, faults=(Remark(story.question, str(error)),))
        fullest = checked if reading.sources or not fullest.reading.sources else fullest
        messages += (assistant(reply.text), user(_complaint(checked.faults)))
    return _unread(fullest.reading, fullest.faults)


@cache
def _instructions() -> str:
    template = files(__package__).joinpath("prompt.txt").read_text("utf-8")
    return Template(template).substitute(guide=guide().strip()).strip()


def _complaint(faults: Sequence[Remark]) -> str:
    listed = (
        f"- {fault.reason}" + (f' (at: "{fault.span.text}")' if fault.span.text else "")
        for fault in faults[:_MOST_COMPLAINTS]
    )
    return "\n".join(
        (
            "The check found these faults:",
            *listed,
            "Give the whole code block again, mended. Quote the words that give each number, show "
            "any arithmetic, and drop a statement whose number the story does not give.",
        )
    )


def _unread(reading: Reading, more: Sequence[Remark]) -> Answer:
    unread = (*reading.unread, *more)[:_MOST_COMPLAINTS]
    reason, sentence = unread[0].reason.rstrip("."), " ".join(unread[0].span.text.split())
    reason = f"The llm's reading cannot be used: {reason}."
    reason += f' The sentence: "{sentence[:200]}"' if sentence else ""
    return Answer(Status.UNREAD, reason=reason, reading=replace(reading, unread=unread))


def _in_brief(answer: Answer) -> str:
    if answer.low is None or answer.high is None or answer.verdict or answer.choice:
        return answer.verdict or answer.choice or answer.status.value
    return " to ".join(dict.fromkeys(f"{end:.6g}" for end in (answer.low, answer.high)))
