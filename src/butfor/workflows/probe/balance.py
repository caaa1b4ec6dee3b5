"""Chooses and orders options so that their length, words and place do not tell the answer."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from random import Random

from butfor.audit.shortcuts.terms import content_words
from butfor.workflows.probe.drafts import OPTIONS, Draft, Task

_MOST_CANDIDATES = 10


def choose_distractors(draft: Draft) -> Draft:
    """Keep the wrong options among which the right ones rank as if they had been drawn by lot.

    Always hiding the right option in the middle would be a shortcut of its own.
    """
    chance, known, right = Random(draft.id), content_words(draft.context), len(draft.right)
    candidates = draft.wrong[:_MOST_CANDIDATES]
    aims = []
    for measure in (len, lambda option: len(known & content_words(option))):
        lots = chance.sample(range(OPTIONS), OPTIONS)
        sizes = {option: measure(option) for option in (*draft.right, *candidates)}
        aims.append((sizes, _wins(lots[:right], lots[right:])))

    def miss(wrong: tuple[str, ...]) -> float:
        return sum(
            (_wins([sizes[o] for o in draft.right], [sizes[o] for o in wrong]) - aim) ** 2
            for sizes, aim in aims
        )

    return replace(draft, wrong=min(combinations(candidates, OPTIONS - right), key=miss))


def _wins(right: Sequence[int], wrong: Sequence[int]) -> float:
    return sum((one > other) + (one == other) / 2 for one in right for other in wrong)


def arrange(drafts: Sequence[Draft]) -> list[tuple[str, ...]]:
    """Each draft's options. Within a task, each place is right as often as any, to within one."""
    in_task: dict[Task, Counter[int]] = defaultdict(Counter)
    in_all: Counter[int] = Counter()
    arranged = {}
    # Dealt in the order of the ids, which are hashes, so that the file shows no cycle.
    for draft in sorted(drafts, key=lambda each: each.id):
        used = in_task[draft.order.task]
        places = Random(f"places {draft.id}").sample(range(OPTIONS), OPTIONS)
        places.sort(key=lambda place: (used[place], in_all[place]))
        for counter in (used, in_all):
            counter.update(places[: len(draft.right)])
        options = sorted(draft.shuffled("set"), key=draft.wrong.__contains__)
        arranged[draft.id] = tuple(text for _, text in sorted(zip(places, options, strict=True)))
    return [arranged[draft.id] for draft in drafts]
