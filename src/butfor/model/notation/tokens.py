"""One line of notation as tokens, and a cursor over them that knows where it is."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import TypeVar

from butfor.errors import NotationError
from butfor.model.events import Relation
from butfor.model.suggestions import quote

MAX_NESTING = 40
END = ""
RESERVED = frozenset({"not", "and", "or", "if", "else", "in", "true", "false"})
"""Never names unless quoted. Other keywords, such as `P` and `latent`, are known by their place."""

RELATIONS: dict[str, Relation] = {
    "=": "=",
    "==": "=",
    "!=": "!=",
    "<": "<",
    "<=": "<=",
    ">": ">",
    ">=": ">=",
}

_NUMBER = r"(?:[0-9]++(?:\.[0-9]*+)?+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+"
_TOKEN = re.compile(
    rf"""
      {_NUMBER}(?!\w)
    | \w+
    | "(?:[^"\\]|\\.)*+"?     # an unclosed string is one token too, so that scanning stays linear
    | <-> | -> | [<>=!]=
    | \#.*
    | \S
    """,
    re.VERBOSE,
)
is_number = re.compile(_NUMBER).fullmatch
is_word = re.compile(r"\w+").fullmatch

_TYPESET = {"→": "->", "↔": "<->", "≤": "<=", "≥": ">=", "≠": "!=", "\N{MINUS SIGN}": "-"}
_HINTS = {
    **dict.fromkeys("'`“”\N{LEFT SINGLE QUOTATION MARK}", 'names are quoted with "'),
    **dict.fromkeys("!~¬", "negation is written `not`"),
    "&": "write `and` in a mechanism, and a comma between events",
    ";": "each statement takes a line of its own",
    "-": 'a name with a hyphen goes in double quotes, as in "dog-out"',
}

T = TypeVar("T")


def is_name(token: str) -> bool:
    """Whether a token is a plain or quoted name."""
    if token.startswith('"'):
        return True
    return bool(is_word(token)) and not token[0].isdigit() and token not in RESERVED


class Cursor:
    """Tokens are plain strings. Their columns are worked out only when there is an error."""

    def __init__(self, text: str, line: int) -> None:
        tokens = _TOKEN.findall(text)
        if tokens and tokens[-1][0] == "#":
            tokens.pop()
        if not text.isascii():
            tokens = [_TYPESET.get(token, token) for token in tokens]
        self.text = text
        self.line = line
        self.tokens: list[str] = [*tokens, END, END, END]
        self.index = 0
        self.token = self.tokens[0]
        self._depth = 0

    def peek(self, ahead: int = 1) -> str:
        return self.tokens[self.index + ahead]

    def advance(self) -> str:
        token = self.token
        self.index += 1
        self.token = self.tokens[self.index]
        return token

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.advance()
        return True

    def expect(self, token: str) -> None:
        if self.token != token:
            raise self.unexpected(quote(token))
        self.advance()

    def finish(self) -> None:
        if self.token != END:
            raise self.unexpected("the end of the line")

    def descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self.error(f"this is nested more than {MAX_NESTING} deep")

    def ascend(self, levels: int = 1) -> None:
        self._depth -= levels

    def separated(self, item: Callable[[], T]) -> tuple[T, ...]:
        """One or more items with commas between."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return tuple(items)

    def name(self) -> str:
        if not is_name(self.token):
            raise self.unexpected("a variable's name")
        return self._label()

    def state(self) -> str:
        if not (self.token.startswith('"') or is_word(self.token) or is_number(self.token)):
            raise self.unexpected("a state (in double quotes, unless it is a plain word)")
        return self._label()

    def string(self) -> str:
        import json

        if not self.token.startswith('"'):
            raise self.unexpected("text in double quotes")
        try:
            text: str = json.loads(self.token, strict=False)
            text.encode()
        except ValueError:
            raise self.error(
                'this text lacks its closing ", or has a \\ that should be \\\\'
            ) from None
        self.advance()
        return text

    def number(self) -> float:
        """A decimal, with or without a sign."""
        sign = -1 if self.accept("-") else 1
        if not is_number(self.token):
            raise self.unexpected("a number")
        if not math.isfinite(value := float(self.token)):
            raise self.error("this number is too large")
        self.advance()
        return sign * value

    def unexpected(self, wanted: str) -> NotationError:
        if self.token == END:
            return self.error(f"expected {wanted}, but the line ends")
        hint = f"; {_HINTS[self.token]}" if self.token in _HINTS else ""
        return self.error(f"expected {wanted}, not {quote(self.token)}{hint}")

    def error(self, problem: str, index: int | None = None) -> NotationError:
        """An error at the token with this index, or else at the current one."""
        index = self.index if index is None else index
        spans = [match.span() for match in _TOKEN.finditer(self.text) if match[0][0] != "#"]
        offset = spans[index][0] if index < len(spans) else spans[-1][1] if spans else 0
        return NotationError(problem, self.line, offset + 1, self.text)

    def error_at_word(self, problem: str, word: str) -> NotationError:
        """An error at the first mention of a name or state, or else at the start of the line."""
        spellings = (word, f'"{word}"')
        places = (index for index, token in enumerate(self.tokens) if token and token in spellings)
        return self.error(problem, next(places, 0))

    def _label(self) -> str:
        if self.token == '""':
            raise self.error("a name cannot be empty")
        return self.string() if self.token.startswith('"') else self.advance()
