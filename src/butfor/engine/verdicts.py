"""Deciding a comparison over a whole range."""

from __future__ import annotations

from butfor.model.answer import Verdict
from butfor.model.events import Relation
from butfor.model.query import Comparison, Quantity

_SIGNS: dict[Relation, set[int]] = {
    "<": {-1},
    "<=": {-1, 0},
    "=": {0},
    "!=": {-1, 1},
    ">=": {0, 1},
    ">": {1},
}


def threshold(query: Comparison) -> float:
    """What the measured quantity is compared with: a number, or 0 for a difference."""
    return query.right if isinstance(query.right, float | int) else 0.0


def decide(
    query: Quantity | Comparison, low: float, high: float, noise: float | None = None
) -> Verdict | None:
    """Yes or no, if the query is a comparison that comes out so from `low` to `high`.

    Within `noise` of the threshold is a tie. By default that is round-off in the threshold itself.
    """
    if not isinstance(query, Comparison):
        return None
    mark = threshold(query)
    noise = 1e-12 * abs(mark) if noise is None else noise
    first, last = ((end > mark + noise) - (end < mark - noise) for end in (low, high))
    outcomes = {sign in _SIGNS[query.relation] for sign in range(first, last + 1)}
    if len(outcomes) != 1:
        return None
    return "yes" if outcomes.pop() else "no"
