"""An llm whose replies come from a function, for tests and for studies of known behaviour."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from butfor.llm.backend import Llm
from butfor.llm.messages import Reply, Request
from butfor.llm.reasoning import reply_from_text
from butfor.llm.settings import LlmSettings


class ScriptedLlm(Llm):
    """The store knows it by its name alone, so another script needs another name or folder."""

    def __init__(
        self, script: Callable[[Request], str | Reply] | str, name: str = "scripted"
    ) -> None:
        super().__init__(LlmSettings(f"scripted:{name}", name))
        self._script = script
        self.requests: list[Request] = []

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        self.requests += requests
        return [self._reply(request) for request in requests]

    def _reply(self, request: Request) -> Reply:
        said = self._script if isinstance(self._script, str) else self._script(request)
        if isinstance(said, Reply):
            return said
        words = len(request.text.split()), len(said.split())
        return reply_from_text(said, Reply(prompt_tokens=words[0], completion_tokens=words[1]))
