"""Puts one story to an llm, by any method."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from butfor.errors import InputError
from butfor.evaluate.work import attempt
from butfor.files import cache_folder, folder_lock
from butfor.llm.backend import Llm, open_llm
from butfor.llm.batch import BatchLlm
from butfor.llm.conversation import Conversation
from butfor.llm.driver import Done, Driver, Unfinished
from butfor.llm.messages import Exchange, Unusable
from butfor.llm.scripted import ScriptedLlm
from butfor.llm.settings import Limits, LlmSettings
from butfor.llm.stated import Kind
from butfor.llm.store import ReplyStore
from butfor.methods.base import Method, Options, Problem, Result
from butfor.methods.registry import find_method
from butfor.model.answer import Answer, Status
from butfor.read import answer_story
from butfor.read.with_llm.reader import check_story, read_story
from butfor.workflows.posing import pose

READERS = ("solve", "builtin")
"""The methods whose answer is the engine's."""

_NO_VALUE = {
    Kind.UNDETERMINED: "the facts do not settle it",
    Kind.CONTRADICTORY: "the facts contradict each other",
}

T = TypeVar("T")


@dataclass(frozen=True)
class Asking:
    llm: Llm | None
    method: Method
    options: Options = field(default_factory=Options)
    limits: Limits = field(default_factory=Limits)
    folder: Path | None = None
    """Where the replies are kept. Without one, only a batch's are, in the cache."""

    def __post_init__(self) -> None:
        if self.method.needs_llm and not self.llm:
            raise InputError(f"the method {self.method.name} needs an llm: give --llm SPEC")
        if self.method.name in READERS and self.options.no_context:
            raise InputError(f"the method {self.method.name} cannot do without the context")

    @classmethod
    def of(cls, llm: Llm | LlmSettings | str, samples: int) -> Asking:
        if not isinstance(llm, Llm | LlmSettings | str):
            raise InputError(f"an llm is a spec such as 'openai:NAME', not {type(llm).__name__}")
        if not isinstance(samples, int):
            raise InputError(f"samples is a whole number, not {type(samples).__name__}")
        return cls(open_llm(llm), find_method("solve"), Options(samples=samples))


def ask_llm(text: str, asking: Asking) -> Answer:
    """With no usable reply, or none yet, the answer is `unread` and gives the reason."""
    check_story(text)
    if asking.method.name == "builtin":
        return answer_story(text)
    try:
        answer = _read(text, asking) if asking.method.name == "solve" else _reason(text, asking)
    except (Unusable, Unfinished) as stop:
        answer = Answer(Status.UNREAD, reason=str(stop))
    return replace(
        answer, warnings=(*answer.warnings, *(asking.llm.warnings if asking.llm else ()))
    )


def _read(text: str, asking: Asking) -> Answer:
    answer, _ = _hold(read_story(text, asking.options.samples or 1), asking)
    return answer


def _reason(text: str, asking: Asking) -> Answer:
    method, options, problem = asking.method, asking.options, pose(text)
    if method.prepare:
        method.prepare(options)
    problem = replace(problem, context="") if options.no_context else problem
    result, exchanges = _hold(attempt(method, problem, options), asking)
    warning = (
        f"This is the llm's own answer, by the method {method.name}, and it is unchecked. "
        "With --method solve the llm only reads, and the engine works the answer out."
    )
    answer = _unchecked(result, problem)
    return replace(answer, warnings=(warning,), derive=lambda: _working(exchanges, result))


def _hold(conversation: Conversation[T], asking: Asking) -> tuple[T, list[Exchange]]:
    llm = asking.llm or ScriptedLlm("")
    folder = asking.folder or (cache_folder() / "asked" if isinstance(llm, BatchLlm) else None)
    with ExitStack() as stack:
        store = stack.enter_context(ReplyStore(folder and stack.enter_context(folder_lock(folder))))
        driver = Driver(llm, store, asking.limits)
        ended: list[Done[T]] = list(driver.run([conversation]))
    if not ended:
        raise Unfinished(driver.unfinished)
    [done] = ended
    if done.value is None:
        raise done.failure or Unusable("the method gave no result")
    return done.value, done.exchanges


def _unchecked(result: Result, problem: Problem) -> Answer:
    if (stated := result.answer) is None:
        return Answer(Status.UNREAD, reason=str(result.failure or "the reply states no answer"))
    answer = Answer(Status.UNCHECKED, stated.value, stated.low, stated.high, guess=stated.value)
    match stated.kind:
        case Kind.YES:
            return replace(answer, verdict="yes", guess="yes")
        case Kind.NO:
            return replace(answer, verdict="no", guess="no")
        case Kind.OPTIONS:
            return replace(answer, choice="; ".join(problem.options[at] for at in stated.options))
        case Kind.TEXT:
            return replace(answer, choice=stated.written())
    return replace(answer, reason=_NO_VALUE.get(stated.kind))


def _working(exchanges: Sequence[Exchange], result: Result) -> Iterator[str]:
    """The replies, then any model and explanation that the method made of them."""
    for exchange in exchanges:
        label = f"[{exchange.request.step or 'reply'}] " if len(exchanges) > 1 else ""
        yield label + re.sub(r"\n\s*\n", "\n", exchange.reply.text.strip())
    for name in ("model", "explanation"):
        if name in result.steps:
            yield f"[{name}] {result.steps[name]}"
