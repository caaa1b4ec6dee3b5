"""XMLBIF 0.3. A file that defines entities is refused, so none is ever expanded or fetched."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import accumulate
from xml.parsers import expat

from butfor.errors import NotationError
from butfor.model.formats.network import Network, Table
from butfor.model.formats.scanner import Word, error_at
from butfor.model.model import Model


@dataclass
class _Element:
    tag: str
    offset: int
    kind: str = "nature"
    pieces: list[str] = field(default_factory=list)
    children: list[_Element] = field(default_factory=list)

    def words(self, *tags: str) -> list[Word]:
        return [Word("".join(c.pieces).strip(), c.offset) for c in self.children if c.tag in tags]


def parse_xmlbif(text: str) -> Model:
    def only(element: _Element, tag: str) -> Word:
        if len(words := element.words(tag)) != 1:
            raise error_at(text, element.offset, f"<{element.tag}> needs exactly one <{tag}>")
        return words[0]

    network = Network(text)
    for element in _elements(text):
        if element.tag == "VARIABLE":
            if element.kind not in ("nature", "chance", "discrete"):
                problem = f"only chance variables are read, not {element.kind!r} ones"
                raise error_at(text, element.offset, problem)
            network.declare(only(element, "NAME"), element.words("OUTCOME", "VALUE"))
        elif element.tag in ("DEFINITION", "PROBABILITY"):
            table = only(element, "TABLE")
            numbers = [Word(number, table.offset) for number in table.text.split()]
            network.add(Table(only(element, "FOR"), element.words("GIVEN"), flat=numbers))
    return network.model()


def _elements(text: str) -> list[_Element]:
    """Every element, in document order. Expat is used directly because it tells their lines."""
    # Blank lines before the declaration are harmless, though XML forbids them.
    document = re.sub(r"\A(\s*)<\?xml[^>\n]*>", r"\1", text)
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    parser = expat.ParserCreate()
    elements: list[_Element] = []
    open_elements = [_Element("", 0)]

    def offset(line: int, column: int) -> int:
        return min(line_starts[min(line, len(line_starts)) - 1] + column, len(text))

    def start(tag: str, attributes: dict[str, str]) -> None:
        kind = attributes.get("TYPE", attributes.get("type", "nature")).lower()
        place = offset(parser.CurrentLineNumber, parser.CurrentColumnNumber)
        element = _Element(tag.upper(), place, kind)
        elements.append(element)
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def refuse_entity(name: str, *_: object) -> None:
        problem = f"XML entities are not expanded: replace &{name}; with its text"
        raise NotationError(problem, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = lambda piece: open_elements[-1].pieces.append(piece)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        problem = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
        raise error_at(text, offset(error.lineno, error.offset), problem) from None
    return elements
