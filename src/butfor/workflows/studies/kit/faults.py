"""Wrong graphs, made on purpose. Each is acyclic, and the same whenever its story is the same."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations, permutations
from random import Random

from butfor.methods.base import Problem
from butfor.methods.graphing.sketch import Link, Sketch, cycle_in

_MOST_DRAWS = 20


def shuffled_names(sketch: Sketch, problem: Problem) -> Sketch:
    return sketch.with_shuffled_names(Random(problem.text))


def random_graph(sketch: Sketch, problem: Problem) -> Sketch:
    """As many edges between the same variables, but not the same edges."""
    random, edges = Random(problem.text), sketch.edges
    for _ in range(_MOST_DRAWS):
        order = random.sample(sketch.names, len(sketch.names))
        edges = tuple(random.sample(list(combinations(order, 2)), len(sketch.edges)))
        if set(edges) != set(sketch.edges):
            break
    return replace(sketch, edges=edges)


def room_for_errors(sketch: Sketch) -> int:
    """How many edges can be deleted, or reversed, or added."""
    pairs = len(sketch.names) * (len(sketch.names) - 1) // 2
    return min(len(sketch.edges), pairs - len(sketch.edges))


def with_errors(sketch: Sketch, problem: Problem, kind: str, count: int) -> Sketch:
    """One error more keeps the earlier ones."""
    random, edges = Random(f"{kind} {problem.text}"), list(sketch.edges)
    for _ in range(count):
        ways = ERRORS[kind](edges, sketch, random)
        edges = next(way for way in random.sample(ways, len(ways)) if not cycle_in(way))
    return replace(sketch, edges=tuple(edges))


def _deletions(edges: list[Link], truth: Sketch, random: Random) -> list[list[Link]]:
    return [[edge for edge in edges if edge != lost] for lost in edges]


def _additions(edges: list[Link], truth: Sketch, random: Random) -> list[list[Link]]:
    at = random.randint(0, len(edges))  # Always at the end, a false edge would stand out.
    pairs = permutations(truth.names, 2)
    return [[*edges[:at], pair, *edges[at:]] for pair in pairs if pair not in edges]


def _reversals(edges: list[Link], truth: Sketch, random: Random) -> list[list[Link]]:
    """Of the edges not yet reversed, some one can always be reversed without closing a cycle."""
    return [
        [(edge[1], edge[0]) if edge == turned else edge for edge in edges]
        for turned in edges
        if turned in truth.edges
    ]


ERRORS: dict[str, Callable[[list[Link], Sketch, Random], list[list[Link]]]] = {
    "deleted": _deletions,
    "added": _additions,
    "reversed": _reversals,
}
