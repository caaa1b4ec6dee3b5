"""CausalCoT (Jin et al., 2023): six steps of formal causal inference, and then the answer alone."""

from __future__ import annotations

import re

from butfor.llm.conversation import Conversation, say
from butfor.llm.messages import assistant, user
from butfor.llm.stated import StatedAnswer
from butfor.methods._notes import Notes
from butfor.methods.base import Method, Options, Problem, Result, prompt

_STEPS = ("causal graph", "query type", "formal query", "data", "estimand", "calculation")
_HEADING = re.compile(r"^[\W_]*step ([1-6])\b[*_:.) ]*", re.IGNORECASE | re.MULTILINE)


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    notes = Notes()
    return notes.result(_derive(problem, notes))


def _derive(problem: Problem, notes: Notes) -> Conversation[StatedAnswer | None]:
    asking = user(prompt("causal-cot/steps", problem=problem.text))
    working = yield from say([asking], "steps")
    parts = _HEADING.split(working)[1:]
    for number, text in zip(parts[::2], parts[1::2], strict=True):
        notes.steps.setdefault(_STEPS[int(number) - 1], text.strip())
    closing = user(prompt("causal-cot/answer", instruction=problem.instruction))
    return problem.find_answer((yield from say([asking, assistant(working), closing], "answer")))


METHOD = Method(solve, most_calls=2)
