"""Sums without noise, such as `votes = a + b + c`, written out in the rules that read them.

A comparison of such a sum is then a discrete mechanism. The discrete engine adds its terms one at a
time, where paths would list every joint state of them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any

from butfor.engine.terms import variables_set
from butfor.model import expressions as e
from butfor.model.evaluation import exactly, rational
from butfor.model.events import Event
from butfor.model.mechanisms import MAX_DEPTH, has_noise, inputs, operands
from butfor.model.model import Model
from butfor.model.notation import write_event
from butfor.model.query import Probability
from butfor.model.statements import Mechanism, Statement

MOST_VALUES = 256
_MOST_PARTS = 5_000


@dataclass(frozen=True)
class WrittenOut:
    """A model that says the same as `original`, with a binary variable for each event of a sum."""

    original: Model
    model: Model
    names: Mapping[Event, str]

    def probability(self, asked: Probability) -> Probability:
        def named(event: Event) -> Event:
            name = self.names.get(replace(event, world=()))
            return Event(name, world=event.world) if name else event

        return Probability((*map(named, asked.events),), (*map(named, asked.given),), asked.do)

    def as_written(self, statements: Iterable[Statement]) -> tuple[Statement, ...]:
        """The author's own lines in place of these: each rule with the sums that it reads."""
        original, found = self.original, dict[Statement, None]()
        for statement in statements:
            if not isinstance(statement, Mechanism):
                found[statement] = None
                continue
            names = [statement.variable] if statement.variable in original.mechanisms else []
            for name in names:
                found[Mechanism(name, original.mechanisms[name])] = None
                read = original.continuous.intersection(inputs(original.mechanisms[name]))
                names += sorted(read.difference(names))
        return tuple(found)


def write_out(model: Model, asked: Sequence[Probability]) -> WrittenOut | None:
    """`None` if there is no such sum. One that is ever set or held must stay a variable."""
    if not model.continuous or all(has_noise(model.mechanisms[n]) for n in model.continuous):
        return None
    every = [*asked, *(stated.probability for stated in model.stated)]
    worlds = [event.world for each in every for event in each.events + each.given]
    worlds += (each.do for each in every)
    held = frozenset(name for world in worlds for name in variables_set(world))
    events = (replace(event, world=()) for each in asked for event in each.events + each.given)
    numeric = (event for event in events if not isinstance(event.state, bool | str))
    return _written_out(model, held, tuple(dict.fromkeys(numeric)))


@lru_cache(maxsize=4)  # The same object again spares the engine its check of the whole.
def _written_out(model: Model, held: Collection[str], events: Sequence[Event]) -> WrittenOut | None:
    sums: dict[str, e.Expression] = {}
    rules: dict[str, e.Expression] = {}
    for name in model.graph.order:
        rule = model.mechanisms.get(name)
        if rule is None or has_noise(rule):
            continue
        read = inputs(rule)
        if not all(source in sums or model.states(source) for source in read):
            continue
        if not _is_small(whole := _substituted(rule, sums)):
            continue
        if name not in model.continuous:
            rules[name] = whole
        elif name not in held and _values(whole):
            sums[name] = whole
    if not sums:
        return None
    statements = [
        Mechanism(each.variable, rules[each.variable])
        if isinstance(each, Mechanism) and each.variable in rules
        else each
        for each in model.statements
    ]
    names = {event: write_event(event) for event in events if event.variable in sums}
    names = {event: name for event, name in names.items() if name not in model.graph.parents}
    for event, name in names.items():
        test = e.Compare(sums[event.variable], event.relation, e.Constant(event.state))
        statements.append(Mechanism(name, test))
    return WrittenOut(model, Model(tuple(statements)), names)


def _substituted(expression: e.Expression, sums: Mapping[str, e.Expression]) -> e.Expression:
    parts = tuple(_substituted(part, sums) for part in operands(expression))
    match expression:
        case e.Variable(name):
            return sums.get(name, expression)
        case e.Not() | e.IfElse():
            return type(expression)(*parts)
        case e.And() | e.Or():
            return type(expression)(parts)
        case e.Compare(_, relation, _):
            return e.Compare(parts[0], relation, parts[1])
        case e.Sum(terms):
            return e.Sum(tuple((term[0], part) for term, part in zip(terms, parts, strict=True)))
    return expression


def _is_small(expression: e.Expression) -> bool:
    """Sums of sums can double at each step."""
    parts = [(expression, 0)]
    for part, depth in parts:
        if len(parts) > _MOST_PARTS or depth > MAX_DEPTH // 2:
            return False
        parts += ((operand, depth + 1) for operand in operands(part))
    return True


def _values(expression: e.Expression) -> frozenset[Any]:
    """All that a number could be if its terms were unrelated, or nothing if that is too many."""
    match expression:
        case e.Constant(value) | e.Normal(value, _):
            return frozenset((exactly(value),))
        case e.IfElse(then, _, otherwise):
            either = _values(then), _values(otherwise)
            return either[0] | either[1] if all(either) else frozenset()
        case e.Sum(terms):
            totals = frozenset((rational(0),))
            for weight, term in terms:
                pairs = product(totals, _values(term))
                totals = frozenset(total + rational(weight) * value for total, value in pairs)
                if len(totals) > MOST_VALUES:
                    return frozenset()
            return totals
    return frozenset((0, 1))
