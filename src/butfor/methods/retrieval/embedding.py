"""Sentence vectors from the reader's encoder, as it was before we tuned it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from butfor.read.base import WIDTH, load_base
from butfor.read.encoder import Encoder
from butfor.read.inputs import Floats

MOST_PIECES = 128
"""The length on which the encoder was trained. The rest of a text is not seen."""
_PIECES_A_BATCH = 1024


def embed(texts: Sequence[str]) -> Floats:
    """A unit vector for each text: the mean of its word pieces' states."""
    base = load_base()
    encoder = Encoder(base.weights)
    by_length: dict[int, dict[int, list[int]]] = defaultdict(dict)
    for place, text in enumerate(texts):
        *pieces, end = base.tokenizer.encode(text.encode(errors="replace").decode()).ids
        ids = [*pieces[: MOST_PIECES - 1], end]
        by_length[len(ids)][place] = ids
    vectors = np.zeros((len(texts), WIDTH), np.float32)
    for length, group in by_length.items():  # The encoder has no padding.
        places, size = list(group), _PIECES_A_BATCH // length
        for start in range(0, len(places), size):
            batch = places[start : start + size]
            vectors[batch] = encoder.encode(np.array([group[each] for each in batch])).mean(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
