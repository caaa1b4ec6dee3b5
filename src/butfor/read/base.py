"""Find the pretrained encoder that our weights are a difference from."""

from __future__ import annotations

import logging
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from butfor.errors import InputError
from butfor.read.inputs import Floats

if TYPE_CHECKING:
    from tokenizers import Tokenizer

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
FOLDER_VARIABLE = "BUTFOR_ENCODER"
WIDTH, LAYERS, HEADS = 384, 6, 12

_FILES = ("tokenizer.json", "model.safetensors")
_ADVICE = f"set {FOLDER_VARIABLE} to a folder that holds {' and '.join(_FILES)} of {REPOSITORY}"
_LAYER_PARTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "narrow_norm": "output.LayerNorm",
}


@dataclass(frozen=True)
class Base:
    tokenizer: Tokenizer
    weights: dict[str, Floats]


@cache
def load_base() -> Base:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    vocabulary, tensors = (_locate(name) for name in _FILES)
    try:
        tokenizer = Tokenizer.from_file(str(vocabulary))
        weights = _renamed(load_file(tensors))
    except Exception as error:  # Both libraries raise a bare Exception on a damaged file.
        raise InputError(
            f"the encoder in {tensors.parent} is damaged or is another model ({error}): "
            f"delete it to download it again, or {_ADVICE}"
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return Base(tokenizer, weights)


def _renamed(published: dict[str, Floats]) -> dict[str, Floats]:
    weights = {
        "pieces.weight": published["embeddings.word_embeddings.weight"],
        "positions.weight": published["embeddings.position_embeddings.weight"]
        + published["embeddings.token_type_embeddings.weight"][0],
    }
    for end in ("weight", "bias"):
        weights[f"input_norm.{end}"] = published[f"embeddings.LayerNorm.{end}"]
        for layer in range(LAYERS):
            for ours, theirs in _LAYER_PARTS.items():
                name = f"encoder.layer.{layer}.{theirs}.{end}"
                weights[f"layers.{layer}.{ours}.{end}"] = published[name]
    return weights


def _locate(name: str) -> Path:
    if folder := os.environ.get(FOLDER_VARIABLE):
        path = Path(folder).expanduser() / name
        if not path.is_file():
            raise InputError(f"{path} does not exist: {_ADVICE}")
        return path

    from huggingface_hub import try_to_load_from_cache

    # The cache is asked first, so that after the first use nothing touches the network.
    cached = try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
    return Path(cached if isinstance(cached, str) else _download(name))


def _download(name: str) -> str:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # The hub logs every retry, which would bury the one message that matters.
    log = logging.getLogger("huggingface_hub")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        # With no network this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, name, revision=REVISION))
        return str(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # Its errors come from whichever HTTP library it has.
        raise InputError(
            f"the reader needs {REPOSITORY} (90 MB, downloaded once), and could not get it from "
            f"the Hugging Face hub ({type(error).__name__}). Check the network connection, or "
            f"{_ADVICE}"
        ) from error
    finally:
        log.setLevel(level)
