"""Counts of what a set holds, kept as it is written."""

from __future__ import annotations

from collections import Counter, defaultdict

from butfor.model.answer import Status
from butfor.model.item import Item

_MOST_SIZES_LISTED = 10


class Summary:
    def __init__(self) -> None:
        self.items = self.families = self.changed = 0
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._sizes: Counter[int] = Counter()
        self._family = ""

    def add(self, item: Item) -> None:
        self.items += 1
        self.families += item.family != self._family
        self._family = item.family
        self.changed += _answer(item, clean=True) != _answer(item)
        self._sizes[item.nodes] += 1
        counts = self.counts
        counts["tasks"][item.task] += 1
        counts["forms"][item.form] += 1
        counts["domains"][item.domain] += 1
        counts["noise"].update([noise.type for noise in item.noise] or ["none"])
        counts["answers"][_kind_of_answer(item)] += 1
        counts["redraws"].update(item.redraws)

    def __str__(self) -> str:
        lines = [f"{self.items:,} items in {self.families:,} families"]
        if not self.items:
            return lines[0]
        sizes = sorted(self._sizes)
        if len(sizes) > _MOST_SIZES_LISTED:
            lines.append(f"  nodes    {sizes[0]} to {sizes[-1]}")
        else:
            lines.append("  nodes    " + ", ".join(f"{n}: {self._sizes[n]:,}" for n in sizes))
        for title, counts in self.counts.items():
            listed = ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items()))
            lines.append(f"  {title:8} {listed or 'none'}")
        if self.changed:
            lines.append(f"  Noise changed the answer of {self.changed:,}.")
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
