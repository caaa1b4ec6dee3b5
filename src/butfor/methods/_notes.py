"""Keeps a method's steps, even when a later reply turns out to be of no use."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from butfor.llm.conversation import Conversation, caught
from butfor.llm.messages import Unusable
from butfor.llm.stated import StatedAnswer
from butfor.methods.base import Result, Scalar


@dataclass
class Notes:
    steps: dict[str, Any] = field(default_factory=dict)
    fields: dict[str, Scalar] = field(default_factory=dict)

    def result(self, working: Conversation[StatedAnswer | None]) -> Conversation[Result]:
        """The answer of a conversation that writes in these notes, or the reason it has none."""
        ended = yield from caught(working)
        if isinstance(ended, Unusable):
            return Result(None, self.steps, self.fields, ended)
        return Result(ended, self.steps, self.fields)
