"""The engine's answer to a story, accepted only if it is exact or proved sharp."""

from __future__ import annotations

from dataclasses import dataclass, replace

from butfor.engine import solve
from butfor.engine.verdicts import verdict
from butfor.errors import LimitError
from butfor.generator.question import Question
from butfor.model.answer import Status
from butfor.model.item import Gold
from butfor.model.model import Model
from butfor.model.query import Difference, Quantity

MARGIN = 0.01
"""Numbers that a verdict or a choice turns on differ by this, so rounding cannot decide it."""


class Redraw(Exception):
    """This draw makes no item. `reason` is the name under which it is counted."""

    reason = "unsuitable"


class Unproved(Redraw):
    reason = "unproved"


@dataclass(frozen=True)
class Solved:
    gold: Gold
    best: int | None = None
    """For a choice, the option that is right, if the story settles it."""


def solve_question(model: Model, question: Question) -> Solved:
    quantities = question.quantities()
    first = proved(model, quantities[0])
    if first.status == Status.CONTRADICTORY:
        return Solved(first)
    if not question.is_choice:
        return Solved(judged(first, question))
    golds = [first, *(proved(model, quantity) for quantity in quantities[1:])]
    ends = [span(gold) for gold in golds]

    def beats(one: int, other: int) -> bool:
        low, high = ends[one][0] - ends[other][1], ends[one][1] - ends[other][0]
        if low < MARGIN and high > -MARGIN and golds[one].value is golds[other].value is None:
            # Two ranges may overlap and yet keep their order, as they move with the same unknown.
            low, high = span(proved(model, Difference(quantities[one], quantities[other])))
        if abs(low) < MARGIN:
            raise Redraw
        return low > 0

    # Only the option whose least value is greatest can beat all the others.
    best = max(range(len(golds)), key=ends.__getitem__)
    if all(beats(best, other) for other in range(len(golds)) if other != best):
        return Solved(golds[best], best)
    return Solved(first)


def judged(gold: Gold, question: Question) -> Gold:
    """The gold with its verdict, if the question asks for one."""
    if not question.limit:
        return gold
    (relation, limit), (low, high) = question.limit, span(gold)
    if min(abs(low - limit), abs(high - limit)) < MARGIN:
        raise Redraw
    return replace(gold, verdict=verdict(low, high, relation, limit, 0.0))


def proved(model: Model, quantity: Quantity) -> Gold:
    try:
        answer = solve(model, quantity)
    except LimitError:
        raise Unproved from None
    if answer.status == Status.UNDEFINED:
        raise Redraw
    if answer.status != Status.CONTRADICTORY and not answer.sharp:
        raise Unproved
    return Gold(answer.status, answer.value, answer.low, answer.high)


def span(gold: Gold) -> tuple[float, float]:
    if gold.low is None or gold.high is None:
        raise Redraw
    return gold.low, gold.high
