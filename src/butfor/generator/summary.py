"""An item as a row to write, and counts of what a set holds, kept as it is written."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from sys import intern
from typing import NamedTuple

from butfor.generator.splits import Splitter
from butfor.model.answer import Status
from butfor.model.item import Item

_MOST_SIZES_LISTED = 10
_TITLES = ("tasks", "forms", "domains", "noise", "answers", "redraws")


class Row(NamedTuple):
    """All that the one process that writes needs of an item."""

    set: str
    line: bytes
    place: int
    """The item's index."""
    family: str
    tallies: tuple[str, ...]
    """What it counts towards, each a title and a name."""


def row_of(split: Splitter | None, item: Item, text: str | None = None) -> Row:
    name = split(item) if split else ""
    tallies = (
        f"sets {name}",
        f"nodes {item.nodes}",
        f"tasks {item.task}",
        f"forms {item.form}",
        f"domains {item.domain}",
        *([f"noise {noise.type}" for noise in item.noise] or ["noise none"]),
        f"answers {_kind_of_answer(item)}",
        *(f"redraws {reason}" for reason in Counter(item.redraws).elements()),
        *["changed"] * (_answer(item, clean=True) != _answer(item)),
    )
    line = f"{text or item.to_json()}\n".encode()
    return Row(name, line, item.index, item.family, tuple(map(intern, tallies)))


@dataclass
class Summary:
    """Its fields are JSON values."""

    items: int = 0
    families: int = 0
    last_family: str = ""
    next_index: int = 0
    tallies: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.tallies = Counter(self.tallies)

    def add(self, row: Row) -> None:
        self.items += 1
        self.families += row.family != self.last_family
        self.last_family, self.next_index = row.family, row.place + 1
        self.tallies.update(row.tallies)

    def counts(self, title: str) -> Counter[str]:
        parts = ((key.partition(" "), count) for key, count in sorted(self.tallies.items()))
        return Counter({name: count for (own, _, name), count in parts if own == title})

    def __str__(self) -> str:
        lines = [f"{self.items:,} items in {self.families:,} families"]
        if not self.items:
            return lines[0]
        sizes = sorted((int(size), count) for size, count in self.counts("nodes").items())
        if len(sizes) > _MOST_SIZES_LISTED:
            lines.append(f"  nodes    {sizes[0][0]} to {sizes[-1][0]}")
        else:
            lines.append("  nodes    " + ", ".join(f"{size}: {count:,}" for size, count in sizes))
        for title in _TITLES:
            listed = ", ".join(f"{name} {count:,}" for name, count in self.counts(title).items())
            lines.append(f"  {title:8} {listed or 'none'}")
        if changed := self.tallies["changed"]:
            lines.append(f"  Noise changed the answer of {changed:,}.")
        return "\n".join(lines)


def _answer(item: Item, clean: bool = False) -> object:
    gold = item.clean.answer if clean else item.answer
    if item.form == "number" and gold.low is not None and gold.high is not None:
        return round(gold.low, 6), round(gold.high, 6)
    return gold.verdict, gold.choice, gold.status == Status.CONTRADICTORY


def _kind_of_answer(item: Item) -> str:
    gold = item.answer
    if gold.status == Status.CONTRADICTORY:
        return "contradictory"
    if item.form == "number":
        return "range" if gold.value is None else "number"
    return gold.verdict or ("option" if gold.choice else "undetermined")
