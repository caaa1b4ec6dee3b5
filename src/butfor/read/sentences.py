"""Cut a story into sentences, and a sentence into words with its numbers masked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from butfor.model.reading import Span
from butfor.read.flaws import checked_figures
from butfor.read.numbers import Figure, Form
from butfor.read.tables import find_tables

# One character for one, so that positions in the story stay valid.
_PLAIN_PUNCTUATION = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u00a0\u202f\u2009\uff05\u2044\n\r\t*`\ufeff",
    "''\"\"---   %/      ",
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|vs|approx|fig|e\.g|i\.e|u\.s|u\.k|a\.m|p\.m)|^\s*\d\d?)\.$", re.I
)
_BULLET = r"(?:[-*•>]|#{1,6}|\d\d?[.)])[ \t]+"
_BREAK = re.compile(
    r"""(?<![.!?])(?P<stop>[.!?]+["\u201d\u2019')]?)(?=\s|\Z)"""
    r"|(?P<colon>:)(?=\s+[A-Z])"
    rf"|(?P<gap>\n(?=[ \t\r]*(?:\n|{_BULLET}|\(?[A-Ea-e]\) )))"
    r"|(?P<line>\n)(?=[ \t]*[A-Z\d]|[^\n.]{1,60}[:=] *[\d.]+ ?%?[ \r]*$)"
    # A full stop left out before the question.
    r"|(?<=\w)(?P<run_on> )(?= *(?:Would|What|How|Does|Is|Did) [\w])",
    re.MULTILINE,
)
_CANNOT_END = re.compile(
    r"(?:[,;]|\b(?:an?|the|of|and|or|but|is|are|was|were|in|on|to|with|by|for|that|if|when|not"
    r"|than|only|about|causes?|affects?|probability|chance))\s*$"
)
_WORD = re.compile(r"\w+(?:['-]\w+)*|->|=>|[^\w\s]")
_MASKS = {Form.SHARE: "%", Form.DECIMAL: "0", Form.PLAIN: "20"}
_LONGEST_LABEL = 4


@dataclass(frozen=True, slots=True)
class Word:
    """A word as the encoder sees it, and where it stands in its sentence."""

    text: str
    start: int
    end: int
    figure: Figure | None = None


@dataclass(frozen=True, slots=True)
class Sentence:
    span: Span
    text: str
    """That of its span, unless it was made from a cell of a table."""
    flaw: str = ""
    """Why it cannot be read, if it is a table whose layout leaves its numbers in doubt."""


def split_sentences(story: str, start: int = 0) -> Iterator[Sentence]:
    for table, cells, flaw in find_tables(story, start):
        yield from (Sentence(span, span.text) for span in _prose(story, start, table.start))
        yield from (Sentence(row, text) for row, text in cells)
        if flaw:
            yield Sentence(table, table.text, flaw)
        start = table.end
    yield from (Sentence(span, span.text) for span in _prose(story, start, len(story)))


def _prose(story: str, start: int, end: int) -> Iterator[Span]:
    for match in _BREAK.finditer(story, start, end):
        if _ends_sentence(match, story[start : match.end()]):
            yield from _trimmed(story, start, match.end())
            start = match.end()
    yield from _trimmed(story, start, end)


def _ends_sentence(match: re.Match[str], so_far: str) -> bool:
    tail = so_far[-40:]
    if match["stop"]:
        return not _ABBREVIATION.search(tail)
    if match["colon"]:
        is_label = len(so_far.split(maxsplit=_LONGEST_LABEL)) <= _LONGEST_LABEL
        return not is_label and not _CANNOT_END.search(tail[:-1])
    return bool(match["gap"]) or not _CANNOT_END.search(tail)


def _trimmed(story: str, start: int, end: int) -> Iterator[Span]:
    lead = re.compile(rf"[\s\ufeff]*(?:{_BULLET})?").match(story, start, end)
    start = lead.end() if lead else start
    text = story[start:end].rstrip()
    if re.search(r"\w", text):
        yield Span(start, start + len(text), text)


def split_words(sentence: str) -> list[Word]:
    """Lower-case words. Each number is one word, so that a reading never depends on its value."""
    sentence = sentence.translate(_PLAIN_PUNCTUATION)
    # Hard-wrapped lines leave runs of spaces, which the number rules do not expect.
    kept = [
        index
        for index, character in enumerate(sentence)
        if character != " " or sentence[index - 1 : index] not in ("", " ")
    ]
    text = "".join(sentence[index] for index in kept)
    words: list[Word] = []

    def add(word: str, start: int, end: int, figure: Figure | None = None) -> None:
        words.append(Word(word, kept[start], kept[end - 1] + 1, figure))

    def add_plain(start: int, end: int) -> None:
        for match in _WORD.finditer(text, start, end):
            add(match[0].lower(), *match.span())

    position = 0
    for figure in checked_figures(text):
        add_plain(position, figure.start)
        end = figure.inner[0] if figure.inner else figure.end
        add(_mask(text[figure.start : end].lower(), figure), figure.start, end, figure)
        if figure.inner:
            add_plain(*figure.inner)
        position = figure.end
    add_plain(position, len(text))
    return words


def _mask(written: str, figure: Figure) -> str:
    # "half an hour" and "a third attempt" are told from shares by their wording.
    if figure.form is Form.ADVERB or re.fullmatch(r"half|an? [a-z]+", written):
        return written
    return _MASKS[figure.form]
