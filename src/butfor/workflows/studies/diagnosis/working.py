"""Checks the sums and the probabilities in a reply's working.

A false alarm is worse than a miss, so whatever cannot be read with certainty is passed over.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from butfor.methods._calculator import calculate
from butfor.model.events import Event, Setting
from butfor.model.query import Probability
from butfor.workflows.studies.diagnosis.mistakes import imagined
from butfor.workflows.studies.diagnosis.truth import Truth, span

_MOST_CHARACTERS, _LONGEST_CLAUSE, _MOST_CLAIMS = 30_000, 600, 60

_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"\\(?:text|mathrm|mathbf|boxed)\{([^{}]*)\}", r"\1"),
        (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
        (r"\\times|\\cdot|[\xd7\xb7]|(?<=[\d)%] )x(?= [\d(])", "*"),
        (r"\\approx|\u2248", "="),
        (r"\\mid", "|"),
        (r"\\neg ?|\\lnot ?|\xac", "not "),
        (r"\u2212", "-"),
        (r"\\div|\xf7", "/"),
        (r"\\left|\\right|\\[()\[\],;! ]|[$`&]|\*\*(?!\d)|(?<![\d)])\*\*|\\(?=[%_])", ""),
        (r"(?m)^[ \t]*(?:[-*\u2022]|\d+[.)])[ \t]+", ""),
        (r"\n[ \t]*=", " ="),
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"(?<=\d) per ?cent", "%"),
        (r"\b(\d+) (?:in|of|out of) (\d+)\b(?!\.\d)", r"(\1/\2)"),
        (r"(?<=[\d)])\((?=[\d.]+\))", "*("),
    )
]
_CLAUSE_END = re.compile(r"\n|[.;:,](?:\s|$)(?![^(\n]{0,200}\))")
_EQUALS = re.compile(r"(?<![<>!])=(?![^(]*\))")
_ARITHMETIC = frozenset("0123456789.+-*/^()[]% ")
_OPERATION = re.compile(r"[\d)%\]] ?[-+*/^] ?[\d(\[.]")
_SPOKEN_OPERATION = re.compile(r"\b(?:minus|plus|times|of|by|over)$")
_CLAIM = re.compile(r"(?:(?:so|then|thus|hence|therefore|and) )?p\((.+)\)", re.IGNORECASE)
_EVENT = re.compile(r"(not |no |~|!)?([\w ]+?)(?: ?= ?(true|false|yes|no|1|0))?")


@dataclass(frozen=True)
class Step:
    """An equation that was checked."""

    text: str
    holds: bool


def check_sums(working: str) -> Iterator[Step]:
    for sides in _equations(working):
        for left, right in pairwise(sides):
            said, result = _closing_sum(left), _opening_sum(right)
            if said and result and _OPERATION.search(said):
                one, other = _value(said), _value(result)
                if one is not None and other is not None:
                    holds = any(_is_near(one * scale, other, result) for scale in (1, 0.01, 100))
                    yield Step(f"{said} = {result}", holds)


def check_probabilities(working: str, truth: Truth, names: Mapping[str, str]) -> Iterator[Step]:
    """Claims such as `P(wet | rain) = 0.3` about binary variables, under the llm's `names`."""
    claims = {}
    for first, *_, last in _equations(working):
        if (written := _CLAIM.fullmatch(first.strip())) and (result := _opening_sum(last)):
            claim, value = _probability(written[1], truth, names), _value(result)
            if claim and value is not None and 0 <= value <= 1:
                claims[claim, value] = first.strip(), result
    for (claim, value), (first, result) in list(claims.items())[:_MOST_CLAIMS]:
        if span(truth.model, claim):
            ends = _readings(claim, truth)
            holds = any(_is_near(min(max(value, a), b), value, result) for a, b in ends)
            yield Step(f"{first} = {result}", holds)


def last_result(working: str) -> float | None:
    """The number that the last equation comes to."""
    results = (_value(_opening_sum(sides[-1])) for sides in reversed(list(_equations(working))))
    return next((value for value in results if value is not None), None)


def _equations(working: str) -> Iterator[list[str]]:
    text = working[-_MOST_CHARACTERS:]
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    for clause in _CLAUSE_END.split(text):
        if len(clause) <= _LONGEST_CLAUSE and len(sides := _EQUALS.split(clause)) > 1:
            yield sides


def _closing_sum(side: str) -> str:
    """The arithmetic that a side ends with, unless it is only part of something larger."""
    before = side.rstrip("".join(_ARITHMETIC))
    said = side[len(before) :]
    joined = before and (not said.startswith(" ") or said.strip().startswith(tuple("+-*/^")))
    return "" if joined or _SPOKEN_OPERATION.search(before) else said.strip()


def _opening_sum(side: str) -> str:
    after = side.lstrip("".join(_ARITHMETIC))
    said = side[: len(side) - len(after)]
    if after and (
        not said.endswith((" ", " (")) or re.match(r"(?:to|or|times|plus|minus)\b", after)
    ):
        return ""
    return said.strip(" ").removesuffix(" (").rstrip(".")


def _value(expression: str) -> float | None:
    result = calculate(expression)
    return None if result.startswith("error") else float(result)


def _is_near(exact: float, value: float, written: str) -> bool:
    """To the last digit written, and a little more for the rounding of earlier steps."""
    digits = max(map(len, re.findall(r"\.(\d+)", written)), default=0) + 2 * ("%" in written)
    unit = min(10.0**-digits, 0.05 if abs(value) <= 1 else 1.0)
    if _OPERATION.search(written):
        unit = max(0.002, unit if "/" not in written else 0.0)
    return abs(exact - value) <= unit + 0.003 * abs(value)


def _probability(written: str, truth: Truth, names: Mapping[str, str]) -> Probability | None:
    target, _, conditions = written.casefold().partition("|")
    done = ",".join(re.findall(r"do\(([^()]*)\)", conditions))
    groups: list[tuple[Event, ...]] = []
    for group in (target, re.sub(r"do\([^()]*\)", "", conditions), done):
        events = []
        for part in filter(None, map(str.strip, group.split(","))):
            found = _EVENT.fullmatch(part)
            name = names.get(found[2].replace(" ", "_")) if found else None
            if not found or not name or truth.model.states(name) != (False, True):
                return None
            events.append(Event(name, bool(found[1]) == (found[3] in ("false", "no", "0"))))
        groups.append(tuple(events))
    levers = tuple(Setting(each.variable, bool(each.state)) for each in groups[2])
    return Probability(groups[0], groups[1], levers) if groups[0] else None


def _readings(claim: Probability, truth: Truth) -> Iterator[tuple[float, float]]:
    """All that a claim may mean: working often leaves the question's own conditions unwritten."""
    meanings = [claim]
    if asked := truth.quantity:
        seen = tuple(each for each in asked.given if each not in claim.given)
        for unwritten in dict.fromkeys(((), seen, *((each,) for each in seen))):
            plain = replace(claim, given=claim.given + unwritten)
            meanings += [plain, replace(plain, do=claim.do or asked.do)]
            if world := imagined(asked):
                events = tuple(replace(each, world=world) for each in claim.events)
                moved = {each.variable for each in world}
                given = tuple(each for each in claim.given if each.variable not in moved)
                meanings.append(Probability(events, given + unwritten))
    for model in filter(None, (truth.model, truth.with_premise(False))):
        yield from filter(None, (span(model, each) for each in dict.fromkeys(meanings)))
    for stated in truth.model.stated:  # A row, quoted under a heading that gives its condition.
        row, value = stated.probability, stated.number.value
        if set(claim.given) < set(row.given) and claim.events[0].variable == row.events[0].variable:
            value = value if claim.events[0].state else 1 - value
            yield value, value
