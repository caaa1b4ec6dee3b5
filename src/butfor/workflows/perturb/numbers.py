"""Gives a generated item other probabilities, and has the engine work out its gold again.

A value is changed only if the text has it exactly as often as the model does. Then every mention
is a fact's, and not a threshold's or a bystander's, so text and model cannot come apart.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from random import Random
from typing import TypeAlias

from butfor.evaluate.question import Question
from butfor.evaluate.scoring import score
from butfor.generator.wording import english
from butfor.llm.stated import Kind
from butfor.workflows.perturb import base
from butfor.workflows.perturb.base import Skip
from butfor.workflows.perturb.proof import proved_gold

_Changes: TypeAlias = Mapping[Decimal, Decimal]

_NAMED = {english.number(each, "fraction"): each for each in (0.1, 0.2, 0.25, 0.5, 0.75)}
_FIGURE = re.compile(
    r"(?<![\w.])(?:(?P<percent>\d+(?:\.\d+)?)(?P<unit>%| percent\b)"
    r"|(?P<part>\d+) in (?P<whole>\d+)\b|(?P<decimal>0\.\d+)"
    rf"|(?P<named>{'|'.join(_NAMED)})\b)"
)
_STATED = re.compile(
    r"^(P\((?P<target>[^|=)]+)(?P<state>=)?[^|)]*(?P<given>.*\)) = )([\d.]+)$", re.M
)
_STEP, _ROUND_STEP, _FARTHEST = Decimal("0.01"), Decimal("0.05"), Decimal("0.25")
_MOST_DRAWS = 6


def refresh(question: Question, rng: Random) -> Question:
    if not question.is_generated:
        raise Skip("only the gold of a generated item can be worked out again")
    model = question.annotations["model"]
    stated = Counter(Decimal(match[5]) for match in _STATED.finditer(model))
    told = Counter(map(_value, _FIGURE.finditer(question.problem().story)))
    free = {value for value, count in stated.items() if told[value] == count and 0 < value < 1}
    skip, kept = Skip("it has no probability that is free to change"), None
    for _ in range(_MOST_DRAWS):
        if not (changes := _draw(model, free, rng)):
            continue
        try:
            kept = _changed(question, changes)
        except Skip as refusal:
            skip = refusal
            continue
        # A remembered number should not pass. Verdicts are left to chance, to keep their balance.
        if question.gold.kind is not Kind.NUMBER or not score(question.gold, kept.gold).correct:
            break
    if kept is None:
        raise skip
    return kept


def _draw(model: str, free: set[Decimal], rng: Random) -> _Changes:
    """Each variable's numbers keep their order, so what made an effect likelier still does."""
    tables, rows = defaultdict(set), defaultdict(list)
    for match in _STATED.finditer(model):
        tables[match[1].partition("|")[0]].add(Decimal(match[5]))
        if match["state"]:
            rows[match["target"], match["given"]].append(Decimal(match[5]))
    changes: dict[Decimal, Decimal] = {}

    def fits(value: Decimal, new: Decimal) -> bool:
        mates = {mate for table in tables.values() if value in table for mate in table} - {value}
        in_order = all((new - changes.get(m, m)) * (value - m) > 0 for m in mates)
        return 0 < new < 1 and in_order

    in_rows = Counter(value for row in rows.values() for value in row)
    for value in rng.sample(sorted(free), len(free)):
        if value not in in_rows:
            shifts = (shift for shift in _shifts([value], rng) if fits(value, value + shift))
            if shift := next(shifts, None):
                changes[value] = value + shift
    for row in rows.values():  # A row of states must still sum to 1, so two of them trade.
        if len(own := [value for value in row if value in free and in_rows[value] == 1]) > 1:
            up, down = rng.sample(own, 2)
            shifts = (
                s for s in _shifts([up, down], rng) if fits(up, up + s) and fits(down, down - s)
            )
            if shift := next(shifts, None):
                changes |= {up: up + shift, down: down - shift}
    return changes


def _shifts(values: Sequence[Decimal], rng: Random) -> list[Decimal]:
    """Round numbers stay round, so that the sums are no harder."""
    step = _ROUND_STEP if all(value % _ROUND_STEP == 0 for value in values) else _STEP
    reach = int(_FARTHEST / step)
    return [step * each for each in rng.sample(range(-reach, reach + 1), 2 * reach + 1) if each]


def _changed(question: Question, changes: _Changes) -> Question:
    def in_text(match: re.Match[str]) -> str:
        new = changes.get(_value(match))
        return match[0] if new is None else _written(new, match)

    def in_model(match: re.Match[str]) -> str:
        new = changes.get(Decimal(match[5]))
        return match[0] if new is None else f"{match[1]}{new.normalize():f}"

    noted = dict(question.annotations)
    noted["model"] = _STATED.sub(in_model, noted["model"])
    gold = proved_gold(noted["model"], noted["query"], noted["option_queries"], question.form)
    if _sort(gold.kind) != _sort(question.gold.kind):
        raise Skip("the answer would be of another kind")
    if gold.options:
        noted["query"] = noted["option_queries"][gold.options[0]]
    # Its noise is now part of a new story, which has no clean version.
    noted["clean_model"], noted["clean_query"] = noted["model"], noted["query"]
    edited = replace(
        question,
        context=_FIGURE.sub(in_text, question.context),
        question=_FIGURE.sub(in_text, question.question),
        gold=gold,
        clean_gold=None,
        metadata={**question.metadata, "answer_changed": None},
        annotations=noted,
    )
    listed = (f"{old} to {new.normalize():f}" for old, new in sorted(changes.items()))
    return base.noting(edited, ", ".join(listed))


def _sort(kind: Kind) -> Kind:
    return Kind.YES if kind is Kind.NO else kind


def _value(match: re.Match[str]) -> Decimal:
    if match["percent"]:
        return Decimal(match["percent"]) / 100
    if match["part"]:
        return Decimal(match["part"]) / max(1, int(match["whole"]))
    return Decimal(match["decimal"] or repr(_NAMED[match["named"]]))


def _written(value: Decimal, old: re.Match[str]) -> str:
    """In the form of the old figure, as far as the words after it need that."""
    if old["part"]:
        whole = int(old["whole"])
        whole = whole if (value * whole) % 1 == 0 and value * whole > 1 else 100
        return f"{(value * whole).normalize():f} in {whole}"
    form = "decimal" if old["decimal"] else "words" if old["unit"] == " percent" else "percent"
    return english.number(float(value), form)
