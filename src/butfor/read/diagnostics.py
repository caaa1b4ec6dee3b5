"""Sensitivity, specificity and their kin, as the conditional probabilities that they are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from butfor.read.claims import Choices, Claim, Use
from butfor.read.labels import EFFECT_KINDS, Kind, Role
from butfor.read.phrases import Phrase

_SIGNS = {
    Kind.SENSITIVITY: (True, True),
    Kind.SPECIFICITY: (False, False),
    Kind.FALSE_POSITIVE: (True, False),
    Kind.FALSE_NEGATIVE: (False, True),
}
"""Whether each is the chance of a positive result, and whether among those with the condition."""
_GUESSED = 0.3


def spell_out_diagnostics(anchors: Sequence[Choices]) -> list[Choices]:
    """Where a sentence does not say what its test is for, each likely condition is a reading."""
    claims = [choices[0] for choices in anchors]
    conditions, result = _conditions(claims), _result(claims)
    return [
        tuple(each for claim in choices for each in _spelled_out(claim, conditions, result))
        for choices in anchors
    ]


def _conditions(claims: Sequence[Claim]) -> list[Use]:
    """What another such rate is conditioned on, or else whatever has a prevalence or an effect."""
    named = [use for c in claims if c.kind in _SIGNS for use in c.playing(Role.GIVEN)]
    common = [c.uses[0] for c in claims if c.kind is Kind.EQUAL and len(c.uses) == 1]
    causes = [use for c in claims if c.kind in EFFECT_KINDS for use in c.playing(Role.CAUSE)]
    found = (replace(use, role=Role.GIVEN, negated=False) for use in named or common or causes)
    return list(dict.fromkeys(found))


def _result(claims: Sequence[Claim]) -> Phrase:
    """The story's own words for a positive result, if it has just one test and one such phrase."""
    kinds = [claim.kind for claim in claims if claim.kind in _SIGNS]
    others = (use.phrase for claim in claims if claim.kind not in _SIGNS for use in claim.uses)
    positive = {phrase for phrase in others if "positive" in phrase}
    return min(positive) if len(positive) == 1 and len(set(kinds)) == len(kinds) else ()


def _spelled_out(claim: Claim, conditions: Sequence[Use], result: Phrase) -> Iterator[Claim]:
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
    for condition in given or conditions:
        uses = (test, replace(condition, negated=not present))
        yield replace(claim, kind=Kind.EQUAL, uses=uses, cost=claim.cost + _GUESSED * (not given))
