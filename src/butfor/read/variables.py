"""Stages 3 and 4: join phrases into variables, and pick a reading for each doubtful anchor.

Wording and shape are weighed together, by hill climbing from phrases that all stand apart.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from butfor.read.claims import Choices, Claim
from butfor.read.phrases import Phrase
from butfor.read.plausibility import Places, oddness
from butfor.read.wording import Group, Wording

WIDEST_MARGIN = 3.0
"""Readings that cost more than this over the best are never considered again."""

_MOST_TRIALS = 20_000

_State = tuple[frozenset[Group], tuple[int, ...]]


@dataclass(frozen=True)
class Candidate:
    claims: tuple[Claim, ...]
    places: Places
    cost: float
    """Over the best candidate's."""


def phrases_of(anchors: Sequence[Choices]) -> list[Phrase]:
    """Every phrase that may name a variable."""
    uses = (use for choices in anchors for claim in choices for use in claim.variable_uses)
    return list(dict.fromkeys(use.phrase for use in uses))


def find_candidates(anchors: Sequence[Choices]) -> list[Candidate]:
    """The best reading, and then its neighbours by cost."""
    return _Search(anchors).run()


def _group(members: Sequence[tuple[int, bool]]) -> Group:
    first = min(members)[1]
    return frozenset((phrase, state == first) for phrase, state in members)


class _Search:
    def __init__(self, anchors: Sequence[Choices]) -> None:
        self.anchors = anchors
        self.phrases = phrases_of(anchors)
        self.wording = Wording(anchors, self.phrases)
        self.link = self.wording.link
        self.costs: dict[_State, float] = {}

    def run(self) -> list[Candidate]:
        apart = frozenset(_group([(at, True)]) for at in range(len(self.phrases)))
        best = (self._join_the_obvious(apart), (0,) * len(self.anchors))
        self.costs[best] = self._wording(best) + self._shape(best)
        while len(self.costs) < _MOST_TRIALS:
            start = best
            # Shape never costs less than nothing, so wording alone rules most neighbours out.
            nearby = [(self._wording(state), state) for state in self._neighbours(start)]
            for wording, state in sorted(nearby, key=lambda entry: entry[0]):
                if wording > self.costs[best] + (WIDEST_MARGIN if best is start else 0):
                    break
                if state not in self.costs:
                    self.costs[state] = wording + self._shape(state)
                if self.costs[state] < self.costs[best] - 1e-9:
                    best = state
            if best is start:
                break
        least = self.costs[best]
        close = [state for state, cost in self.costs.items() if cost < least + WIDEST_MARGIN]
        close.sort(key=lambda state: (state != best, self.costs[state]))
        return [Candidate(*self._spell(state), self.costs[state] - least) for state in close]

    def _join_the_obvious(self, groups: frozenset[Group]) -> frozenset[Group]:
        """A head start: the climb can undo any of these joins."""
        together = {
            frozenset((one.phrase, other.phrase))
            for choices in self.anchors
            for one, other in combinations(choices[0].uses, 2)
        }
        for (one, other), odds in sorted(self.link.items(), key=lambda entry: -entry[1]):
            if odds < 2:
                break
            first, second = (next(g for g in groups if at in dict(g)) for at in (one, other))
            pairs = (
                frozenset((self.phrases[a], self.phrases[b])) for a, _ in first for b, _ in second
            )
            if first != second and together.isdisjoint(pairs):
                joined = min(_unions(first, second), key=self.wording.cost)
                groups = groups - {first, second} | {joined}
        return groups

    def _neighbours(self, state: _State) -> Iterator[_State]:
        groups, picks = state
        for at, choices in enumerate(self.anchors):
            for pick in range(len(choices)):
                if pick != picks[at]:
                    yield groups, (*picks[:at], pick, *picks[at + 1 :])
        ordered = sorted(groups, key=min)
        for group in ordered:
            for part, rest in self._splits(group):
                others = groups - {group}
                if rest:
                    yield others | {part, rest}, picks
                    yield from ((others | {joined}, picks) for joined in _unions(part, rest))
                for target in ordered:
                    if target != group:
                        for joined in _unions(part, target):
                            yield others - {target} | {joined, rest} - {frozenset()}, picks
        # Two variables trade their first phrases, which tend to be the declared names.
        for first, second in combinations(ordered, 2):
            if len(first) > 1 and len(second) > 1:
                (name, rest), (other_name, other_rest) = map(_first_and_rest, (first, second))
                for one in _unions(name, other_rest):
                    for other in _unions(other_name, rest):
                        yield groups - {first, second} | {one, other}, picks

    def _splits(self, group: Group) -> Iterator[tuple[Group, Group]]:
        """A part to move, and the rest: all of it, one phrase, or one with its closest kin."""
        yield group, frozenset()
        parts = set()
        for phrase, _ in group:
            parts.add(frozenset([phrase]))
            parts.add(frozenset(at for at, _ in group if at == phrase or self.link[phrase, at] > 2))
            parts.add(frozenset(at for at, _ in group if at != phrase))
        for part in sorted(parts, key=sorted):
            if 0 < len(part) < len(group):
                yield (
                    _group([member for member in group if member[0] in part]),
                    _group([member for member in group if member[0] not in part]),
                )

    def _wording(self, state: _State) -> float:
        return sum(map(self.wording.cost, state[0]))

    def _spell(self, state: _State) -> tuple[tuple[Claim, ...], Places]:
        groups, picks = state
        places = {
            self.phrases[phrase]: (variable, on)
            for group in groups
            for variable in [min(group)[0]]
            for phrase, on in group
        }
        claims = tuple(choices[pick] for choices, pick in zip(self.anchors, picks, strict=True))
        return claims, places

    def _shape(self, state: _State) -> float:
        return oddness(*self._spell(state))


def _unions(first: Group, second: Group) -> list[Group]:
    return [_group([*first, *((at, on != flip) for at, on in second)]) for flip in (False, True)]


def _first_and_rest(group: Group) -> tuple[Group, Group]:
    first, *rest = sorted(group)
    return _group([first]), _group(rest)
