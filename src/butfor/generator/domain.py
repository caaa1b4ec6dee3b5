"""A subject for stories: its variables, the words for them, and the links that make sense."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from butfor.errors import InputError, ModelError
from butfor.files import PathLike, check_format, read_text
from butfor.model.graph import Graph
from butfor.model.suggestions import quote, suggest

_FOLDER = Path(__file__).with_name("domains")
_FORMAT = 1
_KEYS = ("format", "one", "many", "people", "place", "hidden", "bystanders", "variables")
_VARIABLE_KEYS = ("phrase", "raises", "lowers", "levels", "measure")
_MEASURE_KEYS = ("name", "unit", "typical", "spread")
_CONJUGATED = ("is", "are", "has", "does", "was", "were")


@dataclass(frozen=True)
class Measure:
    """A quantity that makes its variable true by passing a threshold."""

    noun: str
    unit: str
    typical: float
    spread: float


@dataclass(frozen=True)
class Concept:
    noun: str
    phrase: str
    """What a unit does when the variable is true, as it would follow "to": "have a fever"."""
    levels: Mapping[str, str] = field(default_factory=dict)
    """A phrase for each state, from least to most, where it can be categorical."""
    measure: Measure | None = None


@dataclass(frozen=True)
class Scene:
    """Whom or what a story is about, and the spare words that noise draws on."""

    one: str
    many: str
    people: bool
    place: str
    hidden: tuple[str, ...]
    bystanders: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Domain:
    name: str
    scene: Scene
    concepts: Mapping[str, Concept]
    links: Graph
    signs: Mapping[tuple[str, str], int]

    @property
    def capacity(self) -> int:
        """The most variables that one connected story can have."""
        return max(map(len, self.links.components))


def identifier(noun: str) -> str:
    return re.sub(r"\W+", "_", noun).strip("_")


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def find_domain(name_or_path: PathLike) -> Domain:
    name = str(name_or_path)
    if name in built_in_names():
        return _built_in(name)
    if Path(name).suffix or Path(name).exists():
        return _read(Path(name))
    raise InputError(f"there is no domain {quote(name)}{suggest(name, built_in_names())}")


@cache
def _built_in(name: str) -> Domain:
    return _read(_FOLDER / f"{name}.toml")


def _read(path: Path) -> Domain:
    text = read_text(path)
    try:
        return _domain(path.name.partition(".")[0], tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except (InputError, ModelError) as error:
        raise InputError(f"{path}: {error}") from None


def _domain(name: str, table: dict[str, Any]) -> Domain:
    top = _Table(table, "the domain", _KEYS)
    check_format("the domain", table.get("format", _FORMAT), _FORMAT)
    scene = Scene(
        top.text("one"),
        top.text("many"),
        top.get("people", bool, "true or false", False),
        top.text("place"),
        top.texts("hidden", least=2),
        tuple(map(top.verb_first, top.texts("bystanders", least=3))),
    )
    entries = top.get("variables", dict, "a table")
    concepts: dict[str, Concept] = {}
    signs: dict[tuple[str, str], int] = {}
    names = [identifier(noun) for noun in scene.hidden]
    for key, entry in entries.items():
        variable = _Table(entry, f"the variable {quote(key)}", _VARIABLE_KEYS)
        concept = concepts[identifier(key)] = _concept(key, variable)
        names.append(identifier(key))
        if concept.measure:
            names.append(identifier(concept.measure.noun))
        for sign, verb in ((1, "raises"), (-1, "lowers")):
            for effect in variable.texts(verb):
                if effect not in entries:
                    raise InputError(
                        f"{quote(key)} {verb} {quote(effect)}, which is not a variable"
                        + suggest(effect, entries)
                    )
                if signs.setdefault((identifier(key), identifier(effect)), sign) != sign:
                    raise InputError(f"{quote(key)} both raises and lowers {quote(effect)}")
    if "" in names:
        raise InputError("every variable, measure and hidden cause needs a name with a letter")
    _refuse_repeats("name", names)
    phrases = [each.phrase for each in concepts.values()]
    _refuse_repeats("phrase", [*phrases, *scene.bystanders])
    if len(signs) < 2:
        raise InputError("a domain needs at least two links: add `raises` or `lowers`")
    return Domain(name, scene, concepts, Graph(tuple(concepts), tuple(signs)), signs)


def _concept(key: str, variable: _Table) -> Concept:
    levels = tuple(map(variable.verb_first, variable.texts("levels")))
    if levels and (len(levels) != 3 or len(set(levels)) != 3):
        raise InputError(f"{variable.place} needs three different `levels`, from least to most")
    measure = None
    if "measure" in variable.entries:
        table = _Table(variable.entries["measure"], f"the measure of {quote(key)}", _MEASURE_KEYS)
        typical, spread = table.number("typical"), table.number("spread")
        if spread < 1:
            raise InputError(f"{table.place} needs a `spread` of 1 or more; choose a smaller unit")
        measure = Measure(table.text("name"), table.text("unit"), typical, spread)
    return Concept(
        key.replace("_", " "),
        variable.verb_first(variable.text("phrase")),
        dict(zip(("low", "medium", "high"), levels, strict=False)),
        measure,
    )


def _refuse_repeats(kind: str, words: list[str]) -> None:
    seen = set()
    for word in words:
        if word in seen:
            raise InputError(f"the {kind} {quote(word)} is used twice")
        seen.add(word)


class _Table:
    """A TOML table whose faults are reported with its place in the file."""

    def __init__(self, entries: object, place: str, keys: Collection[str]) -> None:
        if not isinstance(entries, dict):
            raise InputError(f"{place} must be a table, with keys among {', '.join(keys)}")
        for key in entries:
            if key not in keys:
                raise InputError(f"{place} has the unknown key {quote(key)}{suggest(key, keys)}")
        self.entries: dict[str, Any] = entries
        self.place = place

    def get(self, key: str, kind: Any, expected: str, default: object = None) -> Any:
        value = self.entries.get(key, default)
        if value is None:
            raise InputError(f"{self.place} lacks `{key}`")
        if not isinstance(value, kind):
            raise InputError(f"`{key}` of {self.place} must be {expected}, not {quote(str(value))}")
        return value

    def number(self, key: str) -> float:
        value = self.get(key, int | float, "a number")
        if not abs(value) <= 1e6:
            raise InputError(f"`{key}` of {self.place} must be within a million of 0")
        return float(value)

    def text(self, key: str) -> str:
        return self._words(key, self.get(key, str, "text"))

    def texts(self, key: str, least: int = 0) -> tuple[str, ...]:
        values = self.get(key, list, "a list", [])
        if len(values) < least:
            raise InputError(f"{self.place} needs at least {least} entries in `{key}`")
        return tuple(self._words(key, value) for value in values)

    def verb_first(self, phrase: str) -> str:
        verb = phrase.removeprefix("never ").split()[0]
        if verb in _CONJUGATED or (verb.endswith("s") and not verb.endswith(("ss", "us"))):
            raise InputError(
                f"{quote(phrase)} in {self.place} must begin with a verb as it follows 'to', "
                "such as 'be late', 'have a fever' or 'smoke'"
            )
        return phrase

    def _words(self, key: str, value: object) -> str:
        if not isinstance(value, str) or not value.strip():
            raise InputError(f"`{key}` of {self.place} must hold words, not {quote(str(value))}")
        return " ".join(value.split())
