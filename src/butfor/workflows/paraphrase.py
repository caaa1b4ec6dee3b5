"""Has an llm reword generated stories. A rewording is kept if it reads back to the same answer."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from importlib.resources import files
from pathlib import Path

from butfor.errors import ButforError
from butfor.files import folder_lock
from butfor.llm.backend import Llm
from butfor.llm.conversation import Conversation, say
from butfor.llm.driver import Driver
from butfor.llm.messages import Unusable, system, user
from butfor.llm.settings import Limits
from butfor.llm.store import ReplyStore
from butfor.model.answer import Answer, Status
from butfor.model.item import Item
from butfor.read import answer_story
from butfor.read.with_llm.mentions import Kind, find_mentions
from butfor.read.with_llm.passages import Passages
from butfor.read.with_llm.reader import read_story

_MOST_GROWTH = 4
_WRAPPING = re.compile(r"\A\s*(?:[^\n.]{0,80}:[ \t]*\n|Story:)|```\w*")


class Rejection(StrEnum):
    NO_REPLY = "no usable reply"
    UNCHANGED = "not reworded"
    NUMBERS = "numbers changed"
    UNREAD = "not read back"
    OTHER_ANSWER = "another answer"


@dataclass(frozen=True)
class Rewording:
    text: str
    read_by: str
    """The reader that got the item's answer from it: `builtin`, or the method `solve`."""


@dataclass(frozen=True)
class Paraphrased:
    llm: str
    outcomes: Sequence[tuple[Item, Rewording | Rejection]]
    unfinished: str | None
    warnings: Sequence[str]

    def rows(self) -> Iterator[tuple[Item, str]]:
        """Each item and its row. A story whose rewording was rejected keeps its own words."""
        for item, outcome in self.outcomes:
            record = {"llm": self.llm, "read_back_by": "", "original": "", "rejected": ""}
            if isinstance(outcome, Rewording):
                record |= {"read_back_by": outcome.read_by, "original": item.text}
                clean = item.clean if item.noise else replace(item.clean, text=outcome.text)
                item = replace(item, text=outcome.text, clean=clean)
            else:
                record["rejected"] = outcome.value
            marks = {"model_written": isinstance(outcome, Rewording), "paraphrase": record}
            yield item, json.dumps(json.loads(item.to_json()) | marks)

    def summary(self) -> Iterator[str]:
        rejected = Counter(each for _, each in self.outcomes if isinstance(each, Rejection))
        total = len(self.outcomes)
        yield f"{total - rejected.total():,} of {total:,} stories are model-written, by {self.llm}."
        if rejected:
            reasons = ", ".join(f"{reason} {count:,}" for reason, count in rejected.most_common())
            yield f"Rejected {rejected.total():,}, which keep their first wording: {reasons}"


def paraphrase(items: Iterable[Item], llm: Llm, folder: Path | None, limits: Limits) -> Paraphrased:
    """The replies are kept in `folder`, so that running it again asks only for what is missing."""
    with folder_lock(folder) if folder else nullcontext(), ReplyStore(folder) as store:
        listed, driver = list(items), Driver(llm, store, limits)
        ended = driver.run(map(_reword, listed), len(listed), "rewording")
        found = {done.index: done.value or Rejection.NO_REPLY for done in ended}
    outcomes = [(listed[index], found[index]) for index in sorted(found)]
    return Paraphrased(llm.name, outcomes, driver.unfinished, driver.warnings)


def _reword(item: Item) -> Conversation[Rewording | Rejection]:
    story, question, instruction = item.text.rsplit("\n\n", 2)
    asking = user(f"Story: {story}\n\nQuestion: {question}")
    reply = yield from say([system(_instructions()), asking], "reword")
    told = _WRAPPING.sub("", reply).partition("\nQuestion:")[0].strip()
    told = re.sub(r"\n\s*\n", "\n", told)  # Blank lines part an item's story from its question.
    if not told or len(told) > _MOST_GROWTH * len(story) or not "".join(told.split()).isprintable():
        return Rejection.NO_REPLY
    if told.split() == story.split():
        return Rejection.UNCHANGED
    if not _same_numbers(story, told):
        return Rejection.NUMBERS

    text = "\n\n".join((told, question, instruction))
    # The built-in reader costs nothing. Where it cannot confirm the answer, the llm reads afresh.
    with suppress(ButforError):
        if _is_gold(answer_story(text), item):
            return Rewording(text, "builtin")
    try:
        answer = yield from read_story(text)
    except (Unusable, ButforError):
        return Rejection.UNREAD
    if answer.status is Status.UNREAD:
        return Rejection.UNREAD
    return Rewording(text, "solve") if _is_gold(answer, item) else Rejection.OTHER_ANSWER


@cache
def _instructions() -> str:
    return files(__package__).joinpath("paraphrase.txt").read_text("utf-8").strip()


def _same_numbers(story: str, told: str) -> bool:
    """The answer alone would not show a lost distractor, or a change off the query's path."""
    return _numbers(story, True) <= _numbers(told) and _numbers(told, True) <= _numbers(story)


def _numbers(text: str, only_owed: bool = False) -> set[float]:
    return {
        round(each.number.value, 9)
        for each in find_mentions(Passages(text))
        if each.kind is not Kind.CERTAINTY and (each.owed or not only_owed)
    }


def _is_gold(answer: Answer, item: Item) -> bool:
    """A verdict must also rest on the same value, since half of all misreadings would give it."""
    gold = item.answer
    if (answer.status, answer.verdict, answer.choice) != (gold.status, gold.verdict, gold.choice):
        return False
    if item.options and gold.choice is None:
        return True
    return all(
        one is other if one is None or other is None else math.isclose(one, other, abs_tol=1e-6)
        for one, other in ((answer.low, gold.low), (answer.high, gold.high))
    )
