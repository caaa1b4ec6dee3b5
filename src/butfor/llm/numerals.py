"""Numbers and ranges as llms write them."""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import replace
from typing import NamedTuple

from butfor.llm.changes import find_change
from butfor.llm.stated import Kind, StatedAnswer

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_MARKS = {
    "\N{MINUS SIGN}\N{HYPHEN}\N{FIGURE DASH}\N{EN DASH}": "-",
    "\N{FRACTION SLASH}\N{DIVISION SLASH}": "/",
    "\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}": '"',
    "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{MULTIPLICATION SIGN}\N{MIDDLE DOT}\N{DOT OPERATOR}": "·",
    # These match i when case is ignored, but do not fold to it.
    "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}": "I",
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",
    "\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}`$\r": "",
}
_PLAIN_MARKS = str.maketrans({mark: plain for marks, plain in _MARKS.items() for mark in marks})
_SYMBOLS = {"approx": "≈", "sim": "≈", "times": "·", "cdot": "·", "pm": "±", "in": "in"}
_SYMBOLS |= {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "mid": "|", "to": "to"}
_MARKUP = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\{([,.])\}", r"\1"),
        (r"(?<=[\d.])\\(?:overline|bar)\{(\d{1,9})\}", r"\1" * 9),
        (r"(?<=\d)\\,(?=\d{3}(?!\d))", ""),
        (r"\^\{([-+]?\d+)\}", r"^\1"),
        (r"\\(?:text\w*|math\w+|mbox|operatorname)\s*\{([^{}]*)\}", r"\1"),
        (r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}", r"\1/\2"),
        (r"\\[dt]?frac(\d)(\d)", r"\1/\2"),
        (r"\\(?:left|right|displaystyle|[Bb]ig[lr]?)\b|\\[()\[\]!]", ""),
        (r"\\[,;: ]|\\q?quad\b", " "),
        (r"\\%", "%"),
        (r"</?(?:b|i|em|strong|p)>", ""),
        (r" ?(?:[·x*]|\\times|\\cdot) ?10 ?\^\(?([-+]?\d+)\)?", r"e\1"),
        (r"(?<![\w.])10\^\(?(-\d+)\)?", r"1e\1"),
        (r"([{=≈] ?|:\** \**)(?:- |—)(?=\.?\d)", r"\1-"),
    )
]

_WORDS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "tenth": 10}
_DECIMAL = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d{1,3})?|\.\d+"
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SIZES = {"a": 1.0, "an": 1.0, "half": 0.5, "k": 1e3, "m": 1e6, "bn": 1e9} | _SCALES
_SIZES |= {word: size for size, word in enumerate(_WORDS)}
_WORD, _SCALE = "|".join(_WORDS), "|".join(_SCALES)
_LARGE = rf"(?:(?: (?:{_SCALE})\b){{1,2}}|(?<=\d)(?-i:[kKM]|bn)\b)"
_TOP = rf"(?:{_DECIMAL}){_LARGE}?|(?:{_WORD}|half an?|an?){_LARGE}|(?:{_WORD})(?= in | out of )"
_BOTTOM = rf"(?:{_DECIMAL}|(?:{_WORD})\b){_LARGE}?|an?{_LARGE}|(?:{_SCALE})\b"
_NUMERAL = re.compile(
    rf"(?<![\w.^])(?P<sign>(?<![%)])-|\+|minus |negative )?(?:"
    rf"(?P<comma>(?<!\[)(?:0,\d++|\d{{1,3}},\d{{1,2}}(?= ?%))(?![.,]\d))"
    rf"|(?P<top>{_TOP})(?:(?: ?/ ?| (?:in|out of) (?:every )?| per )(?P<bottom>{_BOTTOM}))?"
    rf"|(?P<count>an?|{_WORD})[ -](?P<part>{'|'.join(_PARTS)})s?\b|(?P<zero>zero\b)"
    r")(?P<percent> ?(?:%|pp\b|per ?cent(?:age points?)?\b))?(?: ?(?:±|\+/-) ?[\d.]*\d ?%?)?",
    re.IGNORECASE,
)
_NOT_AMOUNTS = re.compile(
    r"\\?\b(?:Pr?|E|do|Φ|Phi|sqrt|exp|log|ln)[(\[](?:[^()\[\]\n]|\([^()\n]*\))*[)\]]"  # P(Y=1)
    r"|(?i:\b\d (?:decimal|significant|d\.?p\b)|\bconfidence\W{1,3}[\d.]*\d"
    r"|\b(?:less|more|greater|lower|higher) than [\d.]*\d)"
)
_ARITHMETIC = re.compile(r"(?:[-+*·/] ?p{4,}+|[-+*·x/^()\[\]=≈ ])++")
"""The run of p is a term that `find_amounts` has masked, as in 1 - P(y) = 0.3."""
_EQUALS = re.compile("[=≈]")
_UNIT = r"(?: [a-z/]+){0,3}?"
_HEDGED = r"(?:(?:about|approximately|roughly) )?"
_JOINS = re.compile(
    rf"{_UNIT} (?:up )?(?:to|through) {_HEDGED}| ?(?:-+|—|\.\.+|~) ?"
    r"| ?(?:<=?|≤)[^<≤]{1,60}(?:<=?|≤) ?"
)
_LOWER = re.compile(r"\b(?:low(?:er|est)?|min(?:imum)?|at least|smallest)\b\D{0,40}$", re.I)
_UPPER = re.compile(r"\b(?:high(?:er|est)?|upper|max(?:imum)?|at most|(?:larg|great)est)\b", re.I)
_OF_BOTH = re.compile(r"\b(?:between|bounds|range|interval|lowest and highest)\b\D{0,40}$", re.I)


class Amount(NamedTuple):
    answer: StatedAnswer | None
    """`None` for a sum that is not worked out, or a choice of two numbers."""
    start: int
    end: int
    is_change: bool = False
    """Whether it is worded as a rise or a fall."""


def plain(text: str) -> str:
    """Without LaTeX and typographic variants. Boxes and Markdown are left."""
    text = re.sub(r"[ \t]+", " ", text)
    if not text.isascii():
        text = re.sub("[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda up: "^" + up[0].translate(_SUPERSCRIPTS), text)
        text = re.sub("(?<=\\d)[\N{THIN SPACE}\N{NARROW NO-BREAK SPACE}](?=\\d{3}\\b)", "", text)
        text = unicodedata.normalize("NFKC", text)
        text = re.sub("(^|[:*s] ?)\N{MINUS SIGN} ", r"\1-", text)
    text = text.translate(_PLAIN_MARKS)
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return re.sub(r"\\([a-z]+)", lambda name: _SYMBOLS.get(name[1], name[0]), text)


def find_amounts(text: str, signed: bool = True) -> list[Amount]:
    """The numbers and ranges in plain text. A calculation counts once, as its result.

    If `signed`, "a decrease of 0.12" is -0.12.
    """
    text = _NOT_AMOUNTS.sub(lambda match: "p" * len(match[0]), text)
    numbers = [each for each in map(_number, _NUMERAL.finditer(text)) if each.answer]
    amounts: list[Amount] = []
    for index, number in enumerate(numbers):
        following = numbers[index + 1].start if index + 1 < len(numbers) else number.end
        joined = amounts and _join(amounts[-1], number, text, text[number.end : following])
        amounts[len(amounts) - bool(joined) :] = [joined or number]
    return [_as_change(amount, text, signed) for amount in amounts]


def spelled_number(statement: str) -> StatedAnswer | None:
    """A number in a word, if nothing else is said: in a sentence, "one" is seldom the answer."""
    word = statement.strip(' ."').lower()
    if word in _WORDS:
        return StatedAnswer.number(_WORDS.index(word))
    return StatedAnswer.number(0.5) if word == "half" else None


def _number(match: re.Match[str]) -> Amount:
    if match["part"]:
        count = match["count"].lower()
        value = (_WORDS.index(count) if count in _WORDS else 1) / _PARTS[match["part"].lower()]
    elif match["top"]:
        top, bottom = _size(match["top"]), _size(match["bottom"] or "1")
        alone = match["top"].isalpha() and not match["bottom"]  # "the one in the table"
        value = top / bottom if bottom and not alone else math.nan
    else:
        value = float((match["comma"] or "0").replace(",", "."))
    value *= -1 if match["sign"] not in (None, "+") else 1
    value /= 100 if match["percent"] else 1
    answer = StatedAnswer(Kind.NUMBER, value, value, percent=bool(match["percent"]))
    return Amount(answer if math.isfinite(value) else None, *match.span())


def _size(numeral: str) -> float:
    """Of `1,200`, `2k`, `three hundred thousand` or `half a million`."""
    parts = re.findall(rf"{_DECIMAL}|[a-z]+", numeral.lower())
    return math.prod(_SIZES[p] if p in _SIZES else float(p.replace(",", "")) for p in parts)


def _as_change(amount: Amount, text: str, signed: bool) -> Amount:
    stated = amount.answer
    if not stated or not (change := find_change(text, amount.start, amount.end)):
        return amount
    assert stated.low is not None and stated.high is not None
    if signed and change.is_fall and stated.low >= 0:
        stated = replace(stated, low=0.0 - stated.high, high=0.0 - stated.low)
    return Amount(stated, change.start, amount.end, is_change=True)


def _join(first: Amount, second: Amount, text: str, next_gap: str) -> Amount | None:
    """One amount from two that are the ends of a range, or steps of one calculation."""
    gap, before = text[first.end : second.start], text[max(0, first.start - 80) : first.start]
    one, other = first.answer, second.answer
    assert other and other.low is not None
    calculating = bool(_ARITHMETIC.fullmatch(next_gap) and _EQUALS.search(next_gap))
    if gap == " " and one and one.low and re.fullmatch(r"\d/\d+", text[second.start : second.end]):
        mixed = one.low + math.copysign(other.low, one.low)
        return (
            Amount(StatedAnswer.number(mixed), first.start, second.end)
            if one.low % 1 == 0
            else None
        )
    if gap.strip() == "" and text[second.start] in "+-" and "\n" not in gap:
        gap, other = text[second.start], StatedAnswer.number(abs(other.low))
    if one and one.value is not None and other.value is not None:
        lower = _scaled(one, other) * _shared_scale(text[first.start : second.end], one, other)
        subtracting = "-" in gap and (calculating or lower > other.value)
        if _is_range(before, gap, text[second.end :]) and not subtracting:
            ends = StatedAnswer.range(lower, other.value)
            both = StatedAnswer(ends.kind, ends.low, ends.high, percent=other.percent)
            return Amount(both, first.start, second.end)
        if re.fullmatch(rf",? or {_HEDGED}", gap):
            same = math.isclose(one.value, other.value, rel_tol=0.01, abs_tol=0.005)
            return Amount(one if same else None, first.start, second.end)
    if not _ARITHMETIC.fullmatch(gap) or not gap.strip():
        return None
    if one and re.fullmatch(r" ?\( ?[=≈]? ?", gap):  # 0.25 (25%) or 0.25 (= 1/4): an aside.
        return None
    return Amount(other if _EQUALS.search(gap) else None, first.start, second.end)


def _scaled(one: StatedAnswer, other: StatedAnswer) -> float:
    """In "20 to 50%", the sign belongs to both."""
    assert one.low is not None
    bare = other.percent and not one.percent and abs(one.low) >= 1
    return one.low / 100 if bare else one.low


def _shared_scale(both: str, one: StatedAnswer, other: StatedAnswer) -> float:
    """In "2 to 3 million", the scale belongs to both. In "500 to 2 thousand", it does not."""
    assert one.low is not None and other.low is not None
    scales = list(re.finditer(rf"(?<=\d){_LARGE}", both, re.IGNORECASE))
    if len(scales) != 1 or scales[0].end() < len(both):
        return 1.0
    return scale if abs(one.low) * (scale := _size(scales[0][0])) <= abs(other.low) else 1.0


def _is_range(before: str, gap: str, after: str) -> bool:
    if _JOINS.fullmatch(gap):
        return True
    if _LOWER.search(before) and len(gap) < 80 and _UPPER.search(gap):
        return True
    if _UPPER.search(before[-40:]) and len(gap) < 80 and _LOWER.search(gap):
        return True
    if re.fullmatch(r" \((?:low|min)[\w ]*\)(?:,| and| to) ", gap, re.IGNORECASE):
        return True
    if not re.fullmatch(rf" ?[,;] ?|{_UNIT},? and {_HEDGED}", gap):
        return False
    bracketed = before.rstrip().endswith(("[", "(")) and after.lstrip().startswith(("]", ")"))
    alone = not before.strip() and not after[:20].strip(" .\n")
    return bracketed or alone or bool(_OF_BOTH.search(before))
