"""Finds the stories that are variants of one another, in sets that do not say so."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from butfor.evaluate.datasets.layout import digest

_ALIKE = 0.4
"""The cosine, over words weighted by their rarity, above which two stories are one family."""
_MOST_COMPARED = 5000
"""Stories. Comparing is quadratic, so in a larger set only equal stories are joined."""


def story_families(stories: Sequence[str]) -> list[str]:
    """A family's name for each story. Chains of likeness are followed."""
    distinct = sorted(set(stories))
    groups = _groups(distinct) if 1 < len(distinct) <= _MOST_COMPARED else range(len(distinct))
    first: dict[int, str] = {}
    names = {
        story: f"story-{digest(first.setdefault(group, story))}"
        for story, group in zip(distinct, groups, strict=True)
    }
    return [names[story] for story in stories]


def _groups(stories: Sequence[str]) -> list[int]:
    import numpy as np
    from scipy.sparse import csr_array  # type: ignore[import-untyped]
    from scipy.sparse.csgraph import connected_components  # type: ignore[import-untyped]

    words = [sorted(set(re.findall(r"\w+", story.casefold()))) for story in stories]
    counts = Counter(word for each in words for word in each)
    places = {word: place for place, word in enumerate(counts)}
    rows = np.repeat(np.arange(len(stories)), [len(each) for each in words])
    used = np.array([places[word] for each in words for word in each], dtype=int)
    weights = np.log(1 + len(stories) / np.array(list(counts.values())))[used]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    vectors = csr_array((weights, (rows, used)), shape=(len(stories), len(counts)))
    return list(connected_components(vectors @ vectors.T > _ALIKE, directed=False)[1])
