"""What the kinds of noise share: where to strike, and how to move a number."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any, TypeAlias

from butfor.generator.gold import Redraw
from butfor.generator.story import Aside, Node, Row, Story, Table, ancestors
from butfor.generator.wording import english
from butfor.model.events import Event, State
from butfor.model.notation import write_statement

Changed: TypeAlias = tuple[Story, dict[str, Any]]


def pick_row(rng: Random, story: Story, aimed: bool = True) -> tuple[Node, Row, tuple[float, ...]]:
    """A stated row that no earlier noise has used. If `aimed`, one upstream of the question."""
    rows = [
        (node, row, chances)
        for node in story.nodes.values()
        if isinstance(node.mechanism, Table)
        for row, chances in node.mechanism.rows.items()
        if (node.name, row) not in story.touched
    ]
    if not rows:
        raise Redraw
    if aimed:
        upstream = ancestors(story.nodes, *story.question.variables)
        if story.question.task == "interventional":
            upstream.discard(story.question.changes[0].variable)  # Its own table is overridden.
        rows = [each for each in rows if each[0].name in upstream] or rows
    return rng.choice(rows)


def moved(rng: Random, chances: tuple[float, ...], severity: float) -> tuple[float, ...]:
    """The row with 5 to 45 points, by severity, passed from one state to another."""
    amount = round(0.05 + 0.4 * severity * rng.uniform(0.6, 1), 2)
    richest = chances.index(max(chances))
    giver = rng.choice([i for i, each in enumerate(chances) if each > amount + 0.005] or [richest])
    taker = rng.choice([i for i in range(len(chances)) if i != giver])
    amount = min(amount, round(chances[giver] * 0.9, 2))
    result = list(chances)
    result[giver] = round(result[giver] - amount, 12)
    result[taker] = round(result[taker] + amount, 12)
    return tuple(result)


def written(node: Node, row: Row, chances: tuple[float, ...]) -> str:
    return "\n".join(map(write_statement, node.stated(row, chances)))


def observing(story: Story, values: Mapping[str, State | float | None]) -> Story:
    """The story with these observed values. `None` takes one out of the question."""
    states = ((e.variable, values.get(e.variable, e.state)) for e in story.question.evidence)
    evidence = tuple(Event(name, state) for name, state in states if state is not None)
    return replace(
        story,
        question=replace(story.question, evidence=evidence),
        observation={**story.observation, **values},
        touched=story.touched | {(name, None) for name in values},
    )


def untouched_evidence(story: Story) -> list[Event]:
    return [each for each in story.question.evidence if (each.variable, None) not in story.touched]


def with_asides(rng: Random, story: Story, sentences: list[str], reason: str) -> Story:
    asides = (Aside(english.sentence(each), reason, rng.random()) for each in sentences)
    return replace(story, asides=(*story.asides, *asides))


def how_many(severity: float) -> int:
    """Sentences to add: one up to a severity of 0.5, and three at 1."""
    return 1 + (severity > 0.5) + (severity > 0.85)
