"""Words that are fit to print: users' own made safe, and counts with their nouns."""

import unicodedata


def printable(text: str) -> str:
    """One line in which no character can steer a terminal: controls are shown as escapes."""
    if text.isprintable():
        return text
    return "".join(map(_visible, text))


def _visible(char: str) -> str:
    if char.isspace():
        return " "
    steers = unicodedata.category(char) in ("Cc", "Cs") or unicodedata.bidirectional(char) in _BIDI
    return ascii(char)[1:-1] if steers else char


_BIDI = frozenset({"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"})


def one_line(sentence: str) -> str:
    return printable(" ".join(sentence.split()))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"
