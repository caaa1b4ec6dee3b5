"""The work behind the MCP tools. Results and errors are written for an assistant to act on."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from butfor import api
from butfor.errors import ButforError, InputError, NotationError
from butfor.model.answer import Answer
from butfor.model.events import Event
from butfor.model.model import Model
from butfor.model.notation import parse_model, write_name, write_query, write_statement
from butfor.model.query import Expectation, Probability, Query
from butfor.model.reading import Reading
from butfor.report.contrast import find_contrast
from butfor.report.fields import answer_fields
from butfor.report.terminal import render

_MOST_ERRORS = 10
_MOST_UNSTATED = 30
_LONGEST_QUOTED = 200
_FENCE = re.compile(r"[ \t]*```\w*[ \t]*")


def solve(notation: str, query_text: str) -> dict[str, Any]:
    model, query, errors = _parse(notation, query_text)
    if errors or model is None or query is None:
        problems = [_describe(error) for error in errors] or ["the query is empty"]
        raise InputError("\n".join([*problems, "Mend this and call again with the whole model."]))
    return _result(api.solve(model, query), model, query)


def ask(story: str) -> dict[str, Any]:
    answer = api.ask(story)
    reading = answer.reading or Reading(Model())
    return _result(answer, reading.model, reading.query)


def check(notation: str, query_text: str) -> dict[str, Any]:
    model, query, errors = _parse(notation, query_text)
    result: dict[str, Any] = {"valid": not errors, "errors": list(map(_describe, errors))}
    if model is None:
        return result
    clash, warnings = _consistency(model)
    return result | {
        "query": write_query(query) if query else None,
        "variables": {name: _variable(model, name) for name in model.variables},
        "unstated": list(map(write_query, islice(_unstated(model), _MOST_UNSTATED))),
        "clash": clash,
        "warnings": list(dict.fromkeys(model.warnings + warnings)),
    }


def _result(answer: Answer, model: Model, query: Query | None) -> dict[str, Any]:
    contrast = find_contrast(model, query, answer) if query else None
    headline, *sections = render(answer, model, query, contrast).split("\n\n")
    summary = [headline, *(part for part in sections if part.startswith("Seeing against doing"))]
    return {"summary": "\n".join(summary), **answer_fields(answer)}


def _parse(notation: str, query_text: str) -> tuple[Model | None, Query | None, list[ButforError]]:
    """Each faulty line is blanked and the rest parsed again, so that one call finds them all."""
    lines = ["" if _FENCE.fullmatch(line) else line for line in re.split(r"\r\n?|\n", notation)]
    errors: list[ButforError] = []
    while len(errors) < _MOST_ERRORS:
        try:
            model = parse_model("\n".join(lines))
        except NotationError as error:
            error.origin = "the model"
            errors.append(error)
            if not lines[error.line - 1]:
                break
            lines[error.line - 1] = ""
        except ButforError as error:
            return None, None, errors or [error]
        else:
            if errors:
                break
            try:
                text = query_text.strip().strip("`")
                return model, api.checked_query(text, model) if text else None, []
            except ButforError as error:
                return model, None, [error]
    return None, None, errors


def _describe(error: ButforError) -> str:
    if not isinstance(error, NotationError):
        return str(error)
    start = max(0, error.column - _LONGEST_QUOTED // 2)
    return f"{error}\n    {error.source_line[start : start + _LONGEST_QUOTED].strip()}"


def _variable(model: Model, name: str) -> dict[str, Any]:
    graph = model.graph
    kind: str | list[str] = "continuous" if name in model.continuous else "binary"
    if name in model.categories or name in model.stateless:
        kind = list(model.categories.get(name, ())) or "any"
    return {
        "states": kind,
        "causes": list(graph.parents[name]),
        "shares_a_hidden_cause_with": list(graph.spouses[name]),
        "latent": name in model.latent,
    }


def _consistency(model: Model) -> tuple[list[str], tuple[str, ...]]:
    """A clash anywhere makes every probability contradictory, so any one of them will tell."""
    for name in model.graph.order:
        if name not in model.stateless:
            states = model.states(name)
            probe = Probability((Event(name, states[0]),)) if states else Expectation(name)
            try:
                answer = api.solve(model, probe)
            except ButforError as error:
                return [], (f"Consistency was not checked, at {write_name(name)}: {error}",)
            return list(map(write_statement, answer.clash)), answer.warnings
    return [], ()


def _unstated(model: Model) -> Iterator[Probability]:
    """For each row of a table that lacks numbers, one that it lacks."""
    stated = {
        (p.events[0], frozenset(p.given))
        for p in (s.probability for s in model.stated if s.relation == "=")
        if len(p.events) == 1 and not p.do
    }
    known = Counter((event.variable, given) for event, given in stated)
    for name in model.graph.order:
        parents = model.graph.parents[name]
        states = model.states(name)
        if name in model.mechanisms or not states:
            continue
        for values in product(*map(model.states, parents)):
            given = tuple(map(Event, parents, values))
            if known[name, frozenset(given)] < len(states) - 1:
                events = (Event(name, state) for state in model.categories.get(name, (True,)))
                event = next(e for e in events if (e, frozenset(given)) not in stated)
                yield Probability((event,), given)
