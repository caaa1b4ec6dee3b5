"""Tree of thoughts (Yao et al., 2023): propose next steps, value each, and extend the best."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from butfor.llm.conversation import Conversation, caught, say, together
from butfor.llm.messages import Unusable
from butfor.llm.stated import StatedAnswer
from butfor.methods._notes import Notes
from butfor.methods.base import Method, Options, Problem, Result, prompt

T = TypeVar("T")

DEPTH, BEAM, BRANCHES = 3, 2, 3

_HEADING = re.compile(r"^[\W_]*(?:candidate|thought) *\d+[*_ ]*(?:[:.)-]|$)[*_]*", re.I | re.M)
_NUMBERED = re.compile(r"^ *\d+[.)] ", re.M)
_FINAL = re.compile(r"\banswer[*_]*:", re.I)
_SCORE = re.compile(r"\bscore(?: is| of)?[\s*_:=]*(\d+(?:\.\d+)?)", re.I)


@dataclass(frozen=True)
class _Path:
    thoughts: tuple[str, ...] = ()
    value: float = 0

    @property
    def finished(self) -> bool:
        return bool(self.thoughts and _FINAL.search(self.thoughts[-1]))

    def __str__(self) -> str:
        steps = (f"Step {number}: {each}" for number, each in enumerate(self.thoughts, 1))
        return "\n".join(steps) or "(none yet)"


def solve(problem: Problem, options: Options) -> Conversation[Result]:
    notes = Notes({"tree": []})
    return notes.result(_search(problem, options.samples or BRANCHES, notes))


def _search(problem: Problem, branches: int, notes: Notes) -> Conversation[StatedAnswer | None]:
    """Breadth first, until the best path has reached an answer."""
    beam = [_Path()]
    for _ in range(DEPTH):
        proposals = (_propose(problem, path, branches) for path in beam if not path.finished)
        children = [child for some in (yield from _usable(proposals)) for child in some]
        valued = yield from _usable(_value(problem, child) for child in children)
        notes.steps["tree"] += [{"thoughts": list(p.thoughts), "value": p.value} for p in valued]
        paths = valued + [path for path in beam if path.finished]
        beam = sorted(paths, key=lambda path: (-path.value, not path.finished))[:BEAM]
        if beam[0].finished:
            break
    best = beam[0]
    notes.steps["path"] = list(best.thoughts)
    if best.finished and (answer := problem.find_answer(best.thoughts[-1])):
        return answer
    asking = prompt("tot/finish", problem=problem.text, steps=best)
    return problem.find_answer((yield from say(asking, "answer")))


def _propose(problem: Problem, path: _Path, branches: int) -> Conversation[list[_Path]]:
    left = DEPTH - len(path.thoughts)
    asking = prompt("tot/propose", problem=problem.text, steps=path, count=branches, left=left)
    reply = yield from say(asking, "propose")
    parts = _HEADING.split(reply)[1:] or _NUMBERED.split(reply)[1:] or [reply]
    thoughts = list(dict.fromkeys(filter(None, map(str.strip, parts))))
    if not thoughts:
        raise Unusable("the llm proposed no next step")
    return [_Path((*path.thoughts, thought)) for thought in thoughts[:branches]]


def _value(problem: Problem, path: _Path) -> Conversation[_Path]:
    reply = yield from say(prompt("tot/value", problem=problem.text, steps=path), "value")
    scores = _SCORE.findall(reply) or re.findall(r"\A\W*(\d+(?:\.\d+)?)(?:/10)?\W*\Z", reply)
    if not scores or float(scores[-1]) > 10:
        raise Unusable("the llm gave a step no score from 0 to 10")
    return replace(path, value=float(scores[-1]))


def _usable(conversations: Iterable[Conversation[T]]) -> Conversation[list[T]]:
    """A reply of no use prunes its branch. The search fails only if none is left."""
    results = yield from together(map(caught, conversations))
    if usable := [each for each in results if not isinstance(each, Unusable)]:
        return usable
    raise next(each for each in results if isinstance(each, Unusable))


def _most_calls(options: Options) -> int:
    expansions = 1 + BEAM * (DEPTH - 1)
    return expansions * (1 + (options.samples or BRANCHES)) + 1


METHOD = Method(solve, _most_calls)
