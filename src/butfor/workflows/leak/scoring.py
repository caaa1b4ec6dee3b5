"""How well a local llm predicts each token of each text."""

from __future__ import annotations

import hashlib
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from butfor.audit.membership import Scored
from butfor.errors import InputError
from butfor.llm.local import (
    LocalLlm,
    check_folder,
    check_installed,
    context_length,
    load_pretrained,
)
from butfor.llm.memory import within_memory
from butfor.llm.progress import Progress
from butfor.llm.settings import LlmSettings, check_range
from butfor.model.suggestions import quote
from butfor.version import __version__
from butfor.workflows.leak.journal import Journal, Scores
from butfor.workflows.leak.texts import Text

WINDOW = 4096

_TOKENS_A_BATCH = 1024
_TOKENS_A_SOFTMAX = 128
"""Each takes several copies of the vocabulary."""
_LEAST_VARIANCE = 1e-12
"""An llm that is certain of the next token has none."""


@dataclass(frozen=True)
class _Window:
    text: int
    start: int
    tokens: Sequence[int]
    known: int
    """How many of its first tokens are only context."""


class Scorer:
    """It refuses an unsuitable llm at once, and loads a suitable one only when asked to score."""

    def __init__(self, spec: str, window: int | None = None) -> None:
        self._settings = LlmSettings(spec)
        back_end, self._name = self._settings.parts()
        if back_end != "hf":
            raise InputError(
                f"leak needs the log-probabilities of the text itself, over the whole vocabulary, "
                f"and {back_end}: gives at most a few of a reply's; use --llm hf:NAME_OR_FOLDER"
            )
        check_range("--window", window, 2)
        check_installed()
        check_folder(self._name)
        self._window = window or WINDOW

    def score(
        self, texts: Sequence[Text], tell: Callable[[str], object] = lambda _: None
    ) -> list[Scored]:
        """If it is stopped, the same texts go on from the batch that it had reached."""
        network, tokenizer = load_pretrained(self._name)
        size = min(self._window, context_length(network))
        encoded = [array("i", tokenizer(each.words, verbose=False)["input_ids"]) for each in texts]
        windows = [list(_windows(at, tokens, size)) for at, tokens in enumerate(encoded)]
        scores = [np.empty((2, max(0, len(tokens) - 1))) for tokens in encoded]
        batches = list(_batches([window for own in windows for window in own]))
        journal = Journal(self._digest(network, size, encoded))
        if journal:
            tell(f"going on from batch {len(journal):,} of {len(batches):,}")
        with (
            closing(journal),
            closing(Progress(len(batches) - len(journal), "batches of texts")) as progress,
            within_memory(f"score {size:,} tokens at once", "give a smaller --window"),
        ):
            for number, batch in enumerate(batches):
                if (predicted := journal.get(number)) is None:
                    journal.add(number, predicted := list(_predict(network, batch)))
                    progress.advance()
                for window, found in zip(batch, predicted, strict=True):
                    if not np.isfinite(found).all():
                        journal.discard()
                        name = quote(texts[window.text].id)
                        raise InputError(f"hf:{self._name} gives no finite score for {name}")
                    first = window.start + window.known - 1
                    scores[window.text][:, first : first + found.shape[1]] = found
        journal.discard()
        return [
            Scored(text.id, text.family, found[0], found[1], len(own))
            for text, found, own in zip(texts, scores, windows, strict=True)
        ]

    def _digest(self, network: Any, size: int, encoded: Sequence[array[int]]) -> str:
        llm = LocalLlm(self._settings).source, getattr(network.config, "_commit_hash", None)
        whole = hashlib.sha256(repr((__version__, llm, size, list(map(len, encoded)))).encode())
        for tokens in encoded:
            whole.update(tokens)
        return whole.hexdigest()[:32]


def _windows(text: int, tokens: Sequence[int], size: int) -> Iterator[_Window]:
    """Each token is scored once, and after the first window, with half a window before it."""
    start, done = 0, 1
    while done < len(tokens):
        yield _Window(text, start, tokens[start : start + size], done - start)
        done = start + size
        start = done - size // 2


def _batches(windows: Sequence[_Window]) -> Iterator[Sequence[_Window]]:
    """The longest first, so that a want of memory shows at once."""
    ordered, at = sorted(windows, key=lambda each: -len(each.tokens)), 0
    while at < len(ordered):
        longest = len(ordered[at].tokens)
        room = ordered[at : at + max(1, _TOKENS_A_BATCH // longest)]
        batch = [each for each in room if len(each.tokens) >= 0.8 * longest]  # Padding costs time.
        yield batch
        at += len(batch)


def _predict(network: Any, batch: Sequence[_Window]) -> Iterator[Scores]:
    import torch

    rows = [torch.tensor(each.tokens, device=network.device) for each in batch]
    tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
    mask = torch.nn.utils.rnn.pad_sequence(list(map(torch.ones_like, rows)), batch_first=True)
    with torch.no_grad():
        logits = network(input_ids=tokens, attention_mask=mask, use_cache=False).logits
    for window, row, own in zip(batch, rows, logits, strict=True):
        parts = own[window.known - 1 : len(row) - 1], row[window.known :]
        chunks = zip(*(part.split(_TOKENS_A_SOFTMAX) for part in parts), strict=True)
        yield torch.cat([_token_scores(*chunk) for chunk in chunks], dim=1).cpu().numpy()


def _token_scores(logits: Any, tokens: Any) -> Any:
    """Two rows: each token's log-probability, and that standardised."""
    import torch

    logs = logits.float().log_softmax(-1)
    own, chances = logs.gather(1, tokens[:, None])[:, 0], logs.exp()
    logs = logs.masked_fill(chances == 0, 0)  # Some llms rule tokens out, with minus infinity.
    mean = (chances * logs).sum(-1)
    variance = (chances * (logs - mean[:, None]).square()).sum(-1)
    return torch.stack([own, (own - mean) / variance.clamp(min=_LEAST_VARIANCE).sqrt()])
