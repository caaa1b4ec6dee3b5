"""Hugin's NET language, for networks of discrete chance nodes."""

from __future__ import annotations

import re

from butfor.model.formats.network import Network, Table
from butfor.model.formats.scanner import END, STRING, Scanner, Word
from butfor.model.model import Model

_TOKEN = re.compile(rf'(?:\s++|%[^\n]*+)*+(?:(?P<word>{STRING}|[^\s{{}}(),;|="%]++)|(?P<mark>\S))')


def parse_hugin(text: str) -> Model:
    scanner, network = Scanner(text, _TOKEN), Network(text)
    while scanner.token != END:
        if scanner.accept("net"):
            _attributes(scanner)
        elif scanner.token in ("discrete", "node"):
            scanner.accept("discrete")
            scanner.expect("node")
            network.declare(scanner.word(), _attributes(scanner).get("states", []))
        elif scanner.accept("potential"):
            scanner.expect("(")
            variable = scanner.word()
            parents = scanner.words() if scanner.accept("|") else []
            scanner.expect(")")
            network.add(Table(variable, parents, flat=_attributes(scanner).get("data", [])))
        elif scanner.token in ("continuous", "decision", "utility", "function", "class"):
            raise scanner.error(f"only discrete chance nodes are read, not '{scanner.token}'")
        else:
            raise scanner.unexpected("'net', 'node' or 'potential'")
    return network.model()


def _attributes(scanner: Scanner) -> dict[str, list[Word]]:
    """`{ name = value; ... }`, with each value's nested lists flattened."""
    attributes: dict[str, list[Word]] = {}
    scanner.expect("{")
    while not scanner.accept("}"):
        name = scanner.word("an attribute or '}'").text
        scanner.expect("=")
        if name not in ("states", "data"):
            scanner.skip_past(";")
            continue
        attributes[name] = words = []
        scanner.expect("(")
        depth = 1
        while depth:
            words += scanner.words()
            if scanner.accept("("):
                depth += 1
            else:
                scanner.expect(")")
                depth -= 1
        scanner.expect(";")
    return attributes
