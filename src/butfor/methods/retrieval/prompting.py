"""The one call of G²-Reasoner (Chi et al., NeurIPS 2024), with either of its halves or both."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from butfor.errors import InputError
from butfor.llm.conversation import Conversation, say
from butfor.llm.stated import StatedAnswer
from butfor.methods._notes import Notes
from butfor.methods.base import Method, Options, Problem, Result, prompt

if TYPE_CHECKING:
    from butfor.methods.retrieval.index import Index

PASSAGES = 3


def method(*, retrieve: bool, goal: bool) -> Method:
    prepare = partial(_index, refresh=True) if retrieve else None
    return Method(partial(_solve, retrieve=retrieve, goal=goal), most_calls=1, prepare=prepare)


def _solve(problem: Problem, options: Options, retrieve: bool, goal: bool) -> Conversation[Result]:
    notes = Notes()
    parts = [prompt("g2/goal")] if goal else []
    if retrieve:
        # The question comes first because the encoder sees only the start of a long text.
        query = f"{problem.question} {problem.context}"
        passages = _index(options).search(query, options.samples or PASSAGES)
        notes.steps["passages"] = [asdict(passage) for passage in passages]
        listed = "\n".join(f"- {passage.text}" for passage in passages)
        parts.append(prompt("g2/background", passages=listed))
    parts.append(prompt("direct", problem=problem.text))
    return notes.result(_answer(problem, "\n\n".join(parts)))


def _answer(problem: Problem, asking: str) -> Conversation[StatedAnswer | None]:
    return problem.find_answer((yield from say(asking, "answer")))


def _index(options: Options, refresh: bool = False) -> Index:
    from butfor.methods.retrieval.index import open_index

    if not options.knowledge:
        raise InputError("g2 and rag need a knowledge base: give --knowledge a file or folder")
    return open_index(options.knowledge, refresh)
