"""Sets of questions: ours, a user's own, and the published ones, from a file or by name."""

from __future__ import annotations

import os
from pathlib import Path

from butfor.errors import InputError
from butfor.evaluate.datasets.dataset import DataSet, Fault
from butfor.evaluate.datasets.loading import load_file, load_folder
from butfor.evaluate.datasets.named import NAMED, find_name, load_named
from butfor.files import PathLike
from butfor.model.suggestions import nearest

__all__ = ["DataSet", "Fault", "load"]


def load(source: PathLike, *, items: bool = True) -> DataSet:
    """The questions of a file, a folder or a named set. A path that exists comes before a name.

    Without `items`, a generated question drops its item, which is most of its memory.
    """
    text = os.fspath(source)
    if os.path.isdir(text):  # noqa: PTH112 (Path would take "" for this folder.)
        return load_folder(Path(text), items)
    if os.path.lexists(text) or Path(text).suffix or os.sep in text:
        return load_file(Path(text), items)
    if name := find_name(text):
        return load_named(name)
    meant = nearest(text, NAMED)
    hint = f"did you mean {meant}?" if meant else f"the named sets are {', '.join(NAMED)}"
    raise InputError(f"there is no file or data set {text!r}; {hint}")
