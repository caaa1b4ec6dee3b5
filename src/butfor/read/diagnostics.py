"""Sensitivity, specificity and their kin, as the conditional probabilities that they are."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from butfor.read.claims import Choices, Claim, Use
from butfor.read.labels import EFFECT_KINDS, Kind, Role
from butfor.read.phrases import Phrase, stems

_SIGNS = {
    Kind.SENSITIVITY: (True, True),
    Kind.SPECIFICITY: (False, False),
    Kind.FALSE_POSITIVE: (True, False),
    Kind.FALSE_NEGATIVE: (False, True),
}
"""Whether each is the chance of a positive result, and whether among those with the condition."""
_TERM = re.compile(r"sensitiv|specific|(?:true|false)[- ](?:positive|negative|alarm)", re.I)
_SOUND = re.compile(
    r"healthy|normal|sound|benign|genuine|legitimate|innocent|honest|intact"
    r"|un(?:affected|infected|damaged)|\w+-free"
)
"""What a test is never for: it looks for the other state."""
_GUESSED = 0.3
_TOO_COMMON, _COST_OF_RARITY = 0.9, 5.0
"""At this prevalence a test is as likely to be for the other state, and below it less so."""


def spell_out_diagnostics(anchors: Sequence[Choices]) -> list[Choices]:
    """Where a sentence does not say what its test is for, each likely condition is a reading."""
    claims = [choices[0] for choices in anchors]
    conditions, result = _conditions(claims), _result(claims)
    return [
        tuple(each for claim in choices for each in _spelled_out(claim, conditions, result))
        for choices in anchors
    ]


def guesses_condition(claim: Claim) -> bool:
    """Whether it is a test's rate, with a condition that its sentence does not name."""
    given = [use for use in claim.playing(Role.GIVEN) if not use.is_recalled]
    is_unnamed = len(given) == 1 and not stems(given[0].phrase) <= claim.mentioned
    return is_unnamed and bool(_TERM.search(claim.span.text))


def _conditions(claims: Sequence[Claim]) -> dict[Use, float]:
    """What another such rate is conditioned on, or else whatever has a prevalence or an effect.

    Each has the cost of guessing it.
    """
    named = [use for c in claims if c.kind in _SIGNS for use in c.playing(Role.GIVEN)]
    common = {
        c.uses[0]: abs(c.uses[0].negated - c.number.value)
        for c in claims
        if c.kind is Kind.EQUAL and len(c.uses) == 1 and c.number
    }
    causes = [use for c in claims if c.kind in EFFECT_KINDS for use in c.playing(Role.CAUSE)]
    found = {
        _tested_for(replace(use, is_recalled=False)): _GUESSED for use in named or common or causes
    }
    for use, share in () if named else common.items():
        if 0.5 < share <= 1 and not (condition := _tested_for(use)).negated:
            rarity = _COST_OF_RARITY * max(_TOO_COMMON - share, 0)
            found[replace(condition, negated=True)] = _GUESSED + rarity
    return found


def _tested_for(use: Use) -> Use:
    return replace(use, role=Role.GIVEN, negated=any(map(_SOUND.fullmatch, use.phrase)))


def _result(claims: Sequence[Claim]) -> Phrase:
    """The story's own words for a positive result, if it has just one test and one such phrase."""
    kinds = [claim.kind for claim in claims if claim.kind in _SIGNS]
    others = (use.phrase for claim in claims if claim.kind not in _SIGNS for use in claim.uses)
    positive = {phrase for phrase in others if "positive" in phrase}
    return min(positive) if len(positive) == 1 and len(set(kinds)) == len(kinds) else ()


def _spelled_out(claim: Claim, conditions: Mapping[Use, float], result: Phrase) -> Iterator[Claim]:
    if claim.kind not in _SIGNS:
        yield claim
        return
    positive, present = _SIGNS[claim.kind]
    named = [use.phrase for use in claim.playing(Role.TARGET)] or [("tests",)]
    # The name of a test stands for its positive result.
    result = result or (
        *(word for word in named[0] if word not in ("positive", "negative")),
        "positive",
    )
    test, given = Use(result, Role.TARGET, not positive), claim.playing(Role.GIVEN)
    if not (given or conditions):
        yield replace(claim, kind=Kind.ELLIPTIC)
    for condition, cost in (dict.fromkeys(map(_tested_for, given), 0.0) or conditions).items():
        uses = (test, replace(condition, negated=condition.negated == present))
        yield replace(claim, kind=Kind.EQUAL, uses=uses, cost=claim.cost + cost)
