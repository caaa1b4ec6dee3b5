"""Chain of thought: ask for the reasoning first, and the answer after it."""

from butfor.llm.conversation import Conversation, say
from butfor.methods.base import Method, Options, Problem, Result, prompt


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    messages = problem.messages(lambda each: prompt("cot", problem=each.text))
    return Result(problem.find_answer((yield from say(messages, "answer"))))


METHOD = Method(solve, most_calls=1)
