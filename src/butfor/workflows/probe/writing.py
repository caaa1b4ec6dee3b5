"""Has an llm write items from a document, after CausalProbe (Chi et al., NeurIPS 2024)."""

from __future__ import annotations

import re
from random import Random

from pydantic import BaseModel, field_validator

from butfor.llm.conversation import Conversation, say_until_parsed
from butfor.llm.messages import Unusable
from butfor.llm.structured import find_json
from butfor.workflows.probe.drafts import OPTIONS, Draft, Order, Reason, Rejected, Task
from butfor.workflows.probe.prompts import prompt

_WRONG_OPTIONS = 6
"""More than an item needs, so that some can be chosen to hide the right one."""
_LABEL = re.compile(r"^\(?[A-Ha-h1-8]\) ")
_PAIRS = '"true_pairs": ["cause -> effect"], "false_pairs": ["cause -> effect"], '


class _Right(BaseModel):
    text: str
    passages: list[str]

    @field_validator("passages", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class _Item(BaseModel):
    context: str
    question: str
    right: list[_Right]
    wrong: list[str]


class _Written(BaseModel):
    items: list[_Item]
    declined: str | None = None


def write(order: Order) -> Conversation[list[Draft | Rejected]]:
    """One outcome for each item that was ordered, so that the counts add up."""
    try:
        written = yield from say_until_parsed(_request(order), _parse, f"write {order.task}")
    except Unusable as fault:
        return [Rejected(order, Reason.NO_REPLY, str(fault))] * order.count
    outcomes = [_draft(order, item) for item in written.items[: order.count]]
    missing = Rejected(order, Reason.DECLINED, written.declined or "it wrote too few items")
    return outcomes + [missing] * (order.count - len(outcomes))


def _request(order: Order) -> str:
    # Left to itself, an llm nearly always asks why, and makes two or three options right.
    chance = Random(order.text)
    asks = chance.sample(("a cause", "an effect"), 2)[order.task is Task.MULTIPLE]
    task = prompt(order.task, asks=asks, right=chance.randint(1, OPTIONS))
    several = f"{order.count} questions, each about another link and with a context of its own"
    return prompt(
        "write",
        document=order.text,
        wanted="one question" if order.count == 1 else several,
        task=task,
        spare=_WRONG_OPTIONS,
        working="" if order.task is Task.EASY else _PAIRS,
    )


def _parse(reply: str) -> _Written:
    found = find_json(reply, _Written | _Item | list[_Item])
    if isinstance(found, _Written):
        return found
    if not found:
        raise Unusable("it holds no item")
    return _Written(items=found if isinstance(found, list) else [found])


def _draft(order: Order, item: _Item) -> Draft | Rejected:
    draft = Draft(
        order,
        _tidy(item.context),
        _tidy(item.question),
        tuple(_option(option.text) for option in item.right),
        tuple(map(_option, item.wrong)),
        tuple(passage for option in item.right for passage in option.passages),
    )
    if not all(option.passages for option in item.right):
        return draft.rejected(Reason.NO_PASSAGE, "a right option has no passage")
    return draft


def _tidy(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())


def _option(text: str) -> str:
    """Without a label or a last full stop, and with a capital, lest these mark the right one."""
    text = _LABEL.sub("", _tidy(text)).removesuffix(".")
    return text[0].upper() + text[1:] if text.partition(" ")[0].islower() else text
