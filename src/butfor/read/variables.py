"""Stages 3 and 4: join phrases into variables, and pick a reading for each doubtful anchor.

Wording and shape are weighed together, by hill climbing from the joins that wording alone favours.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, permutations

from butfor.read.claims import Choices, Claim, phrases_of
from butfor.read.places import Place, Places
from butfor.read.plausibility import oddness
from butfor.read.wording import Cell, Group, Wording

WIDEST_MARGIN = 4.0
"""Readings that cost more than this over the best are never considered again."""

# With the number of trials fixed, the time taken grows only as the story does.
_MOST_TRIALS, _MOST_FURTHER_TRIALS = 1200, 150
_MOST_THAT_SHAPE_MENDS = 16.0
_OBVIOUS, _HOPELESS = 1.0, -7.5

_Groups = frozenset[Group]
_State = tuple[_Groups, tuple[int, ...]]


@dataclass(frozen=True)
class Candidate:
    claims: tuple[Claim, ...]
    places: Places
    cost: float
    """Over the best candidate's."""
    strain: float
    """In log-odds against its least likely join or parting of phrases."""


def find_candidates(anchors: Sequence[Choices], facts: int = 0) -> Iterator[Candidate]:
    """The best reading, and then its neighbours by cost.

    The search goes on from where that of the first `facts` anchors ended, which is remembered.
    """
    start = _best_of(tuple(anchors[:facts])) if facts else (frozenset(), ())
    search = _Search(anchors, _MOST_FURTHER_TRIALS if facts else _MOST_TRIALS)
    return search.around(search.climb(start))


@lru_cache(maxsize=16)
def _best_of(anchors: tuple[Choices, ...]) -> _State:
    return _Search(anchors, _MOST_TRIALS).climb((frozenset(), ()))


def _like_changes(anchors: Sequence[Choices]) -> list[dict[int, int]]:
    """Picks that change several anchors of a sentence in one way, and may only pay together."""
    changes: dict[object, dict[int, int]] = defaultdict(dict)
    for at, (best, *rivals) in enumerate(anchors):
        for pick, rival in sorted(enumerate(rivals, 1), key=lambda each: each[1].cost):
            if change := frozenset(best.uses) ^ frozenset(rival.uses):
                changes[best.span, change].setdefault(at, pick)
    return [picks for picks in changes.values() if len(picks) > 1]


def _members(group: Group) -> Cell:
    return frozenset().union(*group)


def _order(group: Group) -> int:
    return min(map(min, group))


def _within(group: Group, phrases: Cell) -> Group:
    return frozenset(cell & phrases for cell in group) - {frozenset()}


class _Search:
    def __init__(self, anchors: Sequence[Choices], trials: int) -> None:
        self.anchors, self.trials = anchors, trials
        self.phrases = phrases_of(anchors)
        self.wording = Wording(anchors, self.phrases)
        self.link = self.wording.link
        self.costs: dict[_State, float] = {}
        self._together = _like_changes(anchors)
        self._unions_of: dict[tuple[Group, Group], list[Group]] = {}

    def climb(self, start: _State) -> _State:
        """`start` may cover just the first anchors, whose phrases are then the first too."""
        groups, picks = start
        best = (self._join_the_obvious(groups), picks + (0,) * (len(self.anchors) - len(picks)))
        self.costs[best] = self._lower_bound(best) + oddness(*self._spell(best))
        while (better := self._step(best)) is not best:
            best = better
        return best

    def around(self, best: _State) -> Iterator[Candidate]:
        least = self.costs[best]
        close = [state for state, cost in self.costs.items() if cost < least + WIDEST_MARGIN]
        for state in sorted(close, key=lambda state: (state != best, self.costs[state])):
            claims, places = self._spell(state)
            used = {use.phrase for claim in claims for use in claim.uses}
            kept = {at for at, phrase in enumerate(self.phrases) if phrase in used}
            strain = self.wording.strain(state[0], kept)
            yield Candidate(claims, places, self.costs[state] - least, strain)

    def _step(self, start: _State) -> _State:
        """Shape never costs less than nothing, so wording alone rules most neighbours out."""
        best, floor = start, self._lower_bound(start)
        nearby = {state: self._lower_bound(state) for state in self._neighbours(start)}
        for state, bound in sorted(nearby.items(), key=lambda entry: entry[1]):
            ceiling = self.costs[best] + (WIDEST_MARGIN if best is start else 0)
            if bound > min(ceiling, floor + _MOST_THAT_SHAPE_MENDS):
                break
            if state not in self.costs:
                # A long story needs many steps, and cannot weigh every neighbour for each.
                is_good_enough = best is not start and len(self.phrases) > 24
                if len(self.costs) >= self.trials or is_good_enough:
                    break
                self.costs[state] = bound + oddness(*self._spell(state))
            if self.costs[state] < self.costs[best] - 1e-9:
                best = state
        return best

    def _join_the_obvious(self, known: _Groups) -> _Groups:
        """A head start: the climb can undo any of these joins."""
        cost, count = self.wording.cost, len(self.phrases)
        placed = {at: group for group in known for at in _members(group)}
        group_of = [placed.get(at, frozenset([frozenset([at])])) for at in range(count)]
        pairs = sorted(combinations(range(count), 2), key=lambda p: -self.link[p[0]][p[1]])
        pairs = [(one, other) for one, other in pairs if self.link[one][other] > _OBVIOUS]
        pairs = [(one, other) for one, other in pairs if other not in placed]
        # States first, so that no two wordings of one state are taken for two states.
        pairs.sort(key=lambda pair: self.wording.surprise[False][pair[0]][pair[1]] < 1)
        for one, other in pairs:
            first, second = group_of[one], group_of[other]
            if first is not second:
                joined = min(self._unions(first, second), key=cost)
                if cost(joined) < cost(first) + cost(second):
                    for at in _members(joined):
                        group_of[at] = joined
        return frozenset(group_of)

    def _neighbours(self, state: _State) -> Iterator[_State]:
        groups, picks = state
        for at, choices in enumerate(self.anchors):
            for pick in range(len(choices)):
                if pick != picks[at]:
                    yield groups, (*picks[:at], pick, *picks[at + 1 :])
        for together in self._together:
            yield groups, tuple(together.get(at, pick) for at, pick in enumerate(picks))
        yield from ((each, picks) for each in self._regroupings(groups) if each != groups)

    def _regroupings(self, groups: _Groups) -> Iterator[_Groups]:
        ordered = sorted(groups, key=_order)
        for group in ordered:
            others = groups - {group}
            for part, rest in self._splits(group):
                if rest:
                    yield others | {part, rest}
                    yield from (others | {joined} for joined in self._unions(part, rest))
                for target in ordered:
                    is_name = _members(target) <= self.wording.names
                    if target != group and (is_name or self._closest(part, target) > _HOPELESS):
                        left = others - {target} | ({rest} if rest else set())
                        yield from (left | {joined} for joined in self._unions(part, target))
        # Two variables trade their names, or one takes another's.
        for first, second in permutations(ordered, 2):
            name, other_name = (_within(each, self.wording.names) for each in (first, second))
            rest = _within(first, _members(first) - self.wording.names)
            other_rest = _within(second, _members(second) - self.wording.names)
            if name and rest and other_name and other_rest:
                one = min(self._unions(name, other_rest), key=self.wording.cost)
                other = min(self._unions(other_name, rest), key=self.wording.cost)
                yield groups - {first, second} | {one, other}
                yield groups - {first, second} | {one, other_name, rest}

    def _closest(self, one: Group, other: Group) -> float:
        theirs = _members(other)
        return max(self.link[a][b] for a in _members(one) for b in theirs)

    def _splits(self, group: Group) -> Iterator[tuple[Group, Group]]:
        """A part to move, and the rest: all, a state, one phrase, or one with its closest kin."""
        yield group, frozenset()
        members = _members(group)
        parts = {*group, members - self.wording.names}
        for phrase in members:
            kin = (at for at in members if at == phrase or self.link[phrase][at] > 2)
            parts |= {frozenset([phrase]), frozenset(kin)}
        for part in sorted(parts, key=sorted):
            if 0 < len(part) < len(members):
                yield _within(group, part), _within(group, members - part)

    def _unions(self, first: Group, second: Group) -> list[Group]:
        if (first, second) not in self._unions_of:
            found = self._matchings(*sorted((first, second), key=len))
            self._unions_of[first, second] = list(dict.fromkeys(found))
        return self._unions_of[first, second]

    def _matchings(self, fewer: Group, more: Group) -> Iterator[Group]:
        """The likely ways for the states of one variable to be those of another, or new ones."""
        ours, theirs = sorted(fewer, key=min), sorted(more, key=min)
        yield fewer | more
        if len(ours) == 1:
            yield from (more - {cell} | {cell | ours[0]} for cell in theirs)
            return
        if len(theirs) == 2:
            for order in (theirs, theirs[::-1]):
                yield frozenset(a | b for a, b in zip(ours, order, strict=True))
        other, same = self.wording.surprise
        fits = [
            (sum(same[a][b] - other[a][b] for a in one for b in cell), one, cell)
            for one in ours
            for cell in theirs
        ]
        joined = fewer | more
        for _, one, cell in sorted(fits, key=lambda fit: fit[0]):
            if one in joined and cell in joined:
                yield (joined := joined - {one, cell} | {one | cell})

    def _lower_bound(self, state: _State) -> float:
        groups, picks = state
        picked = sum(self.anchors[at][pick].cost for at, pick in enumerate(picks) if pick)
        return picked + sum(map(self.wording.cost, groups))

    def _spell(self, state: _State) -> tuple[tuple[Claim, ...], Places]:
        groups, picks = state
        places = {
            self.phrases[phrase]: place
            for group in groups
            for at, cell in enumerate(sorted(group, key=min))
            for place in [Place(_order(group), at, max(len(group), 2))]
            for phrase in cell
        }
        claims = tuple(choices[pick] for choices, pick in zip(self.anchors, picks, strict=True))
        return claims, places
