"""After large tables, each clause of the question is looked up among the tables' own phrases.

Their names are long, and the tagger may take one for two, or stop short of the word for its state.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from butfor.read.claims import Claim, Use
from butfor.read.labels import Kind, Role
from butfor.read.phrases import DENIALS, Phrase, stems
from butfor.read.places import Place, Places
from butfor.read.sentences import split_words

_CONDITION = re.compile(r"\b(?:given|if|when|assuming|considering)\b", re.I)
_NONE = frozenset(("no", "absent", "nonexistent", "non-existent"))
_LEAST_FIT, _CLEAR_LEAD = 0.7, 0.1
_CONFIRMED = 0.1


def recognise(claims: Sequence[Claim], places: Places) -> tuple[Claim, ...]:
    index = _Index(claims, places)
    return tuple(
        _recognised(claim, index) if claim.kind in (Kind.CASE, Kind.PROBABILITY) else claim
        for claim in claims
    )


def _recognised(claim: Claim, index: _Index) -> Claim:
    if any(use.role not in (Role.TARGET, Role.GIVEN) for use in claim.uses):
        return claim
    uses, is_confirmed = [], True
    for clause, own in _clauses(claim):
        found = index.look_up(clause, own)
        uses += [found] if found else own
        is_confirmed &= found is not None
    doubt = claim.doubt * (_CONFIRMED if is_confirmed else 1)
    return replace(claim, uses=tuple(dict.fromkeys(uses)), doubt=doubt)


def _clauses(claim: Claim) -> Iterator[tuple[str, list[Use]]]:
    """The uses in each role, with their clause, or with no words if that is not clear."""
    roles = [list(own) for _, own in groupby(claim.uses, lambda use: use.role)]
    text = claim.span.text
    clauses = _CONDITION.split(text)
    if len(clauses) == 2 and not clauses[0].strip():
        clauses = clauses[1].rsplit(",", 1)
    yield from zip(clauses if len(clauses) == len(roles) else [""] * len(roles), roles, strict=True)


class _Index:
    def __init__(self, claims: Sequence[Claim], places: Places) -> None:
        self.places = places
        numbers = [claim for claim in claims if claim.kind is Kind.EQUAL]
        tabled = {
            places[u.phrase].variable for claim in numbers for u in claim.playing(Role.TARGET)
        }
        self.phrases = {
            use.phrase: places[use.phrase]
            for claim in numbers
            for use in claim.uses
            if places[use.phrase].variable in tabled
        }
        self.words: dict[int, set[str]] = defaultdict(set)
        for phrase, place in self.phrases.items():
            self.words[place.variable] |= stems(phrase)
        self.spread = Counter(word for words in self.words.values() for word in words)

    def look_up(self, clause: str, tagged: Sequence[Use]) -> Use | None:
        """The one state of a many-valued variable that the clause names, if it names no other."""
        words = [word.text for word in split_words(clause)]
        said = stems(tuple("none" if word in _NONE else word for word in words)) if words else set()
        fits: dict[Place, tuple[float, Phrase]] = {}
        for phrase, place in self.phrases.items():
            fit = self._fit(frozenset(said), stems(phrase), place.variable), phrase
            fits[place] = max(fits.get(place, fit), fit)
        ranked = sorted(fits.values(), reverse=True)
        if len(ranked) < 2 or ranked[0][0] < max(_LEAST_FIT, ranked[1][0] + _CLEAR_LEAD):
            return None
        phrase = ranked[0][1]
        is_denied = any(DENIALS.search(word) and word not in _NONE for word in words)
        is_denied |= "none" in said and "none" not in stems(phrase)
        lists_more = any(
            not stems(use.phrase) & self.words[self.phrases[phrase].variable]
            and self.places[use.phrase].variable in self.words
            and self.places[use.phrase].variable != self.phrases[phrase].variable
            for use in tagged
        )
        is_either = "or" in words and sum(use.phrase in self.phrases for use in tagged) > 1
        if is_denied or lists_more or is_either or self.phrases[phrase].size == 2:
            return None
        return Use(phrase, tagged[0].role, False)

    def _fit(self, said: frozenset[str], known: frozenset[str], variable: int) -> float:
        """From 0 to 1. Words that no table has count for nothing, and common ones for little."""
        foreign = (said & self.spread.keys()) - self.words[variable]
        unused = (said & self.words[variable]) - known
        shared, missing, strange, spare = (
            sum(1 / self.spread[word] for word in sorted(each))
            for each in (said & known, known - said, foreign, unused)
        )
        return 2 * shared / (2 * shared + missing + strange + spare)
