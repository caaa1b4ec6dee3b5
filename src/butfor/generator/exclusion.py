"""Recognises a model under any names, to keep an evaluation set's models out of training data."""

from __future__ import annotations

import json
from collections.abc import Iterable

from butfor.errors import InputError, ModelError
from butfor.files import PathLike, read_lines
from butfor.generator.chance import digest
from butfor.generator.graphs import signature
from butfor.model.model import Model
from butfor.model.notation import parse_model


def fingerprint(model: Model) -> str:
    """The graph's shape and the stated probabilities. Models that differ only in their rules
    share one, which errs towards leaving out.
    """
    return digest(signature(model.graph), sorted(each.number.value for each in model.stated))


def fingerprints_in(paths: Iterable[PathLike]) -> frozenset[str]:
    """Of every `model` in these JSON Lines files, clean or noisy."""
    found: set[str] = set()
    for path in paths:
        previous = None
        for number, line in enumerate(read_lines(path), 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
                texts = {row["model"], row.get("clean", row)["model"]}
                found.update(fingerprint(parse_model(text)) for text in texts - {previous})
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise InputError(f"{path}, line {number}: expected JSON with a `model`") from None
            except ModelError as error:
                raise InputError(f"{path}, line {number}: in the model, {error}") from None
            previous = row.get("clean", row)["model"]
    return frozenset(found)
