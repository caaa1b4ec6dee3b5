"""The answer to a numeric query that involves continuous variables."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from butfor.engine.consistency import Clash
from butfor.engine.continuous.estimate import Estimate, estimate, standard_error
from butfor.engine.continuous.split import Split
from butfor.engine.continuous.terms import as_term
from butfor.engine.discrete import contradiction, examined
from butfor.engine.intervals import Interval, NoValue, answer_within, decide, write_interval
from butfor.engine.terms import measured, terms_of, variables_in
from butfor.errors import LimitError, ModelError
from butfor.model.answer import Answer, Status
from butfor.model.model import Model
from butfor.model.notation import write_query, write_statement
from butfor.model.query import Comparison, Quantity
from butfor.model.statements import Mechanism, Stated, Statement

_STUDENT_95 = 2.0395  # For 32 replicates.
_SURE = 6.0  # Standard errors, which miss about once in a million.


def solve_continuous(model: Model, query: Quantity | Comparison) -> Answer:
    """Exact given a closed form, estimated without one, and bounded if numbers are missing."""
    if isinstance(state := examined(model), Clash):
        return contradiction(model, state)
    split, quantity = Split(model), measured(query)
    terms = [as_term(split, *term) for term in terms_of(quantity)]
    try:
        unused = [stated for stated in _about_noise(split) if not _follows(stated, model)]
        found = estimate(split, terms)
    except NoValue as failure:
        reason = failure.answer.reason or ""
        return replace(failure.answer, derive=lambda: [reason])

    # A sum of chances cannot pass these, though its sampling error can.
    chances = [term.coefficient for term in terms if term.mean_of is None]
    limits = Interval(sum(min(c, 0) for c in chances), sum(max(c, 0) for c in chances))

    def within_limits(interval: Interval) -> Interval:
        if len(chances) < len(terms):
            return interval
        return Interval(*(min(max(end, limits.low), limits.high) for end in interval))

    error = max(standard_error(found.low), standard_error(found.high))
    if found.is_point and found.is_sampled:
        value = float(found.low[0])
        low, high = within_limits(_widened(found, _STUDENT_95))
        verdict, guess = decide(query, low, high), decide(query, value, value) or value
        answer = Answer(Status.ESTIMATED, value, low, high, None, verdict, guess)
    else:
        sharp = found.sharp and not found.is_sampled and not unused
        answer = answer_within(query, within_limits(_widened(found, _SURE)), sharp=sharp)

    def derive() -> Iterator[str]:
        yield from found.derive()
        ends = Interval(found.low[0], found.high[0])
        yield f"So {write_query(quantity)} is {write_interval(ends)}."
        if found.is_sampled:
            widened = "" if found.is_point else f" Each end is moved out by {_SURE:g} times that."
            yield f"The standard error of the sampling is {error:.2g}.{widened}"

    asked = split.answers.values()
    rounding = [note for each in asked if each.status == Status.EXACT for note in each.assumptions]
    warnings = [*model.warnings, *(warning for each in asked for warning in each.warnings)]
    if unused:
        lines = "; ".join(map(write_statement, unused[:6]))
        warnings.append(f"Not used to narrow the answer, as it depends on the noise: {lines}.")
    return replace(
        answer,
        standard_error=error if found.is_sampled else None,
        assumptions=tuple(dict.fromkeys([*answer.assumptions, *rounding])),
        warnings=tuple(dict.fromkeys(warnings)),
        derive=derive,
        find_missing=(lambda: _missing(split)) if answer.status == Status.BOUNDED else None,
    )


def _widened(found: Estimate, errors: float) -> Interval:
    return Interval(
        float(found.low[0]) - errors * standard_error(found.low),
        float(found.high[0]) + errors * standard_error(found.high),
    )


def _missing(split: Split) -> str | None:
    bounded = (answer for answer in split.answers.values() if answer.status == Status.BOUNDED)
    return next((answer.missing for answer in bounded if answer.missing), None)


def _about_noise(split: Split) -> list[Stated]:
    """The stated probabilities that depend on the noise: the discrete engine cannot check them."""

    def is_row(stated: Stated) -> bool:
        probability = stated.probability
        name = probability.events[0].variable
        return (
            name not in split.model.mechanisms
            and variables_in([probability])
            == {
                name,
                *split.parents[name],
            }
            and all(event.variable == name for event in probability.events)
        )

    return [
        stated
        for stated in split.model.stated
        if not split.downstream.isdisjoint(variables_in([stated.probability]))
        and not is_row(stated)
    ]


def _follows(stated: Stated, model: Model) -> bool:
    """Whether the rest of the model implies the statement. Raises `NoValue` if it rules it out."""
    split = Split(model)
    try:
        found = estimate(split, [as_term(split, 1.0, stated.probability)])
    except (LimitError, ModelError, NoValue):
        return False
    ancestors = model.graph.ancestors(*variables_in([stated.probability]))
    causes = [s for s in model.stated if s != stated and variables_in([s.probability]) <= ancestors]
    slack = 1e-9 + sum(each.number.slack for each in (stated, *causes))
    low, high = _widened(found, _SURE)
    too_high = stated.number.value > high + slack and stated.relation != "<="
    too_low = stated.number.value < low - slack and stated.relation != ">="
    if too_high or too_low:
        reason = (
            f"{write_statement(stated)} cannot hold: the mechanisms make it "
            f"{write_interval(Interval(found.low[0], found.high[0]))}."
        )
        mechanisms = [Mechanism(*item) for item in model.mechanisms.items() if item[0] in ancestors]
        clash: tuple[Statement, ...] = (*mechanisms, *causes, stated)
        raise NoValue(Answer(Status.CONTRADICTORY, reason=reason, clash=clash))
    return found.is_point
