"""Parses a query about a model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, TypeVar

from butfor.errors import InputError, LimitError
from butfor.model.checks import UsageError
from butfor.model.events import Event, Relation, Setting
from butfor.model.model import Model
from butfor.model.notation.events import EventParser
from butfor.model.notation.tokens import RELATIONS, is_name, is_number
from butfor.model.query import (
    ActualCause,
    Adjusts,
    BetterAdjustment,
    Comparison,
    Difference,
    Effect,
    Expectation,
    Independent,
    Quantity,
    Query,
)
from butfor.model.suggestions import nearest, quote

MAX_CHARACTERS = 100_000

_QUERIES = (
    *("P", "E", "ate", "att", "nde", "nie", "cde", "pn", "ps", "pns", "adjusts", "independent"),
    *("cause", "but_for", "responsibility", "blame", "necessity_sufficiency", "effect_size"),
)
_MIRRORED: dict[Relation, Relation] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}

T = TypeVar("T")


def parse_query(text: str, model: Model) -> Query:
    """The query that `text` puts to `model`. A fault raises `NotationError`, with its column."""
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if not text.strip():
        raise InputError("the query is empty")
    parser = QueryParser(text, 1)
    parser.categories, parser.continuous = model.categories, model.continuous
    parser.known = model.graph.parents
    query = parser.query()
    if parser.token in ("+", "*", "/"):
        raise parser.error("quantities can only be subtracted or compared; ask for each in turn")
    parser.finish()
    try:
        model.check(query)
    except UsageError as error:
        raise parser.error_at_word(str(error), error.word) from None
    return query


class QueryParser(EventParser):
    def query(self) -> Query:
        if self.token == "adjusts":
            return self._adjustment()
        if self.token == "independent":
            return self._independent()
        if self._at_number():
            threshold = self._threshold()
            if self.token not in RELATIONS:
                raise self.unexpected("a comparison, such as '<'")
            relation = RELATIONS[self.advance()]
            return Comparison(self._difference(), _MIRRORED.get(relation, relation), threshold)
        left = self._difference()
        if self.token not in RELATIONS:
            return left
        relation = RELATIONS[self.advance()]
        right = self._threshold() if self._at_number() else self._difference()
        return Comparison(left, relation, right)

    def _at_number(self) -> bool:
        return self.token == "-" or bool(is_number(self.token))

    def _threshold(self) -> float:
        value = self.number()
        if self.accept("%"):
            from decimal import Decimal

            return float(Decimal(repr(value)) / 100)
        if self.accept("/"):
            if not (divisor := self.number()) or abs(value / divisor) == float("inf"):
                raise self.error("this divides by zero", self.index - 1)
            return value / divisor
        return value

    def _difference(self) -> Quantity:
        # Subtraction nests to the left, so each term counts against the limit for good.
        result = self._quantity()
        while self.accept("-"):
            self.descend()
            result = Difference(result, self._quantity())
        return result

    def _quantity(self) -> Quantity:
        result: Quantity
        match self.token:
            case "P":
                return self.probability()
            case "E":
                self._open()
                name, world = self.variable(), self.world()
                return Expectation(name, *self.conditions(), world)
            case "(":
                self.advance()
                self.descend()
                result = self._difference()
                self.ascend()
            case "ate" | "att" | "nde" | "nie" | "cde" | "pn" | "ps" | "pns" as effect:
                self._open()
                result = self._effect(effect)
            case "cause" | "but_for" | "responsibility" | "blame" as kind:
                result = ActualCause(kind, *self._cause_and_effect())
            case "necessity_sufficiency" | "effect_size" as kind:
                result = ActualCause(kind, *self._cause_and_effect(), self._stability())
            case "adjusts" | "independent":
                raise self.error(f"{self.token} gives a verdict, not a number")
            case word if is_name(word) and self.peek() == "(":
                meant = nearest(word, _QUERIES)
                hint = f"did you mean '{meant}'?" if meant else f"try {', '.join(_QUERIES)}"
                raise self.error(f"there is no query {quote(word)}; {hint}")
            case _:
                raise self.unexpected("a query such as P(y | do(x)) or ate(x, y)")
        self.expect(")")
        return result

    def _open(self) -> None:
        self.advance()
        self.expect("(")

    def _cause_and_effect(self) -> tuple[Setting, Event]:
        self._open()
        cause = self.setting()
        self.expect(",")
        return cause, self.event()

    def _stability(self) -> float:
        if not self.accept(","):
            return 0.0
        self.expect("stability")
        self.expect("=")
        return self._threshold()

    def _effect(
        self, kind: Literal["ate", "att", "nde", "nie", "cde", "pn", "ps", "pns"]
    ) -> Effect:
        treatment = self.setting()
        baseline = self._baseline(treatment)
        self.expect(",")
        outcome = self.event()
        if kind not in ("nde", "nie", "cde"):
            return Effect(kind, treatment, baseline, outcome)
        if not self.accept(","):
            raise self.error(f"{kind} needs a mediator, as in {kind}(x, y, m)")
        if kind == "cde":
            return Effect(kind, treatment, baseline, outcome, held=self._set(self.setting))
        return Effect(kind, treatment, baseline, outcome, self._set(self.variable))

    def _baseline(self, treatment: Setting) -> Setting:
        name, state = treatment.variable, treatment.state
        states = self.categories.get(name, ())
        if self.accept("vs"):
            if self.peek() == "=" or (self.token in ("not", name) and self.token not in states):
                return self.setting()
            return Setting(name, self.value_of(name))
        if isinstance(state, bool) or not (states or name in self.continuous):
            return Setting(name, not state)
        if len(states) != 2:
            other = next((other for other in states if other != state), "0")
            raise self.error(f"{name} needs a baseline, as in {name}={state} vs {other}")
        return Setting(name, states[states[0] == state])

    def _set(self, item: Callable[[], T]) -> tuple[T, ...]:
        """`{a, b}`, where the braces may be left out unless it is empty."""
        if not self.accept("{"):
            return self.separated(item)
        items = () if self.token == "}" else self.separated(item)
        self.expect("}")
        return items

    def _adjustment(self) -> Adjusts | BetterAdjustment:
        first = self._adjusts()
        if self.accept(">"):
            return BetterAdjustment(first, self._adjusts())
        if self.accept("<"):
            return BetterAdjustment(self._adjusts(), first)
        return first

    def _adjusts(self) -> Adjusts:
        self.expect("adjusts")
        self.expect("(")
        return Adjusts(*self._pair_and_set(","))

    def _independent(self) -> Independent:
        self._open()
        return Independent(*self._pair_and_set("|"))

    def _pair_and_set(self, separator: str) -> tuple[str, str, tuple[str, ...]]:
        first = self.variable()
        self.expect(",")
        second = self.variable()
        others = self._set(self.variable) if self.accept(separator) else ()
        self.expect(")")
        return first, second, others
