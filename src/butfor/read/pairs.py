"""Stage 3, first half: how likely each two phrases are to name one state, or two of one variable.

A small network judges all pairs of a story at once. Each pair hears from those that share a phrase
with it, so that "fertile" can find "soil quality" by the company that both keep.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from butfor.read.claims import Claim
from butfor.read.company import company
from butfor.read.embedding import Embedded, embed
from butfor.read.encoder import Encoder, softmax
from butfor.read.inputs import Floats
from butfor.read.phrases import Likeness, Phrase, likeness
from butfor.read.resemblance import resemblances
from butfor.read.weights import PAIRS_FILE, weights_folder

DIFFERENT, SAME, OTHER_STATE = range(3)
ROUNDS = 3


def describe(
    phrases: Sequence[Phrase], claims: Sequence[Claim], known: Mapping[Phrase, Embedded]
) -> tuple[Floats, Floats]:
    """Numbers for each pair, and a vector for each phrase."""
    embedded = [known[phrase] for phrase in phrases]
    one_way = np.concatenate([resemblances(phrases, embedded), company(phrases, claims)], -1)
    return one_way, np.stack([each.whole for each in embedded])


def compare(phrases: Sequence[Phrase], claims: Sequence[Claim]) -> Floats:
    """For each pair, the chances of DIFFERENT, SAME and OTHER_STATE."""
    if not phrases:
        return np.zeros((0, 0, 3), np.float32)
    described = describe(phrases, claims, embed(phrases))
    return softmax(np.mean([judge(weights, *described) for weights in _judges()], axis=0))


def kinship(phrases: Sequence[Phrase]) -> Floats:
    """1 for phrases with related words, and for the rest the cosine of their embeddings."""
    known = embed(phrases)
    found = np.ones((len(phrases), len(phrases)), np.float32)
    for (row, one), (column, other) in combinations(enumerate(map(known.__getitem__, phrases)), 2):
        if all(likeness(a, b) is Likeness.UNRELATED for a in one.words for b in other.words):
            found[row, column] = found[column, row] = one.whole @ other.whole
    return found


def judge(weights: Mapping[str, Floats], pairs: Floats, vectors: Floats) -> Floats:
    """The sums of `training/fit_pairs.py`."""
    linear = Encoder(weights).linear
    meanings = np.tanh(linear("meaning", vectors))
    both = np.concatenate([pairs, pairs.swapaxes(0, 1), meanings[:, None] * meanings], -1)
    states = linear("described", np.maximum(linear("describe", both), 0))
    for step in range(ROUNDS):
        gates = 0.5 + 0.5 * np.tanh(linear(f"rounds.{step}.gates", states) / 2)
        leaving, arriving, rivals = np.split(gates, 3, axis=-1)
        paths = np.stack([(row[:, None] * arriving).max(axis=0) for row in leaving])
        best = (np.broadcast_to(rivals.max(axis, keepdims=True), rivals.shape) for axis in (0, 1))
        heard = np.concatenate([states, states.swapaxes(0, 1), paths, *best], -1)
        wide = np.maximum(linear(f"rounds.{step}.widen", heard), 0)
        states = states + linear(f"rounds.{step}.narrow", wide)
    scores = linear("verdict", states)
    return (scores + scores.swapaxes(0, 1)) / 2


@cache
def _judges() -> list[dict[str, Floats]]:
    """Networks trained from different seeds. Their average is less often sure and wrong."""
    with np.load(weights_folder() / PAIRS_FILE) as stored:
        stacked = {name: each.astype(np.float32) for name, each in stored.items()}
    count = len(stacked["verdict.bias"])
    return [{name: each[at] for name, each in stacked.items()} for at in range(count)]
