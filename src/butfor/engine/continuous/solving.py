"""The answer to a numeric query about a model that has continuous variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from butfor.engine import wording
from butfor.engine.consistency import Clash
from butfor.engine.continuous.estimate import NINETY_FIVE, SURE, Estimate, estimate
from butfor.engine.continuous.split import Split
from butfor.engine.continuous.statements import about_noise, follows, with_threshold_tables
from butfor.engine.continuous.tallies import write_out
from butfor.engine.continuous.terms import Term, as_term
from butfor.engine.discrete import contradiction, examined, solve_discrete
from butfor.engine.intervals import Interval, NoValue, answer_within, write_interval
from butfor.engine.terms import Term as Summand
from butfor.engine.terms import measured, terms_of, variables_in
from butfor.engine.verdicts import decide
from butfor.model.answer import Answer, Status
from butfor.model.model import Model
from butfor.model.notation import write_query, write_statement
from butfor.model.query import Comparison, Quantity


def solve_continuous(model: Model, query: Quantity | Comparison) -> Answer:
    """Exact given a closed form, estimated without one, and bounded if numbers are missing."""
    if isinstance(state := examined(model), Clash):
        return contradiction(model, state)
    terms = terms_of(measured(query))
    written = write_out(model, [term.probability for term in terms])
    if written is None:
        return _solve_checked(model, query, terms)
    terms = [term._replace(probability=written.probability(term.probability)) for term in terms]
    answer = _solve_checked(written.model, query, terms)
    if answer.status != Status.CONTRADICTORY:
        return answer
    return contradiction(model, Clash(written.as_written(answer.clash)))


def _solve_checked(model: Model, query: Quantity | Comparison, terms: Sequence[Summand]) -> Answer:
    split = Split(model)
    try:
        # Checked as written first, so that a clash names only what the author wrote.
        unused = [stated for stated in about_noise(split) if not follows(stated, model)]
        if unused:
            split = Split(with_threshold_tables(model, unused))
            unused = [stated for stated in unused if not follows(stated, split.model)]
        answer = _solve(split, query, terms)
    except NoValue as failure:
        return failure.answer
    if unused and answer.status == Status.BOUNDED:
        lines = wording.lines([write_statement(stated) for stated in unused])
        warning = f"These depend on the noise, and may allow less than is shown: {lines}."
        return replace(answer, sharp=False, warnings=(*answer.warnings, warning))
    return answer


def _solve(split: Split, query: Quantity | Comparison, probabilities: Sequence[Summand]) -> Answer:
    model, quantity = split.model, measured(query)
    named = variables_in(term.probability for term in probabilities)
    if split.downstream.isdisjoint(model.graph.ancestors(*named)):
        return solve_discrete(model, query, probabilities)
    terms = [as_term(split, *term) for term in probabilities]
    found = estimate(split, terms)
    answer = _answer(query, terms, found)

    def derive() -> Iterator[str]:
        steps = list(found.derive())
        result = f"{write_query(quantity)} is {write_interval(found.widened(0))}."
        yield from steps if steps[-1:] == [result] else [*steps, f"So {result}"]
        if found.is_sampled:
            widened = "" if found.is_point else f" Each end is moved out by {SURE:g} times that."
            yield f"The standard error of the sampling is {found.standard_error:.2g}.{widened}"

    def find_missing() -> str | None:
        return next((each.missing for each in asked if each.missing), None)

    asked = split.answers.values()
    rounding = [note for each in asked if each.status == Status.EXACT for note in each.assumptions]
    warnings = [*model.warnings, *(warning for each in asked for warning in each.warnings)]
    return replace(
        answer,
        standard_error=found.standard_error if found.is_sampled else None,
        assumptions=tuple(dict.fromkeys([*answer.assumptions, *rounding])),
        warnings=tuple(dict.fromkeys(warnings)),
        derive=derive,
        find_missing=find_missing if answer.status == Status.BOUNDED else None,
    )


def _answer(query: Quantity | Comparison, terms: Sequence[Term], found: Estimate) -> Answer:
    estimated = found.is_point and found.is_sampled
    interval = found.widened(NINETY_FIVE if estimated else SURE)
    if all(term.mean_of is None for term in terms):
        # Sampling error must not carry a sum of chances past what is possible.
        least = sum(min(term.coefficient, 0.0) for term in terms)
        most = sum(max(term.coefficient, 0.0) for term in terms)
        interval = Interval(*(min(max(end, least), most) for end in interval))
    if not estimated:
        return answer_within(query, interval, sharp=found.sharp and not found.is_sampled)
    value = min(max(float(found.low[0]), interval.low), interval.high)
    guess = decide(query, value, value) or value
    return Answer(Status.ESTIMATED, value, *interval, verdict=decide(query, *interval), guess=guess)
