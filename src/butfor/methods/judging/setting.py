"""The causal setting of a story: its events, each with HCR-Reasoner's five factors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from butfor.llm.messages import Unusable

FACTORS = ("sufficient", "necessary", "halpern_pearl", "norm_violated", "behavior_intended")
MOST_EVENTS = 16


@dataclass(frozen=True)
class Event:
    description: str
    order: int = 0
    """Equal for events that are simultaneous."""
    focal: bool = False
    """Whether the question asks about it."""
    occur: bool = True
    sufficient: bool | None = None
    necessary: bool | None = None
    halpern_pearl: bool | None = None
    norm_violated: bool | None = None
    behavior_intended: bool | None = None
    """A factor is `None` where it is not known."""


@dataclass(frozen=True)
class Setting:
    events: tuple[Event, ...]
    outcome: str

    @property
    def focal(self) -> tuple[Event, ...]:
        return tuple(event for event in self.events if event.focal)

    def to_steps(self) -> dict[str, Any]:
        return {"events": [asdict(event) for event in self.events], "outcome": self.outcome}

    @classmethod
    def annotated(cls, reasoning: Mapping[str, Any]) -> Setting:
        """From the `reasoning` of an item of HCR-Bench."""
        try:
            groups = reasoning["causal_events"]
            events = tuple(
                _annotated_event(description, marks, group == "focal")
                for group in ("focal", "other")
                for description, marks in (groups.get(f"{group}_causal_events") or {}).items()
            )
            return cls(events, next(iter(reasoning.get("outcome_event") or ()), ""))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise Unusable("the item's annotated events are not laid out as HCR-Bench's") from None


def _annotated_event(description: str, marks: Mapping[str, Any], focal: bool) -> Event:
    factors = {name: _truth(marks.get(name)) for name in FACTORS}
    occur = _truth(marks.get("occur")) is not False
    return Event(description, int(marks.get("order") or 0), focal, occur, **factors)


def _truth(mark: object) -> bool | None:
    return None if mark is None else str(mark).lower() in ("true", "yes", "1", "1.0")
