"""Numbers whose kind is fixed by the words beside them, whatever the tagger thinks."""

from __future__ import annotations

import re

from butfor.read.labels import Kind
from butfor.read.numbers import Form
from butfor.read.passages import Passage

_TERMS = {
    Kind.SENSITIVITY: r"sensitivity|true[- ]positive rate",
    Kind.SPECIFICITY: r"specificity|true[- ]negative rate",
    Kind.FALSE_POSITIVE: r"false[- ](?:positive|alarm) rate",
    Kind.FALSE_NEGATIVE: r"false[- ]negative rate",
}
_TERM = re.compile("|".join(rf"\b(?P<{kind.name}>{words})\b" for kind, words in _TERMS.items()))
_CHANCES = frozenset(("chance", "probability", "likely", "prevalence", "risk", "share"))
_COMPARED = re.compile(r"(?:times )?(?:as|more|less) (?:likely|often|common|probable|many)\b")


def kinds_by_term(passage: Passage) -> dict[int, Kind]:
    """By anchor. Terms pair off with numbers in order, where there are as many of each."""
    texts = [word.text for word in passage.words]
    figures = {at: word.figure.form for at, word in enumerate(passage.words) if word.figure}
    shares = [at for at, form in figures.items() if form in (Form.SHARE, Form.DECIMAL)]
    named = [Kind[str(match.lastgroup)] for match in _TERM.finditer(" ".join(texts))]
    are_rates = len(named) == len(shares) and not _names_a_variable(passage, texts, shares)
    compared = [at for at in figures if _COMPARED.match(" ".join(texts[at + 1 : at + 4]))]
    if "odds" in texts:
        compared += [at for at in figures if texts[at + 1 : at + 2] == ["to"] and at + 2 in figures]
    return dict(zip(shares, named, strict=True) if are_rates else ()) | dict.fromkeys(
        compared, Kind.RELATIVE
    )


def _names_a_variable(passage: Passage, texts: list[str], shares: list[int]) -> bool:
    """As in "sensitivity to gluten", or "20% of children have pollen sensitivity"."""
    mentions = (" ".join(texts[each.start : each.end]) for each in passage.tagging.mentions)
    is_share = _CHANCES.intersection(texts) or any(
        texts[at + 1 : at + 2] == ["of"] for at in shares
    )
    return "sensitivity to" in " ".join(texts) or bool(
        is_share and any(map(_TERM.search, mentions))
    )
