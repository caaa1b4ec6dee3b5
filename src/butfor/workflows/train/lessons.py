"""What an llm is taught: the prompt that `eval` would send, and the reply that deserves credit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeAlias

from butfor.errors import ButforError, InputError
from butfor.evaluate.derivation import working
from butfor.evaluate.question import Question
from butfor.llm.messages import Message, user
from butfor.llm.progress import Progress
from butfor.methods.base import Example, prompt
from butfor.model.suggestions import quote

Tell: TypeAlias = Callable[[str], object]


@dataclass(frozen=True)
class Lesson:
    id: str
    prompt: Sequence[Message]
    """Empty for a plain text, which is learned whole."""
    reply: str


def asking(question: Question, method: str) -> list[Message]:
    """As the method `direct` or `cot` words it."""
    return [user(prompt(method, problem=question.problem().text))]


def make_lessons(questions: Sequence[Question], method: str, tell: Tell) -> list[Lesson]:
    """For `cot`, a reply is the derivation and then the answer. For `direct`, the answer alone."""
    lessons, faults = [], []
    with closing(Progress(len(questions), "preparing")) as progress:
        for each in questions:
            try:
                shown = working(each) if method == "cot" else ""
            except ButforError as error:
                faults.append(f"item {quote(each.id)}: {error}")
            else:
                reply = Example(each.problem(), each.gold_as_asked(), shown).reply
                lessons.append(Lesson(each.id, asking(each, method), reply))
            progress.advance()
    if not lessons:
        raise InputError(f"no item has a derivation to learn from, as with {faults[0]}")
    if faults:
        tell(f"Left out for want of a derivation: {len(faults):,}, such as {faults[0]}.")
    return lessons


def canary_warning(name: str) -> str:
    return f"{name} has a canary: its publisher asks that it be kept out of training data."
