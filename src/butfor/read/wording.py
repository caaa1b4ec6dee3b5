"""What the wording says for or against joining phrases: the pair scorer, seen in its story."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from math import log

from butfor.read.claims import PROBABILITY_KINDS, Choices
from butfor.read.labels import EFFECT_KINDS, Kind
from butfor.read.pairs import compare
from butfor.read.phrases import Likeness, Phrase, content, likeness, stem, stems

Group = frozenset[tuple[int, bool]]
"""The phrases of one variable, each with its state. The first phrase always names True."""

_SURE = 7.0
_WEIGHT_OF_BEST_LINKS = 0.65
_WEIGHT_OF_SIGNS = 2.0
# In "does schooling raise pay?", a name stands for the state that the story speaks of.
_NAME_MEANS_ITS_STATE = 5.0
# A writer who says both "not red" and "not blue" is seldom speaking of one variable.
_BOTH_DENIED = 0.02
_SLIGHT = 0.05


class Wording:
    def __init__(self, anchors: Sequence[Choices], phrases: Sequence[Phrase]) -> None:
        claims = [choices[0] for choices in anchors]
        uses = [use for claim in claims for use in claim.uses]
        linked = {use.phrase for each in claims if each.kind is Kind.AFFECTS for use in each.uses}
        stated = {use.phrase for each in claims if each.names_states for use in each.uses}
        two_sided = {u.phrase for u in uses if u.negated} & {
            u.phrase for u in uses if not u.negated
        }
        common = _common_stems(anchors)
        names = linked - stated
        self._names = {at for at, phrase in enumerate(phrases) if phrase in names}
        self.link: dict[tuple[int, int], float] = {}
        """The log-odds that two phrases are of one variable."""
        self._surprise: dict[tuple[int, int, bool], float] = {}
        self._costs: dict[Group, float] = {}
        for (one, first), (other, second) in combinations(enumerate(phrases), 2):
            telling = _telling(first, second, common)
            different, same, opposite = (max(each, 1e-9) for each in compare(*telling))
            related = same + opposite
            if _are_siblings(first, second):
                same, opposite = related * _SLIGHT, related * (1 - _SLIGHT)
            elif _differ_in_one_modifier(first, second):
                same, opposite = min(same, related * 0.4), max(opposite, related * 0.6)
            odds = related / different
            if _belongs_elsewhere(first, second, names) or _belongs_elsewhere(second, first, names):
                odds *= _SLIGHT
            if {first, second} <= two_sided and stems(telling[0]).isdisjoint(stems(telling[1])):
                odds *= _BOTH_DENIED
            self.link[one, other] = self.link[other, one] = max(-_SURE, min(_SURE, log(odds)))
            weight = _WEIGHT_OF_SIGNS * related**0.5
            if (one in self._names) != (other in self._names):
                same, weight = same * _NAME_MEANS_ITS_STATE, 1.0
            for agree, chance in ((True, same), (False, opposite)):
                self._surprise[one, other, agree] = weight * log(max(same, opposite) / chance)

    def cost(self, group: Group) -> float:
        """One good link can hold a phrase in a group, and many bad ones can push it out."""
        if group not in self._costs:
            members = sorted(group)
            states = max(sum(phrase not in self._names for phrase, _ in members), 1)
            average = signs = 0.0
            for (one, on), (other, other_on) in combinations(members, 2):
                average += self.link[one, other] * 2 / len(members)
                # A name fits either state, so it must not drag two states to the same side.
                share = 1 / states if one in self._names or other in self._names else 1
                signs += share * self._surprise[one, other, on == other_on]
            best = self._best_links([phrase for phrase, _ in members])
            links = _WEIGHT_OF_BEST_LINKS * best + (1 - _WEIGHT_OF_BEST_LINKS) * average
            self._costs[group] = signs - links
        return self._costs[group]

    def _best_links(self, phrases: list[int]) -> float:
        """The weight of the heaviest spanning tree."""
        first, *rest = phrases
        nearest = {phrase: self.link[first, phrase] for phrase in rest}
        total = 0.0
        while nearest:
            added = max(nearest, key=nearest.__getitem__)
            total += nearest.pop(added)
            nearest = {at: max(odds, self.link[added, at]) for at, odds in nearest.items()}
        return total


def _are_siblings(first: Phrase, second: Phrase) -> bool:
    """Compounds that differ only in their first part, as "full-time" and "part-time" do."""
    ours, theirs = (
        [word.rsplit("-", 1) for word in each if "-" in word] for each in (first, second)
    )
    return any(one[1] == other[1] and one[0] != other[0] for one in ours for other in theirs)


def _differ_in_one_modifier(first: Phrase, second: Phrase) -> bool:
    """Such as "oak doors" and "pine doors", which look alike but are seldom the same state."""
    if len(first) != len(second) or len(first) < 2 or stem(first[-1]) != stem(second[-1]):
        return False
    kinds = [kind for kind in map(likeness, first, second) if kind is not Likeness.SAME]
    return kinds == [Likeness.UNRELATED]


def _belongs_elsewhere(phrase: Phrase, name: Phrase, names: set[Phrase]) -> bool:
    """A "fog warning" is a state of the variable "warning", if there is one, and not of "fog"."""
    head = stems(phrase[-1:])
    is_other_name = name in names and phrase not in names and not head & stems(name)
    return is_other_name and any(stems(each) == head for each in names)


def _common_stems(anchors: Sequence[Choices]) -> set[str]:
    """What two variables of one statement share, as "front valve" and "rear valve" do."""
    return {
        shared
        for claim, *_ in anchors
        if claim.kind in PROBABILITY_KINDS or claim.kind in EFFECT_KINDS
        for one, other in combinations(claim.uses, 2)
        for shared in stems(one.phrase) & stems(other.phrase)
    }


def _telling(first: Phrase, second: Phrase, common: set[str]) -> tuple[Phrase, Phrase]:
    """The two phrases, less shared words that are no sign of a shared variable in this story."""
    idle = common & stems(first) & stems(second)
    one, other = (
        tuple(word for word in content(phrase) if stem(word) not in idle)
        for phrase in (first, second)
    )
    return (one, other) if idle and one and other else (first, second)
