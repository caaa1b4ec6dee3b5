"""Chain of thought after worked examples that we wrote, in the form of the question asked."""

import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from butfor.llm.conversation import Conversation
from butfor.llm.stated import Form, StatedAnswer
from butfor.methods import cot
from butfor.methods.base import INSTRUCTIONS, Example, Method, Options, Problem, Result


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    ours = tuple(
        _example(entry, problem)
        for entry in written_examples()
        if problem.form in entry["forms"] and (problem.allows_doubt or not entry.get("doubt"))
    )
    return cot.solve(replace(problem, examples=ours + problem.examples), options)


@cache
def written_examples() -> list[dict[str, Any]]:
    text = files("butfor.methods").joinpath("prompts", "worked-examples.toml").read_text("utf-8")
    return list(tomllib.loads(text)["example"])


def _example(entry: dict[str, Any], asked: Problem) -> Example:
    form = Form(asked.form)
    instruction = asked.instruction if entry.get("doubt") else INSTRUCTIONS[form]
    options = tuple(entry.get("options", ()))
    problem = Problem(entry["story"], entry["question"], form, options, instruction)
    return Example(problem, StatedAnswer.text(entry["answer"]), entry["working"])


METHOD = Method(solve, most_calls=1)
