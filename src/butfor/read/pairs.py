"""Stage 3, first half: how likely each two phrases are to name one state, or two of one variable.

A small network judges all pairs of a story at once. Each pair hears from those that share a phrase
with it, so that "fertile" can find "soil quality" by the company that both keep.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from butfor.read.claims import Claim
from butfor.read.company import company
from butfor.read.embedding import Embedded, embed
from butfor.read.encoder import Encoder, softmax
from butfor.read.inputs import Floats
from butfor.read.phrases import Phrase
from butfor.read.resemblance import resemblances
from butfor.read.senses import senses, to_inputs
from butfor.read.weights import PAIRS_FILE, weights_folder

DIFFERENT, SAME, OTHER_STATE = range(3)
ROUNDS = 3

Weights = Mapping[str, Floats]


def describe(
    phrases: Sequence[Phrase],
    claims: Sequence[Claim],
    known: Mapping[Phrase, Embedded],
    sensers: Sequence[Weights],
) -> Floats:
    """Numbers for each pair."""
    embedded = [known[phrase] for phrase in phrases]
    odds = np.mean([senses(weights, to_inputs(embedded)) for weights in sensers], axis=0)
    meant = [np.tanh(odds / 2), odds.clip(-8, 8) / 4]
    return np.concatenate([resemblances(phrases, embedded), company(phrases, claims), *meant], -1)


def compare(phrases: Sequence[Phrase], claims: Sequence[Claim]) -> Floats:
    """For each pair, the chances of DIFFERENT, SAME and OTHER_STATE.

    A phrase is DIFFERENT from itself if it names no variable, and was a slip of the tagger's.
    """
    if not phrases:
        return np.zeros((0, 0, 3), np.float32)
    described = describe(phrases, claims, embed(phrases), _networks("senses"))
    return softmax(np.mean([judge(weights, described) for weights in _networks("judge")], axis=0))


def judge(weights: Weights, pairs: Floats) -> Floats:
    """The sums of `training/fit_pairs.py`."""
    linear = Encoder(weights).linear
    both = np.concatenate([pairs, pairs.swapaxes(0, 1)], -1)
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
def _networks(kind: str) -> list[Weights]:
    """Several of one kind, trained apart. Their average is less often sure and wrong."""
    with np.load(weights_folder() / PAIRS_FILE) as stored:
        stacked = {
            name.removeprefix(f"{kind}."): each.astype(np.float32)
            for name, each in stored.items()
            if name.startswith(kind)
        }
    return [dict(zip(stacked, each, strict=True)) for each in zip(*stacked.values(), strict=True)]
