"""butfor's own reader and engine, with no llm."""

from butfor.llm.messages import Unusable
from butfor.llm.stated import Form
from butfor.methods.base import Method, Options, Problem, Result, result_of_engine
from butfor.read import answer_story


def solve(problem: Problem, options: Options) -> Result:
    if problem.form in (Form.CHOICES, Form.TEXT):
        raise Unusable("the built-in reader gives yes or no, a number, or one option")
    return result_of_engine(answer_story(problem.story), problem)


METHOD = Method(solve, most_calls=0)
