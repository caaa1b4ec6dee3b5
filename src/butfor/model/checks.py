"""Whether statements and queries use each variable as what it is."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from butfor.errors import ModelError
from butfor.model.events import Event, Natural, Relation, Setting, State, World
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
from butfor.model.mechanisms import operands
from butfor.model.query import (
    ActualCause,
    Adjusts,
    BetterAdjustment,
    Comparison,
    Difference,
    Effect,
    Expectation,
    Independent,
    Probability,
    Query,
)
from butfor.model.suggestions import quote, suggest


class UsageError(ModelError):
    """A statement or query that cannot stand.

    `word` is the name or state at fault and `statement` the statement, so that a parser can point
    to them.
    """

    def __init__(self, problem: str, word: str = "", statement: object = None) -> None:
        super().__init__(problem)
        self.word = word
        self.statement = statement


@dataclass(slots=True)
class Checker:
    """Checks uses against the kinds of the variables, and notes in `used` which ones it met.

    With `known`, as for a query, other names are errors. Without it they are binary variables.
    """

    categories: Mapping[str, tuple[str, ...]]
    continuous: Collection[str]
    used: dict[str, None]
    known: Collection[str] | None = None
    stateless: Collection[str] = ()

    def name(self, name: str) -> None:
        if self.known is not None and name not in self.known:
            hint = suggest(name, self.known)
            raise UsageError(f"the model has no variable {quote(name)}{hint}", name)

    def value(self, name: str, state: State | float, relation: Relation = "=") -> None:
        self.name(name)
        self.used[name] = None
        if name in self.categories:
            states = self.categories[name]
            if not isinstance(state, str) or relation not in ("=", "!="):
                raise UsageError(
                    f"{name} is categorical, so it needs a state, as in {name}={states[0]}", name
                )
            if state not in states:
                hint = suggest(state, states)
                raise UsageError(f"{name} has no state {quote(state)}{hint}", state)
        elif name in self.continuous:
            if isinstance(state, bool | str) or not math.isfinite(state):
                raise UsageError(f"{name} is continuous, so it needs a number beside it", name)
        elif name in self.stateless:
            raise UsageError(
                f"{name} is latent and has no named states; add the line `binary {name}` or "
                f"`{name} in {{...}}`",
                name,
            )
        elif isinstance(state, str):
            raise UsageError(
                f"{name} has no state {quote(state)}: it is binary unless a line such as "
                f"`{name} in {{{state}, ...}}` declares its states"
                + (suggest(name, self.categories) if self.known is None else ""),
                name,
            )
        elif not isinstance(state, bool) or relation != "=":
            raise UsageError(f"{name} is binary: write `{name}` or `not {name}`", name)

    def event(self, event: Event) -> None:
        self.value(event.variable, event.state, event.relation)
        if event.world:
            self.world(event.world)

    def world(self, world: World) -> None:
        held: dict[str, Setting | Natural] = {}
        for part in world:
            name = part.variable
            if held.setdefault(name, part) != part:
                raise UsageError(f"{name} is set to two values at once", name)
            if isinstance(part, Setting):
                self.value(name, part.state)
            else:
                self.name(name)
                self.used[name] = None
                self.world(part.world)

    def probability(self, probability: Probability) -> None:
        if not probability.events:
            raise UsageError("a probability needs an event")
        for event in probability.events + probability.given:
            self.event(event)
        if probability.do:
            self.world(probability.do)

    def mechanism(self, name: str, expression: Expression) -> None:
        if name in self.categories:
            self._choice(name, expression)
        elif name in self.continuous:
            self._number(expression)
        else:
            self._truth(expression)

    def query(self, query: Query) -> None:
        match query:
            case Probability():
                self.probability(query)
            case Expectation(name, given, do, world):
                self.name(name)
                if name not in self.continuous:
                    if name in self.categories:
                        raise UsageError(f"{name} is categorical, so it has no mean", name)
                    self.value(name, True)
                for event in given:
                    self.event(event)
                self.world(do)
                self.world(world)
            case Effect():
                self._effect(query)
            case Adjusts(first, second, others) | Independent(first, second, others):
                self._distinct(first, second, *dict.fromkeys(others))
            case ActualCause(kind, cause, effect, stability):
                self.value(cause.variable, cause.state)
                self.event(effect)
                if effect.world:
                    raise UsageError(f"the effect of {kind} takes no [...]", effect.variable)
                if not 0 <= stability <= 1:
                    raise UsageError("stability lies between 0 and 1", "stability")
            case Difference(left, right) | Comparison(left, _, right):
                for side in (left, right):
                    if isinstance(side, ActualCause) and side.kind in ("cause", "but_for"):
                        raise UsageError(f"{side.kind} gives a verdict, not a number", side.kind)
                    if not isinstance(side, float | int):
                        self.query(side)
            case BetterAdjustment(first_set, second_set):
                self.query(first_set)
                self.query(second_set)
            case _:
                raise UsageError(f"expected a query or its text, not {type(query).__name__}")

    def _effect(self, effect: Effect) -> None:
        treatment, baseline, outcome = effect.treatment, effect.baseline, effect.outcome
        self.value(treatment.variable, treatment.state)
        self.value(baseline.variable, baseline.state)
        if baseline.variable != treatment.variable or baseline.state == treatment.state:
            raise UsageError(
                f"the baseline must be another value of {treatment.variable}", treatment.variable
            )
        by_mean = outcome.variable in self.continuous and outcome.state is True
        if not by_mean or effect.kind in ("pn", "ps", "pns"):
            self.event(outcome)
        if outcome.world:
            raise UsageError(f"the outcome of {effect.kind} takes no [...]", outcome.variable)
        self.world(effect.held)
        held = (setting.variable for setting in effect.held)
        self._distinct(treatment.variable, outcome.variable, *effect.mediators, *held)

    def _distinct(self, *names: str) -> None:
        seen = set()
        for name in names:
            self.name(name)
            if name in seen:
                raise UsageError(f"{name} has two roles in this query", name)
            seen.add(name)

    def _truth(self, expression: Expression) -> None:
        match expression:
            case Variable(name):
                if name in self.continuous:
                    raise UsageError(f"{name} is a number: compare it, as in {name} > 0", name)
                self.value(name, True)
            case Is(name, state):
                self.value(name, state)
            case Compare(Variable(left), "=" | "!=", Variable(right)) if (
                left in self.categories and right in self.categories
            ):
                pass
            case Compare(left, _, right):
                self._number(left)
                self._number(right)
            case Not() | And() | Or() | IfElse():
                for operand in operands(expression):
                    self._truth(operand)
            case Constant(str(state)):
                raise UsageError(f"{quote(state)} is no state of the variable defined", state)
            case Constant(bool()):
                pass
            case _:
                raise UsageError("a number stands where true or false is needed: compare it")

    def _number(self, expression: Expression) -> None:
        match expression:
            case Variable(name) if name in self.continuous:
                pass
            case Constant(float(value) | int(value)):
                _finite(value)
            case Normal(mean, deviation):
                _finite(mean, deviation)
                if deviation < 0:
                    raise UsageError("a standard deviation cannot be negative", "normal")
            case Sum(terms):
                for coefficient, term in terms:
                    _finite(coefficient)
                    self._number(term)
            case IfElse(then, condition, otherwise):
                self._number(then)
                self._truth(condition)
                self._number(otherwise)
            case _:
                self._truth(expression)

    def _choice(self, name: str, expression: Expression) -> None:
        match expression:
            case Constant(str(state)):
                self.value(name, state)
            case Variable(source) if source in self.categories:
                for state in self.categories[source]:
                    self.value(name, state)
            case IfElse(then, condition, otherwise):
                self._choice(name, then)
                self._truth(condition)
                self._choice(name, otherwise)
            case _:
                raise UsageError(f"the mechanism of {name} must give one of its states", name)


def _finite(*numbers: float) -> None:
    if not all(map(math.isfinite, numbers)):
        raise UsageError("a number in this mechanism is too large")
