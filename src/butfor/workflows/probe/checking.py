"""Two passes that never see the key: one answers as a test-taker would, one reads the source."""

from __future__ import annotations

from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, field_validator

from butfor.evaluate.datasets.options import Options
from butfor.llm.conversation import Conversation, caught, say_until_parsed, together
from butfor.llm.messages import Unusable
from butfor.llm.structured import find_json
from butfor.model.suggestions import quote
from butfor.workflows.probe.drafts import Draft, Reason, Rejected
from butfor.workflows.probe.prompts import prompt


class _Answer(BaseModel):
    right: list[str]
    reasoning: str = ""

    @field_validator("right", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value


class _Review(_Answer):
    faithful: bool
    causal: bool
    harmless: bool


_Verdict = TypeVar("_Verdict", bound=_Answer)


def check(draft: Draft) -> Conversation[Draft | Rejected]:
    """Neither pass is told how many options are right, so a second defensible one shows."""
    passes: list[Conversation[Any]] = [
        _ask(draft, "blind", _Answer),
        _ask(draft, "review", _Review),
    ]
    blind, review = yield from together(map(caught, passes))
    if isinstance(blind, Unusable):
        return draft.rejected(Reason.UNCHECKED, f"the blind pass: {blind}")
    if isinstance(review, Unusable):
        return draft.rejected(Reason.UNCHECKED, f"the review: {review}")
    if not (review.harmless and review.causal):
        fault = "it is not about cause and effect" if review.harmless else "it may do harm"
        return draft.rejected(Reason.UNSUITABLE, f"{fault}. {review.reasoning}")
    if not review.faithful:
        return draft.rejected(Reason.UNFAITHFUL, review.reasoning)
    for verdict, reason in ((review, Reason.UNSUPPORTED), (blind, Reason.DISAGREED)):
        if set(verdict.right) != set(draft.right):
            chosen = "; ".join(verdict.right) or "none"
            return draft.rejected(reason, f"it chose: {chosen}. {verdict.reasoning}")
    return draft


def _ask(draft: Draft, step: str, shape: type[_Verdict]) -> Conversation[_Verdict]:
    # Each pass has an order of its own, so that a liking for one place cannot pass both.
    options = draft.shuffled(step)
    asked = prompt(step, problem=draft.posed(options).problem().story, document=draft.order.text)
    return say_until_parsed(asked, partial(_parse, shape, Options(options)), step)


def _parse(shape: type[_Verdict], options: Options, reply: str) -> _Verdict:
    """The verdict, with the options' texts in place of their letters."""
    verdict = find_json(reply, shape)
    texts = []
    for label in verdict.right:
        if (place := options.named(label)) is None:
            raise Unusable(f"{quote(label)} is not the letter of an option")
        texts.append(options.texts[place])
    return verdict.model_copy(update={"right": texts})
