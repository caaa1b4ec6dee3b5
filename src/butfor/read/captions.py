"""What a table's caption and headings say of its numbers: their unit, and what they divide."""

from __future__ import annotations

import re

from butfor.read.cells import MEASURE, is_numeric
from butfor.read.columns import Layout
from butfor.read.numbers import ROUNDING, Form, find_figures

# The % of "10% off" is no unit.
_UNIT = re.compile(
    r"(?<!\d)(?<!\d )(?:(%|per ?cent(?:age)?s?\b)|‰|\bper (?:10[0,]*0|hundred|thousand|million)\b)",
    re.IGNORECASE,
)
_UNIT_OF_CAPTION = re.compile(r"\((?:in )?(?:[%‰]|per ?cent)\)|\bin (?:[%‰]|per ?cent)", re.I)
_OTHER_BUSINESS = re.compile(r"\b(?:what|find|numbers? of|counts?)\b", re.IGNORECASE)
_COUNT = re.compile(r"(?:n|no\.?|#|counts?|number|(?:sample |group )?size)(?: of .*|$)", re.I)
_BARE = re.compile(r"[~≈<>≤≥]?[\d.,]+")
_SHARE = re.compile(
    r"(?:share|proportion|fraction|percentage|%) of \w+(?<!ing)(?<!ed)|share|proportion|frequency"
    r"|prevalence|probability|prior",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"(?:share|proportion|fraction|percentage)s? of (?:the |all )?\w+s\b|\b(?:an?|the|of|by|for|in"
    r"|is|are|each|per|cent|as|and|here|its|their|these|this|table|below|follow\w*|gives?|shows?"
    r"|distribution|breakdown|prior|overall|types?|kinds?|levels?|states?)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d]{2,}")
_STEM, _LONGEST = 4, 400


class UnclearTable(Exception):
    """Its text is the reason."""


def find_caption(line: str) -> str:
    """The last sentence of the line above a table, unless it is a statement of its own."""
    last = re.split(r"(?<=[.?!]) +(?=[A-Z])", line.strip()[-_LONGEST:])[-1]
    if _UNIT_OF_CAPTION.search(last) or re.search(r"\b(?:table|below|follow)", last, re.I):
        return last
    is_caption = MEASURE.search(last) and not _has_share(last) if last.endswith(".") else True
    return last if is_caption and not last.endswith("?") else ""


def _has_share(text: str) -> bool:
    return any(figure.form in (Form.SHARE, Form.DECIMAL) for figure in find_figures(text))


def with_unit(table: Layout, row: list[str], column: int, caption: str) -> str:
    """A cell's number, without the count in brackets that says the same again."""
    number, bracket, aside = (part.strip() for part in row[column].partition("("))
    if not _BARE.fullmatch(number):
        return number
    labels = (cell for at, cell in enumerate(row) if at not in table.values)
    source = next(filter(_UNIT.search, (table.header[column], *labels)), "")
    source = source or _shared_unit(table, column, caption)
    unit = _UNIT.search(source)
    # Under "n (%)", "12 (30)" opens with a count.
    if not unit or (bracket and not re.search(r"/|of", aside) and "% (" not in source):
        return number
    columns = [column] if source == table.header[column] else table.values
    cells = (each[at] for each in table.body.values() for at in columns)
    if "age" in unit[0].lower() and all(re.fullmatch(r"0?\.\d+|[01]", cell) for cell in cells):
        raise UnclearTable(f"it is not clear whether {number} is in per cent; add the % sign")
    return number + ("%" if unit[1] else "‰" if unit[0] == "‰" else f" {unit[0]}")


def _shared_unit(table: Layout, column: int, caption: str) -> str:
    """The caption or the corner, if it has a unit and this is no column of counts."""
    has_digits = any(re.search(r"\d", row[0]) for row in table.body.values())
    corner = "" if has_digits or 0 in table.values else table.header[0]
    source = corner if _UNIT.search(corner) else _unit_of_caption(caption)
    unit, heading = _UNIT.search(source), table.header[column]
    others = [at for at in table.values if at != column]
    if not unit or not others:
        return source
    if _COUNT.fullmatch(heading) or any(_has_own_unit(table, at) for at in others):
        return ""
    cells = [row[column] for row in table.body.values()]
    if unit[1] and any(re.fullmatch(r"(?!100$)[1-9][\d,]{2,}", cell) for cell in cells):
        return ""
    plurals = [at for at in table.values if re.fullmatch(r"\w+[^su]s", table.header[at])]
    is_total = heading.lower() == "total" and {*cells} != {"100"}
    if is_total or (plurals == [column] and column == table.values[0]):
        raise UnclearTable(f'it is not clear whether "{heading}" holds counts; add % to each share')
    return source


def _unit_of_caption(caption: str) -> str:
    if stated := _UNIT_OF_CAPTION.search(caption):
        return stated[0]
    if not _UNIT.search(caption) or (_OTHER_BUSINESS.search(caption) and "per " not in caption):
        return ""
    return "" if _has_share(caption) else caption


def _has_own_unit(table: Layout, column: int) -> bool:
    cells = (row[column] for row in table.body.values())
    return bool(_UNIT.search(table.header[column])) or all(cell.endswith("%") for cell in cells)


def divides_the_whole(table: Layout, column: int, numbers: list[str], caption: str) -> bool:
    """Whether a column gives the chances of its rows' labels, and not of something else in each."""
    heading = table.header[column]
    if not _SHARE.fullmatch(heading) or len(table.values) == len(table.header):
        return False
    if not all(re.fullmatch(r"\d*\.?\d+ ?%?", each) for each in numbers):
        return False
    total = sum(float(each.rstrip("%")) / (100 if "%" in each else 1) for each in numbers)
    if abs(total - 1) > ROUNDING:
        return False
    if " of " in heading and len(table.values) > 1:
        return True
    # Under "Chance that a pot cracks:", the numbers add up to one by accident.
    cells = (cell for row in (table.header, *table.body.values()) for cell in row)
    own = _stems(" ".join(cell for cell in cells if not is_numeric(cell)))
    words = [each for each in _SAYS_NOTHING.sub(" ", caption).split() if not MEASURE.match(each)]
    names_an_outcome = MEASURE.search(caption) or heading.lower() == "probability"
    return not (names_an_outcome and _stems(" ".join(words)) - own)


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _WORD.findall(text.lower())}
