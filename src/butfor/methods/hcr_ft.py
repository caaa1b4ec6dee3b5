"""HCR-Reasoner's first two stages: the llm finds events and factors, and answers for itself."""

from functools import partial

from butfor.methods.base import Method
from butfor.methods.judging.questions import solve
from butfor.methods.judging.stages import judge_without_rules

METHOD = Method(partial(solve, judge=judge_without_rules), most_calls=5, oracle=True)
