"""The graph syntax of dagitty. It has no states or numbers, so variables are binary or latent."""

from __future__ import annotations

import re
from itertools import pairwise, product

from butfor.errors import LimitError
from butfor.model.formats.scanner import END, STRING, Scanner, error_at, quoted
from butfor.model.graph import CycleError
from butfor.model.model import Model
from butfor.model.statements import Binary, Confounded, Edge, Latent

MAX_LINKS = 200_000
MAX_NESTING = 40

_TOKEN = re.compile(rf"\s*+(?:(?P<word>{STRING}|[\w.]++)|(?P<mark><->|->|<-|--|\S))")


def parse_dagitty(text: str) -> Model:
    return _Parser(text).model()


class _Parser(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text, _TOKEN)
        self._names: dict[str, None] = {}
        self._latent: set[str] = set()
        self._links: dict[Edge | Confounded, int] = {}
        self._links_read = 0

    def model(self) -> Model:
        if self.token in ("pdag", "mag", "pag"):
            raise self.error(f"only a dag is read: a {self.token} stands for many graphs")
        self.expect("dag")
        if self.at_word:
            self.word()
        self._group(depth=1)
        if self.token != END:
            raise self.unexpected("the end of the file")
        if not self._names:
            raise self.error("the graph has no variables")
        variables = [Latent(name) if name in self._latent else Binary(name) for name in self._names]
        try:
            return Model((*variables, *self._links))
        except CycleError as error:
            offset = max(self._links[Edge(*link)] for link in pairwise(error.cycle))
            raise error_at(self.text, offset, str(error)) from None

    def _group(self, depth: int) -> list[str]:
        """`{ ... }`, which as the end of an arrow stands for every variable in it."""
        if depth > MAX_NESTING:
            raise self.error(f"this is nested more than {MAX_NESTING} deep")
        members: list[str] = []
        self.expect("{")
        while not self.accept("}"):
            if not (self.accept(";") or self.accept(",")):
                members += self._statement(depth)
        return members

    def _statement(self, depth: int) -> list[str]:
        left = self._end_of_arrow(depth)
        members = list(left)
        if {"latent", "unobserved", "u", "l"} & self._attributes():
            self._latent.update(left)
        while self.token in ("->", "<-", "<->"):
            arrow, offset = self.token, self.offset
            self.advance()
            right = self._end_of_arrow(depth)
            self._link(left, arrow, right, offset)
            self._attributes()
            members += right
            left = right
        if self.token in ("--", "@"):
            raise self.error("an edge needs a direction: ->, <- or <->")
        return members

    def _end_of_arrow(self, depth: int) -> list[str]:
        if self.token == "{":
            return self._group(depth + 1)
        name, offset = self.word("a variable or '}'")
        if self.accept("="):  # An attribute of the whole graph, such as its bounding box.
            self.word("a value")
            return []
        if not name:
            raise error_at(self.text, offset, "a name cannot be empty")
        self._names[name] = None
        return [name]

    def _link(self, lefts: list[str], arrow: str, rights: list[str], offset: int) -> None:
        self._links_read += len(lefts) * len(rights)
        if self._links_read > MAX_LINKS:
            raise LimitError(f"the graph has more than {MAX_LINKS:,} edges")
        for left, right in product(lefts, rights):
            if left == right:
                raise error_at(self.text, offset, f"this joins {left} to itself")
            if arrow != "<->":
                self._links[Edge(left, right) if arrow == "->" else Edge(right, left)] = offset
            elif Confounded(right, left) not in self._links:
                self._links[Confounded(left, right)] = offset

    def _attributes(self) -> set[str]:
        """The names in `[latent, pos="1,2"]`."""
        names = set()
        if self.accept("["):
            while not self.accept("]"):
                names.add(self.word("an attribute or ']'").text)
                if self.accept("="):
                    self.accept("-")
                    self.word("a value")
                if self.token in (",", ";"):
                    self.advance()
        return names


def write_dagitty(model: Model) -> str:
    """The model's graph, without its states, mechanisms or numbers."""
    graph = model.graph
    lines = [_name(name) + " [latent]" * (name in model.latent) for name in graph.nodes]
    lines += (f"{_name(cause)} -> {_name(effect)}" for cause, effect in graph.edges)
    lines += (f"{_name(left)} <-> {_name(right)}" for left, right in graph.confounded)
    return "\n".join(["dag {", *lines, "}\n"])


def _name(name: str) -> str:
    return name if re.fullmatch(r"[\w.]+", name, re.ASCII) else quoted(name)
