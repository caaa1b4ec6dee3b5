"""Stage 3: how each variable follows from its parents, and one case sampled from the whole."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import product
from math import exp, prod
from random import Random
from typing import cast

from butfor.generator.grounding import Grounded
from butfor.generator.story import BINARY, Level, Node, Row, Rule, Table
from butfor.model.events import Event, State

_RULE_CHANCE = 0.15
_TYPE_CHANCES = {"categorical": 0.3, "continuous": 0.2}
_MOST_ROWS = 9
_LONG_PATH_PULL = 1.9
"""Links of ordinary strength would fade to nothing along a long back-door path."""


def wanted_types(rng: Random, types: Collection[str]) -> set[str]:
    """The types, beside binary, that one story is to have. Without binary, all that are named."""
    return {
        kind
        for kind, chance in _TYPE_CHANCES.items()
        if kind in types and ("binary" not in types or rng.random() < chance)
    }


def draw_mechanisms(
    rng: Random,
    grounded: Grounded,
    types: Collection[str],
    levers: Collection[str],
    determined: Collection[str],
) -> dict[str, Node] | None:
    """A node for each variable, or nothing if no variable can take one of the `types`.

    `levers` will be set by the question, so stay binary. `determined` get no table, since a table
    does not say how one case would have turned out otherwise.
    """
    skeleton, concepts = grounded.skeleton, grounded.concepts
    graph = skeleton.graph
    pair = (skeleton.treatment, skeleton.outcome) if skeleton.confounded else ()
    free = [name for name in graph.order if name not in levers and name not in pair]
    measured = graded = None
    if "continuous" in types:
        if not (able := [name for name in free if concepts[name].measure]):
            return None
        measured = skeleton.outcome if skeleton.outcome in able else rng.choice(able)
    if "categorical" in types:
        able = [
            name
            for name in free
            if concepts[name].levels
            and name != measured
            and name not in determined
            and all(3 << len(graph.parents[c]) - 1 <= _MOST_ROWS for c in graph.children[name])
            and not (pair and any(child in pair for child in graph.children[name]))
        ]
        if not able:
            return None
        graded = rng.choice(able)

    states = {name: (*concepts[name].levels,) if name == graded else BINARY for name in graph.order}
    long_path = skeleton.core if len(skeleton.core) > 3 else ()
    nodes = {}
    for name in graph.order:
        parents = graph.parents[name]
        signs = [grounded.signs[parent, name] for parent in parents]
        ranges = [states[parent] for parent in parents]
        may_rule = len(parents) > 1 and name != graded and not pair
        mechanism: Table | Rule | Level
        if name == measured:
            mechanism = _level(rng, grounded, name, ranges)
        elif name in determined or (may_rule and rng.random() < _RULE_CHANCE):
            pushes = (each[-1 if sign > 0 else 0] for each, sign in zip(ranges, signs, strict=True))
            mechanism = Rule(rng.choice(("and", "or")), tuple(map(Event, parents, pushes)))
        else:
            pulls = [
                sign * (_LONG_PATH_PULL if name in long_path and parent in long_path else 1)
                for parent, sign in zip(parents, signs, strict=True)
            ]
            mechanism = Table(parents, _rows(rng, len(states[name]), ranges, pulls))
        nodes[name] = Node(name, concepts[name], states[name], parents, mechanism)
    if pair:
        nodes.update(_confounded(rng, grounded, nodes[pair[0]], nodes[pair[1]]))
    return nodes


def sample(rng: Random, nodes: Mapping[str, Node]) -> dict[str, State | float]:
    """One case, each variable drawn after its causes."""
    case: dict[str, State | float] = {}
    for name, node in nodes.items():
        match node.mechanism:
            case Table(given, rows):
                chances = rows[cast(Row, tuple([case[each] for each in given]))]
                case[name] = rng.choices(node.states, chances)[0]
            case Rule(joiner, events):
                held = [case[event.variable] == event.state for event in events]
                case[name] = all(held) if joiner == "and" else any(held)
            case Level(base, shifts, deviation, threshold):
                mean = base + sum(by for event, by in shifts if case[event.variable] == event.state)
                value = case[str(node.measure)] = round(rng.normalvariate(mean, deviation), 1)
                case[name] = value > threshold
    return case


def _rows(
    rng: Random, size: int, ranges: Sequence[Row], pulls: Sequence[float]
) -> dict[Row, tuple[float, ...]]:
    """A logistic table in whole percent. Each parent moves it in the direction of its pull."""
    step = rng.choice((1, 5))
    weights = [pull * rng.uniform(1.5, 3.2) / len(pulls) ** 0.3 for pull in pulls]
    centre = rng.uniform(-0.9, 0.9) if ranges else rng.uniform(-1.4, 1.2)
    rows = {}
    for row in product(*(each[::-1] for each in ranges)):
        score = centre + rng.uniform(-0.25, 0.25)
        for weight, states, state in zip(weights, ranges, row, strict=True):
            score += weight * (states.index(state) / (len(states) - 1) - 0.5)
        odds = [1, exp(score)] if size == 2 else [exp(-score / 2), 1, exp(score / 2)]
        rows[row] = _in_percent(odds, step)
    return rows


def _in_percent(odds: Sequence[float], step: int = 1) -> tuple[float, ...]:
    """Chances that add up to 1 as printed, none of them 0."""
    total = sum(odds)
    parts = [max(step, round(100 * each / total / step) * step) for each in odds]
    parts[parts.index(max(parts))] += 100 - sum(parts)
    return tuple([part / 100 for part in parts])


def _level(rng: Random, grounded: Grounded, name: str, ranges: Sequence[Row]) -> Level:
    measure = grounded.concepts[name].measure
    assert measure
    shifts = []
    for parent, states in zip(grounded.skeleton.graph.parents[name], ranges, strict=True):
        size = max(1, round(measure.spread * rng.uniform(0.7, 1.7) / (len(states) - 1)))
        for rank, state in enumerate(states[1:], 1):
            shifts.append((Event(parent, state), float(grounded.signs[parent, name] * size * rank)))
    base = round(measure.typical + measure.spread * rng.uniform(-0.5, 0.5))
    middle = base + sum(by for event, by in shifts if event.state != "medium") / 2
    threshold = round(middle + measure.spread * rng.uniform(-0.2, 0.8))
    return Level(float(base), tuple(shifts), float(measure.spread), float(threshold))


def _confounded(rng: Random, grounded: Grounded, first: Node, second: Node) -> dict[str, Node]:
    """The two nodes' tables as they look when a strong common cause is summed out."""

    def with_cause(node: Node) -> dict[Row, tuple[float, ...]]:
        signs = [*(grounded.signs[p, node.name] for p in node.parents), rng.choice((1, -1))]
        return _rows(rng, 2, [BINARY] * len(signs), signs)

    first_rows, second_rows = with_cause(first), with_cause(second)
    given = tuple(dict.fromkeys((*first.parents, first.name, *second.parents)))

    def odds(
        case: Mapping[str, State], *asked: tuple[Node, Mapping[Row, Sequence[float]]]
    ) -> float:
        return sum(
            prod(
                rows[*(case[p] for p in n.parents), cause][bool(case[n.name])] for n, rows in asked
            )
            for cause in BINARY
        )

    def seen(names: tuple[str, ...], *asked: tuple[Node, Mapping[Row, Sequence[float]]]) -> Node:
        node, rows = asked[-1][0], {}
        for row in product(BINARY[::-1], repeat=len(names)):
            case = dict(zip(names, row, strict=True))
            rows[row] = _in_percent([odds({**case, node.name: state}, *asked) for state in BINARY])
        return Node(node.name, node.concept, BINARY, node.parents, Table(names, rows))

    return {
        first.name: seen(first.parents, (first, first_rows)),
        second.name: seen(given, (first, first_rows), (second, second_rows)),
    }
