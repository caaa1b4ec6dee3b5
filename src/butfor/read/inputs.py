"""Words as arrays. Training and reading share this, so that the network sees the same in both."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

# How far the network can tell an anchor from a word, in each kind of landmark.
REACH = (24, 3, 4, 3, 2)
_LANDMARKS = ((",", ";", ":", "."), ("and", "but", "or"), (";", ":"))
OFFSET_COUNT = sum(2 * reach + 1 for reach in REACH)
_PIECES_PER_WORD = 6
_POSITIONS = 512
"""The most pieces that the encoder takes at once."""


@dataclass(frozen=True, slots=True)
class Pieces:
    """A sentence in word pieces. Word 0 is the start marker, which stands for the sentence."""

    ids: Integers
    owners: Integers
    """The word that each piece belongs to."""
    is_number: Integers
    landmarks: Integers
    """For each word, how many words, numbers, stops, conjunctions and long stops lead up to it."""

    def pooling(self) -> Floats:
        """The matrix that averages pieces into words."""
        belongs = self.owners == np.arange(len(self.landmarks))[:, None]
        return np.asarray(belongs / belongs.sum(axis=1, keepdims=True), np.float32)

    def offsets(self, anchor: int, recalled: int) -> Integers:
        """For each word, the rows of the offset table that place it against the anchor.

        Mentions recalled from earlier sentences follow, placed at the start of this one.
        """
        places = np.concatenate([self.landmarks, self.landmarks[[0] * recalled]])
        reach = np.array(REACH)
        centres = np.cumsum(2 * reach + 1) - reach - 1
        rows: Integers = np.clip(places - self.landmarks[anchor], -reach, reach) + centres
        return rows

    def neighbours(self, anchors: Sequence[int]) -> Integers:
        """For each anchor that is a number, which are the numbers before and after it. Else -1."""
        counts = self.landmarks[:, 1].tolist()
        ranks = [counts[at] if at and counts[at] > counts[at - 1] else -9 for at in anchors]
        rows = {rank: row for row, rank in enumerate(ranks)}
        return np.array([[rows.get(rank - 1, -1), rows.get(rank + 1, -1)] for rank in ranks])


def to_pieces(tokenizer: Tokenizer, words: Sequence[str], numbers: Sequence[int]) -> Pieces:
    """`numbers` are positions in `words`."""
    marked = ["[CLS]", *words, "[SEP]"]
    unknown = tokenizer.encode("[UNK]", add_special_tokens=False).ids
    split = [tokenizer.encode(word, add_special_tokens=False).ids or unknown for word in marked]
    fits = sum(min(len(ids), _PIECES_PER_WORD) for ids in split) <= _POSITIONS
    split = [ids[: _PIECES_PER_WORD if fits else _POSITIONS // len(split)] for ids in split]
    owners = np.repeat(np.arange(len(marked)), [len(ids) for ids in split])
    flags = np.array(
        [
            (1, index - 1 in numbers, *(word in kind for kind in _LANDMARKS))
            for index, word in enumerate(marked)
        ]
    )
    return Pieces(np.concatenate(split), owners, flags[owners, 1], flags.cumsum(axis=0))
