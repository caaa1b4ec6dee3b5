"""Give each variable a name that says which state is the true one."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from butfor.model.events import Event, Setting
from butfor.read.claims import Claim, Use
from butfor.read.labels import Role
from butfor.read.phrases import DENYING_PREFIXES, Likeness, Phrase, content, likeness, stems
from butfor.read.variables import Candidate

_LONGEST_NAME = 5


class Names:
    """The variable and the state that each use of a phrase stands for."""

    def __init__(self, candidate: Candidate) -> None:
        self._places = candidate.places
        self.states = Counter[Phrase]()
        """How often each phrase is used for a state, rather than for the variable as a whole."""
        for claim in candidate.claims:
            if claim.names_states:
                for use in claim.uses:
                    self.states[use.phrase] += 2 if use.role is Role.TARGET else 1
        groups: dict[int, list[Phrase]] = defaultdict(list)
        for phrase, (variable, _) in sorted(self._places.items()):
            groups[variable].append(phrase)
        self._chosen = {variable: self._choose(group) for variable, group in sorted(groups.items())}
        self._names: dict[int, str] = {}
        for variable, phrase in self._chosen.items():
            name = re.sub(r"\W+", "_", " ".join(phrase[:_LONGEST_NAME])).strip("_") or "x"
            taken = name in self._names.values()
            self._names[variable] = f"{name}_{variable}" if taken else name

    def _choose(self, group: list[Phrase]) -> Phrase:
        states = [phrase for phrase in group if self.states[phrase]] or group
        plainest = [one for one in states if not any(stems(each) < stems(one) for each in states)]
        states = [phrase for phrase in plainest if not _is_denial(phrase, states)] or plainest
        return min(states, key=lambda phrase: (-self.states[phrase], len(phrase)))

    def chosen(self, use: Use) -> Phrase:
        """The phrase that the variable is named after."""
        return self._chosen[self._places[use.phrase][0]]

    def setting(self, use: Use) -> Setting:
        variable, state = self._places[use.phrase]
        agrees = state == self._places[self._chosen[variable]][1]
        return Setting(self._names[variable], agrees != use.negated)

    def settings(self, claim: Claim, *roles: Role) -> tuple[Setting, ...]:
        return tuple(dict.fromkeys(map(self.setting, claim.playing(*roles))))

    def variables(self, claim: Claim, *roles: Role) -> tuple[str, ...]:
        """In any role, if none is given."""
        uses = claim.playing(*roles) if roles else claim.uses
        placed = (use for use in uses if use.phrase in self._places)
        return tuple(dict.fromkeys(self.setting(use).variable for use in placed))


def events(settings: Iterable[Setting], world: tuple[Setting, ...] = ()) -> tuple[Event, ...]:
    return tuple(Event(setting.variable, setting.state, world=world) for setting in settings)


def opposite(setting: Setting) -> Setting:
    return Setting(setting.variable, not setting.state)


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
