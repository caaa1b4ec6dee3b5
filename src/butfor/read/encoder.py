"""The encoder's forward pass in numpy, so that reading needs no torch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise, starmap

import numpy as np

from butfor.read.base import HEADS, LAYERS
from butfor.read.inputs import Floats, Integers, Pieces

FOCUS_WIDTH, FOCUS_LAYERS, FOCUS_HEADS = 128, 3, 4
NORM_EPSILON = 1e-12


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    result: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return result


class Encoder:
    """BERT layers over named weights, with the focus layers and heads of the tagger if present."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = weights

    def linear(self, name: str, states: Floats) -> Floats:
        flat = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T
        return (flat + self._weights[f"{name}.bias"]).reshape(*states.shape[:-1], -1)

    def encode(self, ids: Integers) -> Floats:
        """States for a batch of sequences of one length."""
        return self._encode(ids, np.arange(ids.shape[1]), None, ())

    def encode_each(self, sentences: Sequence[Pieces]) -> list[Floats]:
        """States for the pieces of each, in one pass: fetching the weights is what is slow."""
        if not sentences:
            return []
        ids = np.concatenate([each.ids for each in sentences])
        positions = np.concatenate([np.arange(len(each.ids)) for each in sentences])
        marks = np.concatenate([each.is_number for each in sentences])
        breaks = np.flatnonzero(positions == 0)[1:].tolist()
        return np.split(self._encode(ids[None], positions, marks, breaks)[0], breaks)

    def _encode(
        self, ids: Integers, positions: Integers, marks: Integers | None, breaks: Sequence[int]
    ) -> Floats:
        weights = self._weights
        states: Floats = weights["pieces.weight"][ids] + weights["positions.weight"][positions]
        states = self._norm("input_norm", states)
        if marks is not None and "number_mark.weight" in weights:
            states = states + weights["number_mark.weight"][marks]
        for layer in range(LAYERS):
            states = self._layer(f"layers.{layer}", states, HEADS, breaks)
        return states

    def recall(self, mentions: Floats, cues: Integers) -> Floats:
        """Mentions of earlier sentences, ready for the focus layers."""
        described: Floats = self._weights["cues.weight"][cues].sum(axis=1)
        return described + self.linear("recalled_in", mentions) if len(cues) else described

    def refocus(
        self,
        words: Floats,
        echoes: Integers,
        recalled: Floats,
        pieces: Pieces,
        anchors: Sequence[int],
    ) -> Floats:
        """A state for each word and then each recalled mention, as seen from each anchor.

        Between layers a number sees what its neighbours make of each word, since they run parallel.
        """
        offsets = np.stack([pieces.offsets(anchor, len(recalled)) for anchor in anchors])
        states: Floats = self._weights["offsets.weight"][offsets].sum(axis=2)
        own = self.linear("word_in", words) + self._weights["echoes.weight"][echoes]
        states += np.concatenate([own, recalled])
        states += self.linear("anchor_in", words[list(anchors)])[:, None]
        before, after = pieces.neighbours(anchors).T
        for layer in range(FOCUS_LAYERS):
            if layer:
                padded = np.concatenate([states, np.zeros_like(states[:1])])
                beside = np.concatenate([padded[before], padded[after]], -1)
                states = states + self.linear(f"beside.{layer - 1}", beside)
            states = self._layer(f"focus.{layer}", states, FOCUS_HEADS)
        return states

    def _norm(self, name: str, states: Floats) -> Floats:
        centred = states - states.mean(axis=-1, keepdims=True)
        centred /= np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + NORM_EPSILON)
        result: Floats = centred * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return result

    def _layer(self, name: str, states: Floats, heads: int, breaks: Sequence[int] = ()) -> Floats:
        """Attention does not cross `breaks`."""
        batch, length, width = states.shape
        query, key, value = (
            self.linear(f"{name}.{part}", states).reshape(batch, length, heads, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        query *= np.float32((width // heads) ** -0.5)
        for run in starmap(slice, pairwise((0, *breaks, length))):
            attention = softmax(query[:, :, run] @ key[:, :, run].swapaxes(2, 3))
            value[:, :, run] = attention @ value[:, :, run]
        seen = value.swapaxes(1, 2).reshape(states.shape)
        states = self._norm(f"{name}.mix_norm", states + self.linear(f"{name}.mix", seen))
        wide = self.linear(f"{name}.widen", states)
        # numpy has no erf, so this is the usual approximation of GELU.
        wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))
        return self._norm(f"{name}.narrow_norm", states + self.linear(f"{name}.narrow", wide))
