"""The answer to a reading's question."""

from __future__ import annotations

import re
from dataclasses import replace

from butfor import engine
from butfor.model.answer import Answer, Status
from butfor.model.query import Comparison
from butfor.model.reading import Reading

_LETTER = re.compile(r"^\(?\w[.)]\s+")


def solve_reading(reading: Reading) -> Answer:
    """A choice is answered with the worth of its best option, and names it if it is surely best."""
    assert reading.query is not None
    if not reading.choices:
        return replace(engine.solve(reading.model, reading.query), reading=reading)
    answers = [engine.solve(reading.model, worth) for _, worth in reading.choices]
    best = max(range(len(answers)), key=lambda at: _rank(answers[at]))
    span, worth = reading.choices[best]
    answer = replace(answers[best], reading=replace(reading, query=worth))
    if answer.low is None:
        return answer
    for at, (_, rival) in enumerate(reading.choices):
        if at == best or answer.low > (answers[at].high or 0):
            continue
        # Ranges may overlap though one side is the greater in every model that fits.
        if engine.solve(reading.model, Comparison(worth, ">", rival)).verdict != "yes":
            return answer
    return replace(answer, choice=_LETTER.sub("", span.text))


def _rank(answer: Answer) -> tuple[bool, float, float]:
    is_blocked = answer.status in (Status.CONTRADICTORY, Status.UNDEFINED)
    return is_blocked, answer.low or 0, answer.high or 0
