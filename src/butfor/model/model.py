"""A causal graph and the statements made about it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from butfor.model.checks import Checker, UsageError
from butfor.model.events import Setting, State, searchable
from butfor.model.expressions import Expression
from butfor.model.graph import Graph
from butfor.model.mechanisms import continuous_variables, inputs
from butfor.model.query import Query
from butfor.model.statements import (
    Actual,
    Binary,
    Categorical,
    Confounded,
    Edge,
    Ignore,
    Latent,
    Mechanism,
    Stated,
    Statement,
)
from butfor.model.suggestions import nearest, quote

if TYPE_CHECKING:
    from os import PathLike


@dataclass(frozen=True)
class Model:
    """Statements that are well formed together. They may still be incomplete or inconsistent.

    Every other attribute is derived from `statements`, and `str(model)` is the notation.
    """

    statements: tuple[Statement, ...] = ()
    graph: Graph = field(init=False, repr=False, compare=False)
    """With the edges that mechanisms imply. Latent variables are nodes like any other."""
    categories: Mapping[str, tuple[str, ...]] = field(init=False, repr=False, compare=False)
    mechanisms: Mapping[str, Expression] = field(init=False, repr=False, compare=False)
    stated: tuple[Stated, ...] = field(init=False, repr=False, compare=False)
    actual: tuple[Setting, ...] = field(init=False, repr=False, compare=False)
    continuous: frozenset[str] = field(init=False, repr=False, compare=False)
    """The variables whose mechanism gives a number, with or without noise."""
    latent: frozenset[str] = field(init=False, repr=False, compare=False)
    stateless: frozenset[str] = field(init=False, repr=False, compare=False)
    """The latent variables that may have any number of states, as no statement names one."""

    def __post_init__(self) -> None:
        statements = tuple(self.statements)
        # One update in place of nine calls of object.__setattr__: small models are built in bulk.
        vars(self).update(_Survey(statements).attributes(), statements=statements)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.graph.nodes

    def states(self, name: str) -> tuple[State, ...]:
        """`(False, True)` or the declared states; none for a continuous or stateless variable."""
        if name in self.categories:
            return self.categories[name]
        if name not in self.graph.parents:
            self._checker().name(name)
        return () if name in self.continuous or name in self.stateless else (False, True)

    def check(self, query: Query) -> None:
        """Raise `ModelError` unless the query fits this model's variables and states."""
        self._checker().query(query)

    @cached_property
    def has_counts(self) -> bool:
        """Whether any number comes from a sample, as "120 of 400" does."""
        return any(stated.number.counts for stated in self.stated)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Signs that the statements are not what their author meant."""
        if len(self.graph.components) <= 1:
            return ()
        return tuple(dict.fromkeys(self._unconnected_conditions()))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model in the format that the suffix names: .causal, .bif(.gz) or .dagitty."""
        from butfor.model.formats import save

        save(self, path)

    def __str__(self) -> str:
        from butfor.model.notation import write_model

        return write_model(self)

    def _repr_html_(self) -> str:
        from butfor.model.drawing.notebook import model_html

        return model_html(self)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[Model], tuple[tuple[Statement, ...]]]:
        # The hash of a string differs between processes, so nothing cached may travel.
        return Model, (self.statements,)

    @cached_property
    def _hash(self) -> int:
        return hash(self.statements)

    def _checker(self) -> Checker:
        return Checker(self.categories, self.continuous, {}, self.graph.parents, self.stateless)

    def _unconnected_conditions(self) -> Iterator[str]:
        component = {name: group for group in self.graph.components for name in group}
        pairs = dict.fromkeys(
            (condition.variable, stated.probability.events[0].variable)
            for stated in self.stated
            for condition in stated.probability.given
            if not any(
                event.variable in component[condition.variable]
                for event in stated.probability.events
            )
        )
        for condition, target in list(pairs)[:_MOST_WARNINGS]:
            meant = nearest(condition, self.graph.parents[target])
            advice = f"Did you mean {meant}?" if meant else f"Is `{condition} -> {target}` missing?"
            yield (
                f"A probability of {target} is conditioned on {condition}, but the graph does not "
                f"connect them. {advice}"
            )


_MOST_WARNINGS = 20


class _Survey:
    """Sorts statements by kind, then checks each use of a variable against what it is."""

    def __init__(self, statements: tuple[Statement, ...]) -> None:
        self.names: dict[str, None] = {}
        self.edges: dict[tuple[str, str], None] = {}
        self.confounded: list[tuple[str, str]] = []
        self.categories: dict[str, tuple[str, ...]] = {}
        self.mechanisms: dict[str, Expression] = {}
        self.latent: set[str] = set()
        self.stated: list[Stated] = []
        self.actual: list[Setting] = []
        self.used: dict[str, None] = {}
        self.to_check: list[Binary | Mechanism | Actual] = []

        statement: Statement | None = None
        try:
            for statement in statements:
                if isinstance(statement, Stated):
                    self.stated.append(statement)
                elif isinstance(statement, Edge):
                    self.names[statement.cause] = self.names[statement.effect] = None
                    self.edges[statement.cause, statement.effect] = None
                else:
                    self._file(statement)
            self.continuous = continuous_variables(self.mechanisms, self.categories)
            self.checker = Checker(self.categories, self.continuous, self.used)
            self.not_binary = self.continuous.union(self.categories)
            for statement in self.to_check:
                self._check(statement)
            for statement in self.stated:
                self._check_stated(statement)
        except UsageError as error:
            error.statement = statement
            raise

    def attributes(self) -> dict[str, Any]:
        nodes = self.names | self.used
        if "" in nodes:
            raise UsageError("a variable's name cannot be empty")
        return {
            "graph": Graph(tuple(nodes), tuple(self.edges), tuple(self.confounded)),
            "categories": self.categories,
            "mechanisms": self.mechanisms,
            "stated": tuple(self.stated),
            "actual": tuple(self.actual),
            "continuous": self.continuous,
            "latent": frozenset(self.latent),
            "stateless": frozenset(
                self.latent.difference(self.used, self.categories, self.mechanisms)
                if self.latent
                else ()
            ),
        }

    def _file(self, statement: Statement) -> None:
        match statement:
            case Confounded(left, right):
                if left == right:
                    raise UsageError(f"<-> joins two variables, but both are {left}", left)
                self.names[left] = self.names[right] = None
                self.confounded.append((left, right))
            case Latent(name):
                self.names[name] = None
                self.latent.add(name)
            case Binary(name):
                self.names[name] = None
                self.to_check.append(statement)
            case Categorical(name, states):
                if not states or "" in states:
                    raise UsageError(f"{name} needs states, each with a name", name)
                if len(set(states)) < len(states):
                    raise UsageError(f"{name} lists a state twice", name)
                if self.categories.setdefault(name, searchable(states)) != states:
                    raise UsageError(f"the states of {name} are declared twice, differently", name)
                self.names[name] = None
            case Mechanism(name, expression):
                for source in inputs(expression):
                    self.names[source] = self.edges[source, name] = None
                if self.mechanisms.setdefault(name, expression) != expression:
                    raise UsageError(f"{name} already has another mechanism", name)
                self.names[name] = None
                self.to_check.append(statement)
            case Actual(settings):
                self.actual += settings
                self.to_check.append(statement)
            case Ignore():
                pass
            case _:
                raise UsageError(f"expected a statement, not {quote(str(statement))}")

    def _check(self, statement: Binary | Mechanism | Actual) -> None:
        match statement:
            case Binary(name):
                if name in self.not_binary:
                    kind = "continuous" if name in self.continuous else "categorical"
                    raise UsageError(f"{name} is {kind}, so it cannot also be binary", name)
                self.used[name] = None
            case Mechanism(name, expression):
                self.checker.mechanism(name, expression)
            case Actual(settings):
                for setting in settings:
                    self.checker.value(setting.variable, setting.state)

    def _check_stated(self, stated: Stated) -> None:
        if not 0 <= stated.number.value <= 1:
            raise UsageError(f"a probability lies between 0 and 1, not {stated.number.value:g}")
        probability = stated.probability
        if probability.do or not probability.events:
            self.checker.probability(probability)
            return
        used, not_binary = self.used, self.not_binary
        for event in probability.events + probability.given:
            # Plain binary events are most of any model, and need no more than this.
            name = event.variable
            if type(event.state) is bool and event.relation == "=" and not event.world:
                used[name] = None
                if name not in not_binary:
                    continue
            self.checker.event(event)
