"""The engine's answer to a story, accepted only if it is exact or proved sharp."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

from butfor.engine import solve
from butfor.engine.consistency import agrees
from butfor.engine.verdicts import decide
from butfor.errors import LimitError
from butfor.generator.question import Question
from butfor.generator.story import Node, Story, Table
from butfor.model.answer import Answer, Status
from butfor.model.events import Event
from butfor.model.item import Gold
from butfor.model.model import Model
from butfor.model.notation.numbers import MAX_SLACK
from butfor.model.query import Comparison, Difference, Probability, Quantity
from butfor.model.statements import Number, Stated

_MARGIN = 0.01
"""Numbers that a verdict or a choice turns on differ by this, so rounding cannot decide it."""
_FLOAT_ERROR = 1e-9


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
        self._models: dict[object, list[Model]] = {}
        self._solved: dict[object, Solved] = {}

    def solve(self, story: Story) -> Solved:
        if _premise_clashes(story):
            return Solved(Gold(Status.CONTRADICTORY))
        nodes, hidden = part = story.bearing()
        if part not in self._models:
            causes = [statement for cause in hidden for statement in cause.statements]
            self._models[part] = [
                Model((*(statement for node in filled for statement in node.statements), *causes))
                for filled in _corners(nodes, story)
            ]
        key = part, replace(story.question, limit=None)
        if key not in self._solved:
            self._solved[key] = _solve(self._models[part], story.question)
        solved = self._solved[key]
        return Solved(_judged(solved.gold, story.question)) if story.question.limit else solved


def span(gold: Gold | Answer) -> tuple[float, float]:
    assert gold.low is not None and gold.high is not None
    return gold.low, gold.high


def _premise_clashes(story: Story) -> bool:
    """A clash between two statements is a clash of the whole, and far cheaper to prove."""
    if not (premise := story.premise) or premise.supposed:
        return False
    table = story.nodes[premise.variable].mechanism
    assert isinstance(table, Table)
    pairs = zip(table.rows[premise.row], premise.chances, strict=True)
    one, other = max(pairs, key=lambda pair: abs(pair[0] - pair[1]))
    if 0 < abs(one - other) < 4 * MAX_SLACK:
        raise Redraw  # The difference could pass for rounding.
    return one != other and not _agree(*sorted((one, other)))


@lru_cache(maxsize=4096)
def _agree(*chances: float) -> bool:
    entry = Probability((Event("entry"),))
    return agrees(Model(tuple(Stated(entry, Number(each)) for each in chances)))


def _corners(nodes: Sequence[Node], story: Story) -> list[Sequence[Node]]:
    """The nodes as they are, or beside Gaussian noise, with their missing row made certain of each
    state in turn.

    There the engine's bounds are sound but seldom proved sharp. Every quantity that is asked for
    is a ratio of two linear functions of the row, so its extremes are at those corners.
    """
    if not any(node.measure for node in nodes):
        return [nodes]
    for node in nodes:
        if isinstance(table := node.mechanism, Table):
            rows = product(*(story.nodes[name].states for name in table.given))
            if (row := next((each for each in rows if each not in table.rows), None)) is not None:
                certain = [tuple(float(s == state) for s in node.states) for state in node.states]
                filled = [node.with_row(row, chances) for chances in certain]
                return [[new if each is node else each for each in nodes] for new in filled]
    return [nodes]


def _solve(models: Sequence[Model], question: Question) -> Solved:
    quantities = question.quantities()
    golds = [_proved(models, quantity) for quantity in quantities]
    ends = [span(gold) for gold in golds]

    def beats(one: int, other: int) -> bool:
        low, high = ends[one][0] - ends[other][1], ends[one][1] - ends[other][0]
        if low < _MARGIN and high > -_MARGIN and golds[one].value is golds[other].value is None:
            # Two ranges may overlap and yet keep their order, as they move with the same unknown.
            low, high = span(_proved(models, Difference(quantities[one], quantities[other])))
        if abs(low) < _MARGIN:
            raise Redraw
        return low > 0

    # Only the option whose least value is greatest can beat all the others.
    best = max(range(len(golds)), key=ends.__getitem__)
    if question.is_choice and all(beats(best, i) for i in range(len(golds)) if i != best):
        return Solved(golds[best], best)
    return Solved(golds[0])


def _judged(gold: Gold, question: Question) -> Gold:
    assert question.limit
    (relation, limit), (low, high) = question.limit, span(gold)
    if min(abs(low - limit), abs(high - limit)) < _MARGIN:
        raise Redraw
    query = Comparison(question.quantities()[0], relation, limit)
    return replace(gold, verdict=decide(query, low, high))


def _proved(models: Sequence[Model], quantity: Quantity) -> Gold:
    """The range over all the models in which the quantity's condition can occur."""
    try:
        answers = [solve(model, quantity) for model in models]
    except LimitError:
        raise Unproved from None
    answers = [answer for answer in answers if answer.status != Status.UNDEFINED]
    # A clash by accident lies too deep in the numbers to ask anyone to see.
    if not answers or any(answer.status == Status.CONTRADICTORY for answer in answers):
        raise Redraw
    if not all(answer.sharp and (answer.value is not None or not models[1:]) for answer in answers):
        raise Unproved
    ends = [end for answer in answers for end in span(answer)]
    low, high = min(ends), max(ends)
    if high - low < _FLOAT_ERROR:
        return Gold(Status.EXACT, low, low, low)
    return Gold(Status.BOUNDED, None, low, high)
