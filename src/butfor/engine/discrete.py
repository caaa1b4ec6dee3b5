"""The answer to a numeric query about discrete variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from butfor.engine import wording
from butfor.engine.consistency import Clash, Consistent, examine
from butfor.engine.measure import measure
from butfor.engine.posterior import ImpossibleEvidence
from butfor.engine.tables import Move
from butfor.engine.terms import Term, measured, terms_of, variables_in
from butfor.engine.verdicts import decide
from butfor.model.answer import Answer, Status, Verdict
from butfor.model.model import Model
from butfor.model.notation import write_event, write_setting, write_statement
from butfor.model.query import Comparison, Quantity

_recent: list[tuple[Model, Consistent | Clash]] = []
"""The last few models examined, by identity: hashing a large model costs more than a query."""


def solve_discrete(
    model: Model, query: Quantity | Comparison, terms: Sequence[Term] = ()
) -> Answer:
    """`terms` stand in for the query's own, where some of its events have been given names."""
    quantity = measured(query)
    terms = terms or terms_of(quantity)
    state = _examined(model, terms)
    if isinstance(state, Clash):
        return contradiction(model, state)
    knowledge = state.knowledge
    assumptions = _rounding_notes(state.moves)
    warnings = model.warnings + _doubts(state)
    try:
        measurement = measure(knowledge, terms)
    except ImpossibleEvidence:
        reason = _impossible(terms)
        return Answer(
            Status.UNDEFINED,
            assumptions=assumptions,
            reason=reason,
            warnings=warnings,
            derive=lambda: (reason,),
        )

    noise = measurement.noise
    low, high = _tidy(measurement.low, noise), _tidy(measurement.high, noise)
    decided = decide(query, low, high, noise)

    def derive() -> Iterator[str]:
        from butfor.engine import derivation

        yield from derivation.derive(
            knowledge, quantity, terms, replace(measurement, low=low, high=high)
        )
        if isinstance(query, Comparison):
            yield derivation.conclusion(query, low, high, decided)

    def find_missing() -> str | None:
        from butfor.engine.missing import most_missed

        return most_missed(knowledge, terms, measurement.problem)

    if measurement.is_exact:
        return Answer(
            Status.EXACT,
            value=low,
            low=low,
            high=low,
            sharp=True,
            verdict=decided,
            guess=decided or low,
            assumptions=assumptions,
            warnings=warnings,
            derive=derive,
        )

    best: float | Verdict | None = decided
    if best is None:
        from butfor.engine.guess import guess

        guessed = guess(knowledge, quantity, terms, measurement)
        value = min(max(_tidy(guessed.value, noise), low), high)
        best = decide(query, value, value, noise) or value
        assumptions += guessed.assumptions
    return Answer(
        Status.BOUNDED,
        low=low,
        high=high,
        sharp=measurement.limits is not None and measurement.limits.sharp,
        verdict=decided,
        guess=best,
        find_missing=find_missing,
        assumptions=assumptions,
        warnings=warnings,
        derive=derive,
    )


def examined(model: Model) -> Consistent | Clash:
    """The outcome of checking the whole model, which is done once for many queries."""
    for other, state in _recent:
        if other is model:
            return state
    state = examine(model)
    _recent[:] = [(model, state), *_recent[:3]]
    return state


def _examined(model: Model, terms: Sequence[Term]) -> Consistent | Clash:
    state = examined(model)
    if not model.stateless or isinstance(state, Clash):
        return state
    relayed = model.stateless & variables_in(term.probability for term in terms)
    return examine(model, relayed) if relayed else state


def contradiction(model: Model, clash: Clash) -> Answer:
    lines = [write_statement(statement) for statement in clash.statements]
    subject = "This statement cannot hold" if len(lines) == 1 else "These cannot all hold"
    reason = f"{subject} on this graph: {wording.lines(lines)}."
    return Answer(
        Status.CONTRADICTORY,
        reason=reason,
        clash=clash.statements,
        warnings=model.warnings,
        derive=lambda: (reason,),
    )


def _tidy(value: float, noise: float) -> float:
    """Drops the digits that are floating-point error, so that 0.7 - 0.6 reads 0.1."""
    return 0.0 if abs(value) <= noise / 100 else float(f"{value:.13g}")


def _impossible(terms: Sequence[Term]) -> str:
    conditions = (
        ", ".join(map(write_event, given))
        + (f" under do({', '.join(map(write_setting, do))})" if do else "")
        for given, do in ((term.probability.given, term.probability.do) for term in terms)
        if given
    )
    which = " or ".join(f"`{condition}`" for condition in dict.fromkeys(conditions))
    return f"The condition {which} has probability 0 in every model that fits the statements."


def _rounding_notes(moves: Sequence[Move]) -> tuple[str, ...]:
    if not moves:
        return ()
    changes = [f"{write_statement(s)} as {value:.10g}" for s, value in moves[: wording.MOST_LISTED]]
    error = "sampling error" if any(stated.number.counts for stated, _ in moves) else "rounding"
    return (
        f"The numbers agree only after allowing for {error}, so these were read differently: "
        f"{wording.lines(changes, len(moves))}.",
    )


def _doubts(state: Consistent) -> tuple[str, ...]:
    doubts: tuple[str, ...] = ()
    if unused := state.knowledge.unused:
        lines = wording.lines([write_statement(stated) for stated in unused])
        doubts += (f"Neither used nor checked, as that would pass the work limit: {lines}.",)
    if state.knowledge.point is None:
        doubts += ("Within the work limit, the statements were not shown to be consistent.",)
    return doubts
