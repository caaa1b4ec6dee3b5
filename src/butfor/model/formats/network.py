"""A Bayesian network as a file lists it, and the checks that turn it into a model."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from butfor.errors import LimitError, ModelError, NotationError
from butfor.model.events import Event
from butfor.model.formats.scanner import Word, error_at
from butfor.model.graph import CycleError
from butfor.model.model import Model
from butfor.model.notation import parse_number
from butfor.model.query import Probability
from butfor.model.statements import Categorical, Edge, Number, Stated, Statement
from butfor.model.suggestions import quote, suggest

MAX_ENTRIES = 1_000_000

_EXACT = 1e-12
_SINGLE_PRECISION = 1e-6
"""Many programs print more digits than their 32-bit numbers hold."""


@dataclass
class Table:
    """One variable's probabilities, as labelled `rows` or as one `flat` list.

    In a flat list the last parent changes fastest, and the variable's own state faster still,
    or, with `state_first`, slowest of all.
    """

    variable: Word
    parents: list[Word]
    rows: list[tuple[list[Word], list[Word]]] = field(default_factory=list)
    default: list[Word] | None = None
    flat: list[Word] | None = None
    state_first: bool = False


class Network:
    def __init__(self, text: str) -> None:
        self._text = text
        self._declared: dict[str, Word] = {}
        self._events: dict[str, dict[str, Event]] = {}
        self._tables: dict[str, Table] = {}
        self._numbers: dict[str, Number] = {}

    def declare(self, variable: Word, states: list[Word]) -> None:
        name = variable.text
        if name in self._declared:
            raise self._error(variable, f"{quote(name)} is declared twice")
        if not name or not states:
            raise self._error(variable, "a variable needs a name and states")
        self._declared[name] = variable
        self._events[name] = events = {}
        for state in states:
            if not state.text or state.text in events:
                raise self._error(state, f"each state of {name} needs a name of its own")
            events[state.text] = Event(name, state.text)

    def add(self, table: Table) -> None:
        if self._tables.setdefault(table.variable.text, table) is not table:
            raise self._error(table.variable, f"{table.variable.text} has two tables")

    def model(self) -> Model:
        self._check_structure()
        statements: list[Statement] = [
            Categorical(name, tuple(events)) for name, events in self._events.items()
        ]
        for name, table in self._tables.items():
            statements += (Edge(parent.text, name) for parent in table.parents)
        for name, table in self._tables.items():
            targets = [(event,) for event in self._events[name].values()]
            for given, row in self._rows(table):
                numbers = self._distribution(table, row)
                statements += (
                    Stated(Probability(target, given), number)
                    for target, number in zip(targets, numbers, strict=True)
                )
        try:
            return Model(tuple(statements))
        except CycleError as error:
            raise self._error(self._tables[error.cycle[0]].variable, str(error)) from None

    def _check_structure(self) -> None:
        if not self._declared:
            raise error_at(self._text, 0, "the file declares no variables")
        entries = 0
        for table in self._tables.values():
            family: dict[str, int] = {}
            for member in (table.variable, *table.parents):
                if member.text not in self._events:
                    hint = suggest(member.text, self._events)
                    raise self._error(member, f"{quote(member.text)} is not declared{hint}")
                if member.text in family:
                    raise self._error(member, f"this table lists {member.text} twice")
                family[member.text] = len(self._events[member.text])
            entries += math.prod(family.values())
            if entries > MAX_ENTRIES:
                line = self._error(table.variable, "").line
                raise LimitError(f"line {line}: the tables pass {MAX_ENTRIES:,} entries")
        for name, variable in self._declared.items():
            if name not in self._tables:
                raise self._error(variable, f"{name} has no table")

    def _rows(self, table: Table) -> Iterator[tuple[tuple[Event, ...], list[Word]]]:
        name = table.variable.text
        conditions = list(product(*(self._events[p.text].values() for p in table.parents)))
        if table.flat is not None:
            flat, width, height = table.flat, len(self._events[name]), len(conditions)
            if table.rows:
                raise self._error(table.variable, f"{name} has both a whole table and single rows")
            if len(flat) != width * height:
                problem = f"the table of {name} needs {width * height} numbers, not {len(flat)}"
                raise self._error(flat[0] if flat else table.variable, problem)
            for row, given in enumerate(conditions):
                start = row * width
                yield given, flat[row::height] if table.state_first else flat[start : start + width]
            return
        labelled: dict[tuple[Event, ...], list[Word]] = {}
        for labels, numbers in table.rows:
            if labelled.setdefault(self._condition(table, labels), numbers) is not numbers:
                raise self._error((labels or [table.variable])[0], "this row is given twice")
        for given in conditions:
            if (found := labelled.get(given, table.default)) is None:
                label = ", ".join(str(event.state) for event in given)
                raise self._error(table.variable, f"the table of {name} lacks the row ({label})")
            yield given, found

    def _condition(self, table: Table, labels: list[Word]) -> tuple[Event, ...]:
        if len(labels) != len(table.parents):
            problem = f"a row needs one label for each of the {len(table.parents)} parents"
            raise self._error((labels or [table.variable])[0], problem)
        condition = []
        for parent, label in zip(table.parents, labels, strict=True):
            events = self._events[parent.text]
            if label.text not in events:
                hint = suggest(label.text, events)
                raise self._error(label, f"{parent.text} has no state {quote(label.text)}{hint}")
            condition.append(events[label.text])
        return tuple(condition)

    def _distribution(self, table: Table, row: list[Word]) -> list[Number]:
        """A row's numbers, rescaled if floating point alone keeps them from summing to 1.

        A gap from rounding is left to the engine, which closes it and says so in each answer.
        """
        name, place = table.variable.text, row[0] if row else table.variable
        if len(row) != (width := len(self._events[name])):
            raise self._error(place, f"a row of {name} needs {width} numbers, not {len(row)}")
        numbers = [self._numbers.get(word.text) or self._number(word) for word in row]
        total = math.fsum(number.value for number in numbers)
        gap, slack = abs(total - 1), sum(number.slack for number in numbers)
        if gap <= _EXACT or _SINGLE_PRECISION < gap <= slack + _EXACT:
            return numbers
        if not total or gap > slack + _SINGLE_PRECISION:
            raise self._error(place, f"this row of {name} sums to {total:.7g}, not 1")
        return [parse_number(repr(number.value / total)) for number in numbers]

    def _number(self, word: Word) -> Number:
        try:
            number = parse_number(word.text)
        except ModelError:
            number = None
        if number is None or number.value > 1 + _SINGLE_PRECISION:
            raise self._error(word, f"expected a probability, not {quote(word.text)}")
        self._numbers[word.text] = number = number if number.value <= 1 else Number(1.0)
        return number

    def _error(self, word: Word, problem: str) -> NotationError:
        return error_at(self._text, word.offset, problem)
