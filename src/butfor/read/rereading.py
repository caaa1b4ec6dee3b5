"""Once a large table is known, the conditions of its odd rows are looked up in their own words.

The tagger may run two conditions together or lose one. The other rows say which to look for.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from butfor.read.claims import Claim, Use
from butfor.read.labels import Kind, Role
from butfor.read.phrases import DENIALS, Phrase, stems
from butfor.read.places import Places
from butfor.read.sentences import split_words

_FEWEST_ROWS = 4
_CLAUSE_END = re.compile(r"[,;]|\b(?:and|but|while|whereas|then|when|if|given)\b", re.I)
_SAME_CASE = re.compile(r"\b(?:th(?:is|at|ese|ose)|such|same|remain\w+|also|however)\b", re.I)
_DENIED_AFTER = re.compile(r"\b(?:absent|false|missing|lacking|not?)\b", re.I)
_DENIAL_REACH = 3

_States = tuple[tuple[Phrase, int], ...]
"""Each phrase of one variable, with its state."""


def reread(claims: Sequence[Claim], places: Places) -> tuple[Claim, ...]:
    tables = _tables(claims, places)
    states: dict[int, set[tuple[Phrase, int]]] = defaultdict(set)
    for claim in claims:
        for use in claim.uses if claim.kind is Kind.EQUAL else ():
            if place := places.get(use.phrase):
                states[place.variable].add((use.phrase, place.state))
    found = list(claims)
    for rows in (each for each in tables.values() if len(each) >= _FEWEST_ROWS):
        named = [_conditions(claims[row[0]], places) for row in rows]
        counts = Counter(variable for each in named for variable in {*each})
        parents = sorted(each for each, count in counts.items() if 2 * count >= len(rows))
        last: list[Use] = []
        for row, own in zip(rows, named, strict=True) if parents else ():
            given = claims[row[0]].playing(Role.GIVEN)
            if sorted(own) != parents and tables.keys().isdisjoint({*own} - {*parents}):
                text = claims[row[0]].span.text
                looked_up = [_look_up(text, tuple(sorted(states[each]))) for each in parents]
                if all(looked_up):
                    given = list(filter(None, looked_up))
                elif last and not any(looked_up) and _leans_back(given, text):
                    given = [replace(use, is_recalled=True) for use in last]
                for at in row:
                    others = (use for use in claims[at].uses if use.role is not Role.GIVEN)
                    found[at] = replace(claims[at], uses=(*given, *others))
            last = given
    return tuple(found)


def _leans_back(given: Sequence[Use], text: str) -> bool:
    """Whether a row with no conditions of its own goes on from the one before."""
    return all(use.is_recalled for use in given) and bool(given or _SAME_CASE.search(text))


def _conditions(claim: Claim, places: Places) -> list[int]:
    return [places[use.phrase].variable for use in claim.playing(Role.GIVEN)]


def _tables(claims: Sequence[Claim], places: Places) -> dict[int, list[list[int]]]:
    """For each variable, its rows in order, and for each row the places of its claims."""
    rows: dict[tuple[int, object], list[int]] = defaultdict(list)
    for at, claim in enumerate(claims):
        is_row = claim.kind is Kind.EQUAL and not (claim.replaces or claim.playing(Role.DO))
        targets = claim.playing(Role.TARGET) if is_row else []
        if len(variables := {places[use.phrase].variable for use in targets}) == 1:
            alone = (claim.span, frozenset(claim.playing(Role.GIVEN)))
            rows[variables.pop(), alone if claim.run is None else claim.run].append(at)
    tables = defaultdict(list)
    for (variable, _), row in rows.items():
        tables[variable].append(row)
    return dict(tables)


@lru_cache(maxsize=4096)
def _look_up(sentence: str, states: _States) -> Use | None:
    """The one state that the sentence has all the words of, unless they are part of another's."""
    found = [
        (state, Use(phrase, Role.GIVEN, negated))
        for clause in _CLAUSE_END.split(sentence)
        for words in [[word.text for word in split_words(clause)]]
        for phrase, state in states
        for negated in _matches(words, stems(phrase))
    ]
    fullest = {
        (state, use.negated): use
        for state, use in found
        if not any(stems(use.phrase) < stems(other.phrase) for _, other in found)
    }
    return next(iter(fullest.values())) if len(fullest) == 1 else None


def _matches(words: Sequence[str], wanted: Collection[str]) -> Iterator[bool]:
    """If the clause has those stems, whether it denies them."""
    roots = [stems(("none" if word == "no" else word,)) for word in words]
    if frozenset().union(*roots).issuperset(wanted):
        hits = [at for at, each in enumerate(roots) if not each.isdisjoint(wanted)]
        near = {*range(max(hits[0] - _DENIAL_REACH, 0), hits[-1])} - {*hits}
        # A denial that follows the words, or is part of one, could go either way.
        last = words[hits[-1] + 1 : hits[-1] + _DENIAL_REACH]
        if not any(map(_DENIED_AFTER.fullmatch, last)) and "non" not in roots[hits[0]]:
            yield any(DENIALS.search(words[at]) for at in near)
