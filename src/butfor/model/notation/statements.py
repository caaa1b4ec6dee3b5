"""Parses a model, one statement a line."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from butfor.errors import InputError, LimitError, ModelError, NotationError
from butfor.model.checks import UsageError
from butfor.model.events import searchable
from butfor.model.expressions import Expression
from butfor.model.graph import CycleError
from butfor.model.mechanisms import continuous_variables, inputs
from butfor.model.model import Model
from butfor.model.notation.expressions import ExpressionParser
from butfor.model.notation.numbers import parse_number
from butfor.model.notation.shortcuts import PlainRows, plain_edges
from butfor.model.notation.tokens import END, RELATIONS, Cursor, is_name, is_number
from butfor.model.statements import (
    Actual,
    Binary,
    Categorical,
    Confounded,
    Edge,
    Ignore,
    Latent,
    Mechanism,
    Number,
    Stated,
    Statement,
)
from butfor.model.suggestions import nearest, quote

MAX_CHARACTERS = 8_000_000
MAX_LINES = 200_000
MAX_LINE_LENGTH = 200_000

_KEYWORDS = ("latent", "binary", "actual", "ignore")


def parse_model(text: str) -> Model:
    """The model that notation describes. A fault raises `NotationError`, with line and column."""
    lines = _split(text)
    by_line = _parse_lines(lines)
    statements = [statement for found in by_line for statement in found]
    if not statements:
        raise InputError("the model is empty: it has no statements")
    try:
        return Model(tuple(statements))
    except (UsageError, CycleError) as error:
        raise _locate(error, lines, by_line) from None


def statements_by_line(text: str) -> list[Sequence[Statement]]:
    """What each line states, without the checks that `parse_model` makes of the whole."""
    return _parse_lines(_split(text))


def _split(text: str) -> list[str]:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"the model has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (count := text.count("\n")) > MAX_LINES:
        raise LimitError(f"the model has {count:,} lines; the limit is {MAX_LINES:,}")
    lines = text.split("\n")
    if len(text) > MAX_LINE_LENGTH:
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_LINE_LENGTH:
                raise LimitError(
                    f"line {number} has {len(line):,} characters; the limit is {MAX_LINE_LENGTH:,}"
                )
    return lines


def _parse_lines(lines: list[str]) -> list[Sequence[Statement]]:
    """The statements of each line.

    Lines may come in any order, yet what `x=1` means depends on what x is. So declared states are
    read first, then the graph and the mechanisms, and last what is said about values.
    """
    by_line: list[Sequence[Statement]] = [()] * len(lines)
    categories: dict[str, tuple[str, ...]] = {}
    structure: list[StatementParser] = []
    about_values: list[int] = []
    for index, line in enumerate(lines):
        if line.startswith("P("):
            about_values.append(index)
        elif edges := plain_edges(line):
            by_line[index] = edges
        elif line:
            parser = StatementParser(line, index + 1)
            if parser.peek() == "in":
                declared = parser.declaration()
                categories.setdefault(declared.variable, searchable(declared.states))
                by_line[index] = (declared,)
            elif parser.is_about_values():
                about_values.append(index)
            elif parser.token != END:
                structure.append(parser)

    mechanisms: dict[str, Expression] = {}
    for parser in structure:
        parser.categories = categories
        by_line[parser.line - 1] = found = parser.statements()
        if isinstance(found[0], Mechanism):
            mechanisms[found[0].variable] = found[0].expression

    continuous = continuous_variables(mechanisms, categories) if mechanisms else ()
    rows = PlainRows(categories)
    for index in about_values:
        if row := rows.read(lines[index]):
            by_line[index] = (row,)
        else:
            parser = StatementParser(lines[index], index + 1)
            parser.categories, parser.continuous = categories, continuous
            by_line[index] = parser.statements()
    return by_line


def _locate(
    error: UsageError | CycleError, lines: list[str], by_line: list[Sequence[Statement]]
) -> NotationError:
    """A model's error, at the line that completes it."""
    links = set(pairwise(error.cycle)) if isinstance(error, CycleError) else set()
    for index in reversed(range(len(lines))):
        for statement in by_line[index]:
            if isinstance(error, UsageError):
                words = [error.word] if statement is error.statement else []
            else:
                words = [cause for cause, effect in _links(statement) if (cause, effect) in links]
            if words:
                return Cursor(lines[index], index + 1).error_at_word(str(error), words[0])
    return NotationError(str(error), 1, 1, lines[0])


def _links(statement: Statement) -> list[tuple[str, str]]:
    match statement:
        case Edge(cause, effect):
            return [(cause, effect)]
        case Mechanism(name, expression):
            return [(source, name) for source in inputs(expression)]
    return []


class StatementParser(ExpressionParser):
    def is_about_values(self) -> bool:
        return (self.token == "P" and self.peek() == "(") or self._keyword() == "actual"

    def declaration(self) -> Categorical:
        name = self.name()
        self.expect("in")
        self.expect("{")
        states = self.separated(self.state)
        self.expect("}")
        self.finish()
        return Categorical(name, states)

    def statements(self) -> Sequence[Statement]:
        found: Sequence[Statement]
        if keyword := self._keyword():
            self.advance()
            found = self._after(keyword)
        elif self.peek() == "(":
            found = (self._stated(),)
        elif self.peek() == "=":
            name = self.name()
            self.advance()
            expression = self.choice(name) if name in self.categories else self.expression()
            found = (Mechanism(name, expression),)
        else:
            found = self._links()
        self.finish()
        return found

    def _keyword(self) -> str | None:
        starts = self.token in _KEYWORDS and (is_name(self.peek()) or self.peek() == "not")
        return self.token if starts else None

    def _after(self, keyword: str) -> Sequence[Statement]:
        if keyword == "actual":
            return (Actual(self.separated(self.setting)),)
        if keyword == "ignore":
            sentence = self.string()
            return (Ignore(sentence, self.string() if self.accept("because") else ""),)
        kind = Latent if keyword == "latent" else Binary
        return [kind(name) for name in self.separated(self.name)]

    def _links(self) -> Sequence[Statement]:
        links: list[Statement] = []
        left = self.name()
        while True:
            if self.accept("->"):
                links.append(Edge(left, left := self.name()))
            elif self.accept("<->"):
                links.append(Confounded(left, left := self.name()))
            elif self.token == "<" and self.peek() == "-":
                self.advance()
                self.advance()
                links.append(Edge(effect=left, cause=(left := self.name())))
            elif self.token == ",":
                raise self.error("an arrow joins two names; give each edge a line of its own")
            elif self.token == "~":
                raise self.error("noise is written `x = normal(0, 1)`, and a chance `P(x) = 0.3`")
            elif self.token == "-" and self.peek() in ("->", "-"):
                raise self.error("an edge is written `a -> b`, and a hidden common cause `a <-> b`")
            elif links:
                return links
            elif self.token == END:
                raise self.error(f"a name alone says nothing; to declare it, write `binary {left}`")
            elif is_name(self.token) and (keyword := nearest(left, _KEYWORDS)):
                raise self.error(f"no line starts {quote(left)}; did you mean '{keyword}'?", 0)
            elif is_name(self.token):
                raise self.error(
                    "expected '->', '<->', '=' or 'in'; a name with spaces goes in double quotes"
                )
            else:
                raise self.unexpected("'->', '<->', '=' or 'in'")

    def _stated(self) -> Stated:
        if self.token in ("do", "observe"):
            raise self.error("what is done or observed goes in the query, as in P(y | do(x), z)")
        if self.token != "P":
            raise self.error(f"only P(...) can be stated, not {self.token}(...)")
        probability = self.probability()
        relation: Literal["=", "<=", ">="]
        match RELATIONS.get(self.token):
            case "=" | "<=" | ">=" as relation:
                self.advance()
            case _:
                raise self.unexpected("'=', '<=' or '>=' and a number")
        number = self._stated_number()
        if self.token in ("+", "-", "*", "/"):
            raise self.error("a probability is one number, with no arithmetic; state it as given")
        return Stated(probability, number, relation)

    def _stated_number(self) -> Number:
        start = self.index
        if self.token == "-":
            raise self.error("a probability cannot be negative")
        if not is_number(self.token):
            raise self.unexpected("a number such as 0.3, 30%, 3/10 or 120 of 400")
        if self.peek() == "," and is_number(self.peek(2)):
            raise self.error("a number takes a decimal point and no commas")
        parts = [self.advance()]
        if self.token == "%":
            parts.append(self.advance())
        elif self.token in ("/", "of", "in"):
            parts += (self.advance(), self.advance())
        text = " ".join(parts).replace(" %", "%")
        try:
            number = parse_number(text)
        except ModelError as error:
            raise self.error(str(error), start) from None
        if number.value > 1:
            raise self.error(f"a probability lies between 0 and 1, not {quote(text)}", start)
        return replace(number, slack=self._leeway()) if number.counts else number

    def _leeway(self) -> float:
        """The `+- 0.02` after counts: how far they may move if they clash."""
        if not self.accept("±"):
            if (self.token, self.peek()) != ("+", "-"):
                return 0.0
            self.advance()
            self.advance()
        if not is_number(self.token) or not math.isfinite(float(self.token)):
            raise self.unexpected("how far the share may move, such as 0.02")
        return float(self.advance())
