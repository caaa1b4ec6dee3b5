"""Splitting things into groups that share nothing."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def linked_groups(
    items: Sequence[Item], keys: Callable[[Item], Iterable[Hashable]]
) -> list[list[Item]]:
    """Groups of items joined, directly or through others, by a common key. Order is kept."""
    if len(items) == 1:
        return [list(items)]
    leaders = list(range(len(items)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = index = leaders[leaders[index]]
        return index

    first_holder: dict[Hashable, int] = {}
    for index, item in enumerate(items):
        for key in keys(item):
            other = first_holder.setdefault(key, index)
            if other != index:
                leaders[leader(index)] = leader(other)
    groups: dict[int, list[Item]] = {}
    for index, item in enumerate(items):
        groups.setdefault(leader(index), []).append(item)
    return list(groups.values())
