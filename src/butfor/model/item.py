"""One benchmark question with its gold answers, and its row in a JSON Lines file.

Every row has the same keys, and every key one type, since Arrow's readers refuse anything else.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from butfor.errors import InputError
from butfor.files import PathLike, check_format, read_lines
from butfor.model.answer import Status, Verdict

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

FORMAT = 1
REDRAW_REASONS = ("excluded", "unproved", "unsuitable")

Type: TypeAlias = Literal["binary", "categorical", "continuous"]
Role: TypeAlias = Literal["cause", "mediator", "symptom", "outcome"]
Observation: TypeAlias = Mapping[str, bool | str | float | None]
"""One sampled case, by variable. `None` is a value that noise has hidden."""


@dataclass(frozen=True)
class Gold:
    """What a text supports. A range is sharp, and a verdict or choice holds over all of it."""

    status: Status
    value: float | None = None
    low: float | None = None
    high: float | None = None
    verdict: Verdict | None = None
    choice: str | None = None


@dataclass(frozen=True)
class Clean:
    """An item as it was before any noise."""

    text: str
    model: str
    query: str
    answer: Gold
    observation: Observation


@dataclass(frozen=True)
class Noise:
    type: str
    severity: float
    change: Mapping[str, Any]
    """`what` was done, and to which `variables`. `before` and `after` are notation, or empty."""


@dataclass(frozen=True)
class VariableInfo:
    name: str
    type: Type
    role: Role
    observed: bool


@dataclass(frozen=True)
class Item:
    """`model` and `query` are notation for what `text` states, and `answer` follows from them."""

    id: str
    family: str
    text: str
    model: str
    query: str
    answer: Gold
    options: tuple[str, ...]
    option_queries: tuple[str, ...]
    """The right option is the one whose query is greatest."""
    observation: Observation
    clean: Clean
    noise: tuple[Noise, ...]
    task: str
    form: str
    domain: str
    grounding: str
    shape: str
    graph: str
    """A digest of the clean graph, which is the same however its variables are named."""
    nodes: int
    variables: tuple[VariableInfo, ...]
    seed: int
    index: int
    generator: int
    redraws: Mapping[str, int]

    def __hash__(self) -> int:
        return hash((self.id, self.text))

    def to_json(self) -> str:
        """The item's row, without a line end."""
        parts = {
            "observation": _listed(self.observation),
            "clean": vars(self.clean) | {"observation": _listed(self.clean.observation)},
            "redraws": {reason: self.redraws.get(reason, 0) for reason in REDRAW_REASONS},
        }
        return _ENCODER.encode({"format": FORMAT, **vars(self), **parts})

    @classmethod
    def from_json(cls, line: str) -> Item:
        """The item that `to_json` wrote. Fields that a user has added are passed over."""
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            raise InputError("this is not a row of JSON") from None
        return cls.from_row(row)

    @classmethod
    def from_row(cls, row: object) -> Item:
        if not isinstance(row, dict) or "format" not in row:
            raise InputError("this is not a generated item: it has no `format`")
        check_format("the item", row["format"], FORMAT)
        try:
            variables = tuple(_build(VariableInfo, each) for each in row["variables"])
            parts = {
                **_told(row, variables),
                "clean": _build(Clean, row["clean"], **_told(row["clean"], variables)),
                "options": tuple(row["options"]),
                "option_queries": tuple(row["option_queries"]),
                "noise": tuple(_build(Noise, each) for each in row["noise"]),
                "variables": variables,
                "redraws": {name: count for name, count in dict(row["redraws"]).items() if count},
            }
            return _build(cls, row, **parts)
        except KeyError as error:
            raise InputError(f"the item lacks the field {error}") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"the item has a faulty field: {error}") from None


def read_items(path: PathLike) -> Iterator[Item]:
    """The items of a file, one at a time."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield Item.from_json(line)
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None


_Part = TypeVar("_Part", bound="DataclassInstance")
_ENCODER = json.JSONEncoder(default=vars, check_circular=False)


def _build(kind: type[_Part], row: Mapping[str, Any], /, **converted: Any) -> _Part:
    return kind(**{field.name: row[field.name] for field in fields(kind)} | converted)


def _told(row: Mapping[str, Any], variables: Iterable[VariableInfo]) -> dict[str, Any]:
    """The fields that an item has both before noise and after, where they need converting."""
    types = {each.name: each.type for each in variables}
    seen = ((each["variable"], each["value"]) for each in row["observation"])
    return {
        "answer": _build(Gold, row["answer"], status=Status(row["answer"]["status"])),
        "observation": {name: _value(text, types.get(name)) for name, text in seen},
    }


def _listed(observation: Observation) -> list[dict[str, str | None]]:
    return [{"variable": name, "value": _text(value)} for name, value in observation.items()]


def _text(value: bool | str | float | None) -> str | None:
    return value if value is None or isinstance(value, str) else str(value).lower()


def _value(text: str | None, kind: Type | None) -> bool | str | float | None:
    if text is None or kind == "categorical":
        return text
    return float(text) if kind == "continuous" else text == "true"
