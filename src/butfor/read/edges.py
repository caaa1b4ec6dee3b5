"""The edges that a link states, and those that conditional probabilities only suggest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from typing import TypeVar

from butfor.model.graph import Graph
from butfor.model.reading import Source
from butfor.model.statements import Confounded, Edge, Stated
from butfor.read.labels import Kind

_Node = TypeVar("_Node")


def stated_edges(
    kind: Kind, causes: Iterable[_Node], through: Sequence[_Node], effect: _Node
) -> list[tuple[_Node, _Node]]:
    edges = [(middle, effect) for middle in through]
    for cause in causes:
        edges += [(cause, middle) for middle in through]
        if kind is not Kind.ONLY_THROUGH or not through:
            edges.append((cause, effect))
    return [] if kind is Kind.NO_EFFECT else edges


def suggested_edges(
    numbers: Sequence[Source],
    graph: Graph,
    denied: Collection[tuple[str, str]],
    settled: Collection[str],
) -> Iterator[Source]:
    """Each runs from a condition to its target, the fullest tables first.

    So a probability given backwards, which would close a cycle, adds none. `settled` are the
    variables whose links among themselves the story gives in full.
    """
    tables: dict[tuple[str, tuple[str, ...]], list[Source]] = defaultdict(list)
    for source in numbers:
        assert isinstance(source.statement, Stated)
        probability = source.statement.probability
        conditions = sorted(
            {each.variable for each in probability.given}
            | {each.variable for each in probability.do}
        )
        if len(probability.events) == 1:
            tables[probability.events[0].variable, tuple(conditions)].append(source)
    overall = {target for target, conditions in tables if not conditions}

    def rank(table: tuple[str, tuple[str, ...]]) -> tuple[float, bool, int]:
        return -min(len(tables[table]) / 2 ** len(table[1]), 1), table[0] in overall, -len(table[1])

    stated = graph
    for target, causes in sorted(tables, key=rank):
        # A table that leaves out a stated cause is a summary, not a list of the causes.
        measured = {parent for parent in stated.parents[target] if _has_numbers(parent, tables)}
        is_summary = not measured <= {*causes}
        for cause in causes:
            if (cause, target) in denied or (cause in settled and target in settled):
                continue
            if cause in graph.descendants(target) or cause in graph.parents[target]:
                continue
            if cause in stated.ancestors(target) and (is_summary or len(causes) == 1):
                continue
            if is_summary and stated.ancestors(cause) & stated.ancestors(target):
                continue
            graph = Graph(graph.nodes, (*graph.edges, (cause, target)))
            yield Source(Edge(cause, target), tables[target, causes][0].span, assumed=True)
    yield from _from_joints(numbers, graph, denied, settled)


def _has_numbers(variable: str, tables: Collection[tuple[str, tuple[str, ...]]]) -> bool:
    return any(variable == target or variable in conditions for target, conditions in tables)


def _from_joints(
    numbers: Sequence[Source],
    graph: Graph,
    denied: Collection[tuple[str, str]],
    settled: Collection[str],
) -> Iterator[Source]:
    """Variables of one joint probability may depend on each other, in a direction not given."""
    joined = set()
    for source in numbers:
        assert isinstance(source.statement, Stated)
        probability = source.statement.probability
        names = sorted({event.variable for event in (*probability.events, *probability.given)})
        for pair in combinations(names, 2) if len(probability.events) > 1 else ():
            if pair in joined or pair in denied or all(name in settled for name in pair):
                continue
            if not graph.ancestors(pair[0]) & graph.ancestors(pair[1]):
                joined.add(pair)
                yield Source(Confounded(*pair), source.span, assumed=True)
