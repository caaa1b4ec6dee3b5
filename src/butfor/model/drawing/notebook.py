"""A model and an answer as HTML for a notebook, with no script and in the notebook's colours."""

from __future__ import annotations

import math
from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from itertools import islice

from butfor.errors import LimitError
from butfor.model.answer import Answer, Status
from butfor.model.drawing.layout import INK, MUTED
from butfor.model.drawing.svg import write_svg
from butfor.model.model import Model
from butfor.model.notation import write_query, write_statement
from butfor.model.reading import Reading
from butfor.model.statements import Ignore

MOST_DRAWN = 100
MOST_LINES = 40

_LEFT, _WIDTH = 40, 340
_BAND = "#f3dfa2"


def model_html(model: Model) -> str:
    lines = [write_statement(statement) for statement in model.statements[:MOST_LINES]]
    if (more := len(model.statements) - MOST_LINES) > 0:
        lines.append(f"# and {more:,} more; print(model) shows them all")
    return _side_by_side(_graph(model), _preformatted(lines))


def answer_html(answer: Answer) -> str:
    reading = answer.reading
    asked = (
        f"<code>{escape(write_query(reading.query))}</code> " if reading and reading.query else ""
    )
    parts = [
        f'<p>{asked}<b style="font-size:1.4em">{_headline(answer)}</b> ({answer.status})</p>',
        _number_line(answer),
        *(f"<p>{escape(note)}</p>" for note in _notes(answer)),
        _side_by_side(_graph(reading.model), _sentences(reading)) if reading else "",
    ]
    if steps := [step for step in answer.steps if step != answer.reason]:
        parts.append(f"<details><summary>Derivation</summary>{_preformatted(steps)}</details>")
    # These classes keep MathJax from taking the text between two dollar signs for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _headline(answer: Answer) -> str:
    if answer.choice:
        return escape(answer.choice)
    if answer.value is not None:
        amount = "about " * (answer.status == Status.ESTIMATED) + f"{answer.value + 0.0:.6g}"
    elif answer.low is not None and answer.high is not None:
        amount = f"{answer.low + 0.0:.6g} to {answer.high + 0.0:.6g}"
    else:
        return answer.verdict or ("undecided" if answer.status == Status.BOUNDED else "no answer")
    return f"{answer.verdict}: {amount}" if answer.verdict else amount


def _notes(answer: Answer) -> Iterator[str]:
    if answer.reason:
        yield answer.reason
    if answer.guess not in (None, answer.verdict, answer.value):
        yield f"Best guess: {answer.guess:{'' if isinstance(answer.guess, str) else '.6g'}}"
    if answer.missing:
        yield f"Most useful to know: {answer.missing}"
    if answer.sampling_interval:
        yield "95% interval, with sampling error: {:.4g} to {:.4g}".format(
            *answer.sampling_interval
        )
    yield from answer.warnings + answer.assumptions


def _number_line(answer: Answer) -> str:
    """A range as a band and a value as a dot, from 0 to 1 or from -1 to 1 where those hold it."""
    low, high = answer.low, answer.high
    if low is None or high is None or not math.isfinite(high - low):
        return ""
    start, end = (0.0 if low >= 0 else -1.0), 1.0
    if low < -1 or high > 1:
        if low == high:
            return ""
        start, end = low - (high - low) / 2, high + (high - low) / 2

    def x(value: float) -> float:
        return round(_LEFT + _WIDTH * (value - start) / (end - start), 1)

    shapes = [f'<path d="M{_LEFT} 26h{_WIDTH}" stroke="{MUTED}"/>']
    shapes += (f'<text x="{x(v)}" y="48" fill="{MUTED}">{v:.5g}</text>' for v in (start, end))
    if low < high:
        shapes += (
            f'<rect x="{x(low)}" y="20" width="{max(x(high) - x(low), 1):.1f}" height="12" '
            f'fill="{_BAND}" stroke="{INK}"/>',
            f'<text x="{x((low + high) / 2)}" y="14">{low:.5g} to {high:.5g}</text>',
        )
    if answer.value is not None:
        shapes.append(f'<circle cx="{x(answer.value)}" cy="26" r="5" fill="{INK}"/>')
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH + 2 * _LEFT}" height="54" '
        'font-family="Helvetica, Arial, sans-serif" font-size="12" text-anchor="middle">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(shapes)}</svg>'
    )
    return _image(svg, _headline(answer))


def _sentences(reading: Reading) -> str:
    found: dict[tuple[int, str], list[str]] = {}
    for source in reading.sources:
        if not isinstance(source.statement, Ignore):
            line = write_statement(source.statement) + "  # assumed" * source.assumed
            found.setdefault((source.span.start, source.span.text), []).append(line)
    rows = [(*place, _preformatted(lines), 1.0) for place, lines in found.items()]
    for title, remarks, opacity in (
        ("Set aside", reading.set_aside, 0.55),
        ("<b>Not understood</b>", reading.unread, 1.0),
    ):
        rows += (
            (r.span.start, r.span.text, f"{title}: {escape(r.reason)}", opacity) for r in remarks
        )
    cell = '<td style="text-align:left;max-width:28em">'
    return "<table>{}</table>".format(
        "".join(
            f'<tr style="opacity:{opacity}">{cell}{escape(text)}</td>{cell}{outcome}</td></tr>'
            for _, text, outcome, opacity in islice(sorted(rows), 10 * MOST_LINES)
        )
    )


def _graph(model: Model) -> str:
    if not model.variables:
        return ""
    try:
        if len(model.variables) <= MOST_DRAWN:
            return _image(write_svg(model), "causal graph")
    except LimitError:
        pass
    return f"<p>{len(model.variables):,} variables: too large to draw here.</p>"


def _image(svg: str, description: str) -> str:
    """An image, as viewers of saved notebooks strip inline SVG."""
    data = b64encode(svg.encode()).decode()
    return (
        f'<img alt="{description}" style="max-width:100%" src="data:image/svg+xml;base64,{data}">'
    )


def _preformatted(lines: Iterable[str]) -> str:
    text = escape("\n".join(lines))
    return f'<pre style="margin:0;white-space:pre-wrap">{text}</pre>'


def _side_by_side(*parts: str) -> str:
    style = "display:flex;flex-wrap:wrap;gap:1.5em;align-items:flex-start"
    return f'<div style="{style}">{"".join(parts)}</div>'
