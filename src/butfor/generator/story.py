"""What a text will say, before it is put into words. Noise edits this, and gold is read off it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal, TypeAlias

from butfor.generator.domain import Concept, Scene, identifier
from butfor.generator.question import Question
from butfor.model import expressions
from butfor.model.events import Event, State
from butfor.model.item import Observation
from butfor.model.model import Model
from butfor.model.notation import parse_number, write_statement
from butfor.model.query import Probability
from butfor.model.statements import (
    Binary,
    Categorical,
    Edge,
    Ignore,
    Latent,
    Mechanism,
    Number,
    Stated,
    Statement,
)

Row: TypeAlias = tuple[State, ...]
BINARY: Row = (False, True)
OVERRULED = "the question replaces this figure"


@dataclass(frozen=True)
class Table:
    """The chance of each state, for each row of states of `given`. A row may be missing.

    `given` is the parents, unless a hidden cause or a reversed link makes it more or less.
    """

    given: tuple[str, ...]
    rows: Mapping[Row, tuple[float, ...]]


@dataclass(frozen=True)
class Rule:
    """True exactly when all of the events hold, or any of them."""

    joiner: Literal["and", "or"]
    events: tuple[Event, ...]


@dataclass(frozen=True)
class Level:
    """True exactly when a measure, which is a sum with Gaussian noise, is above a threshold."""

    base: float
    shifts: tuple[tuple[Event, float], ...]
    deviation: float
    threshold: float


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    concept: Concept
    states: Row
    parents: tuple[str, ...]
    mechanism: Table | Rule | Level

    @cached_property
    def measure(self) -> str | None:
        """The name of the continuous variable that stands between the parents and this one."""
        if isinstance(self.mechanism, Level) and self.concept.measure:
            return identifier(self.concept.measure.noun)
        return None

    @property
    def conditions(self) -> tuple[str, ...]:
        return self.mechanism.given if isinstance(self.mechanism, Table) else self.parents

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(self._statements())

    @cached_property
    def notation(self) -> str:
        return "\n".join(map(write_statement, self.statements))

    def stated(self, row: Row, chances: tuple[float, ...]) -> list[Stated]:
        assert isinstance(self.mechanism, Table)
        given = tuple(map(Event, self.mechanism.given, row))
        return [
            Stated(Probability((Event(self.name, state),), given), _number(chance))
            for state, chance in zip(self.states, chances, strict=True)
            if state is not False
        ]

    def with_row(self, row: Row, chances: tuple[float, ...] | None) -> Node:
        """This node with one row changed, or left out."""
        assert isinstance(self.mechanism, Table)
        changed = {**self.mechanism.rows, row: chances}
        rows = {each: numbers for each, numbers in changed.items() if numbers}
        return replace(self, mechanism=Table(self.mechanism.given, rows))

    def _statements(self) -> Iterator[Statement]:
        if self.states != BINARY:
            yield Categorical(self.name, tuple(map(str, self.states)))
        match self.mechanism:
            case Table(_, rows):
                if not rows and self.states == BINARY:
                    yield Binary(self.name)
                for parent in self.parents:
                    yield Edge(parent, self.name)
                for row, chances in rows.items():
                    yield from self.stated(row, chances)
            case Rule(joiner, events):
                parts = tuple(map(_expression, events))
                join = expressions.And if joiner == "and" else expressions.Or
                yield Mechanism(self.name, join(parts) if parts[1:] else parts[0])
            case Level(base, shifts, deviation, threshold):
                assert self.measure
                terms = [(shift, _expression(event)) for event, shift in shifts]
                noise = expressions.Normal(0.0, deviation)
                total = expressions.Sum(((1.0, expressions.Constant(base)), *terms, (1.0, noise)))
                yield Mechanism(self.measure, total)
                measure, limit = expressions.Variable(self.measure), expressions.Constant(threshold)
                yield Mechanism(self.name, expressions.Compare(measure, ">", limit))


@dataclass(frozen=True)
class HiddenCause:
    noun: str
    first: str
    second: str
    outsider: str | None = None
    """The phrase for `second`, where that is no variable of the story."""

    @property
    def statements(self) -> tuple[Statement, ...]:
        name = identifier(self.noun)
        return Latent(name), Edge(name, self.first), Edge(name, self.second)


@dataclass(frozen=True)
class Aside:
    """A sentence that states no fact of the model. `place` runs from 0, first, to 1, last."""

    sentence: str
    reason: str
    place: float


@dataclass(frozen=True)
class Premise:
    """A row that the question gives, as a further fact or as a supposition that overrules one."""

    variable: str
    row: Row
    chances: tuple[float, ...]
    supposed: bool = False


@dataclass(frozen=True, eq=False)
class Story:
    scene: Scene
    nodes: Mapping[str, Node]
    """In the order that they were sampled, each after its causes."""
    hidden: tuple[HiddenCause, ...]
    observation: Observation
    question: Question
    premise: Premise | None = None
    asides: tuple[Aside, ...] = ()
    touched: frozenset[tuple[str, Row | None]] = frozenset()
    """The rows, and with `None` the observed values, that noise has already changed."""

    def with_nodes(self, *nodes: Node) -> Story:
        return replace(self, nodes={**self.nodes, **{node.name: node for node in nodes}})

    def model(self) -> Model:
        """The facts. Asides are left out, as no answer depends on them."""
        nodes, others = self._facts()
        return Model((*(each for node in nodes for each in node.statements), *others))

    def bearing(self) -> tuple[tuple[Node, ...], tuple[HiddenCause, ...]]:
        """The part that the answer depends on, if the premise clashes with nothing.

        That is the question's variables and their causes, and any hidden cause that could make
        the numbers clash: one whose effects are roots cannot.
        """
        nodes, names = self.nodes, self.question.variables
        for cause in self.hidden:
            effects = [cause.first] if cause.outsider else [cause.first, cause.second]
            if any(nodes[name].parents for name in effects):
                names += effects
        kept = ancestors(nodes, *names)
        while more := {each for name in kept for each in nodes[name].conditions} - kept:
            kept |= ancestors(nodes, *more)
        hidden = [
            cause
            for cause in self.hidden
            if cause.first in kept
            and (nodes[cause.first].parents if cause.outsider else cause.second in kept)
        ]
        return tuple(node for node in self._facts()[0] if node.name in kept), tuple(hidden)

    def notation(self, overruled: str | None = None) -> str:
        """`overruled` is the sentence that a supposition replaces."""
        nodes, others = self._facts()
        others += [Ignore(overruled, OVERRULED)] if overruled else []
        others += [Ignore(aside.sentence, aside.reason) for aside in self.asides]
        return "\n".join([*(node.notation for node in nodes), *map(write_statement, others)])

    def _facts(self) -> tuple[list[Node], list[Statement]]:
        nodes = dict(self.nodes)
        others = [statement for cause in self.hidden for statement in cause.statements]
        if premise := self.premise:
            node = nodes[premise.variable]
            if premise.supposed:
                nodes[node.name] = node.with_row(premise.row, premise.chances)
            else:
                repeated = node.stated(premise.row, premise.chances)
                others += [each for each in repeated if each not in node.statements]
        return list(nodes.values()), others


def ancestors(nodes: Mapping[str, Node], *names: str) -> set[str]:
    """The given variables and all their causes."""
    found, waiting = set(names), list(names)
    while waiting:
        new = [parent for parent in nodes[waiting.pop()].parents if parent not in found]
        found.update(new)
        waiting += new
    return found


@cache
def _number(chance: float) -> Number:
    return parse_number(repr(chance))


def _expression(event: Event) -> expressions.Expression:
    if isinstance(event.state, str):
        return expressions.Is(event.variable, event.state)
    variable = expressions.Variable(event.variable)
    return variable if event.state else expressions.Not(variable)
