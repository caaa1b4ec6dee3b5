"""The answer to a query about actual causes, over every case that the `actual` lines allow."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from butfor.engine.actual import graded
from butfor.engine.actual.completions import completions, find_clash
from butfor.engine.actual.judgement import Judge, Score, listed
from butfor.engine.actual.mechanics import Mechanics
from butfor.engine.actual.sat import Budget, OutOfBudget
from butfor.engine.consistency import Clash
from butfor.engine.discrete import contradiction, examined
from butfor.engine.dispatch import solve
from butfor.engine.intervals import Interval, NoValue, answer_within, total
from butfor.engine.terms import measured, summands
from butfor.errors import LimitError, ModelError
from butfor.model.answer import Answer, Status, Verdict
from butfor.model.evaluation import Value
from butfor.model.model import Model
from butfor.model.notation import write_query, write_statement
from butfor.model.query import ActualCause, Comparison, Quantity

MOST_CASES = 1024


@dataclass(frozen=True)
class _Case:
    actual: Mapping[str, Value]
    scores: Sequence[Score]
    value: Interval


def solve_actual(model: Model, query: Quantity | Comparison) -> Answer:
    """Answer a query that holds an `ActualCause`."""
    if model.stated and isinstance(state := examined(model), Clash):
        return contradiction(model, state)
    scorer = _Scorer(model, summands(measured(query)))
    try:
        cases, complete = scorer.cases()
    except NoValue as failure:
        return failure.answer
    if not cases:
        return _contradiction(model, scorer.mechanics)

    lowest, highest = min(cases, key=lambda c: c.value.low), max(cases, key=lambda c: c.value.high)
    interval = Interval(lowest.value.low, highest.value.high) if complete else scorer.widest()
    attained = complete and all(case.value.low == case.value.high for case in (lowest, highest))
    answer = answer_within(query, interval, sharp=attained)
    if isinstance(query, ActualCause) and query.kind in ("cause", "but_for"):
        answer = _as_verdict(answer)

    stated = {setting.variable for setting in model.actual}
    first = cases[0].actual
    unstated = [
        name
        for name in scorer.mechanics.free
        if name in first and any(case.actual[name] != first[name] for case in cases)
    ]
    scores = [score for case in cases for score in case.scores]
    warnings = [*model.warnings, *(warning for score in scores for warning in score.warnings)]
    if unstated and answer.status == Status.BOUNDED:
        warnings.append(f"No `actual` line says what happened to {', '.join(unstated[:20])}.")
    if not complete:
        warnings.append("The `actual` lines leave too many cases open to try them all.")
    if unused := sorted(stated - scorer.mechanics.values.keys()):
        warnings.append(f"Actual values of noisy variables are not used: {', '.join(unused)}.")

    def derive() -> Iterator[str]:
        if len(cases) > 1:
            yield "The `actual` lines allow more than one case."
        for case in [lowest] if lowest.value == highest.value else [lowest, highest]:
            if unstated:
                yield f"Take the case of {listed(unstated, case.actual)}."
            if case.actual:
                yield f"What happened: {listed(case.actual, case.actual)}."
            for score in case.scores:
                yield from score.derive()
        if len(cases) > 1 and answer.status == Status.EXACT:
            yield "Every other case gives the same answer."

    assumptions = [*answer.assumptions, *(each for score in scores for each in score.assumptions)]
    return replace(
        answer,
        assumptions=tuple(dict.fromkeys(assumptions)),
        warnings=tuple(dict.fromkeys(warnings)),
        derive=derive,
    )


class _Scorer:
    """Scores the signed parts of a quantity, case by case."""

    def __init__(self, model: Model, parts: Sequence[tuple[float, Quantity]]) -> None:
        self.mechanics = Mechanics.of(model)
        self._model = model
        self._parts = parts
        self._budget = Budget()
        self._judges: dict[ActualCause, Judge] = {}
        self._fixed: dict[Quantity, Score] = {}
        self._chance = cache(lambda model, probability: Interval.of(solve(model, probability)))

    def cases(self) -> tuple[list[_Case], bool]:
        """The cases, and whether they span the whole range of the quantity."""
        wanted = self._prepare()
        cases: list[_Case] = []
        widest, low, high = self.widest(), float("inf"), float("-inf")
        try:
            for actual in completions(self._model, self.mechanics, wanted, self._budget):
                if len(cases) == MOST_CASES:
                    return cases, False
                scores = [self._score(part, actual) for _, part in self._parts]
                value = self._sum([Interval(score.low, score.high) for score in scores])
                cases.append(_Case(actual, scores, value))
                low, high = min(low, value.low), max(high, value.high)
                if (low, high) == widest:
                    break
        except OutOfBudget:
            if not cases:
                raise LimitError(
                    "finding a case that fits the `actual` lines is too hard"
                ) from None
            return cases, False
        return cases, True

    def widest(self) -> Interval:
        def limits(part: Quantity) -> Interval:
            if part in self._fixed:
                return Interval(self._fixed[part].low, self._fixed[part].high)
            if isinstance(part, ActualCause) and part.kind == "effect_size":
                return Interval(float("-inf"), float("inf"))
            return Interval(0.0, 1.0)

        return self._sum([limits(part) for _, part in self._parts])

    def _sum(self, values: Sequence[Interval]) -> Interval:
        return total([v.scaled(sign) for (sign, _), v in zip(self._parts, values, strict=True)])

    def _prepare(self) -> set[str]:
        """Score what is the same in every case, and give the variables that the rest look at."""
        model, mechanics = self._model, self.mechanics
        wanted: set[str] = set()
        for _, part in self._parts:
            if not isinstance(part, ActualCause):
                answer = solve(model, part)
                notes = answer.assumptions if answer.status == Status.EXACT else ()
                self._fixed[part] = Score(
                    *Interval.of(answer), answer.derive, answer.warnings, notes
                )
                if answer.status == Status.ESTIMATED:
                    raise ModelError(f"{write_query(part)} is only estimated: ask it on its own")
                continue
            names = (part.cause.variable, part.effect.variable)
            if noisy := [name for name in names if name not in mechanics.values]:
                raise ModelError(
                    f"{part.kind} needs variables with a few values, and {noisy[0]} has noise. "
                    f"Ask about a threshold of it, such as `high = {noisy[0]} > 0`"
                )
            if part.kind == "blame":
                acting = mechanics.freeing(part.cause.variable)
                judge = Judge(model, acting, part.cause, part.effect, self._budget, acting=True)
                self._fixed[part] = graded.blame(model, acting, judge, self._chance)
                continue
            self._judges[part] = Judge(model, mechanics, part.cause, part.effect, self._budget)
            wanted.update(model.graph.ancestors(*names) if part.stability else names)
        return wanted

    def _score(self, part: Quantity, actual: Mapping[str, Value]) -> Score:
        if part in self._fixed or not isinstance(part, ActualCause):
            return self._fixed[part]
        judge = self._judges[part]
        match part.kind:
            case "cause":
                return judge.is_cause(actual)
            case "but_for":
                return judge.but_for(actual)
            case "responsibility":
                return judge.responsibility(actual)
        if (score := judge.ruled_out(actual)) is not None:
            return score
        model = graded.imagined(self._model, actual, part.stability, self._chance)
        if part.kind == "effect_size":
            return graded.effect_size(model, part.cause, part.effect, self._chance)
        necessity = judge.but_for(actual)
        return graded.necessity_sufficiency(model, part.cause, part.effect, necessity, self._chance)


def _as_verdict(answer: Answer) -> Answer:
    verdict: Verdict = "yes" if answer.value else "no"
    if answer.status == Status.EXACT:
        return Answer(Status.EXACT, verdict=verdict, guess=verdict)
    return Answer(Status.BOUNDED)


def _contradiction(model: Model, mechanics: Mechanics) -> Answer:
    clash = find_clash(model, mechanics)
    lines = [write_statement(statement) for statement in clash]
    shown = lines if len(lines) <= 7 else [*lines[:5], f"{len(lines) - 6} more", lines[-1]]
    reason = f"These cannot all hold: {'; '.join(shown)}."
    return Answer(Status.CONTRADICTORY, reason=reason, clash=clash, derive=lambda: [reason])
