"""Every numeric query is a signed sum of probabilities."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from butfor.model.events import NEGATED, Event, Natural, Setting, World
from butfor.model.query import (
    ActualCause,
    Comparison,
    Difference,
    Effect,
    Expectation,
    Probability,
    Quantity,
)


class Term(NamedTuple):
    weight: float
    probability: Probability


def measured(query: Quantity | Comparison) -> Quantity:
    """The quantity that an answer's numbers describe."""
    if not isinstance(query, Comparison):
        return query
    if isinstance(query.right, float | int):
        return query.left
    return Difference(query.left, query.right)


def summands(
    quantity: Quantity,
) -> list[tuple[float, Probability | Expectation | Effect | ActualCause]]:
    """The parts of a difference, from left to right, each with its sign."""
    found = []
    pending = [(1.0, quantity)]
    while pending:
        sign, part = pending.pop()
        if isinstance(part, Difference):
            pending += [(-sign, part.right), (sign, part.left)]
        else:
            found.append((sign, part))
    return found


def terms_of(quantity: Quantity) -> list[Term]:
    terms = []
    for sign, part in summands(quantity):
        match part:
            case Probability():
                terms.append(Term(sign, part))
            case Expectation(name, given, do, world):
                terms.append(Term(sign, Probability((Event(name, world=world),), given, do)))
            case Effect():
                terms += [Term(sign * weight, term) for weight, term in _definition(part)]
            case ActualCause():
                raise AssertionError("an actual cause is not a probability")
    return terms


def _definition(effect: Effect) -> list[Term]:
    treated, untreated, outcome = effect.treatment, effect.baseline, effect.outcome

    def under(*world: Setting | Natural) -> Event:
        return replace(outcome, world=world)

    def mediators_under(setting: Setting) -> list[Natural]:
        return [Natural(mediator, (setting,)) for mediator in effect.mediators]

    def contrast(first: Probability, second: Probability) -> list[Term]:
        return [Term(1.0, first), Term(-1.0, second)]

    def doing(setting: Setting) -> Probability:
        return Probability((outcome,), do=(setting, *effect.held))

    match effect.kind:
        case "ate" | "cde":
            return contrast(doing(treated), doing(untreated))
        case "att":
            given = (seen(treated),)
            return contrast(Probability((outcome,), given), Probability((under(untreated),), given))
        case "nde":
            nested = under(treated, *mediators_under(untreated))
            return contrast(Probability((nested,)), doing(untreated))
        case "nie":
            nested = under(untreated, *mediators_under(treated))
            return contrast(Probability((nested,)), doing(untreated))
        case "pn":
            return [Term(1.0, Probability((opposite(under(untreated)),), (seen(treated), outcome)))]
        case "ps":
            return [Term(1.0, Probability((under(treated),), (seen(untreated), opposite(outcome))))]
        case "pns":
            return [Term(1.0, Probability((under(treated), opposite(under(untreated)))))]


def sum_within(
    terms: Iterable[Term], limits: Callable[[Probability], tuple[float, float]]
) -> tuple[float, float]:
    """The least and greatest sum, given limits on each probability alone."""
    ends = [[weight * end for end in limits(probability)] for weight, probability in terms]
    return sum(map(min, ends)), sum(map(max, ends))


def seen(setting: Setting) -> Event:
    return Event(setting.variable, setting.state)


def opposite(event: Event) -> Event:
    if isinstance(event.state, bool):
        return replace(event, state=not event.state)
    return replace(event, relation=NEGATED[event.relation])


def complement(probability: Probability) -> Probability | None:
    """The probability that is 1 less this one, if it is of a single event."""
    if len(probability.events) != 1:
        return None
    return replace(probability, events=(opposite(probability.events[0]),))


def identity(probability: Probability) -> Hashable:
    """Equal for probabilities that differ only in the order of their parts."""
    return frozenset(probability.events), frozenset(probability.given), frozenset(probability.do)


def variables_in(probabilities: Iterable[Probability]) -> set[str]:
    """Every variable that is named, in an event or in a world."""
    names: set[str] = set()
    for probability in probabilities:
        names.update(variables_set(probability.do))
        for event in probability.events + probability.given:
            names.add(event.variable)
            if event.world:
                names.update(variables_set(event.world))
    return names


def variables_set(world: World) -> Iterator[str]:
    for part in world:
        yield part.variable
        if isinstance(part, Natural):
            yield from variables_set(part.world)
