"""HCR-Reasoner's first stage only: the llm finds the events, and then answers for itself."""

from functools import partial

from butfor.methods.base import Method
from butfor.methods.judging.questions import solve
from butfor.methods.judging.stages import judge_without_rules

METHOD = Method(
    partial(solve, judge=partial(judge_without_rules, factors=False)), most_calls=3, oracle=True
)
