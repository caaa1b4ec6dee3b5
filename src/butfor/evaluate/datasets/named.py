"""Published sets by name: fetched once from their publishers, and then read from a cache."""

from __future__ import annotations

import io
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from butfor.errors import ButforError, InputError, LimitError
from butfor.evaluate.datasets.dataset import DataSet
from butfor.evaluate.datasets.loading import load_folder
from butfor.evaluate.datasets.records import read_source
from butfor.files import cache_folder, write_file

MAX_DOWNLOAD = 300_000_000

_HOST = "https://raw.githubusercontent.com"
_SECONDS_OF_SILENCE = 30


@dataclass(frozen=True)
class Published:
    repository: str
    """On GitHub."""
    path: str
    members: tuple[str, ...] = ()
    """The files to take, where `path` is a zip archive."""
    lists_files: bool = False
    """Whether `path` is a table that names the files in the `data` folder beside it."""

    @property
    def address(self) -> str:
        host = os.environ.get("BUTFOR_MIRROR") or _HOST
        return f"{host.rstrip('/')}/{self.repository}/HEAD/{self.path}"


_PROBE = "Haoang97/CausalProbe-2024"
_COLLECTION = "panavinsingh/Causal-Reasoning-Benchmark"

NAMED = {
    "cladder": Published(
        "causalNLP/cladder",
        "data/cladder-v1.zip",
        members=("cladder-v1-q-balanced.json", "cladder-v1-meta-models.json"),
    ),
    "bbh": Published("suzgunmirac/BIG-Bench-Hard", "bbh/causal_judgement.json"),
    "bigbench": Published("google/BIG-bench", "bigbench/benchmark_tasks/causal_judgment/task.json"),
    "moca": Published("cicl-stanford/moca", "data/causal_dataset_v1.json"),
    "hcr-bench": Published("zhangyx0417/hcr_reasoner", "data/hcr_bench.json"),
    "causalprobe-e": Published(_PROBE, "benchmarks/CausalProbe2024/CausalProbe-E.json"),
    "causalprobe-h": Published(_PROBE, "benchmarks/CausalProbe2024/CausalProbe-H.json"),
    "causalprobe-m": Published(_PROBE, "benchmarks/CausalProbe2024/CausalProbe-M.json"),
    "copa": Published(_PROBE, "benchmarks/copa.json"),
    "ecare": Published("Waste-Wood/e-CARE", "dataset/dev_full.jsonl"),
    "quite": Published(
        "boschresearch/quite-emnlp24", "data/quite-corpus/Metadata.csv", lists_files=True
    ),
    "blind": Published("HLR/BLInD", "datasets/Base_1000_examples.csv"),
    "blind-colored": Published("HLR/BLInD", "datasets/Colored_1000_examples.csv"),
    "counterbench": Published(_COLLECTION, "train/counterbench/counterbench.jsonl"),
    "corr2cause": Published(_COLLECTION, "test/corr2cause/corr2cause.csv"),
}


def find_name(text: str) -> str | None:
    """The set that `e-CARE` or `hcr_bench` means."""
    letters = re.sub("[-_ ]", "", text.lower())
    return next((name for name in NAMED if name.replace("-", "") == letters), None)


def load_named(name: str) -> DataSet:
    folder = cache_folder() / "data" / name
    if not folder.is_dir():
        try:
            _fetch(name, folder)
        except OSError as error:
            problem = f"cannot keep {name} in {folder.parent}: {error.strerror}"
            raise InputError(f"{problem}; set BUTFOR_CACHE to another folder") from None
    return replace(load_folder(folder), name=name)


def _fetch(name: str, folder: Path) -> None:
    """The folder appears only once it is whole and reads as questions."""
    published = NAMED[name]
    print(f"Fetching {name} from {published.repository}, under its licence", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        (draft := Path(scratch, name)).mkdir()
        for file, content in _files(published, draft):
            write_file(draft / file, content)
        try:
            load_folder(draft)
        except ButforError:
            raise InputError(f"{published.address} did not give the questions of {name}") from None
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another process was quicker.
                raise


def _files(published: Published, draft: Path) -> Iterator[tuple[str, bytes]]:
    content, name = _download(published.address), PurePosixPath(published.path).name
    yield from _unzipped(content, published) if published.members else [(name, content)]
    if published.lists_files:
        for row in read_source(draft / name, ["filename"]).records:
            if re.fullmatch(r"[\w-]+", stem := str(row.first("filename") or ""), re.ASCII):
                address = f"{published.address.removesuffix(name)}data/{stem}.json"
                yield f"{stem}.json", _download(address)


def _unzipped(content: bytes, published: Published) -> Iterator[tuple[str, bytes]]:
    import zipfile
    import zlib

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        for member in archive.infolist():
            if (name := PurePosixPath(member.filename).name) in published.members:
                _check_size(member.file_size, published.address)
                yield name, archive.read(member)
    except (zipfile.BadZipFile, zlib.error):
        raise InputError(f"{published.address} did not give a sound zip archive") from None


def _download(address: str) -> bytes:
    from http.client import HTTPException, IncompleteRead
    from urllib.request import urlopen

    try:
        with urlopen(address, timeout=_SECONDS_OF_SILENCE) as response:
            promised = int(response.headers.get("Content-Length") or 0)
            _check_size(promised, address)
            content: bytes = response.read(MAX_DOWNLOAD + 1)
        if len(content) < promised:
            raise IncompleteRead(content, promised - len(content))
    except (OSError, ValueError, HTTPException) as error:
        raise InputError(
            f"cannot fetch {address} ({error}); try again, or download it and give its path"
        ) from None
    _check_size(len(content), address)
    return content


def _check_size(size: int, address: str) -> None:
    if size > MAX_DOWNLOAD:
        raise LimitError(f"{address} is too large: the limit is {MAX_DOWNLOAD:,} bytes")
