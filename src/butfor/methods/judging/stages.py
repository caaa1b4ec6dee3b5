"""The calls of HCR-Reasoner: the setting, the factors, and the comparisons of rules 4 and 7."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from pydantic import Field

from butfor.llm.conversation import Conversation, say, say_until_parsed
from butfor.llm.messages import Message, Unusable, assistant, user
from butfor.llm.stated import Kind, StatedAnswer
from butfor.llm.structured import find_json, say_json
from butfor.methods._notes import Notes
from butfor.methods._shapes import Shape
from butfor.methods.base import Problem, prompt
from butfor.methods.judging.rules import SIMULTANEOUS, SUCCESSIVE, Ruling, note_factors, rule_on
from butfor.methods.judging.setting import FACTORS, MOST_EVENTS, Event, Setting

_COMPARISONS = {SIMULTANEOUS: "hcr/simultaneous", SUCCESSIVE: "hcr/successive"}


class ListedEvent(Shape):
    description: str = Field(min_length=1)
    occur: bool = True
    order: int
    focal: bool


class _Listing(Shape):
    events: list[ListedEvent] = Field(max_length=MOST_EVENTS)
    outcome: str = Field(min_length=1)


class _Factors(Shape):
    event: int
    sufficient: bool
    necessary: bool
    halpern_pearl: bool
    norm_violated: bool
    behavior_intended: bool


class _AllFactors(Shape):
    factors: list[_Factors]


def analyse(problem: Problem, notes: Notes, factors: bool = True) -> Conversation[Setting]:
    """Stage 1, and stage 2 if `factors`. Each takes at most two calls."""
    setting = yield from _find_setting(problem)
    notes.steps |= setting.to_steps()
    if factors and setting.events:
        setting = yield from _find_factors(problem, setting)
        notes.steps |= setting.to_steps()
    return setting


def judge_without_rules(
    problem: Problem, notes: Notes, factors: bool = True
) -> Conversation[StatedAnswer | None]:
    setting = yield from analyse(problem, notes, factors)
    if factors and setting.focal:
        note_factors(setting.focal[0], notes)
    analysis = f"Outcome: {setting.outcome}\nCausal events:\n{describe(setting.events)}"
    glossary = f"\n\n{prompt('hcr/definitions')}" if factors else ""
    asking = prompt("hcr/answer", problem=problem.text, analysis=analysis + glossary)
    return problem.find_answer((yield from say(asking, "answer")))


def _find_setting(problem: Problem) -> Conversation[Setting]:
    listing = yield from say_json(_setting_prompt(problem), _Listing, "setting")
    return Setting(tuple(Event(**each.model_dump()) for each in listing.events), listing.outcome)


def _find_factors(problem: Problem, setting: Setting) -> Conversation[Setting]:
    numbered = (f"{n}. {event.description}" for n, event in enumerate(setting.events, 1))
    asking = prompt(
        "hcr/factors",
        events="\n".join(numbered),
        outcome=setting.outcome,
        definitions=prompt("hcr/definitions"),
    )
    listing = {
        "events": [ListedEvent(**vars(event)).model_dump() for event in setting.events],
        "outcome": setting.outcome,
    }
    messages: list[Message] = [
        user(_setting_prompt(problem)),
        assistant(json.dumps(listing, ensure_ascii=False)),
        user(asking),
    ]
    return (yield from say_until_parsed(messages, partial(_with_factors, setting), "factors"))


def apply_rules(problem: Problem, setting: Setting) -> Conversation[list[Ruling]]:
    """A ruling on each focal event, or on enough of them to give a yes. At most two calls."""
    rulings = [rule_on(event, setting.events) for event in setting.focal]
    for rule, name in _COMPARISONS.items():
        waiting = [each for each in rulings if each.rule == rule and each.yes is None]
        if not waiting or any(each.yes for each in rulings):
            continue
        # One yes is enough, so one question does for all the focal events under a rule.
        asking = prompt(
            name,
            story=problem.story,
            outcome=setting.outcome,
            focal=" or ".join(f'"{each.event.description}"' for each in waiting),
            events=describe((waiting[0].event, *waiting[0].rivals)),
        )
        stated = problem.find_answer((yield from say(asking, f"rule {rule}")))
        if not stated or stated.kind not in (Kind.YES, Kind.NO):
            raise Unusable(f"the comparison of rule {rule} got neither a yes nor a no")
        yes = stated.kind is Kind.YES
        rulings = [replace(each, yes=yes) if each in waiting else each for each in rulings]
    return [ruling for ruling in rulings if ruling.yes is not None]


def describe(events: Iterable[Event]) -> str:
    """A line for each event, with all that is known of it."""
    lines = []
    for event in events:
        marks = ((name, getattr(event, name)) for name in ("occur", "order", "focal", *FACTORS))
        known = (f"{name}: {json.dumps(mark)}" for name, mark in marks if mark is not None)
        lines.append(f"- {event.description} ({', '.join(known)})")
    return "\n".join(lines)


def _setting_prompt(problem: Problem) -> str:
    return prompt("hcr/setting", story=problem.story, most=MOST_EVENTS)


def _with_factors(setting: Setting, reply: str) -> Setting:
    found = {each.event: each for each in find_json(reply, _AllFactors).factors}
    if sorted(found) != list(range(1, len(setting.events) + 1)):
        raise Unusable(f"it must give the factors of each event from 1 to {len(setting.events)}")
    events = (
        replace(event, **found[number].model_dump(exclude={"event"}))
        for number, event in enumerate(setting.events, 1)
    )
    return replace(setting, events=tuple(events))
