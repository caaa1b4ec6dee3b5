"""Makes a reading of an llm's reply, and finds all that is wrong with it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

from butfor.errors import ButforError, NotationError
from butfor.model.model import Model
from butfor.model.notation import parse_query, write_number, write_statement
from butfor.model.notation.numbers import write_float
from butfor.model.notation.statements import parse_model, statements_by_line
from butfor.model.query import Comparison, Quantity, Query
from butfor.model.reading import Reading, Remark, Source, Span
from butfor.model.statements import Edge, Ignore, Mechanism, Stated, Statement
from butfor.read.with_llm.draft import MOST_LINES, Line, Role, find_lines
from butfor.read.with_llm.ledger import Ledger, constants
from butfor.read.with_llm.mentions import IGNORANCE
from butfor.read.with_llm.passages import Passages
from butfor.read.with_llm.tracing import is_long

NOWHERE = Span(0, 0, "")

_PLAIN_THRESHOLDS = (0, 0.5, 1)
"""A question may imply these without naming them: "any effect", "more likely than not"."""


@dataclass(frozen=True)
class Checked:
    reading: Reading
    """It holds only what passed. Its `unread` is what the llm itself says that it cannot read."""
    faults: tuple[Remark, ...] = ()
    assumptions: tuple[str, ...] = ()


def check_reply(reply: str, story: Passages) -> Checked:
    lines = find_lines(reply)
    try:
        if len(lines) > MOST_LINES:
            raise ButforError(f"it has more than {MOST_LINES:,} lines")
        return _Check(story, lines).result()
    except NotationError as error:
        fault = Remark(NOWHERE, f"in `{error.source_line}`: {error.problem}")
    except ButforError as error:
        fault = Remark(NOWHERE, f"the reply is no model: {error}")
    return Checked(Reading(Model()), (fault,))


class _Check:
    def __init__(self, story: Passages, lines: Sequence[Line]) -> None:
        self.story, self.lines = story, lines
        self.faults: list[Remark] = []
        self.assumptions: list[str] = []
        self.unread = tuple(
            Remark(self._sentence(line) or NOWHERE, line.code or "the llm could not read it")
            for line in self._with_role(Role.UNREAD)
        )
        stating = self._with_role(Role.STATEMENT)
        notation = "\n".join(line.code for line in stating)
        self.model = parse_model(notation) if stating or not self.unread else Model()
        found = statements_by_line(notation) if stating else []
        self.written = [(s, line) for line, some in zip(stating, found, strict=True) for s in some]
        self.ignored = {
            s: self._place_of(s.sentence) for s, _ in self.written if isinstance(s, Ignore)
        }
        excused = [span for spans in self.ignored.values() for span in spans]
        self.ledger = Ledger(story, self.model, excused + [each.span for each in self.unread])

    def result(self) -> Checked:
        order = sorted(range(len(self.written)), key=lambda at: _vagueness(*self.written[at]))
        traced = {at: self._source(*self.written[at]) for at in order}
        sources = [source for at in sorted(traced) if (source := traced[at])]
        reading = self._asked(Reading(self.model))
        self._find_left_over(sources, reading)

        model = Model((*(source.statement for source in sources), *self.ignored))
        set_aside = tuple(
            Remark(self._with_its_stop(spans[0]), statement.reason)
            for statement, spans in self.ignored.items()
            if spans
        )
        reading = replace(
            reading, model=model, sources=tuple(sources), set_aside=set_aside, unread=self.unread
        )
        return Checked(reading, tuple(self.faults), tuple(dict.fromkeys(self.assumptions)))

    def _with_role(self, role: Role) -> list[Line]:
        return [line for line in self.lines if line.role is role]

    def _quoted(self, line: Line) -> list[Span]:
        return [span for quotation in line.quotations for span in self.story.find(quotation)]

    def _sentence(self, line: Line) -> Span | None:
        return next(map(self.story.around, self._quoted(line)), None)

    def _place_of(self, ignored: str) -> list[Span]:
        """An `ignore` that sums a sentence up is placed by its figures."""
        figures = re.findall(r"\d[\d.,]*%?", ignored)
        places = [self.story.find(figure) for figure in figures]
        return self.story.find(ignored) or [spans[0] for spans in places if len(spans) == 1]

    def _with_its_stop(self, span: Span) -> Span:
        whole = self.story.around(span)
        return whole if whole.text.strip("\"'“”.!? ") == span.text else span

    def _source(self, statement: Statement, line: Line) -> Source | None:
        """None for a statement that fails, and for one that only sets something aside."""
        if isinstance(statement, Ignore):
            return None
        if isinstance(statement, Stated):
            return self._stated(statement, line)
        place = self._sentence(line)
        if isinstance(statement, Mechanism):
            faults = len(self.faults)
            numbers = constants(statement.expression, self.model)
            places = [self._number(value, needed, line) for value, needed in numbers]
            if len(self.faults) > faults:
                return None
            place = place or next(filter(None, places), None)
        if line.assumed:
            kind = "The link " * isinstance(statement, Edge)
            self.assumptions.append(f"{kind}{write_statement(statement)} is assumed, not stated.")
        place = place or self.story.likeliest_source([write_statement(statement)])
        return Source(statement, place, line.assumed)

    def _stated(self, stated: Stated, line: Line) -> Source | None:
        quoted, written = self._quoted(line), stated.number
        if trace := self.ledger.trace(stated, quoted, line.working):
            exact = replace(stated, number=trace.number)
            if trace.is_worked_out:
                self.assumptions.append(f"{write_statement(exact)} is taken as {line.working}.")
            return Source(exact, self.story.around(trace.mentions[0].span))
        place = self._sentence(line)
        if place and written.value in (0, 1) and not IGNORANCE.search(quoted[0].text):
            # Certainty has too many wordings to check, so it is let in, and declared.
            self.assumptions.append(f'{line.code} is the llm\'s reading of "{quoted[0].text}".')
            return Source(stated, place, assumed=True)
        self._invented(write_number(written), line)
        return None

    def _number(self, value: float, needed: bool, line: Line) -> Span | None:
        """Books a number of a mechanism or a query, and gives its sentence."""
        mention = self.ledger.take(value, self._quoted(line), line.working)
        if needed and not mention:
            self._invented(write_float(value), line)
        return self.story.around(mention.span) if mention and needed else None

    def _invented(self, number: str, line: Line) -> None:
        reason = f"`{line.code}` has the number {number}, which the story does not give for it"
        self.faults.append(Remark(self._sentence(line) or NOWHERE, reason))

    def _asked(self, reading: Reading) -> Reading:
        options, queries = self._with_role(Role.OPTION), self._with_role(Role.QUERY)
        question = next(filter(None, map(self._sentence, queries)), self.story.question)
        reading = replace(reading, question=question)
        if len(options) > 1:
            choices = tuple(filter(None, map(self._choice, options)))
            return replace(reading, query=choices[0][1] if choices else None, choices=choices)
        asked = {self._query(line) for line in queries or options}
        if len(asked) == 1:
            return replace(reading, query=asked.pop())
        if not self.unread:
            count = "no line" if not asked else "more than one line"
            self.faults.append(Remark(question, f"the reply has {count} `query: ...`"))
        return reading

    def _choice(self, line: Line) -> tuple[Span, Quantity] | None:
        [words] = line.quotations
        listed = rf"^[ \t]*\(?{re.escape(words.strip('()'))}[.)][ \t]+(.*\S)"
        labelled = re.search(listed, self.story.text, re.MULTILINE)
        places = [self.story.span(*labelled.span(1))] if labelled else self.story.find(words)
        query = self._query(line)
        if not places:
            self.faults.append(Remark(NOWHERE, f'the story offers no option "{words}"'))
        elif isinstance(query, Quantity):
            return _likeliest_option(places, self.story), query
        elif query:
            self.faults.append(Remark(places[-1], f"`{line.code}` must be a quantity to compare"))
        return None

    def _query(self, line: Line) -> Query | None:
        try:
            query = parse_query(line.code, self.model)
        except ButforError as error:
            problem = error.problem if isinstance(error, NotationError) else error
            reason = f"in the query `{line.code}`: {problem}"
            self.faults.append(Remark(self._sentence(line) or self.story.question, reason))
            return None
        bar = query.right if isinstance(query, Comparison) else None
        for value in _floats(astuple(query)):
            self._number(value, value != 0 and not (value == bar in _PLAIN_THRESHOLDS), line)
        return query

    def _find_left_over(self, sources: Sequence[Source], reading: Reading) -> None:
        asking = [reading.question or NOWHERE, *(span for span, _ in reading.choices)]
        asking += filter(None, map(self._sentence, self._with_role(Role.QUERY)))
        rules = [each.span for each in sources if not isinstance(each.statement, Stated | Edge)]
        rules += (each.span for each in sources if each.assumed)
        if any(isinstance(s, Mechanism) and not line.quotations for s, line in self.written):
            rules = self.story.sentences
        quoted = [*asking, *(span for line in self.lines for span in self._quoted(line))]
        used = [source.span for source in sources]
        for mention in self.ledger.left_over(quoted, used, [*asking, *rules]):
            reason = f'the number "{mention.span.text}" is neither used nor under `ignore`'
            self.faults.append(Remark(self.story.around(mention.span), reason))


def _vagueness(statement: Statement, line: Line) -> tuple[bool, bool]:
    """Statements that could come from many places choose last, among the numbers that are left."""
    return not line.quotations, isinstance(statement, Stated) and is_long(statement.number)


def _likeliest_option(places: Sequence[Span], story: Passages) -> Span:
    """An option's words may also begin a longer option, or come in the story itself."""
    return min(
        reversed(places),
        key=lambda span: (
            span.start < story.question.start,
            any(map(str.isalnum, story.text[span.end : story.around(span).end])),
        ),
    )


def _floats(parts: tuple[Any, ...]) -> Iterator[float]:
    for part in parts:
        if isinstance(part, tuple):
            yield from _floats(part)
        elif isinstance(part, float):
            yield part
