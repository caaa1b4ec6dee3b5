"""Every way that the discrete choices can go, across all the worlds that a query looks at.

A path fixes the discrete variables that matter and the outcome of each comparison. Along it every
continuous variable is affine in the noise, so the path is a region that `measure` can weigh.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from butfor.engine.continuous.affine import Affine, combine
from butfor.engine.continuous.region import Condition
from butfor.engine.continuous.split import Split
from butfor.engine.continuous.terms import Term
from butfor.engine.intervals import Interval
from butfor.model.events import NEGATED, OPERATORS, Event, Natural, Relation, Setting, State, World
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

Value: TypeAlias = State | Affine

MOST_PATHS = 2048
_MOST_CHOICES = 16 * MOST_PATHS
_MOST_BOUNDED = 64
"""Chances that the discrete engine must bound, each of which may take it a search."""


class TooManyPaths(Exception):
    """The choices can go too many ways to be listed."""


@dataclass(frozen=True, eq=False)
class Leaf:
    facts: tuple[Event, ...]
    zeros: tuple[Affine, ...]
    conditions: tuple[Condition, ...]
    target: Affine
    numbers: Mapping[Natural, Affine]
    """The continuous variables met on the way, for the derivation."""


@dataclass(eq=False)
class Fork:
    """A discrete variable with the chance of each state, or else a comparison of the noise."""

    chances: Sequence[Interval] | None
    branches: dict[int, Fork | Leaf] = field(default_factory=dict)
    """Those that the evidence rules out are absent."""


def explore(split: Split, terms: Sequence[Term]) -> list[Fork]:
    """The tree of paths for terms that share their evidence, each fork before those below it."""
    forks = [Fork([Interval(1.0, 1.0)])]
    pending: list[tuple[Fork, tuple[int, ...]]] = [(forks[0], (0,))]
    plans: dict[tuple[str, frozenset[str]], list[str]] = {}
    (fork, script), depth, count, choices = pending[0], 0, 0, 0

    def choose(options: list[int], chances: Sequence[Interval] | None) -> int:
        """Follow the script as far as it goes, then take the first option and leave the rest."""
        nonlocal fork, script, depth
        if not options:
            raise _RuledOut
        depth += 1
        if depth == len(script):
            forks.append(Fork(chances))
            fork.branches[script[-1]] = forks[-1]
            fork = forks[-1]
            pending.extend((fork, (*script, option)) for option in reversed(options[1:]))
            script = (*script, options[0])
        return script[depth]

    most_bounded = split.bounded + _MOST_BOUNDED
    while pending:
        count, choices = count + 1, choices + depth
        if count > MOST_PATHS or choices > _MOST_CHOICES or split.bounded > most_bounded:
            raise TooManyPaths
        (fork, script), depth = pending.pop(), 0
        try:
            leaf = _Path(split, choose, plans).follow(terms)
        except _RuledOut:
            continue
        fork.branches[script[-1]] = leaf
    return forks


class _RuledOut(Exception):
    """The path goes against the evidence."""


class _Path:
    def __init__(
        self,
        split: Split,
        choose: Callable[[list[int], Sequence[Interval] | None], int],
        plans: dict[tuple[str, frozenset[str]], list[str]],
    ) -> None:
        self._split = split
        self._choose = choose
        self._plans = plans
        self._worlds: dict[World, dict[str, Value]] = {}
        self._states: dict[tuple[str, World], State] = {}
        self._facts: tuple[Event, ...] = ()
        self._seen: list[str] = []
        self._numbers: dict[Natural, Affine] = {}
        self._conditions: list[Condition] = []

    def follow(self, terms: Sequence[Term]) -> Leaf:
        split, zeros = self._split, []
        # Given to the discrete engine, evidence needs no chance of its own, which may be unknown.
        self._facts = split.trimmed(e for e in terms[0].given if split.is_upstream([e]))
        self._seen = [event.variable for event in self._facts]
        for event in terms[0].given:
            value = self._value(event.variable, event.world)
            if not isinstance(value, Affine):
                if not OPERATORS[event.relation](value, event.state):
                    raise _RuledOut
            elif event.relation == "=":
                zeros.append(_minus(value, event.state))
            else:
                self._conditions.append(Condition(_minus(value, event.state), event.relation))
        target = combine((term.coefficient, self._target(term)) for term in terms)
        return Leaf(self._facts, tuple(zeros), tuple(self._conditions), target, self._numbers)

    def _target(self, term: Term) -> Affine:
        if term.mean_of is not None:
            return _number(self._value(term.mean_of.variable, term.mean_of.world))
        return _number(
            all(
                self._compare(self._value(event.variable, event.world), event.relation, event.state)
                for event in term.events
            )
        )

    def _value(self, name: str, world: World) -> Value:
        split = self._split
        world = split.trim(name, world)
        held = {part.variable: self._held(part) for part in world}
        values = self._worlds.setdefault(world, dict(held))
        key = (name, frozenset(held))
        if key not in self._plans:
            self._plans[key] = split.reach(name, held, through=split.downstream)
            self._refuse_many_roots(each for each in self._plans[key] if each not in held)
        for each in self._plans[key]:
            if each in values or each in split.model.stateless:
                continue
            if each not in split.downstream:
                values[each] = self._state(each, held)
            elif each in split.model.mechanisms:
                value = self._evaluate(split.model.mechanisms[each], values, each, ())
                if each in split.model.continuous:
                    value = self._numbers[Natural(each, world)] = _number(value)
                values[each] = value
            else:
                row = {parent: values[parent] for parent in split.parents[each] if parent in values}
                values[each] = self._state(each, held | row)
        return values[name]

    def _refuse_many_roots(self, names: Iterable[str]) -> None:
        """Independent causes multiply the paths, which shows before any is followed."""
        split, graph = self._split, self._split.model.graph
        fixed = graph.ancestors(*self._seen) | split.model.stateless | split.downstream
        roots = [n for n in names if not (n in fixed or graph.parents[n] or graph.spouses[n])]
        if math.prod(len(split.model.states(root)) for root in roots) > MOST_PATHS:
            open_states = (sum(c.high > 0 for c in split.chances(root, (), ())) for root in roots)
            if math.prod(open_states) > MOST_PATHS:
                raise TooManyPaths

    def _held(self, part: Setting | Natural) -> Value:
        if isinstance(part, Natural):
            return self._value(part.variable, part.world)
        return part.state if isinstance(part.state, bool | str) else Affine(part.state)

    def _state(self, name: str, held: dict[str, Value]) -> State:
        """A variable that the discrete model decides, when all that is downstream of it is held."""
        settings = (Setting(each, v) for each, v in held.items() if not isinstance(v, Affine))
        world = self._split.trim(name, tuple(settings))
        if (name, world) not in self._states:
            facts = self._split.bearing_on((name, *self._seen), self._facts)
            chances = self._split.chances(name, world, facts)
            possible = [option for option, chance in enumerate(chances) if chance.high > 0]
            state = self._split.model.states(name)[self._choose(possible, chances)]
            self._states[name, world] = state
            self._facts += (Event(name, state, "=", world),)
        return self._states[name, world]

    def _evaluate(
        self, expression: Expression, values: dict[str, Value], owner: str, place: tuple[int, ...]
    ) -> Value:
        def part(index: int, operand: Expression) -> Value:
            return self._evaluate(operand, values, owner, (*place, index))

        match expression:
            case Variable(name):
                return values[name]
            case Is(name, state):
                return values[name] == state
            case Constant(value):
                return value if isinstance(value, bool | str) else Affine(value)
            case Normal(mean, deviation):
                return Affine(mean, {(owner, place): deviation} if deviation else {})
            case Not(operand):
                return not part(0, operand)
            case And(operands):
                return all(part(*each) for each in enumerate(operands))
            case Or(operands):
                return any(part(*each) for each in enumerate(operands))
            case Compare(left, relation, right):
                return self._compare(part(0, left), relation, part(1, right))
            case IfElse(then, condition, otherwise):
                return part(0, then) if part(1, condition) else part(2, otherwise)
            case Sum(terms):
                return combine((c, _number(part(i, term))) for i, (c, term) in enumerate(terms))

    def _compare(self, left: Value, relation: Relation, right: Value | float) -> bool:
        if isinstance(left, str) or isinstance(right, str):
            return bool(OPERATORS[relation](left, right))
        gap = _minus(_number(left), right)
        if not gap.loadings:
            return bool(OPERATORS[relation](gap.constant, 0))
        outcomes = [Condition(gap, NEGATED[relation]), Condition(gap, relation)]
        possible = [i for i, outcome in enumerate(outcomes) if not self._excludes(outcome)]
        if len(possible) == 1:
            return bool(possible[0])
        choice = self._choose(possible, None)
        self._conditions.append(outcomes[choice])
        return bool(choice)

    def _excludes(self, new: Condition) -> bool:
        """Whether an earlier comparison of the same noise already rules this outcome out."""
        for old in self._conditions:
            if old.value.loadings == new.value.loadings:
                # Both are about one number, so try it at, between and beyond their thresholds.
                first, second = -old.value.constant, -new.value.constant
                if not any(
                    OPERATORS[old.relation](point, first) and OPERATORS[new.relation](point, second)
                    for point in (-math.inf, first, (first + second) / 2, second, math.inf)
                ):
                    return True
        return False


def _number(value: Value | float) -> Affine:
    return value if isinstance(value, Affine) else Affine(float(value))


def _minus(left: Affine, right: Value | float) -> Affine:
    return combine([(1.0, left), (-1.0, _number(right))])
