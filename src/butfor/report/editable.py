"""A reading as a `.causal` file that a user can correct and solve."""

import shlex
from collections.abc import Iterator

from butfor.model.notation import write_query, write_statement
from butfor.model.reading import Reading, Source
from butfor.model.statements import Ignore, Statement
from butfor.report.text import one_line, printable


def write_reading(reading: Reading, file_name: str) -> str:
    """Each statement under its sentence, then what was not used, the query and how to solve it."""
    return "\n".join(_lines(reading, file_name)).strip() + "\n"


def solve_command(reading: Reading, file_name: str) -> str:
    query = write_query(reading.query) if reading.query else "QUERY"
    return printable(shlex.join(["butfor", "solve", file_name, query]))


def _lines(reading: Reading, file_name: str) -> Iterator[str]:
    sources: dict[Statement, list[Source]] = {}
    for source in reversed(reading.sources):
        sources.setdefault(source.statement, []).append(source)
    by_sentence: dict[tuple[int, str], list[str]] = {}
    for statement in reading.model.statements:
        line, place = write_statement(statement), (-1, "")
        if sources.get(statement):
            source = sources[statement].pop()
            place = (source.span.start, one_line(source.span.text))
            line += "  # assumed, not stated" * source.assumed
        if not isinstance(statement, Ignore):
            by_sentence.setdefault(place, []).append(line)
    for (_, sentence), lines in sorted(by_sentence.items()):
        yield from ([f"# {sentence}"] if sentence else [])
        yield from (*lines, "")

    ignored = {s.sentence: s for s in reading.model.statements if isinstance(s, Ignore)}
    for remark in reading.set_aside:
        ignored.setdefault(remark.span.text, Ignore(remark.span.text, remark.reason))
    if ignored:
        yield from (*map(write_statement, ignored.values()), "")
    for remark in reading.unread:
        yield f"# NOT UNDERSTOOD: {one_line(remark.span.text)}"
        yield from (f"#   Reason: {one_line(remark.reason)}", "#   Write what it says here:", "")
    if reading.question:
        yield f"# {one_line(reading.question.text)}"
    if reading.query:
        yield f"# query: {write_query(reading.query)}"
    yield f"# {solve_command(reading, file_name)}"
