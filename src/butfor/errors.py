"""The errors that bad input raises. Anything else that escapes is a bug."""


class ButforError(Exception):
    """Bad input. The message names the cause and the place."""


class ModelError(ButforError):
    """Statements or a query that make no model: a cycle, an unknown name, a wrong state."""


class NotationError(ModelError):
    """A fault in notation or a model file, at a line and column that both count from 1."""

    origin = ""
    """The file that holds the line, where there is one."""

    def __init__(self, problem: str, line: int, column: int, source_line: str = "") -> None:
        super().__init__(problem, line, column, source_line)
        self.problem = problem
        self.line = line
        self.column = column
        self.source_line = source_line

    def __str__(self) -> str:
        place = f"line {self.line}, column {self.column}"
        return f"{self.origin}{', ' if self.origin else ''}{place}: {self.problem}"


class InputError(ButforError):
    """A file, text or option that cannot be used."""


class LimitError(ButforError):
    """Work that would pass a documented limit of size, nesting or time."""
