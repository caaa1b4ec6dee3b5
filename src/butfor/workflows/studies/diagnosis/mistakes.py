"""The number that each known mistake would give, by the engine."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from itertools import product
from math import prod
from typing import TypeAlias

from butfor.errors import ButforError
from butfor.generator.story import OVERRULED
from butfor.methods.graphing.sketch import Link
from butfor.model.events import Event, Setting, World
from butfor.model.model import Model
from butfor.model.query import Expectation, Probability
from butfor.model.statements import Edge, Ignore, Mechanism, Number, Stated, Statement
from butfor.workflows.studies.diagnosis.truth import Truth, span

Asked: TypeAlias = Probability | Expectation
Span: TypeAlias = tuple[float, float]

_MOST_ROWS = 36
_MOST_EDGES = 12
"""With more, so many numbers would be tried that one might fit by chance."""


class Cause(StrEnum):
    VARIABLE = "a variable missed"
    PATH = "a path misread"
    ARITHMETIC = "arithmetic"
    DISTRACTOR = "a distractor followed"
    QUESTION = "the question misread"
    UNEXPLAINED = "unexplained"


@dataclass(frozen=True)
class Finding:
    cause: Cause
    mistake: str
    """One of a few, so that they can be counted."""
    detail: str = ""


@lru_cache(maxsize=1024)
def known_mistakes(truth: Truth) -> Sequence[tuple[Finding, Span]]:
    """The plainest first, since several may give one number."""
    if not (asked := truth.quantity):
        return []
    found = list(_hearsay(truth))
    tried = [(finding, model, asked) for finding, model in _other_stories(truth) if model]
    tried += [(finding, truth.model, other) for finding, other in _other_questions(asked, truth)]
    tried += [(finding, model, asked) for finding, model in _other_graphs(truth) if model]
    found += [(finding, ends) for finding, model, other in tried if (ends := span(model, other))]
    if isinstance(asked, Probability) and (right := span(truth.model, asked)):
        found.append((Finding(Cause.QUESTION, "the opposite event"), (1 - right[1], 1 - right[0])))
    return found + list(_copies(asked, truth))


def on_graph(truth: Truth, edges: Collection[Link], kept: Collection[str] = ()) -> Model | None:
    """The model of one who takes these edges for the graph, and gets its tables from the story.

    Each variable whose causes differ gets the table that the true joint distribution gives it.
    Those in `kept` are left as they are.
    """
    model, nodes = truth.model, dict.fromkeys(truth.nodes.values())
    changed = {}
    for node in (node for node in nodes if node not in kept):
        causes = [cause for cause, effect in edges if effect == node and cause in nodes]
        if set(causes) != {cause for cause, effect in truth.edges if effect == node}:
            changed[node] = causes
    statements = [each for each in model.statements if _subject(each) not in changed]
    try:
        for node, causes in changed.items():
            if not 0 < prod(len(model.states(name)) for name in (node, *causes)) <= _MOST_ROWS:
                return None
            statements += [*(Edge(cause, node) for cause in causes), *_table(model, node, causes)]
        return Model(tuple(statements))
    except ButforError:
        return None


def imagined(asked: Asked) -> World:
    return asked.world if isinstance(asked, Expectation) else asked.events[-1].world


def _other_questions(asked: Asked, truth: Truth) -> Iterator[tuple[Finding, Asked]]:
    def misread(mistake: str) -> Finding:
        return Finding(Cause.QUESTION, mistake)

    levers = asked.do or tuple(each for each in imagined(asked) if isinstance(each, Setting))
    moved = {each.variable for each in levers}
    plain = replace(_in_this_world(asked), do=())
    if levers:
        # What was seen of the levers and their effects no longer holds in the imagined world.
        stale = truth.model.graph.descendants(*moved) if imagined(asked) else moved
        given = tuple(each for each in asked.given if each.variable not in stale)
        seen = tuple(Event(each.variable, each.state) for each in levers)
        if imagined(asked):
            for kept in dict.fromkeys((given, ())):
                yield misread("doing for imagining"), replace(plain, given=kept, do=levers)
        yield misread("conditioning for doing"), replace(plain, given=seen + given)
        yield misread("the intervention ignored"), replace(plain, given=given)
    for each in asked.given:
        rest = tuple(other for other in asked.given if other != each)
        finding = Finding(Cause.VARIABLE, "an observation ignored", each.variable)
        yield finding, replace(asked, given=rest)
    if not levers and asked.given:
        if isinstance(asked, Probability):
            swapped = Probability(asked.given, asked.events)
            yield Finding(Cause.PATH, "the condition and its event swapped"), swapped
        done = tuple(Setting(each.variable, each.state) for each in asked.given)
        yield misread("doing for conditioning"), replace(asked, given=(), do=done)


def _other_stories(truth: Truth) -> Iterator[tuple[Finding, Model | None]]:
    yield Finding(Cause.QUESTION, "the question's premise ignored"), truth.with_premise(False)
    yield Finding(Cause.DISTRACTOR, "a clashing premise believed"), truth.with_premise(True)
    for name in sorted(truth.model.latent & truth.relevant):
        rest = [edge for edge in truth.edges if edge[0] != name]
        yield Finding(Cause.VARIABLE, "a hidden cause ignored", name), on_graph(truth, rest)


def _other_graphs(truth: Truth) -> Iterator[tuple[Finding, Model | None]]:
    edges = [e for e in truth.edges if e[1] in truth.relevant and e[0] not in truth.model.latent]
    for cause, effect in edges if len(edges) <= _MOST_EDGES else ():
        rest, named = [e for e in truth.edges if e != (cause, effect)], f"{cause} -> {effect}"
        turned = on_graph(truth, [*rest, (effect, cause)])
        yield Finding(Cause.PATH, "an edge reversed", named), turned
        yield Finding(Cause.PATH, "an edge dropped", named), on_graph(truth, rest)


def _hearsay(truth: Truth) -> Iterator[tuple[Finding, Span]]:
    ignored = (each for each in truth.model.statements if isinstance(each, Ignore))
    for aside in (each for each in ignored if each.reason != OVERRULED):
        for share in re.findall(r"(\d+)(?:%| percent)", aside.sentence):
            finding = Finding(Cause.DISTRACTOR, "the distractor's number", aside.sentence)
            yield finding, (int(share) / 100, int(share) / 100)


def _copies(asked: Asked, truth: Truth) -> Iterator[tuple[Finding, Span]]:
    """One row of the outcome's table, where the rows had to be averaged over its other causes."""
    if not isinstance(asked, Probability):
        return
    wanted = asked.events[-1]
    for stated in truth.model.stated:
        event, value = stated.probability.events[0], stated.number.value
        same = (event.state == wanted.state) == (wanted.relation == "=")
        if event.variable == wanted.variable and (same or isinstance(event.state, bool)):
            value = value if same else 1 - value
            yield Finding(Cause.VARIABLE, "one row of a table taken for all"), (value, value)


def _in_this_world(asked: Asked) -> Asked:
    if isinstance(asked, Expectation):
        return replace(asked, world=())
    return replace(asked, events=(replace(asked.events[-1], world=()),))


def _subject(statement: Statement) -> str | None:
    match statement:
        case Edge(_, name) | Mechanism(name):
            return name
        case Stated(probability):
            return probability.events[0].variable
    return None


def _table(model: Model, node: str, causes: list[str]) -> Iterator[Stated]:
    """A row that the story does not fix is left out."""
    for row in product(*map(model.states, causes)):
        for state in model.states(node)[1:]:
            entry = Probability((Event(node, state),), tuple(map(Event, causes, row)))
            if (ends := span(model, entry)) and ends[1] - ends[0] < 1e-9:
                yield Stated(entry, Number(min(1.0, max(0.0, ends[0]))))
