"""butfor's own reader and engine, with no llm."""

from butfor.llm.messages import Unusable
from butfor.llm.stated import Form, StatedAnswer
from butfor.methods.base import Method, Options, Problem, Result, stated_by_engine
from butfor.model.answer import Answer, Status
from butfor.read import answer_story


def solve(problem: Problem, options: Options) -> Result:
    if problem.form not in (Form.YES_NO, Form.NUMBER):
        raise Unusable("the built-in reader answers questions of yes or no, and of a number")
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
