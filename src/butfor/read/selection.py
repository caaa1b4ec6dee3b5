"""Which claims bear on the question, and why each other sentence is set aside."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from butfor.model.events import Event
from butfor.model.reading import Remark, Span
from butfor.read.claims import PROBABILITY_KINDS, Claim
from butfor.read.draft import Unreadable
from butfor.read.labels import ASKING_KINDS, QUESTION_KINDS, Kind, Role, Test
from butfor.read.naming import Names

_WHY_SET_ASIDE = {
    Kind.BELIEF: "someone's belief, not a fact of the story",
    Kind.TENDENCY: "says what goes together, not what causes what",
    Kind.UNKNOWN: "says that a number is not known",
}
_WHY_UNUSABLE = {
    Kind.VAGUE: "it gives a chance in words, not as a number",
    Kind.RELATIVE: "it compares chances, and only plain probabilities are read",
    Kind.ELLIPTIC: "it leans on another sentence, and what it refers to was not found",
}
_MULTIPLE = re.compile(
    r"\b(?:twice|times) (?:as (?:likely|often|common)|the (?:rate|risk|chance))\b[^?]*$", re.I
)
_SILENT = (Kind.ASIDE, Kind.THRESHOLD, Kind.TOTAL, *_WHY_SET_ASIDE, *_WHY_UNUSABLE)


def find_question(claims: Sequence[Claim]) -> Claim:
    asked = [claim for claim in claims if claim.kind in QUESTION_KINDS]
    marked = [claim for claim in claims if claim.span.text.endswith("?")]
    if not asked and marked:
        raise Unreadable(marked[-1].span, "the question was not understood")
    if not asked:
        raise Unreadable(claims[-1].span, "the story asks no question")
    if [each.kind for each in asked] == [Kind.HOLDS, Kind.PROBABILITY] and not asked[1].mentioned:
        # "Would it have burst? Give the probability."
        return replace(asked[0], kind=Kind.PROBABILITY, test=asked[1].test)
    others = asked[1:] + [each for each in marked if each.mentioned and each.span != asked[0].span]
    if others or asked[0].kind is Kind.SEVERAL:
        reason = "the story asks more than one question; ask one at a time"
        raise Unreadable((others or asked)[0].span, reason)
    if asked[0].kind is Kind.OTHER_QUESTION:
        raise Unreadable(asked[0].span, "this is not a kind of question that the reader knows")
    return asked[0]


def bearing_on(question: Claim | None, claims: Sequence[Claim], names: Names) -> list[Claim]:
    """The claims that share a variable with the question, directly or through other claims."""
    claims = [claim for claim in claims if claim.kind not in _SILENT]
    claims = [
        claim for claim in claims if claim.uses or claim.kind not in (Kind.PLAIN, Kind.SUPPOSE)
    ]
    if question is None:
        return [claim for claim in claims if claim.kind not in QUESTION_KINDS]
    variables = {claim: set(names.variables(claim)) for claim in claims}
    asked = {name for claim in claims if claim.kind in ASKING_KINDS for name in variables[claim]}
    reached = _reached(asked, variables.values())
    connected = [
        claim
        for claim in claims
        if variables[claim] & reached
        or (not variables[claim] and claim.kind in (*ASKING_KINDS, *PROBABILITY_KINDS))
    ]
    return left_out(connected, _outsiders(connected, names))


def not_screened_off(
    asking: Sequence[Claim], stating: Sequence[Claim], names: Names
) -> list[Claim]:
    """Less the rows for cases other than the one seen, and the tables that it makes idle."""
    if any(use.role not in (Role.TARGET, Role.GIVEN) for claim in asking for use in claim.uses):
        return list(stating)
    seen = {each.variable: each for claim in asking for each in names.events(claim, Role.GIVEN)}
    unseen = {
        claim: {*names.variables(claim)} - seen.keys()
        for claim in stating
        if not any(_rules_out(seen, each) for each in names.events(claim, Role.GIVEN))
    }
    asked = {name for claim in asking for name in names.variables(claim, Role.TARGET)}
    reached = _reached(asked, unseen.values())
    return [claim for claim, variables in unseen.items() if variables & reached]


def _rules_out(seen: Mapping[str, Event], event: Event) -> bool:
    other = seen.get(event.variable, event)
    return other.relation == event.relation == "=" and other != event


def _reached(start: set[str], groups: Collection[set[str]]) -> set[str]:
    reached = set(start)
    while more := {name for each in groups if each & reached for name in each} - reached:
        reached |= more
    return reached


def _outsiders(claims: Sequence[Claim], names: Names) -> list[Claim]:
    """Numbers for a group named nowhere else, where their table is full without them."""
    mentions = Counter(name for claim in claims for name in names.variables(claim))
    rows = [
        (claim, names.variables(claim, Role.TARGET), frozenset(names.variables(claim, Role.GIVEN)))
        for claim in claims
        if claim.kind is Kind.EQUAL
    ]
    sizes = Counter((target, given) for _, target, given in rows)
    full = {target for (target, given), size in sizes.items() if size >= 2 ** len(given)}
    return [
        claim
        for claim, target, given in rows
        if target in full and any(mentions[name] == 1 for name in given)
    ]


def unusable(claims: Sequence[Claim]) -> list[Remark]:
    kinds = ((e.span, Kind.RELATIVE if _MULTIPLE.search(e.span.text) else e.kind) for e in claims)
    found = (Remark(span, _WHY_UNUSABLE[kind]) for span, kind in kinds if kind in _WHY_UNUSABLE)
    return list(dict.fromkeys(found))


def left_out(claims: Sequence[Claim], used: Sequence[Claim]) -> list[Claim]:
    kept = set(map(id, used))
    return [claim for claim in claims if id(claim) not in kept]


def set_aside(claims: Sequence[Claim], used: Sequence[Claim]) -> Iterator[Remark]:
    accounted = {claim.span for claim in used}
    spare: dict[Span, list[Claim]] = defaultdict(list)
    for claim in left_out(claims, used):
        spare[claim.span].append(claim)
    for span, left in spare.items():
        if span in accounted:
            for claim in left:
                if claim.written and claim.kind in PROBABILITY_KINDS:
                    yield Remark(span, f"its {claim.written} is unrelated to the question")
        elif reason := _why(left):
            yield Remark(span, reason)


def _why(claims: Sequence[Claim]) -> str | None:
    for claim in claims:
        if reason := (_WHY_SET_ASIDE | _WHY_UNUSABLE).get(claim.kind):
            return reason
    if any(c.test is Test.CLOSED or c.kind in (*QUESTION_KINDS, Kind.TOTAL) for c in claims):
        return None
    if any(claim.uses and claim.kind is not Kind.ASIDE for claim in claims):
        return "unrelated to the question"
    return "states no probability, link or observation"
