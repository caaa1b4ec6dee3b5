"""Turns a user's options into a recipe, or names the one that cannot be met."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike as OsPath
from typing import Any, TypeAlias, TypedDict

from butfor.errors import InputError
from butfor.files import PathLike
from butfor.generator.domain import Domain, built_in_names, find_domain
from butfor.generator.exclusion import fingerprints_in
from butfor.generator.grounding import GROUNDINGS
from butfor.generator.noise import KINDS
from butfor.generator.own_model import OwnModel
from butfor.generator.question import TASKS
from butfor.model.model import Model
from butfor.model.suggestions import quote, suggest

TYPES = ("binary", "categorical", "continuous")
FORMS = ("number", "yes-no", "choice")
_FEWEST_NODES, _MOST_NODES = 3, 40
_MOST_JOBS = 256

Names: TypeAlias = str | Sequence[str]
"""A sequence, or one string with commas."""


class Options(TypedDict, total=False):
    preset: str
    nodes: int | str | tuple[int, int]
    types: Names
    tasks: Names
    forms: Names
    domains: PathLike | Sequence[PathLike]
    groundings: Names
    model: Model | PathLike
    noise: Names
    noise_count: int
    severity: float
    exclude: PathLike | Sequence[PathLike]
    start: int
    jobs: int


_DEFAULTS: dict[str, Any] = {
    "n": 100,
    "nodes": "3-7",
    "types": TYPES,
    "tasks": TASKS,
    "forms": FORMS,
    "noise": "none",
    "severity": 0.5,
    "start": 0,
    "jobs": 1,
}
PRESETS: dict[str, dict[str, Any]] = {
    "noisycausal": {"n": 10_617, "noise": "VP,IV,CS,PM,CI,QP"},
    "hard": {
        "n": 1_000,
        "nodes": "12-40",
        "groundings": GROUNDINGS,
        "noise": "VP,IV,CS,PM,CI,QP:1:0.1,BIP",
        "noise_count": 3,
        "severity": 0.8,
    },
}


@dataclass(frozen=True)
class NoiseSetting:
    kind: str
    probability: float
    severity: float


@dataclass(frozen=True)
class Recipe:
    """All that decides what the item at an index is."""

    seed: int
    sizes: range
    types: tuple[str, ...]
    tasks: tuple[str, ...]
    forms: tuple[str, ...]
    domains: tuple[Domain, ...]
    groundings: tuple[str, ...]
    model: OwnModel | None
    noise: tuple[NoiseSetting, ...]
    noise_count: int | None
    excluded: frozenset[str]

    @property
    def family_size(self) -> int:
        return 1 if self.noise_count else 1 + len(self.noise)


@dataclass(frozen=True)
class Order:
    recipe: Recipe
    n: int
    start: int
    jobs: int


def make_order(n: int | None, seed: int, options: Mapping[str, Any]) -> Order:
    for name in options:
        _one_of("option", name, Options.__annotations__)
    given = {name: value for name, value in {**options, "n": n}.items() if value is not None}
    preset = PRESETS[_one_of("preset", given["preset"], PRESETS)] if "preset" in given else {}
    if "noise" in given:
        preset = {name: value for name, value in preset.items() if name != "noise_count"}
    chosen = _DEFAULTS | preset | given
    count = chosen.get("noise_count")
    if count is not None and "noise" not in given | preset:
        chosen["noise"] = "all"
    noise = _noise(chosen["noise"], _fraction("severity", chosen["severity"]))
    if count is not None and _whole("noise count", count, 1) > len(noise):
        raise InputError(
            f"a noise count of {count} needs as many kinds, and {len(noise)} are named"
        )
    sizes = _sizes(chosen["nodes"])
    recipe = Recipe(
        _whole("seed", seed, None),
        sizes,
        _some_of("type", chosen["types"], TYPES),
        _some_of("task", chosen["tasks"], TASKS),
        _some_of("form", chosen["forms"], FORMS),
        _domains(chosen.get("domains")),
        _some_of("grounding", chosen.get("groundings", "plausible"), GROUNDINGS),
        _own_model(given, sizes),
        noise,
        count,
        fingerprints_in(_paths(chosen.get("exclude", ()))),
    )
    _check_together(recipe, given)
    return Order(
        recipe,
        _whole("number of items", chosen["n"], 0),
        _whole("start", chosen["start"], 0),
        _whole("number of jobs", chosen["jobs"], 1, _MOST_JOBS),
    )


def _check_together(recipe: Recipe, given: Mapping[str, Any]) -> None:
    if recipe.model:
        return
    if recipe.tasks == ("counterfactual",) and recipe.forms == ("choice",):
        raise InputError("counterfactual questions are never a choice; add a task or a form")
    if "domains" in given and recipe.groundings == ("nonsense",):
        raise InputError("nonsense stories have no domain; leave out the domains or the grounding")
    largest = max(recipe.domains, key=lambda domain: domain.capacity)
    insists = "domains" in given or "groundings" in given
    if insists and "nonsense" not in recipe.groundings and largest.capacity < recipe.sizes[-1]:
        raise InputError(
            f"stories of {recipe.sizes[-1]} nodes need a larger domain: {largest.name} has "
            f"{largest.capacity} connected variables. Ask for fewer nodes, or add the grounding "
            "'nonsense'"
        )
    if "binary" not in recipe.types and "nonsense" not in recipe.groundings:
        for domain in recipe.domains:
            for kind, key in (("categorical", "levels"), ("continuous", "measure")):
                able = any(getattr(each, key) for each in domain.concepts.values())
                if kind in recipe.types and not able:
                    raise InputError(f"{kind} variables need `{key}`, and {domain.name} has none")


def _own_model(given: Mapping[str, Any], sizes: range) -> OwnModel | None:
    if "model" not in given:
        return None
    for name in ("domains", "groundings", "types"):
        if name in given:
            raise InputError(f"a model brings its own variables, so {name} cannot be chosen too")
    return OwnModel.of(given["model"], sizes[-1])


def _domains(names: Any) -> tuple[Domain, ...]:
    listed = built_in_names() if names is None else _split(names)
    if not listed:
        raise InputError("name at least one domain")
    domains = tuple(map(find_domain, sorted(set(listed))))
    if len({domain.name for domain in domains}) < len(domains):
        raise InputError("two of the domains have the same name; rename a file")
    return tuple(sorted(domains, key=lambda domain: domain.name))


def _sizes(nodes: Any) -> range:
    text = "-".join(map(str, nodes)) if isinstance(nodes, tuple | list) else str(nodes)
    if not (
        match := re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-\N{EN DASH}]\s*([0-9]{1,9})\s*)?", text)
    ):
        raise InputError(f"nodes must be a number or a range such as 3-7, not {quote(text)}")
    least, most = int(match[1]), int(match[2] or match[1])
    if not _FEWEST_NODES <= least <= most <= _MOST_NODES:
        raise InputError(
            f"nodes must run upward, from {_FEWEST_NODES} or more to {_MOST_NODES} or fewer, "
            f"not {quote(text)}"
        )
    return range(least, most + 1)


def _noise(names: Any, severity: float) -> tuple[NoiseSetting, ...]:
    """Each entry is `KIND`, `KIND:PROBABILITY` or `KIND:PROBABILITY:SEVERITY`."""
    entries = [entry.upper() for entry in _split(names) if entry.upper() != "NONE"]
    settings = {}
    for entry in entries:
        name, *numbers = entry.split(":")
        if len(numbers) > 2:
            raise InputError(f"noise is KIND:PROBABILITY:SEVERITY at most, not {quote(entry)}")
        probability = _fraction(f"probability of {name}", numbers[0]) if numbers else 1.0
        own = _fraction(f"severity of {name}", numbers[1]) if numbers[1:] else severity
        for kind in KINDS if name == "ALL" else [_one_of("noise", name, KINDS)]:
            settings[kind] = NoiseSetting(kind, probability, own)
    return tuple(settings.values())


def _some_of(what: str, names: Any, choices: Sequence[str]) -> tuple[str, ...]:
    listed = [name.lower() for name in _split(names)]
    if listed == ["all"]:
        return tuple(choices)
    if not (chosen := {_one_of(what, name, choices) for name in listed}):
        raise InputError(f"name at least one {what}: {', '.join(choices)}")
    return tuple(each for each in choices if each in chosen)


def _one_of(what: str, name: Any, choices: Collection[str]) -> str:
    if str(name) not in choices:
        raise InputError(f"there is no {what} {quote(str(name))}{suggest(str(name), choices)}")
    return str(name)


def _split(names: Any) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else _paths(names)
    return [part.strip() for part in parts if part.strip()]


def _paths(paths: Any) -> list[str]:
    several = isinstance(paths, Iterable) and not isinstance(paths, str | OsPath)
    return [*map(str, paths)] if several else [str(paths)]


def _whole(what: str, value: Any, least: int | None, most: int | None = None) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"the {what} must be a whole number, not {quote(str(value))}")
    if least is not None and value < least:
        raise InputError(f"the {what} must be at least {least}, not {value}")
    if most is not None and value > most:
        raise InputError(f"the {what} must be at most {most}, not {value}")
    return int(value)


def _fraction(what: str, value: Any) -> float:
    try:
        if 0 <= (number := float(value)) <= 1:
            return number
    except (TypeError, ValueError):
        pass
    raise InputError(f"the {what} must be a number from 0 to 1, not {quote(str(value))}")
