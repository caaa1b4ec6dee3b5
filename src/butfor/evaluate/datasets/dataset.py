"""A set of questions, with whatever was found wrong in its file."""

from __future__ import annotations

from dataclasses import dataclass

from butfor.evaluate.question import Question

_MOST_SHOWN = 5


@dataclass(frozen=True)
class Fault:
    place: str
    problem: str
    kept: bool = False

    def __str__(self) -> str:
        return f"{self.place} is {'kept, though' if self.kept else 'left out:'} {self.problem}"


@dataclass(frozen=True)
class DataSet:
    name: str
    kind: str
    """`butfor`, `own`, or the published set whose layout it has."""
    questions: tuple[Question, ...]
    faults: tuple[Fault, ...] = ()
    notes: tuple[str, ...] = ()
    canary: str | None = None
    """The publisher's mark, by which the set is kept out of training data."""

    def warnings(self) -> list[str]:
        lines = [*self.notes, *map(str, self.faults[:_MOST_SHOWN])]
        if len(self.faults) > _MOST_SHOWN:
            left_out = sum(not fault.kept for fault in self.faults)
            lines.append(f"In all, {len(self.faults):,} rows are faulty and {left_out:,} left out.")
        return lines
