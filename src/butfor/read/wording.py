"""What the pair scorer says for or against one way of joining phrases into a variable."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from butfor.read.claims import Choices, covering
from butfor.read.labels import ASKING_KINDS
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
_MOST_FOR_A_SLIP = 1.5
_MAYBE_A_SLIP, _MAYBE_A_SLIP_IF_ASKED = 3.0, 0.5
"""In log-odds that a phrase names something. Above these, no gain in shape gets it dropped."""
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
        is_real = np.log(related / different).diagonal().clip(-_MOST_FOR_A_SLIP, _SURE)
        self.slip: list[float] = is_real.tolist()
        """What it costs to take each phrase for a slip of the tagger's, which names nothing."""
        asked = {use.phrase for each in claims if each.kind in ASKING_KINDS for use in each.uses}
        self.doubtful = frozenset(
            at
            for at, phrase in enumerate(phrases)
            if self.slip[at] < (_MAYBE_A_SLIP_IF_ASKED if phrase in asked else _MAYBE_A_SLIP)
        )
        # In "does schooling raise pay?", a name stands for the state that the story speaks of.
        is_name = np.isin(np.arange(len(phrases)), list(self.names))
        same = np.where(is_name[:, None] != is_name, same * _NAME_MEANS_ITS_STATE, same)
        likelier = np.maximum(same, other)
        links = np.log(related / different).clip(-_SURE, _SURE)
        self.link: list[list[float]] = links.tolist()
        """The log-odds that two phrases are of one variable."""
        weight = _WEIGHT_OF_SIGNS * np.maximum(related, 0.1) ** 0.5
        surprises = [weight * np.log(likelier / each).clip(0, _SURE) for each in (other, same)]
        self.surprise: list[list[list[float]]] = [each.tolist() for each in surprises]
        """What it costs to take two phrases for different states, and for the same one."""
        self._rows = Rows([choices[0] for choices in anchors], phrases)
        pairs = np.array([links, *surprises, is_name[:, None] | is_name], np.float64)
        self._pairs = pairs * ~np.eye(len(phrases), dtype=bool)
        self.cost, self._best_links = cache(self._cost), cache(self._heaviest_tree)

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
        cells = sorted(map(sorted, group))
        members = [phrase for cell in cells for phrase in cell]
        homes = np.repeat(np.arange(len(cells)), list(map(len, cells)))
        links, apart, together, has_name = self._pairs[:, members][:, :, members]
        states = max(sum(phrase not in self.names for phrase in members), 1)
        # A name fits either state, so it must not drag two states to the same side.
        shares = np.where(has_name, (len(group) < 3) / states, min(1, 4 / states))
        signs = float((shares * np.where(homes[:, None] == homes, together, apart)).sum()) / 2
        if len(group) > 2:
            signs += _THIRD_STATE + _ONLY_A_NAME * sum(cell <= self.names for cell in group)
        best, average = self._best_links(frozenset(members)), float(links.sum()) / len(members)
        joins = _WEIGHT_OF_BEST_LINKS * best + (1 - _WEIGHT_OF_BEST_LINKS) * average
        # A phrase that is in no group, and so is taken for a slip, forgoes its part of this.
        named = sum(self.slip[phrase] for phrase in members)
        return signs + self._rows.cost(group) - joins - named

    def _heaviest_tree(self, phrases: Cell) -> float:
        first, *rest = sorted(phrases)
        nearest = {phrase: self.link[first][phrase] for phrase in rest}
        total = 0.0
        while nearest:
            added = max(nearest, key=nearest.__getitem__)
            total += nearest.pop(added)
            nearest = {at: max(odds, self.link[added][at]) for at, odds in nearest.items()}
        return total
