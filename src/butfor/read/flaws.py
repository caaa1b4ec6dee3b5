"""Figures that the words around them change, as in "30-40%", "<1%" and "almost always".

Later stages never see a value, so one that may be wrong is marked here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from butfor.model.statements import Number
from butfor.read.numbers import (
    GLYPH,
    LOWER_CASE,
    NUMBER_WORD,
    PART,
    PERCENT,
    SCALE,
    Figure,
    Form,
    find_figures,
)

_RANGE = 'is a range; give one number, or write it like "between 30% and 40%"'
_ODDS = 'may be odds or a share; write it like "20%" or "1 in 5"'
_UNKNOWN = 'is not a number that can be read; write it like "2.5%" or "1 in 40"'
_VAGUE = "gives no exact number"

_NUMBER = rf"(?<![\w.,])(?:\d+(?:[.,]\d+)*(?!\d)|\.\d+|{NUMBER_WORD}|(?:an? )?{PART})"
_ABOUT = r"\b(?:about|around|roughly|approximately|some|(?:chance|probability) (?:of|is))"
# Each spoils the figures that it touches, unless one figure holds the whole of it.
_TANGLES = {
    _RANGE: (
        rf"{_NUMBER}(?:{PERCENT})?[-~\u2014\u2212]{_NUMBER}",
        rf"{_NUMBER}%? - {_NUMBER}(?:{PERCENT})",
        rf"{_ABOUT} {_NUMBER}(?:{PERCENT})? (?:to|or|-) {_NUMBER}",
        rf"(?<!from ){_NUMBER}(?:{PERCENT}) to {_NUMBER}(?:{PERCENT}) (?:of|chance)\b",
        rf"{_NUMBER}%? ?(?:±|\+/?-|plus or minus) ?{_NUMBER}",
    ),
    _ODDS: (
        r"\bodds (?:of|are|is|were|=) (?:\d+ ?/ ?\d+|[\d.]*\d(?= to |[,;]|\.?$|\. ))",
        rf"\b{_NUMBER}[- ]to[- ](?:1|one)\b(?![.,]\d|{PERCENT}| in | out )",
        r"\b(?!50/50)\d+/\d+ (?:split|odds|against)\b",
    ),
    _UNKNOWN: (
        rf"\bpoint {NUMBER_WORD}(?: {NUMBER_WORD})*(?:{PERCENT})|{NUMBER_WORD} point {_NUMBER}",
        rf"{_NUMBER}(?: and (?:an?|one)[- ]{PART}(?! of)| ?{GLYPH}|[- ]\d/\d\b| {SCALE})",
        rf"\b{PART} (?:of )?(?:a |one )?(?:{SCALE}|[\d.]+{PERCENT})|\b\d+[- ]{PART} of",
        rf"\b{SCALE},? (?:and )?{NUMBER_WORD}",
        r"(?<![\d.,])\d+(?:,\d+)+(?![\d.]\d|\d)|\b\d{1,3} \d{3}\b(?!%)",
        rf"\b\d+/[\d.]+{PERCENT}|{_NUMBER} ?(?:[x\u00d7·] ?)?10 ?(?:\^|⁻|-\d)\S*",
        rf"{_NUMBER} (?:out of|per) \d|\d\.\d+ in (?:every )?10[0,]+\b",
        r"(?<![\w.])[01] in (?:\d|half|a (?:quarter|few|couple)|several)",
        rf"{_NUMBER} basis points?\b|{_NUMBER} percentage points?\b(?![^?]*\?)",
        rf"{_NUMBER}(?:, {_NUMBER})*,? (?:and|or) (?={_NUMBER}{PERCENT},? respectively)",
    ),
    _VAGUE: (
        r"\b(?:almost|nearly|virtually|practically) "
        r"(?:always|never|invariably|certain|sure|impossible|none|zero|no\b)",
        r"(?:\bnot|n't) (?:always|invariably|certain|sure|impossible)",
    ),
}
_COMPILED = [(re.compile(each), flaw) for flaw, patterns in _TANGLES.items() for each in patterns]
# In "2 or 3 in 10" the first number has only a part of the wording of the second.
_PAIR = re.compile(
    rf"{_NUMBER} (?:to|or|vs\.?|versus) (?={_NUMBER})|(?<=between ){_NUMBER} and (?={_NUMBER})"
)
# "1 in a hundred and two in ten" may be two numbers, and "50/50" a half or the whole.
_TWO_WAYS = re.compile(
    rf"\b(?:in|of|per) \w+ {SCALE} and {NUMBER_WORD}[-\w]* (?:in|of|out|per|{PART})\b"
    r"|\b50/50\b(?! (?:chance|split|odds))"
)
_COLON = re.compile(r"(?<![\w.:])(?<!\bat )(?!(?!1:)\d\d?:[0-5]\d\b)(\d{1,9}):([1-9]\d{0,9})\b")
_POINTS_ASKED = re.compile(r" (?:percentage )?points?\b[^?]*\?")
_LIMIT = re.compile(r"(?<![-=<>])([<>≤≥])=? ?$")


def checked_figures(sentence: str) -> list[Figure]:
    """Every number in the sentence, in order, each with its flaw and its limit."""
    text = sentence.translate(LOWER_CASE)
    figures = [_in_points(text, each) for each in find_figures(text)]
    for match in _COLON.finditer(text):
        if not _touched(figures, *match.span()):
            number = Number(int(match[1]) / (int(match[1]) + int(match[2])))
            figures.append(Figure(*match.span(), Form.SHARE, number, flaw=f'"{match[0]}" {_ODDS}'))
    flaws: dict[Figure, str] = {}
    for start, end, flaw in _tangles(text, figures) if figures else ():
        for figure in (touched := _touched(figures, start, end)):
            written = sentence[min(start, touched[0].start) : max(end, touched[-1].end)]
            flaws.setdefault(figure, f'"{written.strip()}" {flaw}')
    return [
        _with_limit(text, replace(each, flaw=flaws.get(each, each.flaw)))
        for each in sorted(figures, key=lambda each: each.start)
    ]


def _in_points(text: str, figure: Figure) -> Figure:
    """A question may ask whether an effect is "more than 5 points"."""
    if figure.form is Form.SHARE or not _POINTS_ASKED.match(text, figure.end):
        return figure
    return replace(figure, number=Number(figure.number.value / 100))


def _touched(figures: Sequence[Figure], start: int, end: int) -> list[Figure]:
    return [each for each in figures if start < each.end and each.start < end]


def _tangles(text: str, figures: Sequence[Figure]) -> Iterator[tuple[int, int, str]]:
    for pattern, flaw in _COMPILED:
        for start, end in (match.span() for match in pattern.finditer(text)):
            if not any(each.start <= start and end <= each.end for each in figures):
                yield start, end, flaw
    for start, end in (match.span() for match in _PAIR.finditer(text)):
        forms = [each.form for each in _touched(figures, start, end + 1)]
        is_complete = re.match(r"\d*\.\d", text[start:end]) and Form.SHARE not in forms
        if not is_complete and forms not in ([Form.SHARE] * 2, [Form.DECIMAL] * 2):
            yield start, end + 1, _RANGE
    yield from ((*match.span(), _UNKNOWN) for match in _TWO_WAYS.finditer(text))


def _with_limit(text: str, figure: Figure) -> Figure:
    found = _LIMIT.search(text, max(figure.start - 3, 0), figure.start)
    if not found:
        return figure
    # In a table's "= <1%" the sign is masked too, so that the cell reads like any other.
    start = found.start() if text.endswith("= ", 0, found.start()) else figure.start
    return replace(figure, start=start, limit="<" if found[1] in "<≤" else ">")
