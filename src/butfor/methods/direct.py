"""Ask for the answer alone."""

from dataclasses import replace

from butfor.llm.conversation import Conversation, say
from butfor.methods.base import Method, Options, Problem, Result, prompt


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    examples = tuple(replace(example, working="") for example in problem.examples)
    messages = replace(problem, examples=examples).messages(
        lambda each: prompt("direct", problem=each.text)
    )
    return Result(problem.find_answer((yield from say(messages, "answer"))))


METHOD = Method(solve, most_calls=1)
