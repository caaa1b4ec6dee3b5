"""Drawing whole cases at random, for queries with too many paths to list."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from butfor.engine.continuous.region import REPLICATES
from butfor.engine.continuous.split import Split
from butfor.engine.continuous.tails import Floats
from butfor.engine.continuous.terms import Term, involved
from butfor.errors import LimitError
from butfor.model.events import OPERATORS, Event, Natural, Relation, Setting, World
from butfor.model.expressions import (
    And,
    Compare,
    Constant,
    Expression,
    IfElse,
    Is,
    Normal,
    Not,
    Or,
    Sum,
    Variable,
)

Column: TypeAlias = NDArray[Any]

_MOST_CASES = 4096
_FEWEST_CASES = 128
_MOST_CELLS = 400_000
_FEWEST_KEPT = 1_000


def simulate(split: Split, term: Term) -> tuple[Floats, Floats, float]:
    """The moment and the mass in each replicate, and the effective number of cases.

    Every term sees the same random numbers, which makes differences more precise.
    """
    model, names = split.model, involved(split, [term])
    for name in names:
        if name in model.stateless or any(other in names for other in model.graph.spouses[name]):
            raise _refusal(f"{name} has or is a hidden common cause")
    cases = max(_FEWEST_CASES, min(_MOST_CASES, _MOST_CELLS // len(names)))
    sample = _Sample(split, REPLICATES * cases)
    weights = sample.weigh(term.given)
    effective = weights.sum() ** 2 / np.square(weights).sum() if weights.any() else 0.0
    if effective < _FEWEST_KEPT:
        raise _refusal("too few simulated cases fit its evidence")
    target = sample.all(term.events) if term.mean_of is None else sample.value(term.mean_of)
    moment = (target * weights).reshape(REPLICATES, cases).mean(axis=1)
    return moment, weights.reshape(REPLICATES, cases).mean(axis=1), effective


def _refusal(why: str) -> LimitError:
    return LimitError(
        f"the query has too many discrete cases to list, and cannot be simulated because {why}"
    )


class _Sample:
    def __init__(self, split: Split, size: int) -> None:
        self._split = split
        self._size = size
        self._worlds: dict[World, dict[str, Column]] = {}
        self._rows: dict[str, Column] = {}
        self._pinned: dict[tuple[str | int, ...], Column] = {}

    def weigh(self, evidence: tuple[Event, ...]) -> Floats:
        """No draw hits an exact value, so solve for a noise that does, and weigh by its density."""
        order = self._split.model.graph.order
        log_weights, others = np.zeros(self._size), []
        for event in sorted(evidence, key=lambda event: order.index(event.variable)):
            noise = self._own_noise(event)
            if noise is None:
                others.append(event)
                continue
            place, coefficient, normal = noise
            shortfall = float(event.state) - self.value(event)
            self._pinned[place] = self._evaluate(normal, {}, place) + shortfall / coefficient
            log_weights -= np.square((self._pinned[place] - normal.mean) / normal.deviation) / 2
            self._worlds.clear()
        return np.asarray(np.exp(log_weights - log_weights.max()) * self.all(tuple(others)))

    def _own_noise(self, event: Event) -> tuple[tuple[str | int, ...], float, Normal] | None:
        """A noise, still free, that is added outright to a variable seen at an exact value."""
        name = event.variable
        if event.relation != "=" or any(part.variable == name for part in event.world):
            return None
        terms: dict[tuple[str | int, ...], tuple[float, Expression | None]]
        expression = self._split.model.mechanisms.get(name)
        if isinstance(expression, Sum):
            terms = {(name, i): term for i, term in enumerate(expression.terms)}
        else:
            terms = {(name,): (1.0, expression)}
        if self._pinned.keys() & terms.keys():
            return None
        for place, (coefficient, term) in terms.items():
            if isinstance(term, Normal) and coefficient and term.deviation:
                return place, coefficient, term
        return None

    def all(self, events: tuple[Event, ...]) -> Column:
        holds = np.ones(self._size, dtype=bool)
        for event in events:
            holds &= _compare(self.value(event), event.relation, np.asarray(event.state))
        return holds

    def value(self, part: Event | Natural) -> Column:
        if part.world not in self._worlds:
            self._worlds[part.world] = {
                each.variable: self.value(each)
                if isinstance(each, Natural)
                else np.full(self._size, each.state)
                for each in part.world
            }
        values = self._worlds[part.world]
        for name in self._split.reach(part.variable, values):
            if name in values:
                continue
            if (expression := self._split.model.mechanisms.get(name)) is None:
                values[name] = self._draw(name, values)
            else:
                values[name] = self._evaluate(expression, values, (name,))
        return values[part.variable]

    def _random(self, key: object) -> np.random.Generator:
        return np.random.default_rng(list(repr(key).encode()))

    def _draw(self, name: str, values: dict[str, Column]) -> Column:
        model, parents = self._split.model, self._split.parents[name]
        rows = np.zeros(self._size, dtype=int)
        for parent in parents:
            states = np.array(model.states(parent))
            rows = rows * len(states) + (values[parent][:, None] == states).argmax(axis=1)
        if not np.array_equal(self._rows.setdefault(name, rows), rows):
            raise _refusal(f"the table of {name} does not say how its worlds go together")
        _, examples, row_of = np.unique(rows, return_index=True, return_inverse=True)
        table = []
        for case in examples:
            world = tuple(Setting(parent, values[parent][case].item()) for parent in parents)
            chances = self._split.chances(name, world, ())
            if any(chance.low < chance.high for chance in chances):
                raise _refusal(f"the table of {name} is incomplete")
            table.append([chance.low for chance in chances[:-1]])
        passed = self._random(name).random((self._size, 1)) >= np.cumsum(table, axis=1)[row_of]
        drawn: Column = np.array(model.states(name))[passed.sum(axis=1)]
        return drawn

    def _evaluate(
        self, expression: Expression, values: dict[str, Column], place: tuple[str | int, ...]
    ) -> Column:
        def part(index: int, operand: Expression) -> Column:
            return self._evaluate(operand, values, (*place, index))

        match expression:
            case Variable(name):
                return values[name]
            case Is(name, state):
                return np.asarray(values[name] == state)
            case Constant(value):
                return np.full(self._size, value)
            case Normal() if place in self._pinned:
                return self._pinned[place]
            case Normal(mean, deviation):
                return self._random(place).normal(mean, deviation, self._size)
            case Not(operand):
                return ~part(0, operand)
            case And(operands):
                return np.asarray(np.all([part(*each) for each in enumerate(operands)], axis=0))
            case Or(operands):
                return np.asarray(np.any([part(*each) for each in enumerate(operands)], axis=0))
            case Compare(left, relation, right):
                return _compare(part(0, left), relation, part(1, right))
            case IfElse(then, condition, otherwise):
                return np.where(part(1, condition), part(0, then), part(2, otherwise))
            case Sum(terms):
                return np.asarray(sum(c * part(i, term) for i, (c, term) in enumerate(terms)))


def _compare(left: Column, relation: Relation, right: Column) -> Column:
    if left.dtype.kind == "f":
        left = np.where(np.isclose(left, right, rtol=1e-12, atol=1e-15), right, left)
    return np.asarray(OPERATORS[relation](left, right))
