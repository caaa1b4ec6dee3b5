"""Refusals in plain words, which a service does not mark as such."""

from __future__ import annotations

import re
from collections.abc import Sequence

from butfor.llm.messages import Ending, Exchange, Unusable

_OPENING = 300
_REFUSAL = re.compile(
    r"\bI(?: can ?not| can't| won't| will not|(?: am|'m) (?:unable|not able|not going) to)"
    r" (?:help(?! but)|assist|comply|engage|fulfil+|(?:provide|offer) (?:help|assistance))\b"
    r"|\bI(?: must| have to| will)?(?: \w+ly)? (?:decline|refuse)\b",
    re.IGNORECASE,
)
"""Unwillingness only. "I cannot answer" may just mean that the llm does not know."""


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text[:_OPENING].replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")))


def why_unanswered(failure: Unusable | None, exchanges: Sequence[Exchange]) -> Unusable:
    """The outcome of a conversation that gave no answer."""
    failure = failure or Unusable("the reply states no answer")
    if failure.outcome == "unparsed" and exchanges and is_refusal(exchanges[-1].reply.text):
        return Unusable("the llm declined to answer", Ending.REFUSED.value)
    return failure
