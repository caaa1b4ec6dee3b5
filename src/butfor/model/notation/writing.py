"""Writes models and queries as notation."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from typing import TYPE_CHECKING

from butfor.model.events import Event, Natural, Setting, State, World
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
from butfor.model.notation.numbers import write_float, write_number
from butfor.model.notation.tokens import RESERVED, is_name, is_word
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

if TYPE_CHECKING:
    from butfor.model.model import Model


def write_model(model: Model) -> str:
    return "\n".join(map(write_statement, model.statements))


def write_statement(statement: Statement) -> str:
    match statement:
        case Stated(probability, number, relation):
            return f"{write_query(probability)} {relation} {write_number(number)}"
        case Edge(cause, effect):
            return f"{write_name(cause)} -> {write_name(effect)}"
        case Confounded(left, right):
            return f"{write_name(left)} <-> {write_name(right)}"
        case Latent(name):
            return f"latent {write_name(name)}"
        case Binary(name):
            return f"binary {write_name(name)}"
        case Categorical(name, states):
            return f"{write_name(name)} in {{{', '.join(map(_state, states))}}}"
        case Mechanism(name, expression):
            return f"{write_name(name)} = {write_expression(expression)}"
        case Actual(settings):
            return f"actual {_settings(settings)}"
        case Ignore(sentence, reason):
            return f"ignore {_string(sentence)}" + (f" because {_string(reason)}" if reason else "")


def write_query(query: Query) -> str:
    match query:
        case Probability(events, given, do):
            return f"P({', '.join(map(write_event, events))}{_conditions(given, do)})"
        case Expectation(name, given, do, world):
            return f"E({write_name(name)}{_world(world)}{_conditions(given, do)})"
        case Effect():
            return _effect(query)
        case Adjusts(treatment, outcome, controls):
            return f"adjusts({_names((treatment, outcome))}, {{{_names(controls)}}})"
        case Independent(first, second, others):
            condition = f" | {_names(others)}" if others else ""
            return f"independent({_names((first, second))}{condition})"
        case ActualCause(kind, cause, effect, stability):
            option = f", stability={write_float(stability)}" if stability else ""
            return f"{kind}({write_setting(cause)}, {write_event(effect)}{option})"
        case Difference(left, Difference() as inner):
            return f"{write_query(left)} - ({write_query(inner)})"
        case Difference(left, right):
            return f"{write_query(left)} - {write_query(right)}"
        case Comparison(left, relation, other):
            text = write_float(other) if isinstance(other, float | int) else write_query(other)
            return f"{write_query(left)} {relation} {text}"
        case BetterAdjustment(better, worse):
            return f"{write_query(better)} > {write_query(worse)}"


def write_name(name: str) -> str:
    plain = is_word(name) and is_name(name) and name not in ("True", "False")
    return name if plain else _string(name)


def write_event(event: Event) -> str:
    subject = write_name(event.variable) + _world(event.world)
    if isinstance(event.state, bool):
        return subject if event.state else f"not {subject}"
    if isinstance(event.state, str):
        return f"{'not ' if event.relation == '!=' else ''}{subject}={_state(event.state)}"
    relation = "=" if event.relation == "=" else f" {event.relation} "
    return f"{subject}{relation}{write_float(event.state)}"


def write_setting(setting: Setting | Natural) -> str:
    if isinstance(setting, Natural):
        return f"{write_name(setting.variable)}[{_settings(setting.world)}]"
    return write_event(Event(setting.variable, setting.state))


class _Level(IntEnum):
    """How tightly a form binds."""

    IF = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARE = 4
    SUM = 5
    ATOM = 6


def write_expression(expression: Expression) -> str:
    return _expression(expression)[0]


def _within(expression: Expression, level: _Level) -> str:
    text, own = _expression(expression)
    return text if own >= level else f"({text})"


def _expression(expression: Expression) -> tuple[str, _Level]:
    match expression:
        case Variable(name):
            return write_name(name), _Level.ATOM
        case Is(name, state):
            return f"{write_name(name)}={_state(state)}", _Level.ATOM
        case Constant(value):
            return _value(value), _Level.ATOM
        case Normal(mean, deviation):
            return f"normal({write_float(mean)}, {write_float(deviation)})", _Level.ATOM
        case Not(operand):
            return f"not {_within(operand, _Level.NOT)}", _Level.NOT
        case And(parts):
            return " and ".join(_within(part, _Level.NOT) for part in parts), _Level.AND
        case Or(parts):
            return " or ".join(_within(part, _Level.AND) for part in parts), _Level.OR
        case Compare(left, relation, right):
            operator = "==" if relation == "=" else relation
            text = f"{_within(left, _Level.SUM)} {operator} {_within(right, _Level.SUM)}"
            return text, _Level.COMPARE
        case Sum(terms):
            return _sum(terms), _Level.SUM
        case IfElse(then, condition, otherwise):
            text = f"{_within(then, _Level.OR)} if {_within(condition, _Level.OR)}"
            return f"{text} else {_within(otherwise, _Level.IF)}", _Level.IF


def _sum(terms: tuple[tuple[float, Expression], ...]) -> str:
    (coefficient, term), *others = terms
    first = _within(term, _Level.ATOM)
    # A bare `x` would not parse back as a sum, nor `-5` as five subtracted.
    if coefficient == -1 and not isinstance(term, Constant):
        first = f"-{first}"
    elif coefficient != 1 or not others:
        first = f"{write_float(coefficient)}*{first}"
    parts = [first]
    for coefficient, term in others:
        factor = "" if abs(coefficient) == 1 else f"{write_float(abs(coefficient))}*"
        parts.append(f"{'-' if coefficient < 0 else '+'} {factor}{_within(term, _Level.ATOM)}")
    return " ".join(parts)


def _effect(effect: Effect) -> str:
    parts = [write_setting(effect.treatment), write_event(effect.outcome)]
    if not isinstance(effect.baseline.state, bool):
        parts[0] += f" vs {_value(effect.baseline.state)}"
    if effect.kind in ("nde", "nie", "cde"):
        members = [*map(write_name, effect.mediators), *map(write_setting, effect.held)]
        parts.append(members[0] if len(members) == 1 else f"{{{', '.join(members)}}}")
    return f"{effect.kind}({', '.join(parts)})"


def _conditions(given: tuple[Event, ...], do: tuple[Setting, ...]) -> str:
    parts = [f"do({_settings(do)})"] if do else []
    parts += map(write_event, given)
    return f" | {', '.join(parts)}" if parts else ""


def _world(world: World) -> str:
    return f"[{_settings(world)}]" if world else ""


def _settings(settings: World) -> str:
    return ", ".join(map(write_setting, settings))


def _names(names: Iterable[str]) -> str:
    return ", ".join(map(write_name, names))


def _value(value: State | float) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return _state(value) if isinstance(value, str) else write_float(value)


def _state(state: str) -> str:
    plain = is_word(state) and (state not in RESERVED or state in ("true", "false"))
    return state if plain else _string(state)


def _string(text: str) -> str:
    import json

    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in quoted)
