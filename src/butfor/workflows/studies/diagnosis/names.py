"""Which true variable each of an llm's names stands for.

Names are matched one to one, by the surest means first. Edges play no part, or a wrong graph could
be renamed into a right one. The exception is a hidden cause, which is known only by its effects.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from snowballstemmer import stemmer  # type: ignore[import-untyped]

from butfor.methods.graphing.sketch import Sketch, Variable
from butfor.workflows.studies.diagnosis.truth import Truth

SHARED_WORDS = 0.6
"""The least Dice coefficient of two wordings' stems."""
SAME_MEANING = 0.55
"""The least cosine of two wordings' vectors."""

_DENIALS = frozenset(("no", "not", "non", "never", "without", "lack", "lacks", "free"))
_EMPTY_WORDS = _DENIALS | frozenset(
    re.split(
        " ",
        "a an the of to in on at by for with from or and is are be been was has have does do get "
        "gets it its their s that this who which whether if true false yes",
    )
)


@dataclass(frozen=True)
class Naming:
    true: Mapping[str, str]
    """For each name that was matched, the true variable or the bystander."""
    same_sense: frozenset[str]
    """The names that surely are true when their variable is, and are not its opposite."""


def match_names(sketch: Sketch, truth: Truth) -> Naming:
    scene = truth.domain.scene if truth.domain else None
    unit = frozenset(_words(f"{scene.one} {scene.many}") if scene else ())
    gold = {name: truth.wordings(name) for name in (*truth.nodes, *truth.bystanders)}
    found = {each.name: _wordings(each) for each in sketch.variables if not _is_unnamed(each)}

    def left(names: Mapping[str, list[str]], taken: Iterable[str]) -> dict[str, list[str]]:
        done = set(taken)
        return {n: [_gist(t, unit) for t in texts] for n, texts in names.items() if n not in done}

    plain = {tuple(_words(name)): name for name in found}
    true = {plain[key]: name for name in gold if (key := tuple(_words(name))) in plain}
    true |= _by_words(left(found, true), left(gold, true.values()))
    same_sense = frozenset(n for n, t in true.items() if _denies(found[n]) == _denies(gold[t]))
    true |= _by_meaning(left(found, true), left(gold, true.values()))
    true |= _by_effects(sketch, truth, true)
    return Naming(true, same_sense)


def _wordings(variable: Variable) -> list[str]:
    return [variable.name, *filter(None, [variable.meaning])]


def _is_unnamed(variable: Variable) -> bool:
    """As `Sketch.of_model` writes a `<->`."""
    return variable.latent and variable.name.startswith("common_cause_of_")


def _by_words(found: Mapping[str, list[str]], gold: Mapping[str, list[str]]) -> dict[str, str]:
    def likeness(ours: Sequence[str], theirs: Sequence[str]) -> list[float]:
        pairs = product(map(_stems, ours), map(_stems, theirs))
        return [2 * len(a & b) / max(1, len(a) + len(b)) for a, b in pairs]

    table = [[likeness(ours, theirs) for theirs in gold.values()] for ours in found.values()]
    return _assigned(found, gold, table, SHARED_WORDS)


def _by_meaning(found: Mapping[str, list[str]], gold: Mapping[str, list[str]]) -> dict[str, str]:
    if not found or not gold:
        return {}
    from butfor.methods.retrieval.embedding import embed

    ours, theirs = ([embed(texts) for texts in side.values()] for side in (found, gold))
    table = [[(one @ other.T).ravel().tolist() for other in theirs] for one in ours]
    return _assigned(found, gold, table, SAME_MEANING)


def _assigned(
    found: Iterable[str], gold: Iterable[str], table: list[list[list[float]]], least: float
) -> dict[str, str]:
    """The pairing with the greatest total. A pair is as alike as its two closest wordings."""
    from scipy.optimize import linear_sum_assignment  # type: ignore[import-untyped]

    ours, theirs = list(found), list(gold)
    if not ours or not theirs:
        return {}
    # The other wordings break ties.
    scores = np.array(
        [[(max(c) + np.mean(c) / 10) * (max(c) >= least) for c in row] for row in table]
    )
    pairs = zip(*linear_sum_assignment(scores, maximize=True), strict=True)
    return {ours[row]: theirs[column] for row, column in pairs if scores[row, column]}


def _by_effects(sketch: Sketch, truth: Truth, true: Mapping[str, str]) -> dict[str, str]:
    hidden = {
        frozenset(effect for cause, effect in truth.edges if cause == name): name
        for name in sorted(truth.model.latent.difference(true.values()))
    }

    def pairs() -> Iterator[tuple[str, str]]:
        for name in (v.name for v in sketch.variables if v.latent and v.name not in true):
            effects = (true.get(effect, "") for cause, effect in sketch.edges if cause == name)
            if twin := hidden.pop(frozenset(truth.nodes.get(e, "") for e in effects), None):
                yield name, twin

    return dict(pairs())


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _gist(text: str, unit: frozenset[str]) -> str:
    """Without the words that any variable of the story might have, such as "patient"."""
    words = _words(text)
    return " ".join([word for word in words if word not in _EMPTY_WORDS | unit] or words)


@lru_cache(maxsize=4096)
def _stems(gist: str) -> frozenset[str]:
    return frozenset(stemmer("english").stemWords(gist.split()))


def _denies(wordings: Sequence[str]) -> bool:
    return not _DENIALS.isdisjoint(_words(" ".join(wordings)))
