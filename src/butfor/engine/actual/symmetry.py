"""Variables that can trade places, such as the voters on one side.

A SAT solver cannot count: to show that no fifty of a hundred votes overturn a result, it would try
the sets one by one. Changing interchangeable variables only in a fixed order leaves it one set.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping

from butfor.engine.actual.mechanics import Mechanics
from butfor.model.evaluation import Value
from butfor.model.expressions import And, Expression, Is, Not, Or, Sum, Variable
from butfor.model.mechanisms import operands


def interchangeable(
    mechanics: Mechanics, actual: Mapping[str, Value], apart_from: Collection[str]
) -> list[list[str]]:
    """Groups of free variables that are alike in their values and in every place they are read."""
    places: defaultdict[str, Counter[Hashable]] = defaultdict(Counter)
    pending: list[tuple[Expression, Hashable]] = [
        (expression, name) for name, expression in mechanics.mechanisms.items()
    ]
    for number, (expression, place) in enumerate(pending):
        match expression:
            case Variable(name):
                places[name][place] += 1
            case Is(name, state):
                places[name][place, state] += 1
            case Not(operand):
                pending.append((operand, (place, Not)))
            case And(parts) | Or(parts):
                pending += [(part, number) for part in parts]
            case Sum(terms):
                pending += [(term, (number, weight)) for weight, term in terms]
            case _:
                pending += [(part, (number, i)) for i, part in enumerate(operands(expression))]

    groups: defaultdict[Hashable, list[str]] = defaultdict(list)
    for name in mechanics.free:
        if name not in apart_from:
            role = frozenset(places[name].items())
            groups[mechanics.values[name], actual.get(name), role].append(name)
    return list(groups.values())
