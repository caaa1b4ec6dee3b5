"""The engine's answer to a story, accepted only if it is exact or proved sharp."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

from butfor.engine import solve
from butfor.engine.consistency import agrees
from butfor.engine.verdicts import verdict
from butfor.errors import LimitError
from butfor.generator.question import Question
from butfor.generator.story import Story, Table
from butfor.model.answer import Status
from butfor.model.events import Event
from butfor.model.item import Gold
from butfor.model.model import Model
from butfor.model.notation import parse_number
from butfor.model.query import Difference, Probability, Quantity
from butfor.model.statements import Stated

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


class Solver:
    """Solves the stories of one family. Noise that misses what an answer rests on costs nothing."""

    def __init__(self) -> None:
        self._models: dict[object, Model] = {}
        self._solved: dict[object, Solved] = {}

    def model(self, story: Story) -> Model:
        """The part of the story's model that bears on its question."""
        nodes, hidden = part = story.bearing()
        if part not in self._models:
            self._models[part] = Model(tuple(s for each in nodes + hidden for s in each.statements))
        return self._models[part]

    def solve(self, story: Story) -> Solved:
        if _premise_clashes(story):
            return Solved(Gold(Status.CONTRADICTORY))
        model, question = self.model(story), story.question
        key = id(model), replace(question, limit=None)
        if key not in self._solved:
            self._solved[key] = _solve(model, question)
        solved = self._solved[key]
        return Solved(_judged(solved.gold, question)) if question.limit else solved


def _premise_clashes(story: Story) -> bool:
    """A clash between two statements is a clash of the whole, and far cheaper to prove."""
    if not (premise := story.premise) or premise.supposed:
        return False
    table = story.nodes[premise.variable].mechanism
    assert isinstance(table, Table)
    pairs = zip(table.rows[premise.row], premise.chances, strict=True)
    one, other = max(pairs, key=lambda pair: abs(pair[0] - pair[1]))
    if one != other and _agree(*sorted((one, other))):
        raise Redraw  # They differ by no more than rounding.
    return one != other


@lru_cache(maxsize=4096)
def _agree(*chances: float) -> bool:
    entry = Probability((Event("entry"),))
    return agrees(Model(tuple(Stated(entry, parse_number(repr(each))) for each in chances)))


def _solve(model: Model, question: Question) -> Solved:
    quantities = question.quantities()
    golds = [proved(model, quantity) for quantity in quantities]
    if not question.is_choice:
        return Solved(golds[0])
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
    return Solved(golds[0])


def _judged(gold: Gold, question: Question) -> Gold:
    assert question.limit
    (relation, limit), (low, high) = question.limit, span(gold)
    if min(abs(low - limit), abs(high - limit)) < MARGIN:
        raise Redraw
    return replace(gold, verdict=verdict(low, high, relation, limit, 0.0))


def proved(model: Model, quantity: Quantity) -> Gold:
    try:
        answer = solve(model, quantity)
    except LimitError:
        raise Unproved from None
    if answer.status in (Status.UNDEFINED, Status.CONTRADICTORY):
        raise Redraw  # A clash by accident lies too deep in the numbers to ask anyone to see.
    if not answer.sharp:
        raise Unproved
    return Gold(answer.status, answer.value, answer.low, answer.high)


def span(gold: Gold) -> tuple[float, float]:
    assert gold.low is not None and gold.high is not None
    return gold.low, gold.high
