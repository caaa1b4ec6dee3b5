"""In "Suppose it rains. The road then floods half the time", rain is a condition, not a fact."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from butfor.read.claims import Choices, Claim
from butfor.read.labels import Kind, Role

_SUPPOSES = re.compile(
    r"(?:now |let's |let us )?(?:suppose|assume|consider|imagine|take|say)\b", re.I
)
_GOES_ON = re.compile(r"\bthen\b|\b(?:in|under) (?:this|that|these|those|such)\b", re.I)


def as_conditions(anchors: Sequence[Choices]) -> list[Choices]:
    sentences = [list(own) for _, own in groupby(anchors, lambda choices: choices[0].span)]
    for first, second in pairwise(sentences):
        case = first[0][0]
        numbers = [at for at, choices in enumerate(second) if choices[0].kind is Kind.EQUAL]
        is_lead = case.kind is Kind.CASE and _SUPPOSES.match(case.span.text) and len(first) == 1
        if is_lead and numbers and _GOES_ON.search(second[0][0].span.text):
            first[0] = (replace(case, kind=Kind.PLAIN, uses=()),)
            for at in numbers:
                second[at] = tuple(_under(case, each) for each in second[at])
    return [choices for sentence in sentences for choices in sentence]


def _under(case: Claim, claim: Claim) -> Claim:
    own = (use for use in claim.uses if use.role is Role.TARGET or not use.is_recalled)
    uses = dict.fromkeys((*case.playing(Role.GIVEN, Role.DO), *own))
    return replace(claim, uses=tuple(uses)) if claim.kind is Kind.EQUAL else claim
