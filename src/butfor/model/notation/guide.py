"""The notation on one page, for an llm or a person who is about to write it."""

from functools import cache
from importlib.resources import files

_QUERIES = "QUERIES"


@cache
def guide() -> str:
    return files("butfor.model.notation").joinpath("guide.txt").read_text(encoding="utf-8")


def statement_guide() -> str:
    return guide().partition(_QUERIES)[0].strip()


def query_guide() -> str:
    return _QUERIES + guide().partition(_QUERIES)[2].rstrip()


def examples(part: str) -> list[str]:
    """The lines of notation in a part of the guide, which are the indented ones."""
    return [line.strip() for line in part.splitlines() if line.startswith("  ")]
