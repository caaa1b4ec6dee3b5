"""Reads the arithmetic that an llm gives for a number, such as `2 * 12%`. Nothing is run."""

from __future__ import annotations

import re
from collections import deque

_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)%?|\S")
_LONGEST = 100


class Working:
    """Raises `ValueError` for anything but numbers, brackets and the four operations."""

    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST:
            raise ValueError(text)
        self.operands: list[float] = []
        """Each number in it, but the whole in `1 - x`."""
        self._tokens = deque([*_TOKEN.findall(text.replace("\N{MULTIPLICATION SIGN}", "*")), ""])
        try:
            self.value = self._sum()
        except (ZeroDivisionError, IndexError):
            raise ValueError(text) from None
        if list(self._tokens) != [""] or not self.operands:
            raise ValueError(text)

    def _sum(self) -> float:
        total = self._product()
        while self._tokens[0] in ("+", "-"):
            total += self._product() if self._tokens.popleft() == "+" else -self._product()
        return total

    def _product(self) -> float:
        total = self._factor()
        while self._tokens[0] in ("*", "/"):
            total *= self._factor() if self._tokens.popleft() == "*" else 1 / self._factor()
        return total

    def _factor(self) -> float:
        token = self._tokens.popleft()
        if token == "(":
            inside = self._sum()
            if self._tokens.popleft() != ")":
                raise ValueError(token)
            return inside
        value = float(token.removesuffix("%")) / (100 if token.endswith("%") else 1)
        if (value, self._tokens[0]) != (1, "-"):
            self.operands.append(value)
        return value
