"""A model as full probability tables, for the formats that can hold nothing else."""

from __future__ import annotations

import math
from itertools import product
from typing import TypeAlias

from butfor.errors import InputError, LimitError
from butfor.model.evaluation import evaluate
from butfor.model.events import OPERATORS, Event, State
from butfor.model.formats.network import MAX_ENTRIES
from butfor.model.mechanisms import has_noise
from butfor.model.model import Model
from butfor.model.notation import write_query, write_statement
from butfor.model.query import Probability
from butfor.model.statements import Number, Stated

Condition: TypeAlias = tuple[State, ...]


class Untabled(InputError):
    """Why a model has no complete tables. Its message is for one that was to be saved as BIF."""

    def __str__(self) -> str:
        return (
            f"BIF holds only complete tables, and {self.args[0]}; save the model as .causal, "
            "or its graph as .dagitty"
        )


def complete_tables(model: Model) -> dict[str, dict[Condition, list[float]]]:
    """For each variable and each state of its parents, the probabilities of its own states."""
    graph = model.graph
    if graph.confounded:
        raise Untabled("it has an unobserved common cause, {} <-> {}".format(*graph.confounded[0]))
    if untabled := model.continuous | model.stateless:
        raise Untabled(f"{min(untabled)} has no list of states")
    if any(map(has_noise, model.mechanisms.values())):
        raise Untabled("a mechanism has Gaussian noise")
    families = ((name, *parents) for name, parents in graph.parents.items())
    if sum(math.prod(len(model.states(v)) for v in family) for family in families) > MAX_ENTRIES:
        raise LimitError(f"the model's tables pass {MAX_ENTRIES:,} entries")

    entries: dict[tuple[str, Condition], dict[State, Number]] = {}
    for stated in model.stated:
        name, condition, state = _entry(model, stated)
        row = entries.setdefault((name, condition), {})
        if row.setdefault(state, stated.number).value != stated.number.value:
            raise Untabled(f"{write_query(stated.probability)} has two values")
    return {
        name: {
            condition: _row(model, name, condition, entries.get((name, condition), {}))
            for condition in product(*map(model.states, parents))
        }
        for name, parents in graph.parents.items()
    }


def _entry(model: Model, stated: Stated) -> tuple[str, Condition, State]:
    probability = stated.probability
    name = probability.events[0].variable
    parents = model.graph.parents[name]
    events = probability.events + probability.given
    states = {
        event.variable: state for event in events if (state := _state(model, event)) is not None
    }
    if (
        stated.relation != "="
        or probability.do
        or len(probability.events) > 1
        or len(states) < len(events)
        or states.keys() != {name, *parents}
        or name in model.mechanisms
    ):
        raise Untabled(f"{write_statement(stated)} is no entry of a table")
    return name, tuple(states[parent] for parent in parents), states[name]


def _state(model: Model, event: Event) -> State | None:
    """The one state that an event of the actual world allows, if there is just one."""
    holds = OPERATORS[event.relation]
    allowed = [state for state in model.states(event.variable) if holds(state, event.state)]
    return allowed[0] if len(allowed) == 1 and not event.world else None


def _row(model: Model, name: str, condition: Condition, stated: dict[State, Number]) -> list[float]:
    states = model.states(name)
    parents = dict(zip(model.graph.parents[name], condition, strict=True))
    if name in model.mechanisms:
        result = evaluate(model.mechanisms[name], parents)
        return [float(state == result) for state in states]

    def entry(state: State) -> str:
        given = tuple(Event(parent, value) for parent, value in parents.items())
        return write_query(Probability((Event(name, state),), given))

    rest = 1 - math.fsum(number.value for number in stated.values())
    unstated = [state for state in states if state not in stated]
    if len(unstated) > 1 and rest > 1e-12:
        raise Untabled(f"{entry(unstated[-1])} is not stated")
    rounding = sum(number.slack for number in stated.values()) + 1e-12
    if rest < -rounding or (rest > rounding and not unstated):
        raise Untabled(f"the row of {entry(states[-1])} does not sum to 1")
    row = [stated[state].value if state in stated else max(round(rest, 15), 0) for state in states]
    total = math.fsum(row)
    return row if abs(total - 1) <= 1e-12 else [value / total for value in row]
