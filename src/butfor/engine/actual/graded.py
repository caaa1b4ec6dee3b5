"""Scores of how much an event caused an effect, which weigh what else might have happened.

The probabilities in them are ordinary queries. Where the statements only bound those, the scores
are bounded too.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import TypeAlias

from butfor.engine.actual.encoding import as_setting
from butfor.engine.actual.judgement import Judge, Score, listed
from butfor.engine.actual.mechanics import Mechanics
from butfor.engine.intervals import Interval, NoValue, mean_range, write_interval
from butfor.engine.terms import opposite
from butfor.errors import LimitError, ModelError
from butfor.model.answer import Answer, Status
from butfor.model.evaluation import Value, exactly
from butfor.model.events import Event, Setting
from butfor.model.model import Model
from butfor.model.notation import write_event, write_query, write_setting
from butfor.model.query import Probability
from butfor.model.statements import Number, Stated, Statement

Chance: TypeAlias = Callable[[Model, Probability], Interval]

MOST_SITUATIONS = 1024


def imagined(model: Model, actual: Mapping[str, Value], stability: float, chance: Chance) -> Model:
    """The model in which each root keeps its actual value with the chance `stability`."""
    if not stability:
        return model
    if model.graph.confounded or model.stateless or model.continuous:
        raise ModelError("stability needs a discrete model without hidden common causes")
    parents = model.graph.parents
    # Other probabilities, such as an effect's marginal, do not survive a change to the roots.
    statements: list[Statement] = [
        each
        for each in model.statements
        if not isinstance(each, Stated) or _is_row(each.probability, parents)
    ]
    for name, value in actual.items():
        if parents[name] or name in model.mechanisms:
            continue
        for state in model.states(name):
            probability = Probability((Event(name, state),))
            low, high = (
                stability * (state == value) + (1 - stability) * prior
                for prior in chance(model, probability)
            )
            if low == high:
                statements.append(Stated(probability, Number(low)))
            else:
                statements.append(Stated(probability, Number(low), ">="))
                statements.append(Stated(probability, Number(high), "<="))
    return Model(tuple(statements))


def _is_row(probability: Probability, parents: Mapping[str, tuple[str, ...]]) -> bool:
    (event, *others), given = probability.events, probability.given
    conditions = {e.variable for e in given if e.relation == "="} | {
        setting.variable for setting in probability.do
    }
    return (
        not others
        and not any(each.world for each in (event, *given))
        and len(conditions) == len(given) + len(probability.do) > 0
        and conditions == set(parents[event.variable])
    )


def necessity_sufficiency(
    model: Model, cause: Setting, effect: Event, necessity: Score, chance: Chance
) -> Score:
    """Icard, Kominsky and Knobe, "Normality and actual causal strength" (2017)."""
    happens = Probability((Event(cause.variable, cause.state),))
    forced = Event(effect.variable, effect.state, effect.relation, (cause,))
    suffices = Probability((forced,), (opposite(happens.events[0]), opposite(effect)))
    prior, sufficiency = chance(model, happens), chance(model, suffices)
    low = min(p * sufficiency.low + (1 - p) * necessity.low for p in prior)
    high = max(p * sufficiency.high + (1 - p) * necessity.high for p in prior)

    def derive() -> Iterator[str]:
        yield from necessity.derive()
        yield f"So necessity is {write_interval(Interval(necessity.low, necessity.high))}."
        yield f"Sufficiency, {write_query(suffices)}, is {write_interval(sufficiency)}."
        yield (
            f"Sufficiency is weighted by {write_query(happens)} ({write_interval(prior)}) and "
            f"necessity by the rest, which gives {write_interval(Interval(low, high))}."
        )

    return Score(low, high, derive, necessity.warnings)


def effect_size(model: Model, cause: Setting, effect: Event, chance: Chance) -> Score:
    """Quillien and Lucas, "Counterfactuals and the logic of causal selection" (2023)."""
    name = cause.variable
    if name in model.continuous:
        raise ModelError(f"effect_size needs a binary or categorical cause, and {name} is not")
    happens = Event(name, cause.state)
    prior, outcome = chance(model, Probability((happens,))), chance(model, Probability((effect,)))
    if _deviation(outcome).high == 0:
        reason = f"{write_event(effect)} never varies, so it cannot vary with its cause."
        raise NoValue(Answer(Status.UNDEFINED, reason=reason))
    if _deviation(prior).high == 0:
        return Score.of(0.0, f"{write_setting(cause)} never varies, so its effect size is 0.")
    others = [state for state in model.states(name) if state != cause.state]
    rates = [chance(model, Probability((effect,), do=(Setting(name, state),))) for state in others]
    without = mean_range([chance(model, Probability((Event(name, s),))) for s in others], rates)
    gain = chance(model, Probability((effect,), do=(cause,))) - without
    if gain == (0, 0):
        size = gain
    elif _deviation(outcome).low == 0:
        size = Interval(-math.inf if gain.low < 0 else 0.0, math.inf if gain.high > 0 else 0.0)
    else:
        sizes = [g * c / e for g, c, e in product(gain, _deviation(prior), _deviation(outcome))]
        size = Interval(min(sizes), max(sizes))
    if not any(model.graph.parents[name] + model.graph.spouses[name]):
        size = Interval(max(size.low, -1.0), min(size.high, 1.0))  # Here it is a correlation.

    def derive() -> Iterator[str]:
        event, result = write_setting(cause), write_event(effect)
        yield f"Bringing about {event} changes the chance of {result} by {write_interval(gain)}."
        yield f"P({event}) is {write_interval(prior)} and P({result}) is {write_interval(outcome)}."
        yield f"In standard deviations of the two, the change is {write_interval(size)}."

    return Score(*size, derive)


def _deviation(chance: Interval) -> Interval:
    """The standard deviation of an event that has this chance."""
    ends = [math.sqrt(p * (1 - p)) if 1e-14 < p < 1 - 1e-14 else 0.0 for p in chance]
    return Interval(min(ends), 0.5 if chance.low <= 0.5 <= chance.high else max(ends))


def blame(model: Model, mechanics: Mechanics, judge: Judge, chance: Chance) -> Score:
    """Chockler and Halpern, "Responsibility and blame" (2004): the responsibility to be expected.

    In `mechanics` the act is free. The model's probabilities are the agent's beliefs.
    """
    act = judge.cause
    mechanics = mechanics.deciding([act.variable, judge.effect.variable])
    believed = {event.variable for stated in model.stated for event in stated.probability.events}
    known = {
        setting.variable: exactly(setting.state)
        for setting in model.actual
        if setting.variable in mechanics.free
        and setting.variable not in {*believed, act.variable}
        and not model.graph.parents[setting.variable]
    }
    uncertain = [name for name in mechanics.free if name not in known and name != act.variable]
    if (count := math.prod(len(mechanics.values[name]) for name in uncertain)) > MOST_SITUATIONS:
        raise LimitError(
            f"blame would weigh {count:,} situations; the limit is {MOST_SITUATIONS:,}"
        )

    situations, weights, scores = [], [], []
    for values in product(*(mechanics.values[name] for name in uncertain)):
        situation = dict(zip(uncertain, values, strict=True))
        events = tuple(
            Event(name, as_setting(name, value).state) for name, value in situation.items()
        )
        weight = chance(model, Probability(events, do=(act,))) if events else Interval(1.0, 1.0)
        if weight.high > 0:
            world = mechanics.run(known | situation | {act.variable: exactly(act.state)})
            situations.append(situation)
            weights.append(weight)
            scores.append(judge.responsibility(world))
    degrees = [Interval(score.low, score.high) for score in scores]
    expected = mean_range(weights, degrees)

    def derive() -> Iterator[str]:
        counted = [each for each in zip(situations, weights, degrees, strict=True) if each[2].high]
        for situation, weight, degree in counted[:16]:
            yield (
                f"With {listed(situation, situation) or 'nothing uncertain'} (chance "
                f"{write_interval(weight)}), responsibility is {write_interval(degree)}."
            )
        yield f"Averaged over every situation, it is {write_interval(expected)}."

    taken = f"Having no stated probability, these were known beforehand: {listed(known, known)}."
    warnings = tuple(dict.fromkeys(warning for score in scores for warning in score.warnings))
    return Score(*expected, derive, warnings, (taken,) if known else ())
