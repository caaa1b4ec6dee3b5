"""The other likely readings of a story, and how much of their weight is on other answers."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from math import exp

from butfor.errors import ButforError
from butfor.model.answer import Answer, Status
from butfor.model.reading import Reading, Remark
from butfor.read.assembly import assemble
from butfor.read.phrases import Phrase
from butfor.read.solving import solve_reading
from butfor.read.variables import Candidate

_MOST_RIVALS = 6
_TOLERANCE = 1e-6
_WEAK_RIVAL = 0.25
_TWO_WAYS = "it can be read in two ways, which give different answers"


def dissent(candidates: Sequence[Candidate], answer: Answer) -> tuple[float, Remark] | None:
    """The share of weight on readings with another answer, and where the first of them parts."""
    assert answer.reading
    answers: dict[object, Answer | None] = {_key(answer.reading): answer}
    agreeing, differing, first = 1.0, 0.0, None
    for candidate in candidates[1:]:
        reading = assemble(candidate).reading
        if _key(reading) not in answers:
            if len(answers) > _MOST_RIVALS:
                break
            answers[_key(reading)] = _solved(reading)
        if (other := answers[_key(reading)]) is None:
            continue
        if _agree(answer, other):
            agreeing += exp(-candidate.cost)
        else:
            is_clash = other.status is Status.CONTRADICTORY
            leans_alike = isinstance(answer.guess, str) and answer.guess == other.guess
            differing += exp(-candidate.cost) * (_WEAK_RIVAL if is_clash or leans_alike else 1)
            first = first or candidate
    return (
        (differing / (agreeing + differing), _difference(candidates[0], first)) if first else None
    )


def _key(reading: Reading) -> object:
    return frozenset(reading.model.statements), reading.query, reading.choices, bool(reading.unread)


def _solved(reading: Reading) -> Answer | None:
    """None for a reading that gives no answer, and so cannot be the one that was meant."""
    if reading.unread or reading.query is None:
        return None
    try:
        return solve_reading(reading)
    except ButforError:
        return None


def _agree(one: Answer, other: Answer) -> bool:
    if one.choice or other.choice:
        return one.choice == other.choice
    if isinstance(one.guess, str) or isinstance(other.guess, str):
        return (one.verdict, one.guess) == (other.verdict, other.guess)
    ends = zip((one.low, one.high), (other.low, other.high), strict=True)
    return one.status is other.status and all(
        abs((a or 0) - (b or 0)) < _TOLERANCE for a, b in ends
    )


def _difference(best: Candidate, rival: Candidate) -> Remark:
    """Name the first thing on which two readings part."""
    for ours, theirs in zip(best.claims, rival.claims, strict=True):
        if ours != theirs:
            return Remark(ours.span, _TWO_WAYS)

    def relation(candidate: Candidate, one: Phrase, other: Phrase) -> bool | None:
        ours, theirs = candidate.places[one], candidate.places[other]
        return ours == theirs if ours.variable == theirs.variable else None

    spans = {use.phrase: claim.span for claim in reversed(best.claims) for use in claim.uses}
    states = {use.phrase for claim in best.claims if claim.names_states for use in claim.uses}
    parted = [
        pair
        for pair in combinations([each for each in best.places if each in rival.places], 2)
        if relation(best, *pair) != relation(rival, *pair)
    ]
    if not parted:
        return Remark(best.claims[-1].span, _TWO_WAYS)
    one, other = max(parted, key=lambda pair: len(states.intersection(pair)))
    span = spans.get(other) or spans.get(one) or best.claims[-1].span
    pair = f'"{" ".join(one)}" and "{" ".join(other)}"'
    return Remark(span, f"the answer depends on whether {pair} mean the same thing")
