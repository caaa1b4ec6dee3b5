"""Chain of thought, scored for double counterfactual consistency: intervene, undo, ask again."""

from butfor.llm.conversation import Conversation
from butfor.methods._consistency import CALLS, run_trial
from butfor.methods.base import Method, Options, Problem, Result


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    trial = yield from run_trial(problem)
    return trial.result(trial.to_steps())


METHOD = Method(solve, most_calls=CALLS)
