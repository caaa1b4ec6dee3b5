"""A mixed model as Gaussian noise and a discrete model, which are independent of each other."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from butfor.engine.discrete import solve_discrete
from butfor.engine.intervals import Interval, NoValue
from butfor.errors import ModelError
from butfor.model.answer import Answer, Status
from butfor.model.events import Event, Natural, State, World
from butfor.model.mechanisms import has_noise, inputs
from butfor.model.model import Model
from butfor.model.query import Probability


class Split:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.noisy = {name for name, rule in model.mechanisms.items() if has_noise(rule)}
        self.parents = dict(model.graph.parents) | {
            name: inputs(rule) for name, rule in model.mechanisms.items()
        }
        numeric = {
            name
            for name in model.mechanisms
            if name in self.noisy or not model.continuous.isdisjoint((name, *self.parents[name]))
        }
        self.thresholds = numeric - model.continuous
        self.downstream: set[str] = set()
        """What a continuous variable or noise can affect. All else is upstream."""
        for name in model.graph.order:
            if name in numeric or not self.downstream.isdisjoint(self.parents[name]):
                self.downstream.add(name)
        self.answers: dict[Probability, Answer] = {}
        """What the discrete engine has been asked, and has said."""
        self.bounded = 0
        """How many of those answers are ranges."""
        self._known_origins: dict[str, frozenset[str]] = {}
        self._place = {name: place for place, name in enumerate(model.graph.order)}

    def ask(self, probability: Probability) -> Answer:
        if probability not in self.answers:
            self.answers[probability] = solve_discrete(self.model, probability)
            self.bounded += self.answers[probability].status == Status.BOUNDED
        answer = self.answers[probability]
        if answer.status == Status.CONTRADICTORY:
            raise NoValue(answer)
        return answer

    def chances(self, name: str, world: World, given: tuple[Event, ...]) -> list[Interval]:
        """The chance of each state of a discrete variable, or zeros if `given` is impossible."""

        def chance(state: State) -> Interval:
            answer = self.ask(Probability((Event(name, state, "=", world),), given))
            return Interval(0.0, 0.0) if answer.status == Status.UNDEFINED else Interval.of(answer)

        first, *others = self.model.states(name)
        chances = [chance(state) for state in others]
        # Subtracting saves a query, but near 1 its rounding could make the impossible possible.
        if len(others) == 1 and 0 < chances[0].high < 1 - 1e-6:
            return [Interval(1.0, 1.0) - chances[0], *chances]
        return [chance(first), *chances]

    def bearing_on(self, names: Iterable[str], facts: Sequence[Event]) -> tuple[Event, ...]:
        """The facts that share a cause or a noise with these variables, or with such a fact."""
        shared = set().union(*map(self._origins, names))
        apart = {fact.variable for fact in facts}
        while linked := [name for name in apart if not shared.isdisjoint(self._origins(name))]:
            shared.update(*map(self._origins, linked))
            apart.difference_update(linked)
        return tuple(fact for fact in facts if fact.variable not in apart)

    def _origins(self, name: str) -> frozenset[str]:
        if name not in self._known_origins:
            graph = self.model.graph
            causes = graph.ancestors(name)
            self._known_origins[name] = frozenset(
                causes.union(*map(graph.spouses.__getitem__, causes))
            )
        return self._known_origins[name]

    def reach(
        self, name: str, held: Collection[str], through: Collection[str] | None = None
    ) -> list[str]:
        """The variable and its ancestors, causes first, stopping at those held or not `through`."""
        reached, pending = {name}, [name]
        while pending:
            current = pending.pop()
            if current not in held and (through is None or current in through):
                unseen = set(self.parents[current]) - reached
                reached |= unseen
                pending += unseen
        return sorted(reached, key=self._place.__getitem__)

    def trim(self, name: str, world: World) -> World:
        """Only the parts of the world that can affect the variable."""
        parts = {part.variable: part for part in world}
        kept = [parts[each] for each in self.reach(name, parts) if each in parts] if parts else []
        return tuple(
            Natural(part.variable, self.trim(part.variable, part.world))
            if isinstance(part, Natural)
            else part
            for part in kept
        )

    def trimmed(self, events: Iterable[Event]) -> tuple[Event, ...]:
        return tuple(replace(e, world=self.trim(e.variable, e.world)) for e in events)

    def is_upstream(self, events: Iterable[Event]) -> bool:
        return all(event.variable not in self.downstream for event in events)

    def require_known(self, names: Collection[str]) -> None:
        """Refuse if the model leaves open how these variables depend on the noise."""
        model = self.model
        for name in names:
            for parent in () if name in model.mechanisms else self.parents[name]:
                if parent in model.continuous or parent in model.stateless & self.downstream:
                    raise ModelError(
                        f"nothing says how {name} depends on {parent}, which is or follows a "
                        f"continuous variable. Give {name} a mechanism, or put a threshold "
                        f"between them, as in `high = {parent} > 0` and `high -> {name}`"
                    )
            for other in model.graph.spouses[name] if name in self.noisy else ():
                if other in names:
                    raise ModelError(
                        f"`{name} <-> {other}` leaves open how the noise in {name} is tied to "
                        f"{other}. Name the common cause, and put it in the mechanism of {name}"
                    )
