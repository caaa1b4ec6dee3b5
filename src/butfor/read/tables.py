"""A pasted table as sentences, one for each number, so that the tagger reads it like prose."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from butfor.model.reading import Span

_YES = frozenset(("yes", "y", "true", "present", "✓", "✔"))
_NO = frozenset(("no", "n", "false", "absent", "✗", "✘"))
_RULED = re.compile(r"[-=:+|\s]+")
_NUMERIC = re.compile(
    r"(?:\{[\w ]+: )?[~≈]?\d*[.,]?\d+(?:,\d{3})*\s*(?:%|(?:/|of|in|out of)\s*\d[\d,]*)?\}?"
    r"(?:\s*\([\d.,%/ of]+\))?"
)
_SEPARATORS = (r"\|", r"\t", r" {2,}", r";", r",(?!\d{3}\b(?![,%.]))")
_LINE = re.compile(r"[^\r\n]+")
_IN_PERCENT = re.compile(r"\((?:in )?%\)|\bin (?:%|per ?cent)", re.IGNORECASE)
_CELL = re.compile(
    r"\| (?P<labels>.+) \| (?P<heading>(?:share|proportion|fraction|percentage|%) of \w+|share|"
    r"proportion|frequency|prevalence|probability|prior) = (?P<value>\d*\.?\d+) ?(?P<sign>%?)",
    re.IGNORECASE,
)
_LONGEST_CELL, _MOST_ROWS = 14, 400

Row = Sequence[str]


def find_tables(story: str, start: int) -> Iterator[tuple[Span, list[tuple[Span, str]]]]:
    """Each table, with its sentences and the row that each comes from."""
    lines = [Span(*found.span(), found[0]) for found in _LINE.finditer(story, start)]
    texts, at = [line.text for line in lines], 0
    while at < len(lines):
        rows = split_table(texts[at : at + _MOST_ROWS])
        if rows:
            in_percent = at > 0 and bool(_IN_PERCENT.search(texts[at - 1]))
            cells = [
                (lines[at + row], f"{text}%" if _lacks_its_sign(text, in_percent) else text)
                for row, text in _with_shares(list(table_sentences(rows)))
            ]
            first, last = lines[at].start, lines[at + len(rows) - 1].end
            yield Span(first, last, story[first:last]), cells
        at += len(rows) or 1


def _with_shares(sentences: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A column of shares that add up to the whole gives the chances of its rows' labels."""
    parts = [_CELL.fullmatch(text) for _, text in sentences]
    totals: dict[str, float] = defaultdict(float)
    for share in filter(None, parts):
        totals[share["heading"]] += float(share["value"]) / (100 if share["sign"] else 1)
    for (row, text), cell in zip(sentences, parts, strict=True):
        if cell and abs(totals[cell["heading"]] - 1) < 0.011:
            labels = cell["labels"].replace(" : ", " being ").replace(" , ", " and ")
            text = f"The probability of {labels} is {cell['value']}{cell['sign']}."
        yield row, text


def _lacks_its_sign(sentence: str, in_percent: bool) -> bool:
    heading, _, number = sentence.rpartition(" = ")
    is_bare = bool(re.fullmatch(r"[\d.]+", number.strip()))
    return is_bare and (in_percent or bool(re.search(r"%|per ?cent", heading, re.I)))


def _is_rule(line: str) -> bool:
    """Whether it is the line of dashes under a header."""
    return bool(_RULED.fullmatch(line)) and ("-" in line or "=" in line)


def split_table(lines: Sequence[str]) -> list[Row]:
    """The cells of as many of the first lines as make a table. Rules have no cells."""
    for separator in _SEPARATORS:
        rows: list[Row] = []
        for line in lines:
            if rows and _is_rule(line):
                rows.append(())
                continue
            bare = line.strip(" \r")
            bare = bare[1:].removesuffix("|") if bare.startswith("|") else bare
            # The bar in P(a | b) parts no cells.
            cells = [c.strip().strip('*"') for c in re.split(rf"(?:{separator})(?![^(]*\))", bare)]
            if len(rows) > 0 and len(cells) == len(rows[0]) + 1 and not _has_number(rows[0]):
                # Columns laid out with spaces lose the empty cell in their corner.
                rows[0] = ["", *rows[0]] if not any(rows[1:]) else rows[0]
            fits = len(cells) == len(rows[0]) and _has_number(cells) if rows else len(cells) > 1
            if not fits or any(len(_plain(cell).split()) > _LONGEST_CELL for cell in cells):
                break
            rows.append(cells)
        if sum(map(bool, rows)) > (1 if separator == _SEPARATORS[0] else 2):
            return rows
    return []


def _plain(cell: str) -> str:
    return re.sub(r"\[[^]:]*:", "", cell)


def _has_number(cells: Row) -> bool:
    return any(_NUMERIC.fullmatch(cell) for cell in cells)


def table_sentences(
    rows: Sequence[Row], deny: Callable[[str], str] = "not {}".format
) -> Iterator[tuple[int, str]]:
    """Each with the position of its row. `deny` words the heading of a cell that says "no"."""
    header = [""] * len(rows[0]) if _has_number(rows[0][1:]) else rows[0]
    body = [(at, row) for at, row in enumerate(rows) if row and row is not header]
    flags = {
        column
        for column in range(len(header) - 1)
        if header[column] and {row[column].lower() for _, row in body} <= _YES | _NO | {"0", "1"}
    }
    numeric = [
        column
        for column in range(len(header))
        if column not in flags and any(_NUMERIC.fullmatch(row[column]) for _, row in body)
    ]
    for at, row in body:
        labels = [
            (heading if cell.lower() in _YES | {"1"} else deny(heading))
            if column in flags
            else f"{heading} : {cell}".removeprefix(" : ")
            for column, (heading, cell) in enumerate(zip(header, row, strict=True))
            if column not in numeric
        ]
        for column in numeric:
            if _NUMERIC.fullmatch(row[column]):
                # A count in brackets after a share says the same again.
                yield at, f"| {' , '.join(labels)} | {header[column]} = {row[column].split('(')[0]}"
