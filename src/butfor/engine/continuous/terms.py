"""A quantity as a sum of conditional means."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from butfor.engine.continuous.split import Split
from butfor.model.events import Event, Natural, Setting, World
from butfor.model.expressions import Constant, Expression, Is, Normal, Sum, Variable
from butfor.model.query import Expectation, Probability


@dataclass(frozen=True, slots=True)
class Term:
    """A multiple of the mean of a continuous variable, or else of the chance of some events."""

    coefficient: float
    given: tuple[Event, ...]
    events: tuple[Event, ...] = ()
    mean_of: Natural | None = None

    @property
    def query(self) -> Probability | Expectation:
        if self.mean_of is None:
            return Probability(self.events, self.given)
        return Expectation(self.mean_of.variable, self.given, world=self.mean_of.world)

    @property
    def sought(self) -> list[Event | Natural]:
        """Each variable that the term looks at, with its world."""
        return [*self.given, *self.events, *([self.mean_of] if self.mean_of else [])]


def as_term(split: Split, coefficient: float, query: Probability) -> Term:
    """Moves `do` into the world of each event. A continuous variable named bare means its mean."""

    def under(world: World) -> World:
        own = {part.variable for part in world}
        return tuple(setting for setting in query.do if setting.variable not in own) + tuple(
            Natural(part.variable, under(part.world)) if isinstance(part, Natural) else part
            for part in world
        )

    def moved(events: Sequence[Event]) -> tuple[Event, ...]:
        return split.trimmed(replace(event, world=under(event.world)) for event in events)

    given, events = moved(query.given), moved(query.events)
    if events[0].variable in split.model.continuous and events[0].state is True:
        return Term(coefficient, given, mean_of=Natural(events[0].variable, events[0].world))
    return Term(coefficient, given, events)


def involved(split: Split, terms: Sequence[Term]) -> set[str]:
    """The variables that follow their own mechanism or table in a world that the terms look at."""
    names = set()
    pending = [part for term in terms for part in term.sought]
    for part in pending:
        held = {each.variable for each in part.world}
        names |= set(split.reach(part.variable, held)) - held
        pending += [each for each in part.world if isinstance(each, Natural)]
    return names


def by_linearity(split: Split, terms: Sequence[Term]) -> list[Term]:
    """Replace the mean of a sum by the sum of the means, and collect like terms.

    This spares listing the joint states of a variable's parents, and lets unknown chances cancel
    from a difference. A term without events is a constant, if its evidence is possible.
    """
    collected: defaultdict[Term, float] = defaultdict(float)
    for term in terms:
        parts = [term]
        if term.mean_of is not None and split.is_upstream(term.given):
            parts = _unfold(split, term, term.mean_of) or parts
        for part in parts:
            collected[replace(part, coefficient=1.0)] += part.coefficient
    kept = [
        replace(term, coefficient=weight) for term, weight in collected.items() if abs(weight) > 0
    ]
    evidence = {term.given for term in kept}
    return kept + [Term(0.0, g) for g in dict.fromkeys(t.given for t in terms) if g not in evidence]


def _unfold(split: Split, term: Term, start: Natural) -> list[Term] | None:
    """The term as chances of discrete events, or None if a comparison stands in the way."""
    model, world = split.model, start.world
    held = {part.variable: part for part in world}
    weights: defaultdict[str, float] = defaultdict(float, {start.variable: term.coefficient})
    parts = []

    def add_chance(weight: float, name: str, state: bool | str) -> None:
        if isinstance(setting := held.get(name), Setting):
            parts.append(Term(weight * (setting.state == state), term.given))
        else:
            parts.append(Term(weight, term.given, split.trimmed([Event(name, state, "=", world)])))

    for name in reversed(split.reach(start.variable, held, through=model.continuous)):
        if name not in model.continuous:
            continue
        match held.get(name):
            case Setting(_, state):
                parts.append(Term(weights[name] * float(state), term.given))
                continue
            case Natural() as natural:
                inner = Term(weights[name], term.given, mean_of=natural)
                parts += _unfold(split, inner, natural) or [inner]
                continue
        for weight, summand in _summands(weights[name], model.mechanisms[name]):
            match summand:
                case Variable(source) if source in model.continuous:
                    weights[source] += weight
                case Variable(source):
                    add_chance(weight, source, True)
                case Is(source, state):
                    add_chance(weight, source, state)
                case Constant(value) | Normal(value, _):
                    parts.append(Term(weight * float(value), term.given))
                case _:
                    return None
    return parts


def _summands(weight: float, expression: Expression) -> Iterator[tuple[float, Expression]]:
    if isinstance(expression, Sum):
        for coefficient, term in expression.terms:
            yield from _summands(weight * coefficient, term)
    else:
        yield weight, expression
