"""Marks a setting against an annotated one: CE, OE, and the accuracy of each factor."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

from butfor.methods.base import Scalar
from butfor.methods.judging.setting import FACTORS, Setting
from butfor.methods.retrieval.embedding import embed

SAME_MEANING = 0.55
"""The least cosine at which two descriptions are taken for one event."""


def mark(found: Setting, gold: Setting) -> dict[str, Scalar]:
    """Shares of the gold's events. A factor is marked on the events that were found."""
    descriptions = ([event.description for event in each.events] for each in (found, gold))
    pairs = [(found.events[ours], gold.events[theirs]) for ours, theirs in match(*descriptions)]
    marks: dict[str, Scalar] = {
        "ce": len(pairs) / len(gold.events) if gold.events else None,
        "oe": len(match([found.outcome], [gold.outcome])) if gold.outcome else None,
    }
    for name in ("focal", *FACTORS):
        values = [(getattr(ours, name), getattr(theirs, name)) for ours, theirs in pairs]
        agreements = [ours == theirs for ours, theirs in values if None not in (ours, theirs)]
        marks[f"{name}_accuracy"] = fmean(agreements) if agreements else None
    return marks


def match(found: Sequence[str], gold: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of places, one to one, whose texts mean the same."""
    from scipy.optimize import linear_sum_assignment  # type: ignore[import-untyped]

    if not found or not gold:
        return []
    cosines = embed(found) @ embed(gold).T
    cosines[cosines < SAME_MEANING] = 0
    pairs = zip(*linear_sum_assignment(cosines, maximize=True), strict=True)
    return [(int(ours), int(theirs)) for ours, theirs in pairs if cosines[ours, theirs]]
