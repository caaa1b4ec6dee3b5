"""Stage 5: weigh the signs of a misreading, and withhold the answer if they come to too much.

The weights are a logistic regression, fitted by `benchmarks/calibration.py`.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import log, log1p

from butfor.model.answer import Answer, Status
from butfor.model.reading import Remark
from butfor.read import doubts
from butfor.read.assembly import Assembled
from butfor.read.claims import Claim
from butfor.read.labels import Kind, Test
from butfor.read.phrases import stems
from butfor.read.plausibility import oddness
from butfor.read.rivals import dissent
from butfor.read.salvage import LARGE
from butfor.read.variables import Candidate
from butfor.read.weights import DATA

WEIGHTS = DATA / "abstention.json"
_LINKS = (Kind.AFFECTS, Kind.CAUSES_ALL)
_CHECKED = 0.1
_TOSS_UP = 0.9
"""Rivals this strong have about 40% of the weight, which no other sign need add to."""
_TWO_WAYS = "it can be read in more than one way"


@dataclass(frozen=True)
class Sign:
    name: str
    strength: float
    remark: Remark | None = None
    """None for a sign that points to no one sentence."""


def reason_to_abstain(
    candidates: Sequence[Candidate], best: Assembled, answer: Answer
) -> Remark | None:
    if certain := next(vetoes(candidates[0], best, answer), None):
        return certain
    weights = _weights()[length(best)]
    weighed: list[tuple[float, Remark | None]] = []
    # The rivals come last, since solving them is the slow part.
    for sign in signs(candidates, best, answer):
        if sign.name == "rivals" and sign.strength > _TOSS_UP and length(best) == "short":
            return sign.remark
        weighed.append((weights[sign.name] * sign.strength, sign.remark))
        if sum(weight for weight, _ in weighed) > weights["limit"]:
            return max((each for each in weighed if each[1]), key=lambda each: each[0])[1]
    return None


def length(best: Assembled) -> str:
    """Long stories have weights of their own: there, whole tables vouch for an unsure reading."""
    return "short" if len(best.used) <= LARGE else "long"


def vetoes(candidate: Candidate, best: Assembled, answer: Answer) -> Iterator[Remark]:
    """What no confidence elsewhere makes up for."""
    yield from doubts.hidden_causes_passed_over(best)
    yield from doubts.unconnected(candidate, best)
    if answer.status is Status.BOUNDED:
        yield from best.unusable
        yield from doubts.numbers_left_over(candidate, best, akin=True)


def signs(candidates: Sequence[Candidate], best: Assembled, answer: Answer) -> Iterator[Sign]:
    """No strength is negative. The first always has a remark."""
    yield from _of_the_reading(candidates[0], best, answer)
    yield from _of_sentences(candidates[0], best, answer)
    if against := dissent(candidates, answer):
        share, remark = against
        yield Sign("rivals", log(1 + 20 * share) / log(11), remark)


def _of_the_reading(candidate: Candidate, best: Assembled, answer: Answer) -> Iterator[Sign]:
    relevant, model, is_short = best.relevant, best.reading.model, length(best) == "short"
    doubted = {claim: _doubt(claim, is_short) for claim in relevant}
    shakiest = max(doubted, key=doubted.__getitem__)
    unsure = Sign("unsure", log1p(4 * doubted[shakiest]), Remark(shakiest.span, _TWO_WAYS))
    yield unsure
    # A misreading most often shows as a gap or a clash, so those answers get the harder look.
    if answer.status is not Status.EXACT:
        yield replace(unsure, name="unsure and open")
    yield Sign("unsure throughout", log1p(sum(doubted.values())))
    yield Sign("slips", log1p(2 * candidate.slips))
    yield Sign("bounded", answer.status is Status.BOUNDED)
    yield Sign("impossible", answer.status in (Status.CONTRADICTORY, Status.UNDEFINED))
    yield Sign("recalled", log1p(sum(use.is_recalled for each in relevant for use in each.uses)))
    yield Sign("overlooked", log1p(len({word for each in relevant for word in each.overlooked})))
    # A closed graph leaves each phrase a few places to go, however unlike the words are.
    if not any(claim.test is Test.CLOSED for claim in candidate.claims):
        has_rule = any(claim.kind >= Kind.CAUSES_ALL for claim in relevant)
        yield Sign("rules", has_rule and bool(model.mechanisms))
        yield Sign("gap", doubts.has_gap(model))
        yield Sign("joins by sense", log1p(_joined_by_sense(candidate, best)))
        yield Sign("odd", log1p(oddness(relevant if is_short else best.used, candidate.places) / 2))
        yield Sign("strained", max(candidate.strain + 4, 0) / 4)


def _of_sentences(candidate: Candidate, best: Assembled, answer: Answer) -> Iterator[Sign]:
    is_open = answer.status is not Status.EXACT
    idle = {claim.span for claim in best.used} - {claim.span for claim in best.relevant}
    for name, found in (
        ("words passed over", doubts.words_passed_over(candidate, best, is_open)),
        ("sentence passed over", doubts.sentences_passed_over(candidate, best)),
        ("another's words", doubts.words_of_another_variable(candidate, best)),
        ("silent sentence", doubts.silent_sentences(candidate, best)),
        ("numbers passed over", doubts.numbers_passed_over(best)),
        ("stray number", doubts.numbers_left_over(candidate, best, akin=False)),
        ("denial passed over", doubts.denials_passed_over(candidate, best)),
        ("denial beside a number", doubts.denials_beside_numbers(candidate, best)),
        ("idle question", doubts.idle_question(best)),
        ("number given back", doubts.number_given_back(best, answer)),
        ("says nothing", doubts.says_nothing(best, answer)),
        ("clash beside a gap", doubts.clash_beside_gap(best, answer)),
        ("ragged table", doubts.ragged_tables(best) if is_open else iter(())),
        ("unusable", iter(best.unusable)),
    ):
        if remark := next((each for each in found if each.span not in idle), None):
            yield Sign(name, 1, remark)


def _joined_by_sense(candidate: Candidate, best: Assembled) -> int:
    """How many phrases share no word with any other of their variable."""
    by_variable = defaultdict(list)
    for phrase in {use.phrase for claim in best.relevant for use in claim.variable_uses}:
        by_variable[candidate.places[phrase].variable].append(stems(phrase))
    return sum(
        sum(not one.isdisjoint(other) for other in group) == 1 < len(group)
        for group in by_variable.values()
        for one in group
    )


def _doubt(claim: Claim, is_short: bool) -> float:
    """Doubt about a link is mostly whether it "causes" or "affects", which the rivals weigh.

    A row that adds up and fits a large table has been checked by other means than the tagger.
    """
    is_checked = claim.run is not None and not is_short
    return 0.0 if claim.kind in _LINKS else claim.doubt * (_CHECKED if is_checked else 1)


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_text("utf-8"))
    return weights
