"""Mechanisms as circuits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import lcm
from typing import TypeAlias

from butfor.engine.actual.circuit import FALSE, TRUE, Bit, Circuit
from butfor.errors import LimitError
from butfor.model.evaluation import Value, exactly, rational
from butfor.model.events import OPERATORS, Event, Setting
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

Cases: TypeAlias = Mapping[Value, Bit]
"""For each value that something can take, the bit that says it does. Exactly one holds."""

MOST_VALUES = 256


def as_setting(name: str, value: Value) -> Setting:
    return Setting(name, float(value) if isinstance(value, Fraction) else value)


def satisfies(value: Value, event: Event) -> bool:
    return bool(OPERATORS[event.relation](value, exactly(event.state)))


class Encoder:
    """Encodes noiseless expressions in one world, given the cases of the variables they read."""

    def __init__(self, circuit: Circuit, world: Mapping[str, Cases]) -> None:
        self._circuit = circuit
        self._world = world

    def holds(self, event: Event) -> Bit:
        cases = self._world[event.variable]
        return self._circuit.any(*(bit for value, bit in cases.items() if satisfies(value, event)))

    def cases(self, expression: Expression) -> Cases:
        match expression:
            case Variable(name):
                return self._world[name]
            case Constant(value) | Normal(value, _):
                return {exactly(value): TRUE}
            case IfElse():
                return self._gather(
                    (value, self._circuit.all(taken, bit))
                    for taken, branch in self._branches(expression)
                    for value, bit in self.cases(branch).items()
                )
            case Sum():
                return self._totals(expression)
            case _:
                bit = self._truth(expression)
                return {True: bit, False: -bit}

    def _truth(self, expression: Expression) -> Bit:
        match expression:
            case Is(variable, state):
                return self._world[variable].get(state, FALSE)
            case Not(operand):
                return -self._truth(operand)
            case And(operands):
                return self._circuit.all(*map(self._truth, operands))
            case Or(operands):
                return self._circuit.any(*map(self._truth, operands))
            case Compare():
                return self._compare(expression)
            case _:
                cases = self.cases(expression)
                return self._circuit.any(*(bit for value, bit in cases.items() if value))

    def _branches(self, expression: Expression) -> list[tuple[Bit, Expression]]:
        """The arms of an if-else ladder, each with the bit that says it is taken."""
        branches, reached = [], TRUE
        while isinstance(expression, IfElse):
            condition = self._truth(expression.condition)
            branches.append((self._circuit.all(reached, condition), expression.then))
            reached = self._circuit.all(reached, -condition)
            expression = expression.otherwise
        return [*branches, (reached, expression)]

    def _compare(self, comparison: Compare) -> Bit:
        circuit = self._circuit
        terms = self._terms(comparison.left, Fraction(1)) + self._terms(
            comparison.right, Fraction(-1)
        )
        if not terms:
            left, right = self.cases(comparison.left), self.cases(comparison.right)
            same = circuit.any(*(circuit.all(left[s], right[s]) for s in left if s in right))
            return same if comparison.relation == "=" else -same
        scale = lcm(*(weight.denominator for weight, _ in terms))
        whole = [(int(weight * scale), bit) for weight, bit in terms]
        match comparison.relation:
            case ">=":
                return circuit.at_least(whole, 0)
            case ">":
                return circuit.at_least(whole, 1)
            case "<":
                return -circuit.at_least(whole, 0)
            case "<=":
                return -circuit.at_least(whole, 1)
            case _:
                same = circuit.all(circuit.at_least(whole, 0), -circuit.at_least(whole, 1))
                return same if comparison.relation == "=" else -same

    def _terms(self, expression: Expression, factor: Fraction) -> list[tuple[Fraction, Bit]]:
        """The expression times `factor`, as weighted bits. A categorical one has none."""
        match expression:
            case Sum(terms):
                return [
                    weighted
                    for weight, term in terms
                    for weighted in self._terms(term, factor * rational(weight))
                ]
            case IfElse():
                return [
                    (weight, self._circuit.all(taken, bit))
                    for taken, branch in self._branches(expression)
                    for weight, bit in self._terms(branch, factor)
                ]
            case _:
                cases = self.cases(expression).items()
                return [(factor * value, bit) for value, bit in cases if not isinstance(value, str)]

    def _totals(self, expression: Sum) -> Cases:
        totals: Cases = {Fraction(0): TRUE}
        for weight, term in expression.terms:
            cases = self.cases(term)
            totals = self._gather(
                (Fraction(total) + rational(weight) * Fraction(value), self._circuit.all(a, b))
                for total, a in totals.items()
                for value, b in cases.items()
            )
            if len(totals) > MOST_VALUES:
                raise LimitError(
                    f"A sum that can take over {MOST_VALUES} values is too large to be a variable "
                    "in a question of actual cause. Write it inside its comparison instead."
                )
        return totals

    def _gather(self, ways: Iterable[tuple[Value, Bit]]) -> Cases:
        by_value: defaultdict[Value, list[Bit]] = defaultdict(list)
        for value, bit in ways:
            if bit != FALSE:
                by_value[value].append(bit)
        return {value: self._circuit.any(*bits) for value, bits in by_value.items()}
