"""Finds a method by its file's name, or among the entry points of installed packages."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules

import butfor.methods
from butfor.errors import InputError
from butfor.methods.base import Method
from butfor.model.suggestions import nearest, quote

_GROUP = "butfor.methods"


def find_method(name: str) -> Method:
    if method := _load(_spelled(name)) or _installed(_spelled(name)):
        return method
    names = method_names()
    guess = f"did you mean {quote(match)}? " if (match := nearest(name, names)) else ""
    raise InputError(f"there is no method {quote(name)}; {guess}The methods: {', '.join(names)}")


def find_methods(lists: Iterable[str]) -> list[Method]:
    """Each method once, from lists such as `direct,cot`."""
    names = (name for each in lists for name in each.split(",") if name.strip())
    return list({method.name: method for method in map(find_method, names)}.values())


def method_names() -> list[str]:
    own = (name for name in _files() if _load(name))
    return sorted({*own, *map(_spelled, entry_points(group=_GROUP).names)})


def _spelled(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def _installed(name: str) -> Method | None:
    point = next((each for each in entry_points(group=_GROUP) if _spelled(each.name) == name), None)
    if point is None:
        return None
    try:
        method = point.load()
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"the method {name} cannot be loaded from {point.value}: {error}"
        ) from None
    if not isinstance(method, Method):
        raise InputError(f"the method {name} is registered as {point.value}, which is no Method")
    return replace(method, name=name)


def _files() -> list[str]:
    modules = (each for each in iter_modules(butfor.methods.__path__) if not each.ispkg)
    return sorted(each.name.replace("_", "-") for each in modules if each.name[0] != "_")


def _load(name: str) -> Method | None:
    if name not in _files():
        return None
    method = getattr(import_module(f"butfor.methods.{name.replace('-', '_')}"), "METHOD", None)
    return replace(method, name=name) if isinstance(method, Method) else None
