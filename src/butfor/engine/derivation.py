"""The steps behind an answer. They are worked out from the same parts, only when asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from butfor.engine.algebra.bounds import Range
from butfor.engine.algebra.polynomial import Point
from butfor.engine.algebra.program import Fraction, TooLarge
from butfor.engine.cases import Letters, by_cases
from butfor.engine.estimand import Estimand, Unworkable
from butfor.engine.expansion import Expander
from butfor.engine.identification import identify
from butfor.engine.knowledge import Knowledge
from butfor.engine.measure import Measurement, Problem, fixed_value
from butfor.engine.tables import meaning
from butfor.engine.terms import Term, complement, identity, variables_in
from butfor.engine.unknowns import Unknowns
from butfor.engine.verdicts import threshold
from butfor.engine.wording import names, number
from butfor.errors import LimitError
from butfor.model.answer import Verdict
from butfor.model.notation import write_query, write_setting
from butfor.model.query import Comparison, Probability, Quantity

_MAX_VARIABLES = 30
_MAX_LINE = 700
_MAX_LINES = 12
_MAX_EQUATIONS = 3


def derive(
    knowledge: Knowledge, quantity: Quantity, terms: Sequence[Term], measurement: Measurement
) -> Iterator[str]:
    title = write_query(quantity)
    definition = _signed([(weight, write_query(probability)) for weight, probability in terms])
    if definition != title:
        yield f"{title} = {definition}"
    problem, limits = measurement.problem, measurement.limits
    if problem is None and limits is not None and not measurement.is_exact:
        yield (
            f"There are too many unknown numbers to treat together. By {names(limits.methods)}, "
            f"{title} lies between {number(measurement.low)} and {number(measurement.high)}; "
            "the true range may be narrower."
        )
        return
    letters = Letters(
        problem.unknowns if problem else knowledge.unknowns.fork(knowledge.program.fixed)
    )
    explainer = _Explainer(knowledge, letters)
    for probability in dict.fromkeys(term.probability for term in terms):
        yield from explainer.explain(probability)
    if problem is not None and limits is not None:
        limits = replace(limits, low=measurement.low, high=measurement.high)
        yield from _bounds(letters, title, problem, limits)
    elif len(terms) > 1:
        values = [(w, explainer.values[p]) for w, p in terms if p in explainer.values]
        if len(values) == len(terms):
            arithmetic = _signed([(weight, number(value)) for weight, value in values])
            yield f"{title} = {arithmetic} = {number(measurement.low)}"
        else:
            yield f"The unknowns cancel, given the statements: {title} = {number(measurement.low)}"


def conclusion(query: Comparison, low: float, high: float, verdict: Verdict | None) -> str:
    test = f"{query.relation} {number(threshold(query))}"
    if low == high:
        return f"Is {number(low)} {test}? {str(verdict).capitalize()}."
    share = {"yes": "Every value", "no": "No value", None: "Only part of the range"}[verdict]
    outcome = f"so {verdict}" if verdict else "so there is no verdict"
    return f"{share} from {number(low)} to {number(high)} is {test}, {outcome}."


def _signed(parts: Sequence[tuple[float, str]]) -> str:
    signed = (f"{'-' if weight < 0 else '+'} {text}" for weight, text in parts)
    return " ".join(signed).removeprefix("+ ")


class _Explainer:
    def __init__(self, knowledge: Knowledge, letters: Letters) -> None:
        self.knowledge = knowledge
        self.model = knowledge.network.model
        self.letters = letters
        self.values: dict[Probability, float] = {}
        self.stated = {
            identity(stated.probability)
            for stated in knowledge.statements
            if stated.relation == "="
        }
        self._fixed = cache(lambda probability: fixed_value(knowledge, probability))
        self._explained: set[Probability] = set()
        self._equations_shown = False

    def explain(self, probability: Probability) -> Iterator[str]:
        title, value = write_query(probability), self._fixed(probability)
        if value is not None:
            self.values[probability] = value
            if self._is_stated(probability):
                yield f"{title} = {number(value)}, as stated."
                return
            if direct := self._from_stated(probability, value):
                yield direct
                return
        yield from self._idle_settings(probability)
        upstream = self.model.graph.ancestors(*variables_in([probability]))
        if len(upstream) <= _MAX_VARIABLES and upstream.isdisjoint(self.model.mechanisms):
            estimand = identify(self.model, probability, self.knowledge.mentioned)
            if estimand and (steps := self._by_estimand(probability, estimand)):
                yield from steps
                return
            yield from self._identifiability(probability, upstream)
        try:
            steps = list(by_cases(self.letters, probability))
        except (TooLarge, LimitError):
            steps = [f"{title} has too many terms to write out."]
        yield from steps
        if value is not None:
            result = f" = {number(value)}"
            if not (steps[-1].startswith(title) and result in steps[-1]):
                because = ", given the statements" if self.knowledge.tables.others else ""
                yield f"So {title}{result}{because}."

    def _idle_settings(self, probability: Probability) -> Iterator[str]:
        targets = [event.variable for event in probability.events + probability.given]
        causes = self.model.graph.ancestors(*targets)
        for setting in probability.do:
            if setting.variable not in causes:
                yield (
                    f"No directed path leads from {setting.variable} to {names(targets)}, so "
                    f"do({write_setting(setting)}) changes nothing."
                )

    def _is_stated(self, probability: Probability | None) -> bool:
        return probability is not None and identity(probability) in self.stated

    def _from_stated(self, probability: Probability, value: float) -> str | None:
        """The line for a complement, a quotient of stated numbers, or Bayes' rule."""
        title, events = write_query(probability), probability.events
        if (other := complement(probability)) and self._is_stated(other):
            arithmetic = f"1 - {number(1 - value)} = {number(value)}"
            return f"{title} = 1 - {write_query(other)} = {arithmetic}"
        both = Probability(events + probability.given, do=probability.do)
        condition = Probability(probability.given, do=probability.do)
        if probability.given and self._is_stated(both) and (chance := self._fixed(condition)):
            return (
                f"{title} = {write_query(both)} / {write_query(condition)} = "
                f"{number(value * chance)} / {number(chance)} = {number(value)}"
            )
        reverse = Probability(probability.given, events, probability.do)
        if probability.given and self._is_stated(reverse):
            prior = Probability(events, do=probability.do)
            likelihood, before, chance = map(self._fixed, (reverse, prior, condition))
            if likelihood and before and chance:
                return (
                    f"{title} = {write_query(reverse)} * {write_query(prior)} / "
                    f"{write_query(condition)} = {number(likelihood)} * {number(before)} / "
                    f"{number(chance)} = {number(value)}"
                )
        return None

    def _by_estimand(self, probability: Probability, estimand: Estimand) -> list[str]:
        used: dict[Probability, float | None] = {}
        try:
            worked = estimand.work_out(lambda term: used.setdefault(term, self._fixed(term)))
        except Unworkable:
            return []
        if abs(self.values.setdefault(probability, worked.value) - worked.value) > 1e-6:
            return []
        steps = [line for term, value in used.items() for line in self._origin(term, value or 0.0)]
        if len(steps) > _MAX_LINES:
            steps[_MAX_LINES:] = ["The other terms follow from the statements in the same way."]
        if probability in used and len(used) == 1 and steps:
            return steps
        arithmetic = [worked.text] if len(worked.text) <= _MAX_LINE else []
        sides = [write_query(probability), str(estimand), *arithmetic, number(worked.value)]
        return [*steps, " = ".join(dict.fromkeys(sides))]

    def _origin(self, term: Probability, value: float) -> Iterator[str]:
        """Where a term's number comes from, unless it or its complement is simply stated."""
        pair = {term, complement(term)}
        if any(map(self._is_stated, pair)) or pair & self._explained:
            return
        self._explained.add(term)
        if direct := self._from_stated(term, value):
            yield direct
        else:
            yield from self._equations()
            yield f"{write_query(term)} = {number(value)} follows from the statements."

    def _equations(self) -> Iterator[str]:
        """If few statements lie outside the tables, shows once what each says of the unknowns."""
        tables = self.knowledge.tables
        if self._equations_shown or len(tables.others) > _MAX_EQUATIONS or self.knowledge.unused:
            return
        self._equations_shown = True
        letters = Letters(Unknowns(tables), "q")
        expander = Expander(letters.unknowns)
        for stated in tables.others:
            term = Term(1.0, meaning(tables.network, stated.probability))
            left = _fraction(letters, expander.fraction([term])[0])
            equation = f"{left} {stated.relation} {number(stated.number.value)}"
            title = write_query(stated.probability)
            yield from letters.introduce(f"The stated {title} gives {equation}.")

    def _identifiability(self, probability: Probability, upstream: set[str]) -> Iterator[str]:
        if not (probability.do or any(e.world for e in probability.events + probability.given)):
            return
        title = write_query(probability)
        estimand = identify(self.model, probability, upstream - self.model.latent)
        if estimand is None:
            yield f"{title} is not identified: on this graph, observations alone need not fix it."
        elif self.knowledge.network.noises:
            yield f"The graph gives {title} = {estimand}, but not all of those terms are fixed."


def _bounds(letters: Letters, title: str, problem: Problem, limits: Range) -> Iterator[str]:
    program, bearing = problem.program, problem.bearing
    if not bearing:
        fixed = (u for u in sorted(problem.asked) if u in letters.given)
        values = ", ".join(f"{letters.of(u)} = {number(program.fixed[u])}" for u in fixed)
        yield f"The statements leave no choice{f' but {values}' if values else ''}."
        yield f"So {title} = {number(limits.low)}."
        return
    parts = [number(problem.offset)] if problem.offset else []
    parts += [_fraction(letters, f.substitute(program.fixed)) for f in problem.fractions]
    yield from letters.introduce(f"So {title} = {' + '.join(parts).replace('+ -', '- ')}")

    equations = [p for p in program.equations if p.unknowns & bearing]
    inequalities = [p for p in program.inequalities if p.unknowns & bearing]
    is_small = len(bearing) + len(equations) + len(inequalities) <= _MAX_LINES
    if is_small:
        rules = [f"{letters.write(p)} = 0" for p in equations]
        rules += [f"{letters.write(p)} >= 0" for p in inequalities]
        for unknown in sorted(bearing):
            low, high = map(number, program.limits(unknown))
            rules.append(f"{low} <= {letters.of(unknown)} <= {high}")
        yield from letters.introduce(f"In any model that fits: {'; '.join(rules)}.")
    else:
        yield (
            f"Unknowns: {len(bearing)}. Equations from the statements: {len(equations)}. "
            f"Inequalities that keep every case's probability in range: {len(inequalities)}."
        )
    method = f"By {names(limits.methods)}, it" if limits.methods else "It"
    if limits.low == limits.high:
        yield f"{method} can only be {number(limits.low)}."
        return
    yield f"{method} lies between {number(limits.low)} and {number(limits.high)}."
    if not limits.sharp:
        yield "No model goes beyond these ends, but it is not proved that any reaches them."
    elif len(letters.given) <= _MAX_LINES:
        least, greatest = _point(letters, limits.lowest), _point(letters, limits.highest)
        yield f"It is least at {least}, and greatest at {greatest}."


def _fraction(letters: Letters, fraction: Fraction) -> str:
    if constant := fraction.bottom.constant:
        return letters.write(fraction.top * (1 / constant))
    top, bottom = (letters.write(p, enclose=True) for p in (fraction.top, fraction.bottom))
    return f"{top} / ({bottom})" if "*" in bottom and bottom[0] != "(" else f"{top} / {bottom}"


def _point(letters: Letters, point: Point) -> str:
    known = (u for u in letters.given if u in point)
    return ", ".join(f"{letters.of(u)} = {number(round(point[u], 9))}" for u in known)
