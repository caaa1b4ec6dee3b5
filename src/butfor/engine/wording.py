"""Small pieces of the text in answers."""

from __future__ import annotations

from collections.abc import Sequence

MOST_LISTED = 6


def number(value: float) -> str:
    return f"{value + 0.0:.6g}"


def names(words: Sequence[str]) -> str:
    """`a, b and c`, cut short if there are many."""
    shown = list(words)
    if len(shown) > MOST_LISTED:
        shown[MOST_LISTED - 1 :] = [f"{len(shown) - MOST_LISTED + 1} more"]
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} and {shown[-1]}"


def lines(texts: Sequence[str], count: int = 0) -> str:
    """`a; b; c`, cut short if there are many. `count` says how many, if `texts` is already cut."""
    more = (count or len(texts)) - MOST_LISTED
    return "; ".join(texts[:MOST_LISTED]) + (f"; and {more} more" if more > 0 else "")
