"""Stages 3 and 4: join phrases into variables, and pick a reading for each doubtful anchor.

Wording and shape are weighed together, by hill climbing from the joins that wording alone favours.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from math import exp, log1p
from operator import itemgetter

from butfor.read.claims import Choices, Claim, phrases_of
from butfor.read.phrases import Phrase
from butfor.read.places import Place, Places
from butfor.read.plausibility import oddness
from butfor.read.regrouping import Groups, Regrouper, first_phrase
from butfor.read.wording import Wording

WIDEST_MARGIN = 4.0
"""Readings that cost more than this over the best are never considered again."""

# With the number of trials fixed, the time taken grows only as the story does.
_MOST_TRIALS, _MOST_FURTHER_TRIALS = 1200, 60
_MOST_THAT_SHAPE_MENDS = 16.0
_MANY_PHRASES, _MOST_TRIALS_OF_MANY = 24, 400

_State = tuple[Groups, tuple[int, ...]]


@dataclass(frozen=True)
class Candidate:
    claims: tuple[Claim, ...]
    places: Places
    cost: float
    """Over the best candidate's."""
    strain: float
    """In log-odds against its least likely join or parting of phrases."""
    slips: float
    """Minus the log-probability of its choice of the phrases that name nothing."""
    dropped: tuple[Phrase, ...]
    """Those phrases."""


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


def _essence(claims: Sequence[Claim], places: Sequence[Place]) -> object:
    """Readings are the same if they differ only in phrases that none of their claims has."""
    variables = [each.variable for each in places]
    joins = ((variables.index(each.variable), places.index(each), each.size) for each in places)
    return tuple((claim.kind, claim.test, claim.uses) for claim in claims), tuple(joins)


class _Search:
    def __init__(self, anchors: Sequence[Choices], trials: int) -> None:
        self.anchors, self.trials = anchors, trials
        self.phrases = phrases_of(anchors)
        self.wording = Wording(anchors, self.phrases)
        self.regrouper = Regrouper(self.wording)
        self.costs: dict[_State, float] = {}
        self._settled_anchors = self._settled_phrases = 0
        self._together = _like_changes(anchors)

    def climb(self, start: _State) -> _State:
        """`start` may cover just the first anchors, whose phrases are the first too. They stay."""
        groups, picks = start
        self._settled_anchors = len(picks)
        self._settled_phrases = len(phrases_of(self.anchors[: len(picks)]))
        groups = self.regrouper.join_the_obvious(groups, self._settled_phrases)
        if len(self.phrases) > _MANY_PHRASES and not picks:
            groups, self.trials = self.regrouper.settled(groups), _MOST_TRIALS_OF_MANY
        best = (groups, picks + (0,) * (len(self.anchors) - len(picks)))
        self.costs[best] = self._lower_bound(best) + oddness(*self._spell(best))
        while (better := self._step(best)) is not best:
            best = better
        return best

    def around(self, best: _State) -> Iterator[Candidate]:
        least = self.costs[best]
        close = [state for state, cost in self.costs.items() if cost < least + WIDEST_MARGIN]
        seen = set()
        for state in sorted(close, key=lambda state: (state != best, self.costs[state])):
            claims, places = self._spell(state)
            used = dict.fromkeys(use.phrase for claim in claims for use in claim.variable_uses)
            if (key := _essence(claims, [places[each] for each in used])) in seen:
                continue
            seen.add(key)
            kept = {at for at, phrase in enumerate(self.phrases) if phrase in used}
            strain = self.wording.strain(state[0], kept)
            picked = (choices[at] for choices, at in zip(self.anchors, state[1], strict=True))
            found = {use.phrase for claim in picked for use in claim.variable_uses}
            slips = sum(
                log1p(exp(-odds if phrase in places else odds))
                for phrase, odds in zip(self.phrases, self.wording.slip, strict=True)
                if phrase in found
            )
            dropped = tuple(sorted(found - places.keys()))
            yield Candidate(claims, places, self.costs[state] - least, strain, slips, dropped)

    def _step(self, start: _State) -> _State:
        """Shape never costs less than nothing, so wording alone rules most neighbours out."""
        best, floor = start, self._lower_bound(start)
        for more, groups, changes in sorted(self._neighbours(start), key=itemgetter(0)):
            bound = floor + more
            ceiling = self.costs[best] + (WIDEST_MARGIN if best is start else 0)
            if bound > min(ceiling, floor + _MOST_THAT_SHAPE_MENDS):
                break
            state = groups, tuple(changes.get(at, pick) for at, pick in enumerate(start[1]))
            if state not in self.costs:
                # A long story needs many steps, and cannot weigh every neighbour for each.
                is_good_enough = best is not start and len(self.phrases) > _MANY_PHRASES
                if len(self.costs) >= self.trials or is_good_enough:
                    break
                self.costs[state] = bound + oddness(*self._spell(state))
            if self.costs[state] < self.costs[best] - 1e-9:
                best = state
        return best

    def _neighbours(self, state: _State) -> Iterator[tuple[float, Groups, dict[int, int]]]:
        """Each as what it adds to the lower bound, its groups, and the picks that it changes."""
        (groups, picks), anchors, cost = state, self.anchors, self.wording.cost
        singles = (
            {at: pick}
            for at in range(self._settled_anchors, len(picks))
            for pick in range(len(anchors[at]))
            if pick != picks[at]
        )
        together = (each for each in self._together if min(each) >= self._settled_anchors)
        for changes in chain(singles, together):
            more = (
                anchors[at][to].cost - anchors[at][picks[at]].cost for at, to in changes.items()
            )
            yield sum(more), groups, changes
        for each in dict.fromkeys(self.regrouper.regroupings(groups, self._settled_phrases)):
            if each != groups:
                yield sum(map(cost, each - groups)) - sum(map(cost, groups - each)), each, {}

    def _lower_bound(self, state: _State) -> float:
        groups, picks = state
        picked = sum(self.anchors[at][pick].cost for at, pick in enumerate(picks))
        return picked + sum(map(self.wording.cost, groups))

    def _spell(self, state: _State) -> tuple[tuple[Claim, ...], Places]:
        groups, picks = state
        places = {
            self.phrases[phrase]: place
            for group in groups
            for at, cell in enumerate(sorted(group, key=min))
            for place in [Place(first_phrase(group), at, max(len(group), 2))]
            for phrase in cell
        }
        claims = tuple(choices[pick] for choices, pick in zip(self.anchors, picks, strict=True))
        if slips := {*self.phrases} - places.keys():
            claims = tuple(claim.without(slips) for claim in claims)
        return claims, places
