"""A reading while it is being assembled."""

from __future__ import annotations

from dataclasses import dataclass, field

from butfor.model.reading import Remark, Source, Span
from butfor.model.statements import Statement


@dataclass
class Draft:
    sources: list[Source] = field(default_factory=list)
    unread: list[Remark] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    unusable: list[Remark] = field(default_factory=list)
    """Sentences that were not understood, and matter unless the answer is exact without them."""
    replaced: list[Remark] = field(default_factory=list)
    _stated: set[Statement] = field(default_factory=set)

    def state(self, statement: Statement, span: Span, assumed: bool = False) -> None:
        if statement not in self._stated:
            self._stated.add(statement)
            self.sources.append(Source(statement, span, assumed))


class Unreadable(Exception):
    """A sentence that the answer needs makes no sense. It ends as an `unread` answer."""

    def __init__(self, span: Span, reason: str) -> None:
        super().__init__(reason)
        self.remark = Remark(span, reason)
