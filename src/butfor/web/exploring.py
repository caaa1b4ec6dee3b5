"""Seeing beside doing, for each variable, once the user has observed or set some others."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from butfor import api
from butfor.errors import ButforError, InputError
from butfor.model.answer import Answer
from butfor.model.events import Event, Setting, State
from butfor.model.model import Model
from butfor.model.notation import parse_model, write_event, write_name, write_query
from butfor.model.query import ActualCause, Effect, Expectation, Probability, Quantity, Query
from butfor.report.contrast import measured_quantity

MOST_ROWS = 14
_SECONDS = 2.0
"""No further variable is begun after this long, so that a click gets a prompt reply."""


@dataclass(frozen=True)
class Pick:
    """A variable that is observed, or set."""

    how: Literal["see", "do"]
    variable: str
    state: State | float
    relation: Literal["=", "<", "<=", ">", ">="] = "="


@dataclass(frozen=True)
class Scene:
    picks: tuple[Pick, ...] = ()
    watched: str | None = None
    """The variable to list first."""


def opening(query: Query | None) -> Scene:
    """The scene that a query is about, so that the page starts with something to compare."""
    match (measured_quantity(query) if query else None) or query:
        case Effect(treatment=cause, outcome=effect) | ActualCause(cause=cause, effect=effect):
            return Scene((Pick("do", cause.variable, cause.state),), effect.variable)
        case Probability(given=given, do=do) | Expectation(given=given, do=do) as asked:
            target = asked if isinstance(asked, Expectation) else asked.events[0]
            if target.world:
                given, do = (), tuple(part for part in target.world if isinstance(part, Setting))
            picks = [Pick("do", setting.variable, setting.state) for setting in do]
            for event in given:
                if event.relation != "!=" and not event.world:
                    picks.append(Pick("see", event.variable, event.state, event.relation))
            return Scene(tuple({p.variable: p for p in picks}.values()), target.variable)
    return Scene()


def explore(notation: str, scene: Scene) -> dict[str, Any]:
    """A row for each other variable or state: its chance or mean before, on seeing, and on doing.

    Seeing takes every pick as observed. Doing sets those that were set, or, if none was, all that
    name one value.
    """
    model = parse_model(notation)
    if len(picked := {pick.variable for pick in scene.picks}) < len(scene.picks):
        raise InputError("a variable is picked twice")
    done = [p for p in scene.picks if p.how == "do"] or [
        p for p in scene.picks if p.relation == "="
    ]
    seen = {pick: Event(pick.variable, pick.state, pick.relation) for pick in scene.picks}
    sides: dict[str, dict[str, Any]] = {"before": {}}
    if seen:
        sides["seeing"] = {"given": tuple(seen.values())}
    if done:
        sides["doing"] = {
            "given": tuple(event for pick, event in seen.items() if pick not in done),
            "do": tuple(Setting(pick.variable, pick.state) for pick in done),
        }

    names = [name for name in model.graph.order if name not in picked | model.stateless]
    names = _most_telling_first(names, model, scene)
    rows: list[dict[str, Any]] = []
    left_out, deadline = len(names), time.monotonic() + _SECONDS
    for name in names:
        for label, quantity in _quantities(model, name):
            answers = {side: _attempt(model, replace(quantity, **s)) for side, s in sides.items()}
            mean = isinstance(quantity, Expectation)
            rows.append({"variable": name, "label": label, "mean": mean, **answers})
        left_out -= 1
        if len(rows) >= MOST_ROWS or time.monotonic() > deadline:
            break
    return {"rows": rows, "left_out": left_out}


def reckoning(quantity: Quantity, answer: Answer) -> dict[str, Any]:
    """As much of an answer as a bar needs. The derivation would cost more than the answer."""
    numbers = {"value": answer.value, "low": answer.low, "high": answer.high}
    return {
        "query": write_query(quantity),
        "status": str(answer.status),
        "reason": answer.reason,
        **{k: float(x) if x is not None and math.isfinite(x) else None for k, x in numbers.items()},
    }


def _most_telling_first(names: Sequence[str], model: Model, scene: Scene) -> list[str]:
    picked = [pick.variable for pick in scene.picks if pick.variable in model.graph.parents]
    related = model.graph.ancestors(*picked) | model.graph.descendants(*picked)
    return sorted(names, key=lambda name: (name != scene.watched, name not in related))


def _quantities(model: Model, name: str) -> Iterator[tuple[str, Probability | Expectation]]:
    if name in model.continuous:
        yield f"mean {write_name(name)}", Expectation(name)
        return
    for state in model.categories.get(name, (True,))[:MOST_ROWS]:
        yield write_event(Event(name, state)), Probability((Event(name, state),))


def _attempt(model: Model, quantity: Quantity) -> dict[str, Any]:
    try:
        return reckoning(quantity, api.solve(model, quantity))
    except ButforError as error:  # One side may be beyond the engine where the other is not.
        return {"query": write_query(quantity), "status": "refused", "reason": str(error)}
