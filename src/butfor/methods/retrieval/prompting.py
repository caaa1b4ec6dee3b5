"""The one call of G²-Reasoner (Chi et al., NeurIPS 2024), with either of its halves or both."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from butfor.errors import InputError
from butfor.llm.conversation import Conversation, say
from butfor.llm.messages import Message, user
from butfor.llm.stated import StatedAnswer
from butfor.methods import direct
from butfor.methods._notes import Notes
from butfor.methods.base import Method, Options, Problem, Result, prompt

if TYPE_CHECKING:
    from butfor.methods.retrieval.index import Index

PASSAGES = 3


def method(*, retrieve: bool, goal: bool) -> Method:
    prepare = partial(_index, refresh=True) if retrieve else None
    return Method(partial(_solve, retrieve=retrieve, goal=goal), most_calls=1, prepare=prepare)


def query_of(problem: Problem) -> str:
    """Without the options. The question is first, as the encoder sees only a long text's start."""
    return f"{problem.question} {problem.context}"


def _solve(problem: Problem, options: Options, retrieve: bool, goal: bool) -> Conversation[Result]:
    notes = Notes()
    parts = [prompt("g2/goal")] if goal else []
    if retrieve:
        passages = _index(options).search(query_of(problem), options.samples or PASSAGES)
        notes.steps["passages"] = [asdict(passage) for passage in passages]
        listed = "\n".join(f"- {passage.text}" for passage in passages)
        parts.append(prompt("g2/background", passages=listed))
    *shots, last = direct.messages(problem)
    return notes.result(_answer(problem, [*shots, user("\n\n".join((*parts, last["content"])))]))


def _answer(problem: Problem, messages: list[Message]) -> Conversation[StatedAnswer | None]:
    return problem.find_answer((yield from say(messages, "answer")))


def _index(options: Options, refresh: bool = False) -> Index:
    from butfor.methods.retrieval.index import open_index

    if not options.knowledge:
        raise InputError("g2 and rag need a knowledge base: give --knowledge a file or folder")
    return open_index(options.knowledge, refresh)
