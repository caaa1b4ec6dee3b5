"""Ask for the answer alone."""

from dataclasses import replace

from butfor.llm.conversation import Conversation, say
from butfor.llm.messages import Message
from butfor.methods.base import Method, Options, Problem, Result, prompt


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    return Result(problem.find_answer((yield from say(messages(problem), "answer"))))


def messages(problem: Problem) -> list[Message]:
    examples = tuple(replace(example, working="") for example in problem.examples)
    return replace(problem, examples=examples).messages(
        lambda each: prompt("direct", problem=each.text)
    )


METHOD = Method(solve, most_calls=1)
