"""Reads users' text and writes their files, with errors that name the cause."""

from __future__ import annotations

import json
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias

from butfor.errors import InputError, LimitError

PathLike: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 32_000_000

_GZIP_MAGIC = b"\x1f\x8b"
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
"""Control characters that no editor or terminal leaves in text."""


def read_text(path: PathLike, limit: int = MAX_BYTES) -> str:
    """The text of a file, plain or gzipped, in any Unicode encoding, with `\\n` for line ends."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file is given by its path, not as {type(path).__name__}")
    try:
        with Path(path).open("rb") as stream:
            return _read_stream(stream, str(path), limit)
    except FileNotFoundError:
        raise InputError(f"there is no file {path}{_similar_file(Path(path))}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {_reason(error)}") from None


def read_standard_input(limit: int = MAX_BYTES) -> str:
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return _read_stream(sys.stdin.buffer, "standard input", limit)


def read_lines(path: PathLike) -> Iterator[str]:
    """The lines of a UTF-8 file of any size, one at a time."""
    try:
        with Path(path).open(encoding="utf-8-sig") as stream:
            yield from stream
    except FileNotFoundError:
        raise InputError(f"there is no file {path}{_similar_file(Path(path))}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not plain UTF-8 text; unzip it, or save it so") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {_reason(error)}") from None


def suffix(path: PathLike) -> str:
    """In lower case, and that of the file inside if it is gzipped."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def check_format(what: object, version: object, known: int) -> None:
    """Refuse what a later butfor has stored."""
    if version != known:
        raise InputError(f"{what} has format {version!r}; this butfor reads {known}")


def cache_folder() -> Path:
    """Where things are kept that can be fetched or built again."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "butfor"
    return Path(os.environ.get("BUTFOR_CACHE") or home)


def write_file(path: PathLike, content: str | bytes) -> None:
    """Replace a file in one step, so that a failure never leaves half of it."""
    with replacing(path) as write:
        write(content.encode(errors="replace") if isinstance(content, str) else content)


@contextmanager
def replacing(path: PathLike) -> Iterator[Callable[[bytes], None]]:
    """A function that writes to a draft, which takes the file's place if the block ends well."""

    def write(data: bytes) -> None:
        with _writing(path):
            stream.write(data)

    with _writing(path):
        target = Path(path)
        in_place = target.exists() and not target.is_file()  # A pipe or device is not replaced.
        target = target if in_place else target.resolve()
        draft = target if in_place else target.with_name(f".butfor-{os.urandom(8).hex()}")
        stream = draft.open("wb")
    try:
        yield write
        with _writing(path):
            stream.close()
            if not in_place:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                draft.replace(target)
    finally:
        with suppress(OSError):
            stream.close()
        if not in_place:
            draft.unlink(missing_ok=True)


@contextmanager
def folder_lock(folder: PathLike) -> Iterator[Path]:
    """Make the folder and hold it. The system frees the lock however the process ends."""
    from filelock import FileLock, Timeout

    path = Path(folder)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path / ".lock")
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is using {path}; wait, or choose another folder") from None
    except FileExistsError:
        raise InputError(f"{path} is a file, and a run needs a folder") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot use the folder {path}: {str(reason).lower()}") from None
    try:
        yield path
    finally:
        lock.release()


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"cannot write {path}: its folder does not exist") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {path}: {_reason(error)}") from None


def _read_stream(stream: IO[bytes], name: str, limit: int) -> str:
    data = stream.read(limit + 1)
    if len(data) <= limit and data.startswith(_GZIP_MAGIC):
        data = _unzip(data, name, limit)
    if len(data) > limit:
        raise LimitError(f"{name} is too large: the limit is {limit:,} bytes of text")
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    if _BINARY.search(text):
        raise InputError(f"{name} holds binary data, not text")
    if (undecoded := text.find("\N{REPLACEMENT CHARACTER}")) >= 0:
        line = text.count("\n", 0, undecoded) + 1
        raise InputError(
            f"{name}, line {line}: this is binary data, or text in an old encoding; "
            "save it as UTF-8"
        )
    # Some systems save é as two characters, which would not match the é typed in a query.
    return unicodedata.normalize("NFC", text)


def _unzip(data: bytes, name: str, limit: int) -> bytes:
    import gzip
    import io
    import zlib

    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file: {error}") from None


def _similar_file(path: Path) -> str:
    from difflib import get_close_matches

    try:
        names = [entry.name for entry in path.parent.iterdir()]
    except OSError:
        return ""
    matches = get_close_matches(path.name, names, n=1, cutoff=0.75)
    return f"; did you mean {path.with_name(matches[0])}?" if matches else ""


def _reason(error: OSError | ValueError) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
