"""What a story asks, and the queries that say the same in the notation."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from butfor.model.events import Event, Natural, Setting
from butfor.model.query import Expectation, Probability

TASKS = ("observational", "interventional", "counterfactual", "attributional")


@dataclass(frozen=True)
class Change:
    """A variable at `state`, against the `other` state that it has or might have had."""

    variable: str
    state: bool | str
    other: bool | str

    @property
    def event(self) -> Event:
        return Event(self.variable, self.state)


@dataclass(frozen=True)
class Question:
    task: str
    outcome: Event
    changes: tuple[Change, ...] = ()
    """What is done, imagined or blamed. Several are the options of a choice."""
    facts: tuple[Event, ...] = ()
    """Observations without which the question would make no sense."""
    evidence: tuple[Event, ...] = ()
    """Further observations, which noise may flip or hide."""
    mean_of: str | None = None
    """The outcome's measure, where its mean is asked for."""
    mediator: str | None = None
    """Held at what it would have been in the change's other state."""
    limit: tuple[Literal["<", ">"], float] | None = None
    """What makes it a question of yes or no."""

    @property
    def is_choice(self) -> bool:
        return len(self.changes) > 1

    @property
    def variables(self) -> list[str]:
        events = (self.outcome, *self.facts, *self.evidence)
        return [each.variable for each in events] + [each.variable for each in self.changes]

    def quantities(self) -> list[Probability | Expectation]:
        """What is asked for, or for a choice, what each option is worth."""
        return [self._quantity(change) for change in self.changes or (None,)]

    def _quantity(self, change: Change | None) -> Probability | Expectation:
        given, outcome = self.facts + self.evidence, self.outcome
        if change is None:
            return self._of_outcome(given)
        setting, other = (Setting(change.variable, s) for s in (change.state, change.other))
        match self.task:
            case "observational":
                return Probability((change.event,), given)
            case "interventional":
                return self._of_outcome(given, do=(setting,))
            case "counterfactual":
                held = (Natural(self.mediator, (other,)),) if self.mediator else ()
                if self.mean_of:
                    return Expectation(self.mean_of, given, world=(setting, *held))
                return Probability((replace(outcome, world=(setting, *held)),), given)
        if isinstance(outcome.state, bool):
            undone = Event(outcome.variable, not outcome.state, world=(other,))
        else:
            undone = Event(outcome.variable, outcome.state, "!=", (other,))
        return Probability((undone,) if change.event in given else (change.event, undone), given)

    def _of_outcome(
        self, given: tuple[Event, ...], do: tuple[Setting, ...] = ()
    ) -> Probability | Expectation:
        if self.mean_of:
            return Expectation(self.mean_of, given, do)
        return Probability((self.outcome,), given, do)
