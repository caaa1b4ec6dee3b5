"""ReAct (Yao et al., 2022): thought, action and observation in turn, with a calculator."""

from __future__ import annotations

import re
from typing import NamedTuple

from butfor.llm.conversation import Conversation, say
from butfor.llm.messages import Unusable, assistant, user
from butfor.llm.stated import StatedAnswer
from butfor.methods._calculator import FUNCTIONS, calculate
from butfor.methods._notes import Notes
from butfor.methods.base import Method, Options, Problem, Result, prompt

TURNS = 8
_MOST_EXPRESSIONS = 20

_CALL = r"(calculate|finish)[*`]* ?[\[(]"
_ACTION = re.compile(rf"(?:^|\baction[ \d]*)[\s*`:]*{_CALL}", re.I | re.M)
_ANSWER = re.compile(r"^[\W_]*(?:final )?answer[*_]*:", re.I | re.M)
_NO_ACTION = 'there was no action. End with "Action: Calculate[...]" or "Action: Finish[...]".'
_LAST_TURN = "\nThis is your last turn, so the action must be Finish."


class _Action(NamedTuple):
    name: str
    argument: str
    said: str
    """The reply up to the action's end. After it, an llm may have made up the observation."""


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    notes = Notes({"turns": []})
    return notes.result(_act(problem, notes))


def _act(problem: Problem, notes: Notes) -> Conversation[StatedAnswer | None]:
    asking = prompt("react", problem=problem.text, functions=", ".join(FUNCTIONS), turns=TURNS)
    messages = [user(asking)]
    for turn in range(1, TURNS + 1):
        action = _first_action((yield from say(messages, f"turn {turn}")))
        notes.steps["turns"].append(action._asdict())
        if action.name == "finish":
            return problem.find_answer(f"Answer: {action.argument}")
        if not action.name and _ANSWER.search(action.said):
            return problem.find_answer(action.said)
        observation = _calculated(action.argument) if action.name else _NO_ACTION
        notes.steps["turns"][-1]["observation"] = observation
        warning = _LAST_TURN if turn == TURNS - 1 else ""
        messages += [assistant(action.said or "..."), user(f"Observation: {observation}{warning}")]
    raise Unusable(f"the llm did not finish in {TURNS} turns")


def _first_action(reply: str) -> _Action:
    if call := _ACTION.search(reply):
        depth = 1
        for bracket in re.finditer(r"[\[\]()]", reply[call.end() :]):
            depth += 1 if bracket[0] in "[(" else -1
            if not depth:
                end = call.end() + bracket.start()
                return _Action(call[1].lower(), reply[call.end() : end].strip(), reply[: end + 1])
    return _Action("", "", reply)


def _calculated(expressions: str) -> str:
    parts = [part for part in expressions.split(";") if part.strip()] or [""]
    if len(parts) > _MOST_EXPRESSIONS:
        return f"error: give at most {_MOST_EXPRESSIONS} expressions at once"
    return "; ".join(map(calculate, parts))


METHOD = Method(solve, most_calls=TURNS)
