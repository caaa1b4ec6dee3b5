"""Deciding a comparison over a whole range."""

from __future__ import annotations

from butfor.model.answer import Verdict
from butfor.model.events import Relation

_SIGNS: dict[Relation, set[int]] = {
    "<": {-1},
    "<=": {-1, 0},
    "=": {0},
    "!=": {-1, 1},
    ">=": {0, 1},
    ">": {1},
}


def verdict(
    low: float, high: float, relation: Relation, threshold: float, noise: float
) -> Verdict | None:
    """Yes or no if that holds from `low` to `high`. Within `noise` of the threshold is a tie."""
    first, last = ((end > threshold + noise) - (end < threshold - noise) for end in (low, high))
    outcomes = {sign in _SIGNS[relation] for sign in range(first, last + 1)}
    if len(outcomes) != 1:
        return None
    return "yes" if outcomes.pop() else "no"
