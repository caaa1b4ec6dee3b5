"""Cause, but-for cause and responsibility in one fully known case."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from butfor.engine.actual.encoding import as_setting, satisfies
from butfor.engine.actual.mechanics import Mechanics
from butfor.engine.actual.sat import Budget
from butfor.engine.actual.search import Finding, Witness, find_cause
from butfor.model.evaluation import Value, evaluate, exactly
from butfor.model.events import Event, Setting
from butfor.model.model import Model
from butfor.model.notation import write_event, write_setting

_MOST_SHOWN = 20


@dataclass(frozen=True)
class Score:
    """Limits on a number. A verdict counts as 1 for yes and 0 for no."""

    low: float
    high: float
    derive: Callable[[], Iterable[str]] = tuple
    warnings: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()

    @classmethod
    def of(cls, value: float, step: str) -> Score:
        return cls(value, value, lambda: [step])

    @classmethod
    def unknown(cls, why: str) -> Score:
        return cls(0.0, 1.0, lambda: [why], (why,))


class Judge:
    """Judges one event as a cause of one effect, in any number of cases."""

    def __init__(
        self,
        model: Model,
        mechanics: Mechanics,
        cause: Setting,
        effect: Event,
        budget: Budget,
        *,
        acting: bool = False,
    ) -> None:
        """With `acting`, the event is an act, which its usual causes have no say in."""
        self._act = cause.variable if acting else None
        self.cause, self.effect = cause, effect
        self._graph = model.graph
        self._values = mechanics.values
        self._mechanics = mechanics.deciding([effect.variable])
        self._budget = budget
        self._event, self._outcome = write_setting(cause), write_event(effect)

    def ruled_out(self, actual: Mapping[str, Value]) -> Score | None:
        """Zero if the event or the effect did not happen (AC1), or no path joins them."""
        if actual[self.cause.variable] != exactly(self.cause.state):
            return Score.of(0.0, f"{self._event} did not happen, so it caused nothing.")
        if not satisfies(actual[self.effect.variable], self.effect):
            return Score.of(0.0, f"{self._outcome} did not happen, so nothing caused it.")
        if self.effect.variable not in self._reached:
            return Score.of(0.0, f"No path leads from {self._event} to {self._outcome}.")
        return None

    def but_for(self, actual: Mapping[str, Value]) -> Score:
        if (score := self.ruled_out(actual)) is not None:
            return score
        name, mechanics = self.cause.variable, self._mechanics
        if unknown := [free for free in mechanics.free if free in self._reached and free != name]:
            return _without_mechanism(unknown)
        context = {free: actual[free] for free in mechanics.free}
        for value in self._values[name]:
            if value != actual[name]:
                world = mechanics.run(context | {name: value})
                if not satisfies(world[self.effect.variable], self.effect):
                    other = write_setting(as_setting(name, value))
                    step = f"With {other} and nothing else changed, {self._outcome} is undone."
                    return Score.of(1.0, step)
        return Score.of(0.0, f"Changing {self._event} alone leaves {self._outcome} as it was.")

    def is_cause(self, actual: Mapping[str, Value]) -> Score:
        return self._search(actual, graded=False)

    def responsibility(self, actual: Mapping[str, Value]) -> Score:
        return self._search(actual, graded=True)

    def _search(self, actual: Mapping[str, Value], *, graded: bool) -> Score:
        if (score := self.ruled_out(actual)) is not None:
            return score
        alone = self.but_for(actual)
        if alone.high > 0 or self.cause.variable == self.effect.variable:
            return alone
        if self._unknown_mechanisms:
            return _without_mechanism(self._unknown_mechanisms)
        if self.cause.variable not in self._mechanics.values:
            return alone
        finding = find_cause(
            self._mechanics, actual, self.cause.variable, self.effect, self._budget, smallest=graded
        )
        witness = finding.witness
        value = 0.0 if witness is None else 1 / len(witness.changed) if graded else 1.0
        score = Score(
            value, value, lambda: [*alone.derive(), *self._explain(actual, finding, graded=graded)]
        )
        if finding.finished:
            return score
        sought = "a cause" if witness is None else "a smaller cause"
        return replace(score, high=1.0, warnings=(f"The search for {sought} reached its limit.",))

    @cached_property
    def _reached(self) -> set[str]:
        return self._graph.descendants(self.cause.variable)

    @cached_property
    def _unknown_mechanisms(self) -> list[str]:
        """The free variables whose dependence on their parents could change the answer."""
        parents = self._graph.parents
        return [
            name
            for name in self._mechanics.free
            if parents[name] and name != self._act and not self._is_seal(name)
        ]

    def _is_seal(self, name: str) -> bool:
        """Whether the variable is two-valued and the only way from its ancestors to the effect.

        Changing those ancestors can then do nothing that changing the variable does not.
        """
        if len(self._values[name]) != 2:
            return False
        bypassing = {self.effect.variable}
        for other in reversed(self._graph.order):
            if other in bypassing and other != name:
                bypassing.update(self._graph.parents[other])
        return bypassing & self._graph.ancestors(name) == {name}

    def _explain(
        self, actual: Mapping[str, Value], finding: Finding, *, graded: bool
    ) -> Iterator[str]:
        witness = finding.witness
        if witness is None and not finding.finished:
            yield f"The search reached its limit before finding a cause that holds {self._event}."
        elif witness is None:
            for names in finding.smaller_causes[:3]:
                yield f"{{{listed(names, actual)}}} is a cause without {self._event}."
            yield (
                f"Every change that undoes {self._outcome} can do without changing {self._event}, "
                "so it is part of no minimal cause (AC3)."
            )
        else:
            frozen = self._frozen(actual, witness)
            freezing = f", with {listed(frozen, actual)} frozen," if frozen else ""
            changes = listed(witness.changed, witness.world)
            yield f"Setting {changes}{freezing} undoes {self._outcome} (AC2)."
            yield (
                f"No smaller part of that change does, whatever is frozen (AC3), so "
                f"{{{listed(witness.changed, actual)}}} is a cause."
            )
            if graded and finding.finished:
                yield (
                    f"No cause that holds {self._event} is smaller, so its responsibility is "
                    f"{Fraction(1, len(witness.changed))}."
                )

    def _frozen(self, actual: Mapping[str, Value], witness: Witness) -> list[str]:
        """Few variables to freeze, where the solver's world may hold back many for no reason."""
        mechanics, world = self._mechanics, witness.world
        held = {name: world[name] for name in [*mechanics.free, *witness.changed]}
        frozen = [
            name
            for name in mechanics.values
            if name not in held and evaluate(mechanics.mechanisms[name], world) != world[name]
        ]
        for name in frozen[: 200_000 // len(world)]:
            rest = [other for other in frozen if other != name]
            outcome = mechanics.run(held | {other: actual[other] for other in rest})
            if not satisfies(outcome[self.effect.variable], self.effect):
                frozen = rest
        return frozen


def listed(names: Iterable[str], world: Mapping[str, Value]) -> str:
    settings = [write_setting(as_setting(name, world[name])) for name in names]
    if len(settings) > _MOST_SHOWN:
        return f"{', '.join(settings[:_MOST_SHOWN])} and {len(settings) - _MOST_SHOWN:,} more"
    return ", ".join(settings)


def _without_mechanism(names: list[str]) -> Score:
    return Score.unknown(
        f"This depends on how {', '.join(names[:_MOST_SHOWN])} would have turned out otherwise, "
        "which takes a mechanism without noise."
    )
