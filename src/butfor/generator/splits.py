"""Deals items to train, validation and test sets that share no family, domain or graph."""

from __future__ import annotations

from bisect import bisect
from itertools import accumulate
from math import isfinite

from butfor.errors import InputError
from butfor.generator.chance import stream
from butfor.generator.options import Recipe
from butfor.model.item import Item
from butfor.model.suggestions import quote

_NAMES = {2: ("train", "test"), 3: ("train", "validation", "test")}
_GOLDEN = (5**0.5 - 1) / 2


class Splitter:
    def __init__(self, recipe: Recipe, shares: str, apart: str = "family") -> None:
        try:
            weights = [float(part) for part in shares.replace("/", ",").split(",")]
        except ValueError:
            weights = []
        if len(weights) not in _NAMES or not isfinite(sum(weights)) or min(weights) <= 0:
            raise InputError(
                f"a split is two or three positive shares, such as 80,10,10, not {quote(shares)}"
            )
        self.recipe, self.apart, self.names = recipe, apart, _NAMES[len(weights)]
        self.shares = [weight / sum(weights) for weight in weights]
        self.cuts = list(accumulate(self.shares))[:-1]
        self.domains = self._deal_domains() if apart == "domain" else {}

    def __call__(self, item: Item) -> str:
        if self.apart == "domain":
            return self.domains.get(item.domain, self.names[0])
        if self.apart == "graph":
            place = stream(self.recipe.seed, "split", item.graph).random()
        else:
            # Steps of the golden ratio fill the shares evenly, and keep step with no task or size.
            # A yes and its no stay together, so that each set is balanced.
            place = item.index // self.recipe.family_size // 2 * _GOLDEN % 1
        return self.names[bisect(self.cuts, place)]

    def _deal_domains(self) -> dict[str, str]:
        recipe = self.recipe
        domains = [domain.name for domain in recipe.domains]
        if recipe.model or recipe.groundings == ("nonsense",) or len(domains) < len(self.names):
            raise InputError(f"{len(self.names)} sets that share no domain need as many domains")
        stream(recipe.seed, "split").shuffle(domains)
        sets = list(self.names)
        while len(sets) < len(domains):
            owed = {
                name: share * len(domains) - sets.count(name)
                for name, share in zip(self.names, self.shares, strict=True)
            }
            sets.append(max(owed, key=owed.__getitem__))
        return dict(zip(domains, sets, strict=True))
