"""What two phrases mean to each other out of context, where they may share no word.

The encoder puts opposites close together. A small network on top of it is trained to tell them from
synonyms, and both from other things that one story might speak of.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from butfor.read.embedding import Embedded
from butfor.read.encoder import Encoder
from butfor.read.inputs import Floats

SIDE_WIDTH = 16


def to_inputs(embedded: Sequence[Embedded]) -> Floats:
    return np.stack([np.concatenate([each.whole, each.plain]) for each in embedded])


def senses(weights: Mapping[str, Floats], inputs: Floats) -> Floats:
    """For each pair, log-odds: that they are of one variable, and if so, of one state.

    These are the sums of `training/fit_senses.py`.
    """
    linear = Encoder(weights).linear
    hidden = np.maximum(linear("spread", inputs), 0)
    sides, subjects = np.tanh(linear("side", hidden)), linear("subject", hidden)
    subjects /= np.linalg.norm(subjects, axis=1, keepdims=True)
    cosines = [part @ part.T for part in (subjects, *np.split(inputs, 2, axis=1))]
    agreements = (sides * weights["agreement"]) @ sides.T
    return linear("odds", np.stack([agreements, *cosines], -1))
