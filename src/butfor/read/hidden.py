"""The words for a hidden cause. Missing one would turn a range into a confident number."""

from __future__ import annotations

import re

from butfor.read.phrases import DENIALS

_UNSEEN = re.compile(
    r"\b(?:hidden|latent|un(?:observed|measured|recorded|seen))\b"
    r"|\bunknown(?: \w+)? (?:cause|factor|confound|variable|trait|influence)"
    r"|(?:n't|\bnot|\bnobody|\bno one|\bnever)(?: \w+){0,2} (?:measure|observe|record)",
    re.IGNORECASE,
)
_COMMON_CAUSE = re.compile(r"\b(?:both|common|confound|factor|trait|cause)", re.IGNORECASE)
_BOTH = re.compile(r"\bboth\b", re.IGNORECASE)


def speaks_of_hidden_cause(sentence: str) -> bool:
    found = _COMMON_CAUSE.search(sentence) and _UNSEEN.search(sentence)
    return bool(found and not DENIALS.search(_last_clause(sentence[: found.start()])))


def speaks_of_hidden_cause_of_both(sentence: str) -> bool:
    return speaks_of_hidden_cause(sentence) and bool(_BOTH.search(sentence))


def _last_clause(text: str) -> str:
    return re.split(r";|, (?:but|though|yet)\b", text)[-1]
