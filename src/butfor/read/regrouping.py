"""The ways of changing how phrases are joined into variables."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

from butfor.read.wording import Cell, Group, Wording

_OBVIOUS, _HOPELESS = 1.0, -7.5

Groups = frozenset[Group]


def _members(group: Group) -> Cell:
    return frozenset().union(*group)


def first_phrase(group: Group) -> int:
    return min(map(min, group))


def _within(group: Group, phrases: Cell) -> Group:
    return frozenset(cell & phrases for cell in group) - {frozenset()}


class Regrouper:
    def __init__(self, wording: Wording) -> None:
        self.wording, self.link = wording, wording.link
        self._unions_of: dict[tuple[Group, Group], list[Group]] = {}

    def join_the_obvious(self, known: Groups, settled: int) -> Groups:
        """A head start: the climb can undo any of these joins. `known` has the settled phrases."""
        cost, count = self.wording.cost, len(self.link)
        placed = {at: group for group in known for at in _members(group)}
        group_of = placed | {at: frozenset([frozenset([at])]) for at in range(settled, count)}
        pairs = sorted(combinations(sorted(group_of), 2), key=lambda p: -self.link[p[0]][p[1]])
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
        return frozenset(group_of.values())

    def settled(self, groups: Groups) -> Groups:
        """The best that wording alone finds. Changes to separate groups are made at once."""
        cost = self.wording.cost
        while True:
            changes = [
                (gain, gone, each - groups)
                for each in self.regroupings(groups)
                for gone in [groups - each]
                if gone
                and (gain := sum(map(cost, gone)) - sum(map(cost, each - groups))) > _OBVIOUS
            ]
            if not changes:
                return groups
            for _, gone, new in sorted(changes, key=lambda change: -change[0]):
                placed = frozenset().union(*map(_members, groups - gone))
                if gone <= groups and all(placed.isdisjoint(_members(each)) for each in new):
                    groups = groups - gone | new

    def regroupings(self, groups: Groups, settled: int = 0) -> Iterator[Groups]:
        """The first `settled` phrases are not moved."""
        ordered = sorted(groups, key=first_phrase)
        for group in ordered:
            others = groups - {group}
            for part, rest in self._splits(group):
                if first_phrase(part) < settled:
                    continue
                if rest:
                    yield others | {part, rest}
                    yield from (others | {joined} for joined in self._unions(part, rest))
                for target in ordered:
                    is_name = _members(target) <= self.wording.names
                    if target != group and (is_name or self._closest(part, target) > _HOPELESS):
                        left = others - {target} | ({rest} if rest else set())
                        yield from (left | {joined} for joined in self._unions(part, target))
        placed = frozenset().union(*map(_members, groups))
        for at in range(len(self.link)):
            if at not in placed or (at >= settled and at in self.wording.doubtful):
                yield from self._in_or_out(groups, frozenset([at]))
        # Two variables trade their names, or one takes another's.
        for first, second in () if settled else permutations(ordered, 2):
            name, other_name = (_within(each, self.wording.names) for each in (first, second))
            rest = _within(first, _members(first) - self.wording.names)
            other_rest = _within(second, _members(second) - self.wording.names)
            if name and rest and other_name and other_rest:
                one = min(self._unions(name, other_rest), key=self.wording.cost)
                other = min(self._unions(other_name, rest), key=self.wording.cost)
                yield groups - {first, second} | {one, other}
                yield groups - {first, second} | {one, other_name, rest}

    def _in_or_out(self, groups: Groups, phrase: Cell) -> Iterator[Groups]:
        """A phrase in no group is taken for a slip."""
        alone = frozenset([phrase])
        if group := next((each for each in groups if phrase <= _members(each)), None):
            yield (groups | {_within(group, _members(group) - phrase)}) - {group, frozenset()}
            return
        yield groups | {alone}
        for target in sorted(groups, key=first_phrase):
            yield from (groups - {target} | {joined} for joined in self._unions(alone, target))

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
