"""Further readings of a number, on the pattern of the one before it. Shape decides among them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from butfor.read.claims import Choices, Claim, Use
from butfor.read.labels import Kind, Role
from butfor.read.phrases import DENIALS, Phrase, stems
from butfor.read.sentences import split_words

_SAME_TARGET, _OTHER_CASE, _SAME_CASE = 2.5, 1.5, 3.5
_OVERLOOKED = 1.5
_NOT_JOINT = (1.5, 3.5)
"""For the first of two targets to be the condition, and for the second."""
_CONTRAST = re.compile(r"\b(?:others?|otherwise|rest|remain\w+|else\w*)\b", re.I)


def add_parallels(anchors: Sequence[Choices]) -> list[Choices]:
    widened = []
    stated = (each for each, *_ in anchors if each.kind is Kind.EQUAL)
    known = {stems(use.phrase): use.phrase for claim in stated for use in claim.uses}
    last: Claim | None = None
    earlier: Claim | None = None
    for choices in anchors:
        claim = choices[0]
        if claim.kind is Kind.EQUAL:
            earlier = earlier if last and last.span == claim.span else last
            more = [
                *_with_one_target(claim),
                *_with_target(claim, last),
                *_with_condition(claim, earlier),
            ]
            more += _with_overlooked(claim, known)
            cheapest = {each.uses: each for each in sorted(more, key=lambda each: -each.cost)}
            costs = {(frozenset(c.uses), c.kind): c.cost for c in choices}
            choices += tuple(
                each
                for each in cheapest.values()
                if each.cost < costs.get((frozenset(each.uses), each.kind), each.cost + 1)
            )
            last = claim
        widened.append(choices)
    return widened


def _with_overlooked(claim: Claim, known: Mapping[frozenset[str], Phrase]) -> Iterator[Claim]:
    """In "of members, 70% vote", a variable of other sentences may pass for the thing counted."""
    words = [word.text for word in split_words(claim.span.text)]
    unmarked = stems(tuple(words)) - claim.mentioned
    for roots, phrase in known.items() if claim.run is None else ():
        if roots <= unmarked and not any(use.phrase == phrase for use in claim.uses):
            at = next((at for at, word in enumerate(words) if stems((word,)) & roots), 0)
            is_denied = bool(DENIALS.search(" ".join(words[max(at - 3, 0) : at])))
            found = Use(phrase, Role.GIVEN, is_denied)
            yield _costing(claim, _OVERLOOKED, uses=(*claim.uses, found))


def _with_one_target(claim: Claim) -> Iterator[Claim]:
    """Of two targets with no "and" between them, one may be a condition."""
    targets = claim.playing(Role.TARGET)
    if len(targets) == 2 and claim.run is None and not any(map(_is_and, claim.joints)):
        for cost, target in zip(_NOT_JOINT, targets, strict=True):
            uses = (replace(use, role=Role.GIVEN) if use is target else use for use in claim.uses)
            yield _costing(claim, cost, uses=tuple(uses))


def _is_and(between: Sequence[str]) -> bool:
    return "and" in between and "," not in between


def _with_target(claim: Claim, last: Claim | None) -> Iterator[Claim]:
    """In a list, what was taken for a number's targets may be its conditions."""
    if last is None or last.span != claim.span or not last.playing(Role.GIVEN):
        return
    targets = last.playing(Role.TARGET)
    own = [use for use in claim.uses if use.phrase not in {each.phrase for each in targets}]
    if not claim.playing(Role.TARGET) or any(use.role is Role.TARGET for use in own):
        conditions = (use if use.role is Role.DO else replace(use, role=Role.GIVEN) for use in own)
        uses = (*targets, *conditions)
        yield _costing(claim, _SAME_TARGET * bool(claim.playing(Role.TARGET)) or 0.01, uses=uses)


def _with_condition(claim: Claim, earlier: Claim | None) -> Iterator[Claim]:
    """A condition of the sentence before may still hold, or be what "the others" lack."""
    if earlier is None:
        return
    named = {each for use in claim.uses for each in stems(use.phrase)}
    is_contrast = bool(_CONTRAST.search(claim.span.text))
    for use in earlier.playing(Role.GIVEN) or earlier.playing(Role.TARGET):
        if named.isdisjoint(stems(use.phrase)):
            kept = replace(use, role=Role.GIVEN, is_recalled=True)
            yield _costing(claim, _SAME_CASE, uses=(*claim.uses, kept))
            if is_contrast:
                denied = replace(kept, negated=not use.negated)
                yield _costing(claim, _OTHER_CASE, uses=(*claim.uses, denied))


def _costing(claim: Claim, cost: float, uses: tuple[Use, ...]) -> Claim:
    return replace(claim, uses=uses, cost=claim.cost + cost, doubt=claim.doubt + cost)
