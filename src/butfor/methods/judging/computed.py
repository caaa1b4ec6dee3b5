"""Turns the mechanisms that an llm wrote into a setting whose factors the engine computed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import Field

from butfor import engine
from butfor.errors import LimitError, ModelError
from butfor.llm.messages import Unusable
from butfor.llm.structured import find_json
from butfor.methods._shapes import Name, Shape
from butfor.methods.judging.setting import MOST_EVENTS, Event, Setting
from butfor.methods.judging.stages import ListedEvent
from butfor.model.answer import Answer, Status
from butfor.model.mechanisms import has_noise
from butfor.model.model import Model
from butfor.model.notation import parse_model, parse_query, write_name
from butfor.model.statements import Mechanism

NORMAL, ABNORMAL = 0.8, 0.2
"""How likely an event is taken to have been. A low prior stands for a broken norm of any kind."""
_MOST_MECHANISMS = 40
_CERTAIN = 1 - ABNORMAL**MOST_EVENTS / 2
"""Even one failing combination of the other events takes more than this from 1."""


class _Event(ListedEvent):
    name: Name
    norm_violated: bool
    behavior_intended: bool

    @property
    def as_happened(self) -> str:
        return f"{'' if self.occur else 'not '}{write_name(self.name)}"


class _Outcome(Shape):
    name: Name
    description: str


class _Written(Shape):
    events: list[_Event] = Field(min_length=1, max_length=MOST_EVENTS)
    outcome: _Outcome
    mechanisms: list[str] = Field(min_length=1, max_length=_MOST_MECHANISMS)


@dataclass(frozen=True)
class Case:
    model: Model
    setting: Setting
    strengths: Mapping[Event, float]
    """Icard, Kominsky and Knobe's necessity-sufficiency, or 0 for what is not an actual cause."""


def compute_case(reply: str) -> Case:
    """Raises `Unusable` with what the llm should mend."""
    written = find_json(reply, _Written)
    outcome = write_name(written.outcome.name)
    try:
        model = _model(written)
        judged = [_judged(event, outcome, model) for event in written.events]
    except (ModelError, LimitError) as error:
        raise Unusable(f"its mechanisms make no model: {error}") from None
    setting = Setting(tuple(event for event, _ in judged), written.outcome.description)
    return Case(model, setting, dict(judged))


def _model(written: _Written) -> Model:
    lines = "\n".join(written.mechanisms).casefold()
    rules = parse_model(lines)
    events = {event.name: event for event in written.events}
    outcome = written.outcome.name
    if not all(isinstance(statement, Mechanism) for statement in rules.statements):
        raise Unusable('each mechanism must have the form "name = expression"')
    if any(map(has_noise, rules.mechanisms.values())):
        raise Unusable("a mechanism must have no noise")
    if len(events) < len(written.events) or outcome in events:
        raise Unusable("each event, and the outcome, needs a name of its own")
    if outcome not in rules.mechanisms:
        raise Unusable(f"the outcome, {outcome}, has no mechanism")
    if unknown := sorted(set(rules.variables) - set(rules.mechanisms) - set(events)):
        raise Unusable(f"these are neither events nor given by a mechanism: {', '.join(unknown)}")
    priors = (
        f"P({event.as_happened}) = {ABNORMAL if event.norm_violated else NORMAL}"
        for event in written.events
        if event.name not in rules.mechanisms
    )
    happened = ", ".join((*(event.as_happened for event in written.events), write_name(outcome)))
    return parse_model("\n".join((lines, *priors, f"actual {happened}")))


def _judged(event: _Event, outcome: str, model: Model) -> tuple[Event, float]:
    def ask(query: str) -> Answer:
        answer = engine.solve(model, parse_query(query, model))
        if answer.status is Status.CONTRADICTORY:
            raise Unusable(f"its mechanisms do not give what happened: {answer.reason}")
        return answer

    pair = f"({event.as_happened}, {outcome})"
    is_cause = ask(f"cause{pair}").verdict == "yes"
    judged = Event(
        **event.model_dump(exclude={"name"}),
        sufficient=(ask(f"P({outcome} | do({event.as_happened}))").value or 0) > _CERTAIN,
        necessary=ask(f"but_for{pair}").verdict == "yes",
        halpern_pearl=is_cause,
    )
    return judged, (ask(f"necessity_sufficiency{pair}").value or 0.0) if is_cause else 0.0
