"""What the pair scorer says for or against one way of joining phrases into a variable."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from butfor.read.claims import Choices, covering
from butfor.read.pairs import compare
from butfor.read.phrases import Phrase
from butfor.read.rows import Rows

Cell = frozenset[int]
"""The phrases that name one state."""
Group = frozenset[Cell]
"""The states of one variable."""

_SURE = 8.0
_WEIGHT_OF_BEST_LINKS = 0.6
_WEIGHT_OF_SIGNS = 1.5
_NAME_MEANS_ITS_STATE = 3.0
_SLIP = (-1.5, 9.0)
_THIRD_STATE = 1.5
_ONLY_A_NAME = 20.0


class Wording:
    def __init__(self, anchors: Sequence[Choices], phrases: Sequence[Phrase]) -> None:
        claims = covering(anchors)
        stated = {use.phrase for each, *_ in anchors if each.names_states for use in each.uses}
        self.names = frozenset(at for at, phrase in enumerate(phrases) if phrase not in stated)
        """Phrases that may stand for a variable as a whole, as "age" does."""
        different, same, other = np.moveaxis(compare(phrases, claims) + 1e-7, -1, 0)
        related = same + other
        self.slip: list[float] = np.log(related / different).diagonal().clip(*_SLIP).tolist()
        """What it costs to take each phrase for a slip of the tagger's, which names nothing."""
        # In "does schooling raise pay?", a name stands for the state that the story speaks of.
        is_name = np.isin(np.arange(len(phrases)), list(self.names))
        same = np.where(is_name[:, None] != is_name, same * _NAME_MEANS_ITS_STATE, same)
        likelier = np.maximum(same, other)
        self.link: list[list[float]] = np.log(related / different).clip(-_SURE, _SURE).tolist()
        """The log-odds that two phrases are of one variable."""
        weight = _WEIGHT_OF_SIGNS * np.maximum(related, 0.1) ** 0.5
        self.surprise: list[list[list[float]]] = [
            (weight * np.log(likelier / each).clip(0, _SURE)).tolist() for each in (other, same)
        ]
        """What it costs to take two phrases for different states, and for the same one."""
        self._rows = Rows([choices[0] for choices in anchors], phrases)
        self.cost = cache(self._cost)

    def strain(self, groups: Collection[Group], used: Collection[int]) -> float:
        """How far the least likely of these joins and partings goes against the wording."""
        home = {
            at: (group, cell) for group in groups for cell in group for at in cell if at in used
        }
        worst = -_SURE
        for at, (group, cell) in home.items():
            mates = [other for other in home if other != at and home[other][0] is group]
            apart = [self.link[at][other] for other in home if home[other][0] is not group]
            closest = max(mates, key=self.link[at].__getitem__, default=None)
            if closest is not None:
                is_name = at in self.names or closest in self.names
                sign = 0 if is_name else self.surprise[closest in cell][at][closest]
                worst = max(worst, -self.link[at][closest], 2 * sign - _SURE * (not sign))
            worst = max([worst, *apart])
        return worst

    def _cost(self, group: Group) -> float:
        """One good link can hold a phrase in a group, and many bad ones can push it out."""
        members = [(phrase, cell) for cell in sorted(group, key=min) for phrase in sorted(cell)]
        states = max(sum(phrase not in self.names for phrase, _ in members), 1)
        average = signs = 0.0
        for (one, cell), (other, other_cell) in combinations(members, 2):
            average += self.link[one][other] * 2 / len(members)
            share = min(1, 4 / states)
            if one in self.names or other in self.names:
                # A name fits either state, so it must not drag two states to the same side.
                share = (len(group) < 3) / states
            signs += share * self.surprise[cell is other_cell][one][other]
        if len(group) > 2:
            signs += _THIRD_STATE + _ONLY_A_NAME * sum(cell <= self.names for cell in group)
        best = self._best_links([phrase for phrase, _ in members])
        # A phrase that is in no group forgoes this.
        signs += self._rows.cost(group) - sum(self.slip[phrase] for phrase, _ in members)
        return signs - _WEIGHT_OF_BEST_LINKS * best - (1 - _WEIGHT_OF_BEST_LINKS) * average

    def _best_links(self, phrases: list[int]) -> float:
        """The weight of the heaviest spanning tree."""
        first, *rest = phrases
        nearest = {phrase: self.link[first][phrase] for phrase in rest}
        total = 0.0
        while nearest:
            added = max(nearest, key=nearest.__getitem__)
            total += nearest.pop(added)
            nearest = {at: max(odds, self.link[added][at]) for at, odds in nearest.items()}
        return total
