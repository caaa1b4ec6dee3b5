"""Parts an llm's reasoning blocks from what it finally says."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from butfor.llm.messages import Ending, Reply

_NAMES = "(?:seed:)?think|thinking|thoughts?|reasoning|scratchpad"
_TAG = re.compile(
    rf"(?P<open><(?:{_NAMES})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis)"
    rf"|</(?:{_NAMES})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)


class Parted(NamedTuple):
    said: str
    reasoning: str
    finished: bool


def part_reasoning(text: str) -> Parted:
    said: list[str] = []
    thought: list[str] = []
    inside, start = False, 0
    for tag in _TAG.finditer(text):
        (thought if inside else said).append(text[start : tag.start()])
        if not inside and not tag["open"]:
            # Some chat templates put the opening tag in the prompt.
            thought, said = thought + said, []
        inside, start = bool(tag["open"]), tag.end()
    (thought if inside else said).append(text[start:])
    return Parted("\n".join(said).strip(), "\n".join(thought).strip(), not inside)


def reply_from_text(text: str, reply: Reply) -> Reply:
    """`reply` with this text. A reasoning block that never closes makes it cut off."""
    said, reasoning, finished = part_reasoning(text.encode(errors="replace").decode())
    reply = replace(reply, text=said, reasoning=reply.reasoning or reasoning)
    if finished or reply.ending is not Ending.COMPLETE:
        return reply
    return replace(reply, ending=Ending.CUT_OFF, reason="the reasoning block never ends")
