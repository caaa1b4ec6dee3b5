"""Stage 1: find the numbers in a sentence, by rule. What each one means is the tagger's job."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

from butfor.model.statements import Number


class Form(Enum):
    SHARE = "share"
    """30%, 3 in 10, a third."""
    DECIMAL = "decimal"
    """0.3, 0 or 1."""
    ADVERB = "adverb"
    """always, never, none."""
    PLAIN = "plain"
    """Any other figure. It is a probability only as a count out of a total."""


@dataclass(frozen=True, slots=True)
class Figure:
    """A number in a sentence.

    `inner` is the stretch that is not part of it, as "students" in "seven students in ten".
    """

    start: int
    end: int
    form: Form
    number: Number
    inner: tuple[int, int] | None = None


_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: value for value, word in enumerate(_ONES.split())} | {
    word: 20 + 10 * index for index, word in enumerate(_TENS.split())
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 1_000_000}
_PARTS = {
    "half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6,
    "seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10, "twentieth": 20, "hundredth": 100,
    "thousandth": 1000,
}  # fmt: skip
_GLYPHS = {"½": 1 / 2, "⅓": 1 / 3, "⅔": 2 / 3, "¼": 1 / 4, "¾": 3 / 4, "⅕": 1 / 5, "⅛": 1 / 8}

_BELOW_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_ONES.split()[1:10])}))?"
    rf"|{_ONES.replace(' ', '|')})\b"
)
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_SPELLED = rf"(?:(?:(?:a|{_BELOW_100}) )?{_SCALE}(?: {_SCALE})?|{_BELOW_100})"
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d{1,15}(?!\d))"
_WHOLE = rf"(?:{_DIGITS}(?: {_SCALE})?|{_SPELLED})"
_DECIMAL = r"(?:\d{0,15}\.\d{1,30}|0,\d{1,30}|\d{1,2},\d{1,2}(?= ?%))(?:e-\d{1,2})?"
_SIGN = r"(?:(?<![\w%])[-\u2212])?"
_START = r"(?<![\w.])(?<![^\W\d]-)(?<!\d:)(?!\d+:\d)"
_CLAUSE = r"(?:^|(?<=[,;] ))"
_CERTAIN = r"always|invariably|certainly|(?:certain|sure|bound|guaranteed)(?= to\b|[.,;]| if| when)"
_IMPOSSIBLE = (
    r"never|(?<!\bis )(?<!\bbe )(?<!being )(?<!\bas )none|zero|impossible"
    r"|no(?= (?:chance|probability|possibility|likelihood|risk)\b)|^nobody|^no(?=[- ]one\b)"
)


def _whole(text: str) -> int:
    total = 0
    for word in re.split(r"[- ]", text.lower().replace(",", "")):
        if word in _SCALES:
            total = max(total, 1) * _SCALES[word]
        elif word != "a":
            total += int(word) if word.isdigit() else _SMALL[word]
    return total


def _printed(text: str, scale: int = 0) -> Number:
    """A printed number, which rounding may have moved by half of its last digit."""
    text = text.replace("\u2212", "-")
    unsigned = text.removeprefix("-")
    if re.fullmatch(_DECIMAL, unsigned, re.I) or re.fullmatch(r"\d+,\d\d?", unsigned):
        digits = Decimal(unsigned.replace(",", ".")).scaleb(scale)
    else:
        digits = Decimal(_whole(unsigned)).scaleb(scale)
    value = float(digits) * (1 if text == unsigned else -1)
    slack = float(Decimal(5).scaleb(int(digits.as_tuple().exponent) - 1))
    return Number(value, 0.0 if value in (0, 1) else min(slack, 0.005))


def counted(part: int, total: int) -> Number:
    """`part` cases out of a sample of `total`."""
    return Number(part / total, counts=(part, total))


def _ratio(match: re.Match[str]) -> Number | None:
    part, total = _whole(match["part"]), _whole(match["total"])
    if total == 0 or (match["inner"] and part > total):
        return None
    is_sample = "of" in match["link"].lower() and not match["every"] and total > 10
    return counted(part, total) if is_sample and part <= total else Number(part / total)


def _slashed(match: re.Match[str]) -> Number | None:
    return Number(int(match[1]) / int(match[2])) if int(match[2]) else None


def _named_fraction(match: re.Match[str]) -> Number:
    return Number(max(_whole(match[1] or "a"), 1) / _PARTS[(match[2] or "half").lower()])


_Rule = tuple[Form, str, Callable[[re.Match[str]], Number | None]]
# Where two rules match the same characters, the earlier one wins.
_RULES: tuple[_Rule, ...] = (
    (
        Form.SHARE,
        rf"{_START}({_SIGN}(?:{_DECIMAL}|{_WHOLE})) ?(?:%|per ?cent\b|pct\b)",
        lambda match: _printed(match[1], -2),
    ),
    (
        Form.SHARE,
        rf"{_START}(?P<part>{_WHOLE})(?P<inner>(?: (?!out\b|in\b|of\b)[^\W\d][\w'-]*){{1,3}}?)??"
        rf"[ -](?P<link>in|out of|(?(inner)per|(?:of|per)))[ -](?P<every>every |each )?"
        r"(?:the |its |our |their |my |these |those )?"
        rf"(?P<total>{_WHOLE})(?![\w%]|\.\d)",
        _ratio,
    ),
    (Form.SHARE, rf"{_START}(?<!/)(\d{{1,9}}) ?/ ?(\d{{1,9}})(?![\w/]|\.\d)", _slashed),
    (Form.SHARE, r"\b(?:fifty[- ]fifty|50-50)\b", lambda _: Number(0.5)),
    (
        Form.SHARE,
        rf"\b(an?|{_BELOW_100})[- ](?:(?:mere|good|full|bare) )?({'|'.join(_PARTS)})s?\b(?!-)"
        r"|(?<!-)\bhalf\b(?!-)",
        lambda match: _named_fraction(match) if match[1] != "an" else Number(1 / 8),
    ),
    (Form.SHARE, f"[{''.join(_GLYPHS)}]", lambda match: Number(_GLYPHS[match[0]])),
    (
        Form.DECIMAL,
        rf"{_START}{_SIGN}(?:{_DECIMAL}|{_DIGITS})(?![\w]|\.\d)",
        lambda match: _printed(match[0]),
    ),
    (
        Form.DECIMAL,
        rf"(?<!least )(?<!any )\b(?!one |zero ){_SPELLED}(?= of (?:them|these|those|the)\b)",
        lambda match: Number(_whole(match[0])),
    ),
    (Form.ADVERB, rf"\b(?:{_CERTAIN})\b|{_CLAUSE}(?:all|every)\b", lambda _: Number(1.0)),
    (Form.ADVERB, rf"\b(?:{_IMPOSSIBLE})\b|^no\b(?! \w+ than)", lambda _: Number(0.0)),
)
_COMPILED = [(form, re.compile(pattern, re.I), value) for form, pattern, value in _RULES]


def find_figures(sentence: str) -> list[Figure]:
    """Every number in the sentence, in order."""
    figures: list[Figure] = []
    for form, pattern, value in _COMPILED:
        for match in pattern.finditer(sentence):
            if any(match.start() < seen.end and seen.start < match.end() for seen in figures):
                continue
            number = value(match)
            if number is None:
                continue
            opens_range = match[0].isdigit() and re.match(r"-\d", sentence[match.end() :])
            is_plain = form is Form.DECIMAL and (opens_range or not 0 <= number.value <= 1)
            inner = match.span("inner") if match.groupdict().get("inner") else None
            figures.append(Figure(*match.span(), Form.PLAIN if is_plain else form, number, inner))
    return sorted(figures, key=lambda figure: figure.start)
