"""Stage 1: find the numbers in a sentence, by rule. What each one means is the tagger's job."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from string import ascii_lowercase, ascii_uppercase

from butfor.model.statements import Number

ROUNDING = 0.0125
"""How far from one the printed shares of a whole may add up."""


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
    limit: str = ""
    """The "<" or ">" of "<1%"."""
    flaw: str = ""
    """Why its value must not be used. It may still name a state, as in "a slope of 5-15%"."""


_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: value for value, word in enumerate(_ONES.split())} | {
    word: 20 + 10 * index for index, word in enumerate(_TENS.split())
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_PARTS = {
    "half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6,
    "seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10, "twelfth": 12, "sixteenth": 16,
    "twentieth": 20, "fiftieth": 50, "hundredth": 100, "thousandth": 1000,
}  # fmt: skip
_YEARS = range(1900, 2100)
_PERIOD = re.compile(r" (?:second|minute|hour|day|week|month|year)s\b")
# Unlike `str.lower` it keeps positions, and unlike `re.I` it takes no dotless i for an i.
LOWER_CASE = str.maketrans(ascii_uppercase, ascii_lowercase)

GLYPH = "[¼-¾⅐-⅞]"
PART = rf"(?:{'|'.join(_PARTS)})s?\b"
SCALE = rf"(?:{'|'.join(_SCALES)})\b"
NUMBER_WORD = rf"(?:{'|'.join([*_SMALL, *_SCALES])})\b"
PERCENT = r" ?(?:%|‰|-?per[ -]?(?:cent|mille)\b|pct\b)"
_BELOW_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_ONES.split()[1:10])}))?"
    rf"|{_ONES.replace(' ', '|')})\b"
)
_SPELLED = (
    rf"(?:(?:(?:a|{_BELOW_100})[- ])?{SCALE}"
    rf"(?:[- ]{SCALE}|(?: and(?! \w+ {SCALE}))? {_BELOW_100}){{0,6}}|{_BELOW_100})"
)
# Only a group that opens with 0 shows that a space parts thousands, and not two numbers.
_DIGITS = r"(?:\d{1,3}(?:(?:[,']\d{3}){1,4}|(?: \d{3}){0,3} 0\d\d)(?!\d)|\d{1,15}(?!\d))"
_WHOLE = rf"(?:{_DIGITS}(?: {SCALE})?|{_SPELLED})"
_DECIMAL = (
    rf"(?:(?:\d{{0,15}}\.\d{{1,30}}|0,\d{{1,30}}|\d\d?,\d\d?(?={PERCENT}| per ))(?:e-\d\d?)?"
    r"|\de-\d\d?)"
)
_FRACTION = rf"(?:(?:an?|{_BELOW_100})[- ](?:(?:mere|good|full|bare) )?{PART}|half\b)"
_POINT = rf" point(?: (?:{'|'.join(_ONES.split()[:10])})\b)+"
_AND_A_PART = rf" and (?:an?|one|two|three)[- ]{PART}| ?{GLYPH}|[- ][1-7]/[2-8](?!\d)"
_AMOUNT = rf"(?:{_DECIMAL}|{_WHOLE}(?:{_POINT}|{_AND_A_PART})?)"
_COUNTED = rf"(?!(?:out|in|of|or|to)\b|{NUMBER_WORD})[^\W\d][\w'-]*"
_SIGN = r"(?:(?<![\w%])[-\u2212])?"
_START = r"(?<![\w.])(?<![^\W\d]-)(?<!\d:)(?!\d+:\d)"
_CLAUSE = r"(?:^|(?<=[,;] ))"
_CERTAIN = r"always|invariably|certainly|(?:certain|sure|bound|guaranteed)(?= to\b|[.,;]| if| when)"
_IMPOSSIBLE = (
    r"never|(?<!\bis )(?<!\bbe )(?<!being )(?<!\bas )none|zero|impossible"
    r"|no(?= (?:chance|probability|possibility|likelihood|risk)\b)|^nobody|^no(?=[- ]one\b)"
)


def _whole(text: str) -> int:
    groups = [0]
    for word in re.split(r"[- ]", re.sub(r"[,']| (?=\d)", "", text)):
        if scale := _SCALES.get(word):
            lesser = sum(group for group in groups if group < scale)
            groups = [*(group for group in groups if group >= scale), max(lesser, 1) * scale]
        elif word not in ("a", "an", "and"):
            groups.append(int(word) if word.isdigit() else _SMALL[word])
    return sum(groups)


def _fraction(text: str) -> float:
    if len(text) == 1:
        return unicodedata.numeric(text)
    if "/" in text:
        return int(text[0]) / int(text[2])
    *count, part = re.split(r"[- ]", re.sub(r"(?:mere|good|full|bare) ", "", text))
    return max(_whole(" ".join(count or "a")), 1) / (_PARTS.get(part) or _PARTS[part[:-1]])


def _printed(text: str, scale: int = 0) -> Number:
    """A printed number, which rounding may have moved by half of its last digit."""
    text = text.replace("\u2212", "-")
    unsigned = text.removeprefix("-")
    sign = 1 if text == unsigned else -1
    if mixed := re.fullmatch(f"(.+?)({_AND_A_PART})", unsigned):
        part = _fraction(mixed[2].removeprefix(" and").lstrip("- "))
        return Number(sign * (_whole(mixed[1]) + part) / 10**-scale)
    whole, _, decimals = unsigned.partition(" point ")
    if decimals:
        digits = Decimal(f"{_whole(whole)}.{''.join(str(_SMALL[w]) for w in decimals.split())}")
    elif re.fullmatch(rf"{_DECIMAL}|\d+,\d\d?", unsigned):
        digits = Decimal(unsigned.replace(",", "."))
    else:
        digits = Decimal(_whole(unsigned))
    digits = digits.scaleb(scale)
    value = sign * float(digits)
    slack = float(Decimal(5).scaleb(int(digits.as_tuple().exponent) - 1))
    return Number(value, 0.0 if value in (0, 1) else min(slack, 0.005))


def _percent(match: re.Match[str]) -> Number:
    scale = -3 if match["unit"].endswith(("‰", "mille")) else -2
    if part := match.groupdict().get("part"):
        return Number(_fraction(part) / 10**-scale)
    return _printed(match["amount"], scale)


def counted(part: int, total: int) -> Number:
    """`part` cases out of a sample of `total`."""
    return Number(part / total, counts=(part, total))


def _ratio(match: re.Match[str]) -> Number | None:
    part, link = _printed(match["part"]).value, match["link"]
    total = _printed(match["total"]).value * _SCALES.get(match["scale"], 1)
    if total == 0 or (match["inner"] and part > total):
        return None
    # "0.3 in 50 trials" and "0.3 of the 200" give the share 0.3.
    if ("." in match["part"] or not part.is_integer()) and link != "per" and part <= 1:
        return None
    if link == "in" and not match["every"]:
        # "40 in 2019" and "12 cracked in 30 days" say when.
        is_year = match["total"].isdigit() and total in _YEARS and total != 2000 and part != 1
        if is_year or (match["inner"] and _PERIOD.match(match.string, match.end())):
            return None
    is_sample = "of" in link and not match["every"] and total > 10 and part <= total
    is_counted = is_sample and part.is_integer() and total.is_integer()
    return counted(int(part), int(total)) if is_counted else Number(part / total)


def _slashed(match: re.Match[str]) -> Number | None:
    return Number(_whole(match[1]) / _whole(match[2])) if _whole(match[2]) else None


_Rule = tuple[Form, str, Callable[[re.Match[str]], Number | None]]
# Where two rules match the same characters, the earlier one wins.
_RULES: tuple[_Rule, ...] = (
    (
        Form.SHARE,
        rf"{_START}(?:(?P<amount>{_SIGN}{_AMOUNT})"
        rf"|(?P<part>{_FRACTION}|{GLYPH})(?: a| of (?:a|one|1))?)(?P<unit>{PERCENT})",
        _percent,
    ),
    # The first number of "between 30 and 40%" shares the sign of the second.
    (
        Form.SHARE,
        rf"(?:(?<=\bbetween )|(?<=\bfrom )(?P<from>))(?P<amount>{_AMOUNT})"
        rf"(?= (?(from)to|and) {_AMOUNT}(?P<unit>{PERCENT}))",
        _percent,
    ),
    (
        Form.SHARE,
        rf"{_START}(?P<part>{_AMOUNT})(?P<inner>(?: {_COUNTED}){{1,3}}?)??"
        rf"[ -](?P<link>in|out of|(?(inner)per|(?:of|per)))[ -](?P<every>every |each )?"
        r"(?:the |its |our |their |my |these |those )?"
        rf"(?P<total>{_WHOLE}|\d\d?\.\d\d?(?= (?P<scale>{SCALE})))(?(scale) {SCALE})(?![\w%]|\.\d)",
        _ratio,
    ),
    (
        Form.SHARE,
        r"\b(?:fifty[- /]fifty|50[-:]50|50/50(?= (?:chance|split|odds)))\b",
        lambda _: Number(0.5),
    ),
    (Form.SHARE, rf"{_START}(?<!/)({_DIGITS}) ?/ ?({_DIGITS})(?![\w/]|\.\d)", _slashed),
    (
        Form.SHARE,
        rf"\b(?!(?<=-)half){_FRACTION}(?!-)|{GLYPH}",
        lambda match: Number(_fraction(match[0])),
    ),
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
_COMPILED = [(form, re.compile(pattern), value) for form, pattern, value in _RULES]


def find_figures(sentence: str) -> list[Figure]:
    """Every number in the sentence, in order."""
    sentence = sentence.translate(LOWER_CASE)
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
