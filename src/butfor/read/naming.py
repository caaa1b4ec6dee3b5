"""Give each variable and state a name. A two-valued one is named after its true state."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from butfor.model.events import NEGATED, Event, Setting, World
from butfor.read.claims import Claim, Use
from butfor.read.labels import Role
from butfor.read.phrases import (
    DENYING_PREFIXES,
    Likeness,
    Phrase,
    content,
    likeness,
    stem,
    stems,
)
from butfor.read.variables import Candidate

_LONGEST_NAME = 6


class Names:
    """The variable and the state that each use of a phrase stands for."""

    def __init__(self, candidate: Candidate) -> None:
        self._places = candidate.places
        self.states = Counter[Phrase]()
        """How often each phrase is used for a state, rather than for the variable as a whole."""
        self.categories: dict[str, tuple[str, ...]] = {}
        for claim in candidate.claims:
            if claim.names_states:
                for use in claim.uses:
                    self.states[use.phrase] += 2 if use.role is Role.TARGET else 1
        in_rows = (claim for claim in candidate.claims if claim.run is not None)
        self._listed = {use.phrase for claim in in_rows for use in claim.playing(Role.TARGET)}
        groups: dict[int, list[Phrase]] = defaultdict(list)
        for phrase, place in sorted(self._places.items()):
            groups[place.variable].append(phrase)
        self._chosen = {variable: self._choose(group) for variable, group in sorted(groups.items())}
        self._names: dict[int, str] = {}
        for variable, phrase in self._chosen.items():
            states: tuple[str, ...] = ()
            if self._places[phrase].size > 2:
                phrase, states = self._many_valued(groups[variable])
            name = self._names[variable] = _unused(phrase, self._names.values())
            if states:
                self.categories[name] = states

    def _choose(self, group: list[Phrase]) -> Phrase:
        states = [phrase for phrase in group if self.states[phrase]] or group
        plainest = [one for one in states if not any(stems(each) < stems(one) for each in states)]
        states = [phrase for phrase in plainest if not _is_denial(phrase, states)] or plainest
        # Of two states, the baseline tends to be told first.
        order = {phrase: at for at, phrase in enumerate(reversed(self.states))}
        return min(states, key=lambda each: (-self.states[each], len(each), order.get(each, 0)))

    def _many_valued(self, group: list[Phrase]) -> tuple[Phrase, tuple[str, ...]]:
        """It is called what the story calls it, or else by the words that its states share."""
        cells = [
            max(
                (each for each in group if self._places[each].state == at),
                key=self.states.__getitem__,
            )
            for at in range(self._places[group[0]].size)
        ]
        counts = Counter(each for cell in cells for each in stems(cell))
        shared = tuple(word for word in content(cells[0]) if 2 * counts[stem(word)] > len(cells))
        states: list[str] = []
        for cell in cells:
            own = tuple(word for word in content(cell) if counts[stem(word)] < len(cells))
            states.append(_unused(own or cell, states))
        of_states = {word for word, count in counts.items() if count == 1}
        names = [each for each in group if not self.states[each] and not stems(each) & of_states]
        return min(names, key=len, default=shared or (states[0], "or", "other")), tuple(states)

    def names_no_state(self, use: Use) -> bool:
        """Whether it has only the words that several states of a many-valued variable share."""
        if use.phrase in self._listed or self._places[use.phrase].size == 2:
            return False
        return len(self._states_with_more_words(use)) > 1

    def _states_with_more_words(self, use: Use) -> set[int]:
        return {
            other.state
            for phrase, other in self._places.items()
            if other.variable == self._places[use.phrase].variable
            and stems(use.phrase) < stems(phrase)
        }

    def chosen(self, use: Use) -> Phrase:
        """The phrase that the variable is named after."""
        return self._chosen[self._places[use.phrase].variable]

    def event(self, use: Use) -> Event:
        variable, state, size = self._places[use.phrase]
        name = self._names[variable]
        if size > 2:
            return Event(name, self.categories[name][state], "!=" if use.negated else "=")
        is_chosen = state == self._places[self._chosen[variable]].state or self._fits_both(use)
        return Event(name, is_chosen != use.negated)

    def _fits_both(self, use: Use) -> bool:
        """Whether it is a bare name that both states have, as "clay" is in "red clay"."""
        return not self.states[use.phrase] and len(self._states_with_more_words(use)) > 1

    def events(self, claim: Claim, *roles: Role) -> tuple[Event, ...]:
        return tuple(dict.fromkeys(map(self.event, claim.playing(*roles))))

    def variables(self, claim: Claim, *roles: Role) -> tuple[str, ...]:
        """In any role, if none is given."""
        uses = claim.playing(*roles) if roles else claim.uses
        placed = (self._places[use.phrase] for use in uses if use.phrase in self._places)
        return tuple(dict.fromkeys(self._names[each.variable] for each in placed))

    def all_states(self, variable: str) -> list[Event]:
        return [Event(variable, state) for state in self.categories.get(variable, (True, False))]


def _unused(words: Sequence[str], taken: Iterable[str]) -> str:
    written = " ".join(words[-_LONGEST_NAME:]).replace("<", "under ").replace(">", "over ")
    name, others = re.sub(r"\W+", "_", written).strip("_") or "x", set(taken)
    numbered = (f"{name}_{number}" for number in range(2, len(others) + 3))
    return next(each for each in (name, *numbered) if each not in others)


def in_world(events: Iterable[Event], world: World) -> tuple[Event, ...]:
    return tuple(replace(event, world=world) for event in events)


def opposite(event: Event) -> Event:
    if isinstance(event.state, bool):
        return replace(event, state=not event.state)
    return replace(event, relation=NEGATED[event.relation])


def settings(events: Iterable[Event]) -> tuple[Setting, ...] | None:
    """None if one of them is "any state but this", which nothing can be set to."""
    listed = tuple(events)
    if any(event.relation != "=" for event in listed):
        return None
    return tuple(Setting(event.variable, event.state) for event in listed)


def _is_denial(phrase: Phrase, group: list[Phrase]) -> bool:
    others = {word for other in group for word in content(other)}
    return any(
        likeness(word, other) is Likeness.DENIED
        and len(word) > len(other) - 2
        and word.startswith(DENYING_PREFIXES)
        and word[:2] != other[:2]
        for word in content(phrase)
        for other in others
    )
