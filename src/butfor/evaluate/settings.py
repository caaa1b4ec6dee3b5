"""What a run's results depend on, apart from its questions, llms and methods."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.evaluate.scoring import Tolerance
from butfor.llm.settings import check_range
from butfor.methods.base import Options


@dataclass(frozen=True)
class Settings:
    data: str = ""
    """Where the questions came from."""
    options: Options = field(default_factory=Options)
    gold: Literal["stated", "clean"] = "stated"
    repeats: int = 1
    shots: int = 0
    examples: Sequence[Question] = ()
    """What the shots are drawn from. By default, the other families of the questions."""
    tolerance: Tolerance = field(default_factory=Tolerance)
    seed: int = 0
    faults: Sequence[str] = ()
    """What was wrong with the data, for the report."""

    def __post_init__(self) -> None:
        check_range("the number of repeats", self.repeats, 1, 1000)
        check_range("the number of shots", self.shots, 0, 1000)
        if self.gold not in ("stated", "clean"):
            raise InputError(f"the gold is stated or clean, not {self.gold!r}")

    def describe(self) -> dict[str, Any]:
        return vars(self) | {
            "options": asdict(self.options),
            "tolerance": asdict(self.tolerance),
            "examples": len(self.examples),
            "faults": list(map(str, self.faults)),
        }
