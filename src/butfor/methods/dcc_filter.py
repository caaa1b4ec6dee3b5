"""Chain of thought, sampled until an answer passes the check of `dcc`."""

from butfor.llm.conversation import Conversation, caught
from butfor.llm.messages import Unusable
from butfor.methods._consistency import CALLS, Trial, agree, run_trial
from butfor.methods.base import Method, Options, Problem, Result

SAMPLES = 4


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    trials: list[Trial] = []
    failure = None
    for sample in range(options.samples or SAMPLES):
        trial = yield from caught(run_trial(problem, sample))
        if isinstance(trial, Unusable):
            failure = trial
            continue
        trials.append(trial)
        if trial.consistent and trial.responsive:
            break
    if not trials:
        return Result(None, failure=failure)

    def merit(trial: Trial) -> tuple[bool, bool, int]:
        votes = sum(agree(trial.first, other.first) for other in trials)
        return bool(trial.consistent and trial.responsive), bool(trial.consistent), votes

    steps = {"trials": [trial.to_steps() for trial in trials]}
    return max(trials, key=merit).result(steps, samples=sample + 1)


def _most_calls(options: Options) -> int:
    return CALLS * (options.samples or SAMPLES)


METHOD = Method(solve, _most_calls)
