"""Stated probabilities that depend on the noise, such as `P(high) = 0.3` for a threshold.

The discrete engine sees a threshold as a variable with an unknown table. Once that table is worked
out for it, such a statement can fix a missing number. It is also checked against the mechanisms.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from butfor.engine.continuous.estimate import SURE, Estimate, estimate
from butfor.engine.continuous.split import Split
from butfor.engine.continuous.terms import as_term
from butfor.engine.intervals import NoValue, write_interval
from butfor.engine.terms import variables_in
from butfor.errors import LimitError, ModelError
from butfor.model.answer import Answer, Status
from butfor.model.events import Event, Setting
from butfor.model.model import Model
from butfor.model.notation import write_statement
from butfor.model.query import Probability
from butfor.model.statements import Mechanism, Number, Stated, Statement

_MOST_ROWS = 64


def about_noise(split: Split) -> list[Stated]:
    """The statements about what is downstream of noise, other than the rows of tables."""

    def is_row(probability: Probability) -> bool:
        name = probability.events[0].variable
        return (
            name not in split.model.mechanisms
            and all(event.variable == name for event in probability.events)
            and variables_in([probability]) == {name, *split.parents[name]}
        )

    return [
        stated
        for stated in split.model.stated
        if not split.downstream.isdisjoint(variables_in([stated.probability]))
        and not is_row(stated.probability)
    ]


def with_threshold_tables(model: Model, statements: Sequence[Stated]) -> Model:
    """The model, with the tables of the thresholds that these statements depend on."""
    named = model.graph.ancestors(*variables_in(stated.probability for stated in statements))
    split = Split(model)
    thresholds = [name for name in model.graph.order if name in named and name in split.thresholds]
    return Model((*model.statements, *(row for name in thresholds for row in _table(split, name))))


def _table(split: Split, name: str) -> Iterator[Stated]:
    model = split.model
    above = split.reach(name, (), through={name, *model.continuous})
    causes = [each for each in above[:-1] if each not in model.continuous]
    if prod(len(model.states(cause)) for cause in causes) > _MOST_ROWS:
        return
    for states in product(*map(model.states, causes)):
        for state in model.states(name)[1:]:
            probability = Probability((Event(name, state),), do=tuple(map(Setting, causes, states)))
            found = _work_out(model, probability)
            if found is not None and found.is_point and not found.is_sampled:
                yield Stated(probability, Number(min(float(found.low[0]), 1.0)))


def follows(stated: Stated, model: Model) -> bool:
    """Whether the rest of the model settles the statement. Raises `NoValue` if against it."""
    if (found := _work_out(model, stated.probability)) is None:
        return False
    ancestors = model.graph.ancestors(*variables_in([stated.probability]))
    causes = [s for s in model.stated if s != stated and variables_in([s.probability]) <= ancestors]
    slack = 1e-9 + sum(each.number.slack for each in (stated, *causes))
    low, high = found.widened(SURE)
    too_high = stated.number.value > high + slack and stated.relation != "<="
    too_low = stated.number.value < low - slack and stated.relation != ">="
    if too_high or too_low:
        reason = (
            f"{write_statement(stated)} cannot hold: the mechanisms make it "
            f"{write_interval(found.widened(0))}."
        )
        mechanisms = [Mechanism(*item) for item in model.mechanisms.items() if item[0] in ancestors]
        clash: tuple[Statement, ...] = (*mechanisms, *causes, stated)
        raise NoValue(Answer(Status.CONTRADICTORY, reason=reason, clash=clash))
    return found.is_point


def _work_out(model: Model, probability: Probability) -> Estimate | None:
    split = Split(model)
    try:
        return estimate(split, [as_term(split, 1.0, probability)])
    except (LimitError, ModelError, NoValue):
        return None
