"""The variable and the state that each phrase has in one reading."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from butfor.read.claims import Claim
from butfor.read.labels import Role
from butfor.read.phrases import Phrase


class Place(NamedTuple):
    variable: int
    state: int
    """From 0. The complement, `~state`, stands for any other of three or more states."""
    size: int
    """How many states the variable has: two, unless more are named."""

    def denied(self) -> Place:
        return Place(self.variable, 1 - self.state if self.size == 2 else ~self.state, self.size)


Places = Mapping[Phrase, Place]
Roles = dict[Role, list[Place]]
Placed = tuple[Claim, Roles]


def place(claim: Claim, places: Places) -> Roles:
    """A recalled mention adds nothing to one of the sentence's own that says the same."""
    roles: Roles = defaultdict(list)
    for use in claim.uses:
        if use.role is not Role.LABEL and (found := places.get(use.phrase)):
            found = found.denied() if use.negated else found
            if not (use.is_recalled and found in roles[use.role]):
                roles[use.role].append(found)
    return roles
