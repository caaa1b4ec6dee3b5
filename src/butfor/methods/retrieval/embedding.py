"""Sentence vectors from the reader's encoder, as it was before we tuned it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array  # type: ignore[import-untyped]

from butfor.llm.progress import Progress
from butfor.read.base import WIDTH, load_base
from butfor.read.encoder import Encoder
from butfor.read.inputs import Floats, Integers

MOST_PIECES = 128
"""The length on which the encoder was trained. The rest of a text is not seen."""
_PIECES_A_BATCH = 1024
_TEXTS_A_STEP = 1000


def embed(texts: Sequence[str]) -> Floats:
    """A unit vector for each text: the mean of its word pieces' states."""
    encoder = Encoder(load_base().weights)
    by_length: dict[int, dict[int, list[int]]] = defaultdict(dict)
    for place, text in enumerate(texts):
        *pieces, end = _ids(text)
        ids = [*pieces[: MOST_PIECES - 1], end]
        by_length[len(ids)][place] = ids
    vectors = np.zeros((len(texts), WIDTH), np.float32)
    for length, group in by_length.items():  # The encoder has no padding.
        places, size = list(group), _PIECES_A_BATCH // length
        for start in range(0, len(places), size):
            batch = places[start : start + size]
            vectors[batch] = encoder.encode(np.array([group[each] for each in batch])).mean(axis=1)
    return _unit(vectors)


def word_pieces(texts: Sequence[str], label: str = "") -> csr_array:
    """A row for each text, with 1 for each word piece that it holds."""
    starts = range(0, len(texts), _TEXTS_A_STEP)
    progress = Progress(len(starts), label)
    rows: list[Integers] = []
    for start in starts:
        rows += (np.unique(_ids(text)) for text in texts[start : start + _TEXTS_A_STEP])
        progress.advance()
    progress.close()
    columns, ends = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    shape = len(texts), len(load_base().weights["pieces.weight"])
    return csr_array((np.ones(len(columns), np.float32), columns, ends), shape)


def piece_weights(pieces: csr_array) -> Floats:
    """Inverse document frequencies."""
    weights: Floats = np.log((pieces.shape[0] + 1) / (pieces.sum(axis=0) + 0.5)).astype(np.float32)
    return weights


def rough_vectors(pieces: csr_array, weights: Floats) -> Floats:
    """Weighted sums of the encoder's input vectors, which cost no pass through its layers."""
    return _unit((pieces * weights) @ load_base().weights["pieces.weight"])


def _ids(text: str) -> list[int]:
    # The tokenizer refuses half a surrogate pair, which JSON can carry.
    ids: list[int] = load_base().tokenizer.encode(text.encode(errors="replace").decode()).ids
    return ids


def _unit(vectors: Floats) -> Floats:
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
