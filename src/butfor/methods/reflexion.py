"""Reflexion (Shinn et al., 2023): attempt, critique, and retry. The llm is its own evaluator."""

from __future__ import annotations

import re

from butfor.llm.conversation import Conversation, say
from butfor.llm.messages import Unusable
from butfor.llm.stated import StatedAnswer
from butfor.methods._notes import Notes
from butfor.methods.base import Method, Options, Problem, Result, prompt

ATTEMPTS = 3

_VERDICT = re.compile(r"\bverdict(?: is)?[\W_]*(sound|flawed|unsound|correct|incorrect)\b", re.I)
_NO_ANSWER = "The attempt stated no answer in the form that was asked for."


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    notes = Notes({"attempts": []})
    return notes.result(_persist(problem, options.samples or ATTEMPTS, notes))


def _persist(problem: Problem, attempts: int, notes: Notes) -> Conversation[StatedAnswer | None]:
    """The last answer that was stated."""
    asking, standing = prompt("cot", problem=problem.text), None
    reflections: list[str] = []
    for number in range(1, attempts + 1):
        attempt = yield from say(asking, f"attempt {number}")
        answer = problem.find_answer(attempt)
        standing = answer or standing
        record = {"answer": answer and answer.written(problem.option_labels)}
        notes.steps["attempts"].append(record)
        notes.fields["attempts"] = number
        if number == attempts:
            break
        critique = _NO_ANSWER
        if answer:
            judging = prompt("reflexion/critique", problem=problem.text, attempt=attempt)
            critique = yield from say(judging, f"critique {number}")
        record["critique"] = critique
        if answer and _approves(critique):
            break
        reflections.append(f"On attempt {number}: {critique}")
        memory = "\n\n".join(reflections)
        asking = prompt("reflexion/retry", problem=problem.text, attempt=attempt, memory=memory)
    return standing


def _approves(critique: str) -> bool:
    if not (verdicts := _VERDICT.findall(critique)):
        raise Unusable("the critique gives no verdict")
    return verdicts[-1].lower() in ("sound", "correct")


def _most_calls(options: Options) -> int:
    return 2 * (options.samples or ATTEMPTS) - 1


METHOD = Method(solve, _most_calls)
