"""Dates of publication. What a text leaves open stays open: 03/04/2026 is either of two days."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime

from butfor.errors import InputError
from butfor.model.suggestions import quote

_LONGEST = 60
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|2\d)\d\d(?:\d{4})?(?!\d)")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
_YEAR_LAST = re.compile(r"(?<![\d./-])\d\d?[./-]\d\d?[./-]\d{4}")
_IN_PATH = re.compile(r"(?<![^\W_])((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")


@dataclass(frozen=True)
class Dated:
    """The first and last day that a date could mean."""

    first: date
    last: date

    def __str__(self) -> str:
        """In ISO 8601, which writes a span with a slash."""
        return str(self.first) if self.first == self.last else f"{self.first}/{self.last}"


def read_date(value: object) -> Dated | None:
    """The day as it is written, whatever its time zone. It needs a year of four digits."""
    from dateutil.parser import parse  # type: ignore[import-untyped]

    text = str(value).strip()
    if seconds := _UNIX_TIME.fullmatch(text):
        day = datetime.fromtimestamp(int(seconds[1]), UTC).date()
        return Dated(day, day)
    if len(text) > _LONGEST or not _YEAR.search(text):
        return None
    # The parser fills gaps from a default, so opposite defaults show what the text leaves open.
    try:
        days = [
            parse(text, default=default, dayfirst=day_first, ignoretz=True).date()
            for default in (datetime(4, 1, 1), datetime(8, 12, 31))
            for day_first in {False, bool(_YEAR_LAST.search(text))}
        ]
    except (ValueError, ArithmeticError):
        return None
    return Dated(min(days), max(days)) if len({day.year for day in days}) == 1 else None


def date_in_path(path: str) -> Dated | None:
    """A whole date with the year first, as in 2026-03-09-ferry.txt or 2026/03/09/ferry.txt."""
    found = (read_date(f"{match[1]}-{match[3]}-{match[4]}") for match in _IN_PATH.finditer(path))
    days = [each.first for each in found if each]
    return Dated(min(days), max(days)) if days else None


def cut_off(text: str) -> date:
    """The last day that `--after` leaves out: for a month or a year, its end."""
    dated = read_date(text)
    if dated is None or (dated.first != dated.last and _YEAR_LAST.search(text)):
        raise InputError(f"--after needs a date such as 2025-06-30 or 2025-06, not {quote(text)}")
    return dated.last
