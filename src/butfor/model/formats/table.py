"""A table of observations, read as values of a model's variables."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import TypeAlias

from butfor.errors import InputError, LimitError
from butfor.files import PathLike, read_text
from butfor.model.events import State
from butfor.model.model import Model
from butfor.model.notation import write_statement
from butfor.model.statements import Categorical
from butfor.model.suggestions import nearest, quote, suggest

Row: TypeAlias = tuple[State | None, ...]
"""A state for each column, or None for a missing cell."""

MAX_COUNT = 10**15

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
_MOST_LISTED = 8
_MOST_SUGGESTED = 12
_COUNT_COLUMNS = ("count", "counts", "freq", "frequency", "n")
TRUTHS = dict.fromkeys(("yes", "y", "true", "t", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "f", "0"), False
)
_MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", ".", "-")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,' ]\d{3})+")


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    """The model's variables that were observed."""
    counts: Mapping[Row, int]
    lines: Mapping[Row, int]
    """Where each row first occurs."""
    notes: tuple[str, ...] = ()
    """What was missing or left unused."""


def read_table(path: PathLike, model: Model) -> Table:
    """The observations in a CSV file: one to a row, or as many as a count column says."""
    return parse_table(read_text(path), model, str(path))


def parse_table(text: str, model: Model, name: str = "the table") -> Table:
    variables = [each for each in model.variables if model.states(each)]
    variables = [each for each in variables if each not in model.latent]
    delimiter, start, header = find_header(text, variables, name)
    try:
        columns, count_column = _match_columns(header, variables, model)
    except ValueError as error:
        raise InputError(f"{name}, line {start}: {error}") from None
    readers = [(place, _state_reader(variable, model)) for variable, place in columns.items()]

    counts: Counter[Row] = Counter()
    lines: dict[Row, int] = {}
    for line, cells in records(text, delimiter, name):
        if line <= start or cells == header or is_comment(cells):
            continue
        try:
            if any(cells[len(header) :]):
                raise ValueError(f"this row has {len(cells)} cells, and the header {len(header)}")
            cells += [""] * (len(header) - len(cells))
            row = tuple([read(cells[place]) for place, read in readers])
            count = 1 if count_column is None else _count(cells[count_column], delimiter)
        except _NotBinary as error:
            body = (row for at, row in records(text, delimiter, name) if at > start)
            rows = [row for row in body if row != header and not is_comment(row)]
            advice = _declarations(rows, columns, model)
            raise InputError(f"{name}, line {line}: {error}. {advice}") from None
        except ValueError as error:
            raise InputError(f"{name}, line {line}: {error}") from None
        if count:
            counts[row] += count
            lines.setdefault(row, line)
    if not counts:
        raise InputError(f"{name} has no observations below its header, on line {start}")
    if counts.total() > MAX_COUNT:
        raise LimitError(f"{name} counts more than {MAX_COUNT:,} observations")

    used = {*columns.values(), count_column}
    unused = [cell for place, cell in enumerate(header) if cell and place not in used]
    absent = [each for each in variables if each not in columns and each not in model.mechanisms]
    notes = [*_missing_cells(list(columns), counts, lines)]
    if unused:
        notes.append(f"These columns of {name} are not used: {_some(unused)}.")
    if absent:
        notes.append(f"With no column in {name}, these count as unobserved: {_some(absent)}.")
    return Table(name, tuple(columns), counts, lines, tuple(notes))


def records(
    text: str, delimiter: str, name: str, longest_cell: int = 2**17
) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the line that it starts on."""
    csv.field_size_limit(longest_cell)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield line, stripped
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}; is a quote left open?") from None


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("# ")


def find_header(text: str, variables: Sequence[str], name: str) -> tuple[str, int, list[str]]:
    """The delimiter and the row with which the most variables are named."""
    wanted = set(map(fold, variables))

    def fit(candidate: tuple[str, int, list[str]]) -> tuple[int, bool, int]:
        _, line, cells = candidate
        return len(wanted.intersection(map(fold, cells))), sum(map(bool, cells)) > 1, -line

    candidates: list[tuple[str, int, list[str]]] = []
    for delimiter in _DELIMITERS:
        # A wrong delimiter may well make nonsense of the quotes.
        with suppress(InputError):
            for record in islice(records(text, delimiter, name), _HEADER_WITHIN):
                candidates.append((delimiter, *record))
    if not candidates:
        raise InputError(f"{name} is empty, or is not a table")
    return max(candidates, key=fit)


def _match_columns(
    header: Sequence[str], variables: Sequence[str], model: Model
) -> tuple[dict[str, int], int | None]:
    """The place of each variable's column, and of the count column."""
    find = _finder(variables)
    columns: dict[str, int] = {}
    others: dict[int, str] = {}
    for place, cell in enumerate(header):
        if (variable := find(cell)) is None:
            others[place] = cell
        elif columns.setdefault(variable, place) != place:
            raise ValueError(f"two columns are named {quote(variable)}")
    counters = [place for place, cell in others.items() if fold(cell) in _COUNT_COLUMNS]
    if len(counters) > 1:
        raise ValueError(f"only one of {_some([header[place] for place in counters])} can count")
    absent = [each for each in variables if each not in columns and each not in model.mechanisms]
    for place, cell in others.items():
        if place not in counters and cell and (meant := nearest(cell, absent)):
            raise ValueError(
                f"the model has no variable {quote(cell)}; did you mean {quote(meant)}? "
                f"If that was not observed, declare it `latent`"
            )
    if not columns:
        raise ValueError(
            f"no column is named after a variable: the table has {_some(header)}, "
            f"and the model has {_some(variables)}"
        )
    return columns, counters[0] if counters else None


def _state_reader(variable: str, model: Model) -> Callable[[str], State | None]:
    states = model.categories.get(variable, ())
    find = _finder(states)
    truths: dict[bool | None, State] = {TRUTHS.get(fold(state)): state for state in states}
    if not states:
        truths = {True: True, False: False}
    elif len(states) != 2 or None in truths:
        truths = {}

    @cache
    def read(cell: str) -> State | None:
        if (state := find(cell)) is not None:
            return state
        if truths and (truth := TRUTHS.get(fold(cell))) in truths:
            return truths[truth]
        if cell.casefold() in _MISSING:
            return None
        if states:
            raise ValueError(f"{variable} has no state {quote(cell)}{suggest(cell, states)}")
        raise _NotBinary(
            f"{variable} is binary, so it takes yes or no, true or false, 1 or 0, and not "
            f"{quote(cell)}"
        )

    return read


class _NotBinary(ValueError):
    pass


def _declarations(rows: Sequence[Sequence[str]], columns: Mapping[str, int], model: Model) -> str:
    """The lines that the model lacks, for all its columns at once."""
    lines, numerous = [], []
    for variable, place in columns.items():
        cells = dict.fromkeys(row[place] for row in rows if row[place:])
        states = {fold(cell): cell for cell in cells if cell.casefold() not in _MISSING}
        if variable in model.categories or states.keys() <= TRUTHS.keys():
            continue
        if len(states) > _MOST_SUGGESTED:
            numerous.append(f"Group the {len(states):,} values of {variable} into a few.")
        else:
            declared = Categorical(variable, tuple(sorted(states.values())))
            lines.append(f"`{write_statement(declared)}`")
    adding = [f"If these are states, add to the model: {' and '.join(lines)}."] if lines else []
    return " ".join(adding + numerous)


def _finder(names: Sequence[str]) -> Callable[[str], str | None]:
    """Finds a name as it is written, or else the only one that is spelled much the same."""
    folded = Counter(map(fold, names))
    alike = {fold(name): name for name in names if folded[fold(name)] == 1}
    exact = set(names)
    return lambda cell: cell if cell in exact else alike.get(fold(cell))


def fold(text: str) -> str:
    """Without the differences that people and spreadsheets make: case, spacing, 1.0 for 1."""
    text = unicodedata.normalize("NFKC", text).casefold()
    text = re.sub(r"^(-?\d+)(?:[.,]0{1,2}|(?:[.,]0+)?e\+0+)$", r"\1", text)
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "_", text)


def _count(cell: str, delimiter: str) -> int:
    text = unicodedata.normalize("NFKC", cell)
    # Where semicolons part the cells, a comma is the decimal mark.
    if _GROUPED.fullmatch(text) and not (delimiter == ";" and "," in text):
        text = re.sub(r"\D", "", text)
    elif re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise ValueError(f"the count {quote(cell)} is ambiguous; write it with digits only")
    with suppress(ValueError):
        if (number := float(text.replace(",", "."))).is_integer() and number >= 0:
            return int(number)
    raise ValueError(f"a count is a whole number, 0 or more, and not {quote(cell)}")


def _missing_cells(
    columns: Sequence[str], counts: Counter[Row], lines: Mapping[Row, int]
) -> Iterator[str]:
    gaps = []
    for place, column in enumerate(columns):
        if rows := [row for row in counts if row[place] is None]:
            gaps.append(
                f"{column} in {sum(counts[r] for r in rows):,} (from line {lines[rows[0]]})"
            )
    if gaps:
        yield (
            f"Of {counts.total():,} observations, some lack a value: {', '.join(gaps)}. Each "
            "probability uses those that have all it needs, which is right only if values go "
            "missing completely at random."
        )


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(quote, names[:_MOST_LISTED])) + more
