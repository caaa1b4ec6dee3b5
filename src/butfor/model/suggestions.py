"""The end of an error message that offers what was probably meant."""

from collections.abc import Collection

_MOST_LISTED = 8
_MOST_COMPARED = 80
"""Characters. Comparing two words takes time quadratic in their length."""


def nearest(word: str, choices: Collection[str]) -> str | None:
    """The choice that `word` most likely misspells, if any is close."""
    from difflib import get_close_matches

    folded = {choice.casefold()[:_MOST_COMPARED]: choice for choice in choices}
    matches = get_close_matches(word.casefold()[:_MOST_COMPARED], folded, n=1)
    return folded[matches[0]] if matches else None


def suggest(word: str, choices: Collection[str]) -> str:
    """A clause that names the nearest choice, or all of a few, or else is empty."""
    if (match := nearest(word, choices)) is not None:
        return f"; did you mean {quote(match)}?"
    if 0 < len(choices) <= _MOST_LISTED:
        return f"; the choices are {', '.join(map(quote, choices))}"
    return ""


def quote(text: str) -> str:
    """A user's text, short and visible enough for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
