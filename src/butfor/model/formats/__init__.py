"""Model files: the notation, BIF, XMLBIF, Hugin NET and dagitty."""

from __future__ import annotations

import re
from collections.abc import Callable

from butfor.errors import InputError, NotationError
from butfor.files import PathLike, read_text, suffix, write_file
from butfor.model.formats.scanner import error_at
from butfor.model.model import Model
from butfor.model.notation import parse_model, write_model

_SUFFIXES = {
    ".causal": "notation",
    ".bif": "bif",
    ".xml": "xmlbif",
    ".xmlbif": "xmlbif",
    ".bifxml": "xmlbif",
    ".net": "hugin",
    ".dagitty": "dagitty",
    ".dag": "dagitty",
}
_OPENING = re.compile(
    r"""
    (?: \s++ | (?://|%)[^\n]*+ | /\*(?>.*?\*/) )*+
    (?: (?P<xmlbif> < )
      | (?P<bif> (?:network|variable) \s [^{}=<>\n]*+ (?<!\ in\ ) \s*+ \{ )
      | (?P<hugin> net \s*+ \{ )
      | (?P<dagitty> (?:dag|pdag|mag|pag) \s*+ \{ )
    )
    """,
    re.VERBOSE | re.DOTALL,
)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def load(path: PathLike) -> Model:
    """The model in a `.causal`, BIF, XMLBIF, Hugin NET or dagitty file, gzipped or not."""
    return parse_file(read_text(path), str(path))


def parse_file(text: str, name: str) -> Model:
    """The model in a file's text. Its opening tells the format, or else the suffix of `name`."""
    if not text.strip():
        raise InputError(f"{name} is empty")
    opening = _OPENING.match(text)
    try:
        if not text.isascii() and (half := _HALF_CHARACTER.search(text)):
            raise error_at(text, half.start(), f"{half[0]!a} is not a character")
        return _parser(opening.lastgroup if opening else _SUFFIXES.get(suffix(name)))(text)
    except NotationError as error:
        error.origin = name
        raise


def save(model: Model, path: PathLike, notation: str | None = None) -> None:
    """Write BIF or dagitty where the suffix asks for it, and otherwise the notation.

    `notation` stands in for the model's own, for a caller that adds comments.
    """
    match _SUFFIXES.get(suffix(path), "notation"):
        case "notation":
            text = write_model(model) + "\n" if notation is None else notation
        case "bif":
            from butfor.model.formats.bif import write_bif

            text = write_bif(model)
        case "dagitty":
            from butfor.model.formats.dagitty import write_dagitty

            text = write_dagitty(model)
        case _:
            raise InputError(f"cannot write {path}: the formats are .causal, .bif and .dagitty")
    if str(path).lower().endswith(".gz"):
        import gzip

        write_file(path, gzip.compress(text.encode(errors="replace"), mtime=0))
    else:
        write_file(path, text)


def is_model_file(path: PathLike) -> bool:
    return suffix(path) in _SUFFIXES


def is_table_file(path: PathLike) -> bool:
    return suffix(path) in (".csv", ".tsv")


def _parser(format_name: str | None) -> Callable[[str], Model]:
    match format_name:
        case "bif":
            from butfor.model.formats.bif import parse_bif

            return parse_bif
        case "xmlbif":
            from butfor.model.formats.xmlbif import parse_xmlbif

            return parse_xmlbif
        case "hugin":
            from butfor.model.formats.hugin import parse_hugin

            return parse_hugin
        case "dagitty":
            from butfor.model.formats.dagitty import parse_dagitty

            return parse_dagitty
    return parse_model
