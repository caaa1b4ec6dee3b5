"""Searches a knowledge base by BM25 and by the encoder's vectors.

Encoding every passage of a large base would take a quarter of an hour before the first question. So
there BM25 and rough vectors make a shortlist, and only its passages are encoded, each at most once.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bm25s  # type: ignore[import-untyped]
import numpy as np
from snowballstemmer import stemmer  # type: ignore[import-untyped]

from butfor.errors import InputError
from butfor.files import cache_folder
from butfor.llm.progress import Progress
from butfor.methods.retrieval.embedding import embed, piece_weights, rough_vectors, word_pieces
from butfor.methods.retrieval.passages import Files, Passage, find_files, read_passages
from butfor.read.base import REVISION, WIDTH
from butfor.read.inputs import Floats, Integers

FORMAT = 1
SMALL_BASE = 200_000
"""Up to this many characters, every passage is encoded and none is left off the shortlist."""
SHORTLIST = 30
_LEXICAL_WEIGHT, _ROUGH_LEXICAL_WEIGHT = 0.1, 0.3
"""Of BM25, scaled to a best score of 1, beside the cosine of encoded and of rough vectors."""
_PASSAGES_A_STEP = 64

_open: dict[str, Index] = {}


class Index:
    def __init__(self, folder: Path) -> None:
        rows = json.loads((folder / "passages.json").read_bytes())
        self.passages = [Passage(*row) for row in rows]
        self.is_small = sum(len(passage.text) for passage in self.passages) <= SMALL_BASE
        self._bm25 = bm25s.BM25.load(folder / "bm25")
        self._weights: Floats = np.load(folder / "weights.npy")
        self._rough: Floats = np.load(folder / "rough.npy").astype(np.float32)
        writable = os.access(folder / "vectors.npy", os.W_OK)
        self._vectors = np.load(folder / "vectors.npy", mmap_mode="r+" if writable else "c")

    def search(self, query: str, count: int) -> list[Passage]:
        """The best passages, the best first."""
        lexical = self.lexical_scores(query)
        places = np.arange(len(self.passages))
        if not self.is_small:
            rough = self._rough @ rough_vectors(word_pieces([query]), self._weights)[0]
            places = _best(rough + _ROUGH_LEXICAL_WEIGHT * lexical, max(SHORTLIST, count))
        scores = self.vectors(places) @ embed([query])[0] + _LEXICAL_WEIGHT * lexical[places]
        return [self.passages[place] for place in places[_best(scores, count)]]

    def lexical_scores(self, query: str) -> Floats:
        ids = self._bm25.get_tokens_ids(_terms([query])[0])
        scores: Floats = self._bm25.get_scores_from_ids(ids)
        return scores / scores.max() if scores.any() else scores

    def vectors(self, places: Integers) -> Floats:
        """A row that is not of unit length has not been encoded yet, or was cut short."""
        lengths = np.linalg.norm(self._vectors[places].astype(np.float32), axis=1)
        if len(missing := places[~(np.abs(lengths - 1) < 1e-3)]):
            self._vectors[missing] = embed([self.passages[place].text for place in missing])
        vectors: Floats = self._vectors[places].astype(np.float32)
        return vectors

    def encode_all(self) -> None:
        starts = range(0, len(self.passages), _PASSAGES_A_STEP)
        progress = Progress(len(starts), "encoding the knowledge base")
        for start in starts:
            self.vectors(np.arange(start, min(start + _PASSAGES_A_STEP, len(self.passages))))
            progress.advance()
        progress.close()


def open_index(path: str, refresh: bool = True) -> Index:
    """From the cache, unless the files have changed. Without `refresh`, they are looked at once."""
    if refresh or path not in _open:
        index = _load_or_build(Path(path).expanduser())
        if index.is_small:
            index.encode_all()
        _open.clear()
        _open[path] = index
    return _open[path]


def _load_or_build(path: Path) -> Index:
    files = find_files(path)
    if files.skipped:
        more = f" and {len(files.skipped) - 1:,} more" if files.skipped[1:] else ""
        _tell(f"left out of the knowledge base, as not plain text: {files.skipped[0]}{more}")
    home = cache_folder() / "knowledge" / hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    folder = home / _fingerprint(files)
    with suppress(OSError, ValueError, TypeError, KeyError, EOFError):  # Absent, or damaged.
        return Index(folder)
    if not (passages := read_passages(files)):
        raise InputError(f"the knowledge base {path} holds no text")
    _tell(f"indexing {len(passages):,} passages of {path}, once")
    try:
        home.mkdir(parents=True, exist_ok=True)
        for stale in home.glob("[!.]*"):
            shutil.rmtree(stale, ignore_errors=True)
        with TemporaryDirectory(prefix=".", dir=home) as scratch:
            _build(passages, draft := Path(scratch, "index"))
            with suppress(OSError):  # Another process has built it meanwhile.
                draft.rename(folder)
        return Index(folder)
    except OSError as error:
        problem = f"cannot keep the index in {home}: {error.strerror}"
        raise InputError(f"{problem}; set BUTFOR_CACHE to another folder") from None


def _build(passages: Sequence[Passage], folder: Path) -> None:
    folder.mkdir()
    texts = [passage.text for passage in passages]
    rows = [(passage.text, passage.source) for passage in passages]
    (folder / "passages.json").write_text(json.dumps(rows), encoding="ascii")
    bm25 = bm25s.BM25()
    # bm25s cannot index a corpus without a word. No query holds this one.
    bm25.index([terms or [" "] for terms in _terms(texts)], show_progress=False)
    bm25.save(folder / "bm25")
    pieces = word_pieces(texts, "indexing the knowledge base")
    weights = piece_weights(pieces)
    np.save(folder / "weights.npy", weights)
    np.save(folder / "rough.npy", rough_vectors(pieces, weights).astype(np.float16))
    np.save(folder / "vectors.npy", np.zeros((len(texts), WIDTH), np.float16))


def _terms(texts: Sequence[str]) -> Any:
    stem = stemmer("english").stemWords
    return bm25s.tokenize(texts, stemmer=stem, return_ids=False, show_progress=False)


def _best(scores: Floats, count: int) -> Integers:
    return np.argsort(-scores, kind="stable")[:count]


def _fingerprint(files: Files) -> str:
    whole = hashlib.sha256(f"{FORMAT} {REVISION} {bm25s.__version__}".encode())
    for source, path in files.texts.items():
        try:
            with path.open("rb") as stream:
                whole.update(os.fsencode(source) + hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
    return whole.hexdigest()[:16]


def _tell(line: str) -> None:
    print(f"butfor: {''.join(filter(str.isprintable, line))}", file=sys.stderr)
