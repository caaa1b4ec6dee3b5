"""Our trained weights on disk: each an 8-bit difference from the base encoder."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from butfor.errors import InputError
from butfor.read.base import REPOSITORY
from butfor.read.inputs import Floats

DATA = Path(__file__).parent / "data"
TAGGER_FILE, PAIRS_FILE = "tagger.npz", "pairs.npz"
FOLDER_VARIABLE = "BUTFOR_READER"

# A change to pretrained weights is small, so coarse steps lose nothing and compress well.
_STEPS_FOR_CHANGES, _STEPS_FOR_NEW = 15, 127
_PROBE = "layers.0.query.bias"


def weights_folder() -> Path:
    """The shipped weights, unless BUTFOR_READER names a folder of retrained ones."""
    folder = Path(os.environ.get(FOLDER_VARIABLE) or DATA).expanduser()
    for name in (TAGGER_FILE, PAIRS_FILE):
        if not (folder / name).is_file():
            raise InputError(f"the reader's weights are missing: there is no {folder / name}")
    return folder


def pack(trained: Mapping[str, Floats], base: Mapping[str, Floats]) -> bytes:
    arrays: dict[str, np.ndarray] = {"probe": base[_PROBE]}
    for name, tensor in trained.items():
        change = tensor - base.get(name, np.float32(0))
        if name in base and not change.any():
            continue
        steps = _STEPS_FOR_CHANGES if name in base and change.ndim == 2 else _STEPS_FOR_NEW
        scale = np.maximum(np.abs(change).max(axis=-1, keepdims=True), 1e-12) / steps
        arrays[name] = np.round(change / scale).astype(np.int8)
        arrays[f"{name}:scale"] = scale
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(path: Path, base: Mapping[str, Floats]) -> dict[str, Floats]:
    weights = dict(base)
    with np.load(path) as stored:
        if not np.array_equal(stored["probe"], base[_PROBE]):
            raise InputError(f"the encoder found is not {REPOSITORY}, which the reader builds on")
        for name in stored.files:
            if f"{name}:scale" in stored:
                change = stored[name] * stored[f"{name}:scale"]
                weights[name] = change + base[name] if name in base else change
    return weights
