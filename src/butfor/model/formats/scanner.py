"""A cursor over the tokens of a file whose format is free of line structure."""

from __future__ import annotations

import re
from typing import NamedTuple

from butfor.errors import NotationError
from butfor.model.suggestions import quote

END = ""
STRING = r'"(?:[^"\\]|\\.)*+"?'


class Word(NamedTuple):
    """A name or number, and its offset in the file."""

    text: str
    offset: int


def error_at(text: str, offset: int, problem: str) -> NotationError:
    start = text.rfind("\n", 0, offset) + 1
    line = text[start:].partition("\n")[0]
    return NotationError(problem, text.count("\n", 0, start) + 1, offset - start + 1, line)


def quoted(name: str) -> str:
    """A name as the string token that `Scanner.word` reads back."""
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Scanner:
    """`pattern` skips blanks and comments, then captures a `word` or a `mark`."""

    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        self.text = text
        self._pattern = pattern
        self._end = 0
        self.token = END
        self.advance()

    def advance(self) -> None:
        match = self._pattern.match(self.text, self._end)
        if match and (kind := match.lastgroup):
            self.token, self.offset, self._end = match[kind], match.start(kind), match.end()
            self.at_word = kind == "word"
        else:
            self.token, self.offset, self.at_word = END, self._end, False

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.advance()
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(quote(token))

    def word(self, wanted: str = "a name") -> Word:
        if not self.at_word:
            raise self.unexpected(wanted)
        text, offset = self.token, self.offset
        if text[0] == '"':
            if len(text) == 1 or text[-1] != '"':
                raise self.error('this text lacks its closing "')
            text = re.sub(r'\\(["\\])', r"\1", text[1:-1])
        self.advance()
        return Word(text, offset)

    def words(self) -> list[Word]:
        """As many words as follow, with or without commas."""
        words = []
        while self.at_word:
            words.append(self.word())
            self.accept(",")
        return words

    def skip_past(self, token: str) -> None:
        while self.token not in (token, END):
            self.advance()
        self.expect(token)

    def unexpected(self, wanted: str) -> NotationError:
        found = "but the file ends" if self.token == END else f"not {quote(self.token)}"
        return self.error(f"expected {wanted}, {found}")

    def error(self, problem: str) -> NotationError:
        return error_at(self.text, self.offset, problem)
