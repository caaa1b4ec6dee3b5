"""The size of each group that a story counts, stated or worked out from the others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from butfor.model.events import Event
from butfor.model.reading import Span
from butfor.model.statements import Number
from butfor.read.claims import Claim
from butfor.read.labels import Kind, Role
from butfor.read.naming import Names
from butfor.read.numbers import counted

_Cases = frozenset[Event]


class Counts:
    def __init__(self, claims: Sequence[Claim], names: Names) -> None:
        self._names = names
        self._sizes: dict[_Cases, int] = {}
        self._spans: dict[_Cases, Span] = {}
        self._beside: dict[tuple[Span, _Cases], int] = {}
        self._disputed: set[_Cases] = set()
        self._totals = [c for c in claims if c.kind is Kind.TOTAL and c.number]
        shares = []
        for claim in claims:
            if not claim.number or claim.kind not in (Kind.TOTAL, Kind.EQUAL):
                continue
            group = self._group(claim, claims)
            part = group | {*names.events(claim, Role.TARGET)}
            if claim.number.counts:
                self._note(part, claim.number.counts[0], claim.span)
                self._note(group, claim.number.counts[1], claim.span)
            elif claim.kind is Kind.TOTAL or self._is_count(claim):
                self._note(
                    group if claim.kind is Kind.TOTAL else part, claim.number.value, claim.span
                )
            else:
                shares.append((part, group, claim.number.value, claim.span))
        for part, group, share, span in shares if any(map(self._is_count, claims)) else ():
            if part not in self._sizes and (size := self._size(group)):
                self._note(part, round(share * size, 6), span)

    def _group(self, claim: Claim, claims: Sequence[Claim]) -> _Cases:
        """In "of the 80 big ones, 20 leak", the total is of the group that its count is out of."""
        if claim.kind is Kind.TOTAL:
            beside = [each for each in claims if each.span == claim.span]
            totals = [each for each in beside if each.kind is Kind.TOTAL]
            counts = [each for each in beside if each.kind is Kind.EQUAL and self._is_count(each)]
            if len(totals) == len(counts) or (len(totals) == 1 and counts and not claim.uses):
                claim = counts[totals.index(claim)]
        return frozenset(self._names.events(claim, Role.GIVEN))

    def _is_count(self, claim: Claim) -> bool:
        return claim.is_count or (claim.written in ("0", "1") and bool(self._totals))

    def _note(self, cases: _Cases, size: float, span: Span) -> None:
        if size >= 0 and float(size).is_integer():
            self._spans.setdefault(cases, span)
            self._beside.setdefault((span, cases), int(size))
            if self._sizes.setdefault(cases, int(size)) != size:
                self._disputed.add(cases)

    def share(self, claim: Claim) -> Number | None:
        """The claim's number as a probability. None for a count whose total is not to be found."""
        if claim.number is None or not self._is_count(claim):
            return claim.number
        group = frozenset(self._names.events(claim, Role.GIVEN))
        total, part = (
            self._beside.get((claim.span, group)) or self._size(group),
            int(claim.number.value),
        )
        return counted(part, total) if total and part <= total else None

    def _size(self, cases: _Cases, depth: int = 2) -> int | None:
        if cases in self._sizes or not depth:
            return None if cases in self._disputed else self._sizes.get(cases)
        for event in sorted(cases, key=repr):
            others = [e for e in self._names.all_states(event.variable) if e != event]
            whole = self._size(cases - {event}, depth - 1)
            rest = self._sum([cases - {event} | {each} for each in others], depth - 1)
            if whole is not None and rest is not None and event.relation == "=":
                return whole - rest if whole >= rest else None
        counted_by = {event.variable for known in self._sizes for event in known}
        for name in sorted(counted_by - {event.variable for event in cases}):
            parts = [cases | {each} for each in self._names.all_states(name)]
            if (total := self._sum(parts, depth - 1)) is not None:
                return total
        return None

    def _sum(self, parts: Iterable[_Cases], depth: int) -> int | None:
        total = 0
        for part in parts:
            if (size := self._size(part, depth)) is None:
                return None
            total += size
        return total

    def group_shares(self, variables: Sequence[str]) -> Iterator[tuple[list[Event], Number, Span]]:
        """How the cases divide among the states of these variables, if every group is counted."""
        states = list(map(self._names.all_states, variables))
        # The groups may be too many to list, but the sum stops at the first that is not counted.
        if total := self._sum(map(frozenset, product(*states)), 1):
            for group in list(map(frozenset, product(*states)))[:-1]:
                number = counted(self._size(group, 1) or 0, total)
                spans = (span for cases, span in self._spans.items() if group <= cases)
                yield sorted(group, key=repr), number, next(spans, [*self._spans.values()][-1])
