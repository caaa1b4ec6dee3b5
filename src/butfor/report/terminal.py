"""An answer as a person reads it: the result first, then everything that it rests on."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from butfor.model.answer import Answer, Status
from butfor.model.model import Model
from butfor.model.notation import write_name, write_query, write_statement
from butfor.model.query import Query
from butfor.model.reading import Reading, Remark, Source, Span
from butfor.model.statements import Ignore
from butfor.report.contrast import Contrast, measured_quantity
from butfor.report.text import one_line, printable

_MOST_GRAPH_LINES = 25
_LONGEST_QUOTATION = 500
_PLAIN, _BOLD, _DIM, _GOOD, _UNSURE, _BAD = "", "1", "2", "1;32", "1;33", "1;31"
"""Parameters of the terminal's SGR sequence."""


class _Line(NamedTuple):
    text: str
    indent: int = 1
    style: str = _PLAIN


def render(
    answer: Answer,
    model: Model,
    query: Query | None,
    contrast: Contrast | None = None,
    *,
    width: int | None = None,
    colour: bool = False,
) -> str:
    """The report. Lines are wrapped only with a `width`, so that piped output can be searched."""
    reading = answer.reading or Reading(model)
    unread = answer.status == Status.UNREAD
    unchecked = answer.status == Status.UNCHECKED
    sections: dict[str, Iterable[_Line]] = {
        "Not understood": _remarks(reading.unread),
        "Statements that clash": _clash(answer, reading),
        "Warnings": map(_Line, answer.warnings),
        "Seeing against doing": _contrast(contrast),
        "Graph": map(_Line, graph_lines(model)),
        "Understood" if unread else "Read from the story": _sources(reading),
        "Set aside": _set_aside(reading),
        "Assumptions": map(_Line, answer.assumptions),
        "The llm's working" if unchecked else "Derivation": _derivation(answer),
        "Ways on": map(_Line, _WAYS_ON if unread and answer.reading else ()),
    }
    lines = list(_result(answer, query))
    for title, section in sections.items():
        if body := list(section):
            lines += (_Line("", 0), _Line(title, 0, _BOLD), *body)
    return "\n".join(_format(line, width, colour) for line in lines)


_WAYS_ON = (
    "Reword the story: one fact a sentence, the same words for the same thing, one question.",
    "Or add --save story.causal, correct that file, and run: butfor solve story.causal QUERY",
    "Or pass --llm SPEC, to have an llm (or a more capable one) read the story.",
)


def _format(line: _Line, width: int | None, colour: bool) -> str:
    margin = "  " * line.indent
    text = margin + printable(line.text)
    if width and len(text) > width:
        text = textwrap.fill(text, width, subsequent_indent=margin + "  ", break_on_hyphens=False)
    return f"\x1b[{line.style}m{text}\x1b[0m" if colour and line.style else text


def _result(answer: Answer, query: Query | None) -> Iterator[_Line]:
    if answer.status in (Status.CONTRADICTORY, Status.UNDEFINED, Status.UNREAD):
        reason = f": {answer.reason}" if answer.reason else ""
        # The next section says where and why.
        if answer.reading and answer.reading.unread:
            reason = ": the story was not fully understood"
        elif answer.clash and write_statement(answer.clash[0]) in reason:
            reason = ": no model fits the statements below"
        yield _Line(f"No answer ({answer.status}){reason}", 0, _BAD)
        if query and answer.status != Status.UNREAD:
            yield _Line(f"Query: {write_query(query)}")
        return

    if answer.status == Status.UNCHECKED:
        yield _Line(f"The llm says: {_said(answer)}  (unchecked)", 0, _UNSURE)
        return
    if answer.reading and answer.reading.choices:
        yield from _choice(answer, query)
        return

    asked = write_query(query) if query else "the query"
    quantity = measured_quantity(query) if query else None
    if answer.verdict or (quantity is not None and quantity is not query):
        verdict = (answer.verdict or "undecided").capitalize()
        yield _Line(
            f"{verdict}: {asked}" + " does not hold" * (answer.verdict == "no"), 0, _style(answer)
        )
        if quantity is not None and answer.low is not None:
            yield _Line(f"{write_query(quantity)} {_amount(answer)}  ({_quality(answer)})")
    else:
        yield _Line(f"{asked} {_amount(answer)}  ({_quality(answer)})", 0, _style(answer))

    if answer.guess is not None and answer.guess not in (answer.verdict, answer.value):
        guess = answer.guess if isinstance(answer.guess, str) else _number(answer.guess)
        yield _Line(
            f"Best guess: {guess}" + ", on the assumptions below" * bool(answer.assumptions)
        )
    if answer.sampling_interval:
        low, high = map(_number, answer.sampling_interval)
        yield _Line(f"With sampling error: {low} to {high} (95% interval)")
    if answer.missing:
        yield _Line(f"Most useful to know: {answer.missing}")


def _choice(answer: Answer, query: Query | None) -> Iterator[_Line]:
    if answer.choice is None:
        yield _Line("Undecided: the facts leave no option surely the best", 0, _UNSURE)
    else:
        yield _Line(f"Choice: {one_line(answer.choice)}", 0, _GOOD)
    if query:
        yield _Line(f"{write_query(query)} {_amount(answer)}  ({_quality(answer)})")


def _said(answer: Answer) -> str:
    if answer.low is None or answer.high is None:
        return one_line(answer.verdict or answer.choice or answer.reason or "")
    return " to ".join(dict.fromkeys(map(_number, (answer.low, answer.high))))


def _style(answer: Answer) -> str:
    return _GOOD if answer.verdict or answer.status == Status.EXACT else _UNSURE


def _amount(answer: Answer) -> str:
    if answer.value is not None:
        return f"{'is about' if answer.status == Status.ESTIMATED else '='} {_number(answer.value)}"
    if answer.low is None or answer.high is None:
        return "is undecided"
    return f"is between {_number(answer.low)} and {_number(answer.high)}"


def _quality(answer: Answer) -> str:
    if answer.status == Status.BOUNDED and answer.low is not None:
        return "bounded; " + ("sharp" if answer.sharp else "not proved sharp")
    if answer.status == Status.ESTIMATED and answer.low is not None and answer.high is not None:
        error = f"standard error {answer.standard_error:.2g}; " if answer.standard_error else ""
        return f"estimated; {error}95% interval {_number(answer.low)} to {_number(answer.high)}"
    return str(answer.status)


def _number(value: float) -> str:
    """Six significant digits, or more where fewer would show a near certainty as a certainty."""
    text = f"{value + 0.0:.6g}"
    return f"{value:.12g}" if text in ("1", "-1") else text


def _contrast(contrast: Contrast | None) -> Iterator[_Line]:
    if contrast:
        for rung, side in (("seeing", contrast.seeing), ("doing", contrast.doing)):
            yield _Line(f"{rung:<8}{write_query(side.quantity)} {_amount(side.answer)}")


def _derivation(answer: Answer) -> Iterator[_Line]:
    for step in answer.steps:
        if step != answer.reason:
            yield from map(_Line, step.split("\n"))


def graph_lines(model: Model) -> list[str]:
    graph = model.graph
    lines = [" -> ".join(map(write_name, path)) for path in _paths(model)]
    lines += (f"{write_name(left)} <-> {write_name(right)}" for left, right in graph.confounded)
    lines += (f"latent {write_name(name)}" for name in graph.nodes if name in model.latent)
    lines += (
        f"{write_name(name)}  (not connected)"
        for name in graph.nodes
        if not (graph.parents[name] or graph.children[name] or graph.spouses[name])
    )
    if len(lines) > _MOST_GRAPH_LINES or sum(map(len, lines)) > 100 * _MOST_GRAPH_LINES:
        edges = len(graph.edges) + len(graph.confounded)
        lines = [f"{len(graph.nodes):,} variables, {edges:,} edges; --graph FILE.svg draws them"]
    return lines


def _paths(model: Model) -> Iterator[list[str]]:
    """Directed paths that between them use each edge once."""
    graph = model.graph
    position = {name: index for index, name in enumerate(graph.order)}
    unused = {
        name: sorted(children, key=position.__getitem__, reverse=True)
        for name, children in graph.children.items()
    }
    for start in graph.order:
        while unused[start]:
            path = [start]
            while unused[path[-1]]:
                path.append(unused[path[-1]].pop())
            yield path


def _sources(reading: Reading) -> Iterator[_Line]:
    by_span: dict[Span, list[Source]] = {}
    for source in sorted(reading.sources, key=lambda source: source.span.start):
        if not isinstance(source.statement, Ignore):
            by_span.setdefault(source.span, []).append(source)
    for span, sources in by_span.items():
        yield _quotation(span.text)
        for source in sources:
            yield _Line(write_statement(source.statement) + "  (assumed)" * source.assumed, 3)
    for span, worth in reading.choices:
        yield from (_quotation(span.text), _Line(write_query(worth), 3))
    if reading.question and reading.query and not reading.choices:
        yield from (_quotation(reading.question.text), _Line(write_query(reading.query), 3))


def _clash(answer: Answer, reading: Reading) -> Iterator[_Line]:
    spans = {source.statement: source.span for source in reading.sources}
    for statement in answer.clash:
        yield _Line(write_statement(statement))
        if statement in spans:
            yield _quotation(spans[statement].text, indent=3)


def _set_aside(reading: Reading) -> Iterator[_Line]:
    reasons = {s.sentence: s.reason for s in reading.model.statements if isinstance(s, Ignore)}
    reasons |= {remark.span.text: remark.reason for remark in reading.set_aside}
    for sentence, reason in reasons.items():
        yield _quotation(sentence)
        if reason:
            yield _Line(reason, 3)


def _remarks(remarks: Iterable[Remark]) -> Iterator[_Line]:
    for remark in remarks:
        if remark.span.text:
            yield _quotation(remark.span.text)
        yield _Line(remark.reason, 3 if remark.span.text else 1)


def _quotation(sentence: str, indent: int = 1) -> _Line:
    text = one_line(sentence)
    shown = text if len(text) <= _LONGEST_QUOTATION else text[:_LONGEST_QUOTATION] + "..."
    return _Line(f'"{shown}"', indent, _DIM)
