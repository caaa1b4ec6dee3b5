"""Finds a method by its file's name."""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module
from pkgutil import iter_modules

import butfor.methods
from butfor.errors import InputError
from butfor.methods.base import Method
from butfor.model.suggestions import nearest, quote


def find_method(name: str) -> Method:
    if method := _load(name.strip().lower().replace("_", "-")):
        return method
    names = method_names()
    guess = f"did you mean {quote(match)}? " if (match := nearest(name, names)) else ""
    raise InputError(f"there is no method {quote(name)}; {guess}The methods: {', '.join(names)}")


def method_names() -> list[str]:
    return [name for name in _files() if _load(name)]


def _files() -> list[str]:
    modules = (each for each in iter_modules(butfor.methods.__path__) if not each.ispkg)
    return sorted(each.name.replace("_", "-") for each in modules if each.name[0] != "_")


def _load(name: str) -> Method | None:
    if name not in _files():
        return None
    method = getattr(import_module(f"butfor.methods.{name.replace('-', '_')}"), "METHOD", None)
    return replace(method, name=name) if isinstance(method, Method) else None
