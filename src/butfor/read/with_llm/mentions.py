"""Every number that a story mentions, in figures or in words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from butfor.model.reading import Span
from butfor.model.statements import Number
from butfor.read.numbers import Form, find_figures
from butfor.read.with_llm.passages import Passages, overlaps


class Kind(Enum):
    SHARE = auto()
    """30%, 0.3, 120 of 400."""
    AMOUNT = auto()
    """400, twelve, twice."""
    CERTAINTY = auto()
    """Never, only, every. It stands for 0 or 1, as the event is put."""
    EVENNESS = auto()
    """A coin, a die, equally likely."""


@dataclass(frozen=True)
class Mention:
    span: Span
    kind: Kind
    number: Number
    owed: bool = False
    """Whether a reading must use it or set it aside."""


_NUMERAL = (
    r"(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|hundred|thousand"
    r"|million|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)"
)
_UNNOTICED = re.compile(
    rf"\d{{1,15}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,15}})?|\b{_NUMERAL}(?:[- ]{_NUMERAL}){{0,4}}\b", re.I
)
_FACTORS = {r"twice|doubl\w+|halv\w+|both": 2, r"thrice|tr[ie][pb]l\w+": 3, r"quadrupl\w+": 4}
_WORDS = (
    *((words, Kind.AMOUNT, value) for words, value in _FACTORS.items()),
    (
        r"never|always|invariably|none|nobody|impossible|certain\w*|sure(?:ly)?|cannot"
        r"|can.t|won.t|unless|must|guarantee\w*|every\w*|any(?:one|body)?|exactly when|without fail"
        r"|nothing(?! else| is confounded)|(?<!the )only(?! through| via| by| on\b)"
        r"|(?<!of )(?<!at )all(?! that)|no(?! (?:other|direct|effect|bearing|hidden))",
        Kind.CERTAINTY,
        1,
    ),
    (
        r"coins?|toss\w*|dice|(?:a|fair) die|equal(?:ly)?|even(?:ly|s)?|uniform\w*",
        Kind.EVENNESS,
        0.5,
    ),
)
_WORD_PATTERNS = [(re.compile(rf"\b(?:{w})\b", re.I), kind, value) for w, kind, value in _WORDS]
_NOT_DATA = re.compile(
    r"""
      ^[ \t]*+ \(?\d{1,2}[.)](?=\s)                     # the number of an entry in a list
    | ^[ \t]*+ \(?[A-Za-z][.)] [ \t]++ [-\d.,%/ ]++ $   # a value offered as an option
    | \b mean [ ] (?:of[ ])? 0 (?![.,]?\d)
    | \d++ [ ] (?:decimal|significant|d\.?p\b)
    """,
    re.MULTILINE | re.VERBOSE,
)
_LABELLED = re.compile(
    r"(?:\w,? [A-Z]\w* |#|^(?!(?:Of|Among|In|All|Only|Just|About|Some|Another|The) )[A-Z]\w* )$"
)
"""What comes before a number that names a thing, as in "Room 12"."""
_BINDING = ("always", "never", "none", "impossible", "invariably")
IGNORANCE = re.compile(
    r"\b(?:no (?:idea|data|figure|record|inform)|unknown|knows?|guess|couldn.t say|not known"
    r"|(?:never|nobody|no one)(?: \w+)? (?:counted|measured|recorded|checked|told))",
    re.IGNORECASE,
)
"""Words that say that a number is not to be had, and so give none."""


def find_mentions(story: Passages) -> list[Mention]:
    not_data = [story.span(*found.span()) for found in _NOT_DATA.finditer(story.text)]
    return [
        Mention(span, kind, number, owed and not overlaps(span, not_data))
        for sentence in story.sentences
        for start, end, kind, number, owed in _in_sentence(
            story.unwrapped[sentence.start : sentence.end]
        )
        for span in [story.span(sentence.start + start, sentence.start + end)]
    ]


def _in_sentence(text: str) -> Iterator[tuple[int, int, Kind, Number, bool]]:
    seen: set[int] = set()
    whole: set[int] = set()
    disclaims = {at for found in IGNORANCE.finditer(text) for at in range(*found.span())}
    for figure in find_figures(text):
        start, end, written = figure.start, figure.end, text[figure.start : figure.end]
        seen.update(range(start, end))
        if start in disclaims:
            continue
        if figure.form is Form.ADVERB:
            yield start, end, Kind.CERTAINTY, figure.number, written.lower() in _BINDING
        elif figure.form is Form.PLAIN or written.isdigit():
            is_label = written.isdigit() and _LABELLED.search(text, max(0, start - 30), start)
            yield start, end, Kind.AMOUNT, figure.number, not is_label
        else:
            yield start, end, Kind.SHARE, figure.number, True
        # The parts of "120 of 400" serve other counts too, but the 30 of "30%" is no amount.
        if len(_UNNOTICED.findall(written)) < 2:
            whole.update(range(start, end))
    for found in _UNNOTICED.finditer(text):
        if found.start() not in whole and (number := _amount(found[0])):
            yield *found.span(), Kind.AMOUNT, number, False
    for pattern, kind, value in _WORD_PATTERNS:
        for found in pattern.finditer(text):
            if found.start() not in seen and found.start() not in disclaims:
                yield *found.span(), kind, Number(value), False


def _amount(written: str) -> Number | None:
    # A number in words is found only as a share.
    figures = find_figures(f"{written}%")
    return Number(round(100 * figures[0].number.value, 12)) if figures else None
