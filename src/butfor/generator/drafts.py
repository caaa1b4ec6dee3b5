"""The files of a long set while they are written, kept so that the same command can go on."""

from __future__ import annotations

import json
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from butfor.errors import InputError
from butfor.files import folder_lock, read_text, write_file
from butfor.generator.summary import Row, Summary

FORMAT = 1

_PROGRESS = "progress.json"
_SECONDS_BETWEEN_MARKS = 2.0


class Drafts:
    """Whatever was written after the last mark is cut off, and made again."""

    def __init__(self, folder: Path, order: str, streams: Mapping[str, IO[bytes]]) -> None:
        self._path, self._order, self._streams = folder / _PROGRESS, order, streams
        self._marked = time.monotonic()
        self.summary, sizes = self._last_mark()
        for name, stream in streams.items():
            stream.truncate(sizes.get(name, 0))

    def write(self, row: Row) -> None:
        self._streams[row.set].write(row.line)
        self.summary.add(row)
        if time.monotonic() - self._marked > _SECONDS_BETWEEN_MARKS:
            self._mark()

    def _mark(self) -> None:
        for stream in self._streams.values():
            stream.flush()
            os.fsync(stream.fileno())
        state = {"order": self._order, "bytes": self._sizes(), "summary": vars(self.summary)}
        write_file(self._path, json.dumps({"format": FORMAT, **state}))
        self._marked = time.monotonic()

    def _last_mark(self) -> tuple[Summary, dict[str, int]]:
        if not self._path.exists():
            return Summary(), {}
        advice = f"delete {self._path.parent} to start afresh"
        try:
            state = json.loads(read_text(self._path))
            if (state["format"], state["order"]) != (FORMAT, self._order):
                raise InputError(
                    f"an unfinished set here has other options, or is another butfor's; "
                    f"finish it with its own command, or {advice}"
                )
            if any(size < state["bytes"][name] for name, size in self._sizes().items()):
                raise ValueError
            return Summary(**state["summary"]), state["bytes"]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"the unfinished set is damaged; {advice}") from None

    def _sizes(self) -> dict[str, int]:
        return {name: stream.seek(0, os.SEEK_END) for name, stream in self._streams.items()}


@contextmanager
def drafting(folder: Path, order: str, paths: Mapping[str, Path]) -> Iterator[Drafts]:
    """The drafts take the place of `paths` if the block ends well. `order` names what they hold."""
    drafts = {name: folder / f"{name or 'items'}.draft" for name in paths}
    with folder_lock(folder):
        try:
            with ExitStack() as stack:
                streams = {name: stack.enter_context(drafts[name].open("ab")) for name in drafts}
                yield Drafts(folder, order, streams)
            (folder / _PROGRESS).unlink(missing_ok=True)
            for name, path in paths.items():
                shutil.move(drafts[name], path.resolve())
        except OSError as error:
            raise InputError(f"cannot write in {folder}: {error.strerror or error}") from None
        finally:
            if not (folder / _PROGRESS).exists():
                for path in (*drafts.values(), folder / ".lock"):
                    path.unlink(missing_ok=True)
                if not any(folder.iterdir()):
                    folder.rmdir()
