"""butfor's own reader and engine, with no llm."""

import re
from dataclasses import replace

from butfor.llm.messages import Unusable
from butfor.llm.stated import CONTRADICTORY, UNDETERMINED, Form, Kind, StatedAnswer
from butfor.methods.base import Method, Options, Problem, Result, stated_by_engine
from butfor.model.answer import Answer, Status
from butfor.read import answer_story

_ONE_OPTION = {
    r"which\b[^.?]* (?:most likely|likeliest|most probable)(?: to be true[^.?]*)?\?": (
        "What is the probability that {option}?"
    ),
    r"(?:[^.?]* intervene [^.?]*\. )?(?:afterwards, )?(?P<among>among [^.?]*, )?"
    r"which\b[^.?]* the (?:highest|greatest) (?P<chance>(?:probability|chance) [^.?]*)\?": (
        "Suppose that we intervene to {option}. Then {among}what is the {chance}?"
    ),
}
"""Questions that choose the greatest of several probabilities, and how to ask for one of them."""


def solve(problem: Problem, options: Options) -> Result:
    if problem.form in (Form.YES_NO, Form.NUMBER):
        return _read_and_solve(problem)
    if problem.form is Form.CHOICE:
        for pattern, wording in _ONE_OPTION.items():
            if asked := re.search(rf"(?:^|(?<=\.\s)|(?<=\n)){pattern}\Z", problem.question, re.I):
                return _greatest(problem, asked, wording)
    raise Unusable("the built-in reader takes yes or no, a number, or a choice among probabilities")


def _greatest(problem: Problem, asked: re.Match[str], wording: str) -> Result:
    ends = []
    steps: dict[str, str] = {}
    for label, option in zip(problem.option_labels, problem.options, strict=True):
        alone = wording.format(option=option.rstrip("."), **asked.groupdict(""))
        question = problem.question[: asked.start()] + alone
        result = _read_and_solve(replace(problem, question=question, form=Form.NUMBER, options=()))
        steps |= {f"{name} ({label})": step for name, step in result.steps.items()}
        if result.answer in (None, CONTRADICTORY):
            return replace(result, steps=steps)
        assert result.answer
        ranged = result.answer.kind is not Kind.UNDETERMINED
        ends.append((result.answer.low or 0.0, result.answer.high or 0.0) if ranged else (0.0, 1.0))
    best = max(range(len(ends)), key=ends.__getitem__)
    settled = all(ends[best][0] > high for i, (_, high) in enumerate(ends) if i != best)
    return Result(StatedAnswer.option(best) if settled else UNDETERMINED, steps)


def _read_and_solve(problem: Problem) -> Result:
    answer = answer_story(problem.story)
    steps = {}
    if answer.reading and answer.reading.query:
        steps = {"model": str(answer.reading.model), "query": str(answer.reading.query)}
    stated = _forced(answer, problem) or stated_by_engine(answer, problem.form)
    failure = None if stated else Unusable(answer.reason or "it read another kind of question")
    return Result(stated, steps, {"engine_status": answer.status.value}, failure)


def _forced(answer: Answer, problem: Problem) -> StatedAnswer | None:
    """The engine's best guess, where the question leaves no way to say that nothing follows."""
    if answer.status is not Status.BOUNDED or answer.guess is None or problem.allows_doubt:
        return None
    if isinstance(answer.guess, str):
        return StatedAnswer.verdict(answer.guess == "yes") if problem.form is Form.YES_NO else None
    return StatedAnswer.number(answer.guess) if problem.form is Form.NUMBER else None


METHOD = Method(solve, most_calls=0)
