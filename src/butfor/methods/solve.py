"""The llm only reads: it writes the story's model and query, and the engine answers."""

from butfor.llm.conversation import Conversation
from butfor.llm.messages import Unusable
from butfor.llm.stated import Form
from butfor.methods.base import Method, Options, Problem, Result, result_of_engine
from butfor.read.with_llm.reader import REPAIRS, read_story


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    if problem.form not in (Form.YES_NO, Form.NUMBER, Form.CHOICE):
        raise Unusable("the engine answers questions of yes or no, of a number, and of one option")
    answer = yield from read_story(problem.text, options.samples or 1)
    return result_of_engine(answer, problem)


def _most_calls(options: Options) -> int:
    return (1 + REPAIRS) * (options.samples or 1)


METHOD = Method(solve, _most_calls)
