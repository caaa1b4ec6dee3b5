"""The steps of a derivation that went over paths."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

from butfor.engine.continuous.paths import Leaf
from butfor.engine.continuous.region import Measure
from butfor.engine.continuous.terms import Term
from butfor.engine.continuous.weighing import totals
from butfor.engine.wording import number
from butfor.model.notation import write_event, write_query, write_setting

_MOST_CASES = 12
_MOST_NUMBERS = 3


def write_terms(terms: Sequence[Term]) -> str:
    written = []
    for term in terms:
        size = number(abs(term.coefficient))
        if term.events or term.mean_of:
            size = ("" if size == "1" else f"{size}*") + write_query(term.query)
        written.append(f"{'-' if term.coefficient < 0 else '+'} {size}")
    return " ".join(written).removeprefix("+ ")


def cases(factors: Mapping[Leaf, float], measures: Mapping[Leaf, Measure]) -> Iterator[str]:
    """For each setting of the discrete variables: its Gaussians, its weight and its result."""
    groups: dict[str, dict[Leaf, float]] = {}
    for leaf, factor in factors.items():
        facts = ", ".join(map(write_event, dict.fromkeys(leaf.facts)))
        groups.setdefault(facts, {})[leaf] = factor
    sums = {
        facts: [float(each.mean()) for each in totals(group, measures)]
        for facts, group in groups.items()
    }
    whole = sum(mass for _, mass in sums.values())
    ranked = sorted((facts for facts in sums if sums[facts][1]), key=lambda facts: -sums[facts][1])
    for facts in ranked[:_MOST_CASES]:
        moment, mass = sums[facts]
        parts = _gaussians(list(groups[facts]))
        if len(ranked) > 1:
            parts.append(f"weight {number(mass / whole)}, result {number(moment / mass)}")
        if parts:
            yield f"{f'With {facts}' if facts else 'Before any evidence'}: {'; '.join(parts)}."
    if len(ranked) > _MOST_CASES:
        yield f"There are {len(ranked) - _MOST_CASES:,} lighter cases."


def _gaussians(leaves: Sequence[Leaf]) -> list[str]:
    """The distributions, before any evidence on them, that all these leaves agree on."""
    written = []
    for natural, value in leaves[0].numbers.items():
        if all(leaf.numbers.get(natural) == value for leaf in leaves):
            mean, deviation = value.constant, math.hypot(*value.loadings.values())
            law = f"normal({number(mean)}, {number(deviation)})" if deviation else number(mean)
            written.append(f"{write_setting(natural).removesuffix('[]')} is {law}")
    return written[-_MOST_NUMBERS:]
