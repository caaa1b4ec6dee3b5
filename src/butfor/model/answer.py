"""The result of a query, with what it rests on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import cached_property, partial
from typing import Literal, TypeAlias

from butfor.model.reading import Reading
from butfor.model.statements import Statement

Verdict: TypeAlias = Literal["yes", "no"]


class Status(StrEnum):
    EXACT = "exact"
    BOUNDED = "bounded"
    ESTIMATED = "estimated"
    CONTRADICTORY = "contradictory"
    UNDEFINED = "undefined"
    UNREAD = "unread"
    UNCHECKED = "unchecked"
    """An llm's own answer, of which nothing is promised."""


@dataclass(frozen=True)
class Answer:
    """The true value lies in `[low, high]` for every structural model that fits the statements."""

    status: Status
    value: float | None = None
    low: float | None = None
    high: float | None = None
    sharp: bool | None = None
    verdict: Verdict | None = None
    guess: float | Verdict | None = None
    assumptions: tuple[str, ...] = ()
    reason: str | None = None
    """One sentence on why an answer is contradictory, undefined or unread."""
    clash: tuple[Statement, ...] = field(default=(), repr=False)
    """For a contradictory answer, statements that cannot all hold."""
    standard_error: float | None = None
    """For an estimated answer."""
    warnings: tuple[str, ...] = ()
    reading: Reading | None = field(default=None, repr=False)
    choice: str | None = None
    """For a story that asks "which", the answer that beats the others over the whole range."""
    derive: Callable[[], Iterable[str]] = field(default=tuple, repr=False, compare=False)
    find_missing: Callable[[], str | None] | None = field(default=None, repr=False, compare=False)
    find_sampling_interval: Callable[[], tuple[float, float] | None] | None = field(
        default=None, repr=False, compare=False
    )

    @cached_property
    def steps(self) -> tuple[str, ...]:
        """The derivation, built on first use."""
        return tuple(self.derive())

    @cached_property
    def missing(self) -> str | None:
        """For a bounded answer, the unstated probability that would narrow it most."""
        return self.find_missing() if self.find_missing else None

    @cached_property
    def sampling_interval(self) -> tuple[float, float] | None:
        """Where numbers are counts, a 95% interval that allows for their sampling error too."""
        return self.find_sampling_interval() if self.find_sampling_interval else None

    def __repr__(self) -> str:
        """Only the fields that apply, and not the reading, which would fill a screen."""
        values = ((each.name, getattr(self, each.name)) for each in fields(self)[1:] if each.repr)
        shown = (f", {name}={value!r}" for name, value in values if value not in (None, ()))
        return f"Answer(status={self.status.value!r}{''.join(shown)})"

    def __getstate__(self) -> dict[str, object]:
        """What is computed on first use is computed now, since the means to do so cannot travel."""
        steps, missing, interval = self.steps, self.missing, self.sampling_interval
        return vars(self) | {
            "derive": partial(tuple, steps),
            "find_missing": partial(_given, missing),
            "find_sampling_interval": partial(_given, interval),
        }

    def _repr_html_(self) -> str:
        from butfor.model.drawing.notebook import answer_html

        return answer_html(self)


def _given(value: object) -> object:
    return value
