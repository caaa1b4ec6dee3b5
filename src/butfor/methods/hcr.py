"""HCR-Reasoner: the llm finds the events and their factors, and nine rules give the verdict."""

from functools import partial

from butfor.llm.conversation import Conversation
from butfor.llm.stated import StatedAnswer
from butfor.methods._notes import Notes
from butfor.methods.base import Method, Problem
from butfor.methods.judging.questions import solve
from butfor.methods.judging.rules import conclude
from butfor.methods.judging.stages import analyse, apply_rules


def judge(problem: Problem, notes: Notes) -> Conversation[StatedAnswer | None]:
    setting = yield from analyse(problem, notes)
    return conclude(setting, (yield from apply_rules(problem, setting)), notes)


METHOD = Method(partial(solve, judge=judge), most_calls=6, oracle=True)
