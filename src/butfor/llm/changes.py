"""Numbers that are worded as a rise or a fall, such as "a decrease of 0.12"."""

from __future__ import annotations

import re
from typing import NamedTuple

_FALL = (
    r"decreas(?:e[sd]?|ing)|reduc(?:e[sd]?|ing|tion)|declin(?:e[sd]?|ing)|drop(?:s|ped)?|falls?"
    r"|fell|lower(?:s|ed)?|cuts?|loss|down"
)
_RISE = r"increas(?:e[sd]?|ing)|rises?|rose|rais(?:e[sd]?|ing)|gain|higher|up"
_EITHER = rf"(?:(?P<fall>{_FALL})|{_RISE})\b"
_BEFORE = re.compile(
    rf"(?:\ban? (?:\w+ )?)?\b{_EITHER}"
    rf"(?: of|(?: (?!and\b|(?:{_FALL}|{_RISE}|multipl\w+|divid\w+)\b)[\w'-]+){{0,8}} by)"
    r"(?: about| approximately| roughly| around| between)? [≈~]?\Z",
    re.IGNORECASE,
)
_AFTER = re.compile(
    r"(?:[ -](?:points?|units?))? (?:\(an? |\()?"
    r"(?:(?P<fall>(?:decrease|reduction|decline|drop|fall)\b(?! (?:to|from)\b)"
    r"|(?:lower|less)(?= than| likely|[.!]?$))|(?:increase|rise)\b)",
    re.IGNORECASE,
)
_ASKS_FOR_A_FALL = re.compile(
    rf"\bhow (?:much|many|far|large|big)\b[^.?]{{0,200}}\b(?:{_FALL}|less|fewer)\b"
    r"|\bwhat\b[^.?]{0,40}\b(?:decrease|reduction|decline|drop|fall|loss)\b",
    re.IGNORECASE,
)
_OFFERS_BOTH = re.compile(rf"\b(?:{_RISE}) or\b|\bor (?:{_RISE})\b", re.IGNORECASE)


class Change(NamedTuple):
    is_fall: bool
    start: int
    """Of its words, or of the number if they follow it."""


def find_change(text: str, start: int, end: int) -> Change | None:
    """The change whose size is the number at this place, if it is worded as one."""
    if words := _BEFORE.search(text, max(0, start - 120), start):
        return Change(bool(words["fall"]), words.start())
    words = _AFTER.match(text, end)
    return Change(bool(words["fall"]), start) if words else None


def asks_for_a_fall(question: str) -> bool:
    """As in "by how much does it fall?", to which "it falls by 0.12" answers 0.12."""
    asking = question[-1000:]
    return bool(_ASKS_FOR_A_FALL.search(asking)) and not _OFFERS_BOTH.search(asking)
