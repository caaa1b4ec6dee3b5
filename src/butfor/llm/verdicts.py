"""Answers that are one word: yes, no, undetermined and contradictory."""

from __future__ import annotations

import re
from collections.abc import Iterator

from butfor.llm.stated import CONTRADICTORY, UNDETERMINED, StatedAnswer


def phrases(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.MULTILINE)


_OPEN = phrases(
    r"\b(?:undetermined|indeterminate|un(?:der)?determin\w+|(?:un|non-?)identifi(?:able|ed)"
    r"|(?:can ?not|can't|not|impossible to|unable to) (?:be )?(?:uniquely )?"
    r"(?:determin|identifi)\w+"
    r"|(?:can ?not|can't) be (?:known|decided|computed|calculated)|impossible to (?:say|tell|know)"
    r"|(?:not enough|insufficient) (?:information|data))\b"
    r"|\A\W*(?:unknown|inconclusive|(?:can ?not|can't) tell)\W*\Z"
)
_CLASH = phrases(
    r"\b(?:contradictory|contradiction|inconsistent|contradict (?:each other|one another)"
    r"|(?:facts|statements|premises) (?:are in )?conflict)\b"
)
_DENIED = phrases(r"(?:\b(?:not|no|nothing|neither|nor|without|if|whether)|n't)(?: \w+){0,3} \W?\Z")
DOUBTED = phrases(
    r"(?:not sure|(?:n't|not) (?:think|say|claim|know))(?: if| that| whether| the)* \Z"
)
YES_OR_NO = phrases(r"\b(?:yes|no)\W{0,2}(?: or | and |/| nor | maybe )\W{0,2}(?:yes|no)\b")
_REJECTED = phrases(r"(?:\bnot|n't|than)(?: an?| say)? \W?\Z")
_BARE = phrases(
    r"\W*(?:(?P<yes>y|affirmative)|n|(?:(?:definitely|absolutely|certainly|probably) )?not)\W*"
)
_VERDICT = phrases(
    r"\b(?:yes\b|no\b(?=[\"')\]}]* ?(?:[.,;:!(—<]|- |\W?$)"
    r"|\"| (?:because|since|as|it|the|there|they)\b))"
    r"|(?:\A\W*|(?:statement|claim|hypothesis) is )(?:true|false|yep|yeah|nope)\b"
    r"(?=[\"'}]* ?(?:[.,;:!(]|$))"
)


def bare_verdict(statement: str) -> StatedAnswer | None:
    """Words that are a yes or no only when nothing else is said, as Y may be a variable."""
    match = _BARE.fullmatch(statement)
    return StatedAnswer.verdict(bool(match["yes"])) if match else None


def find_verdicts(sentence: str) -> Iterator[tuple[int, StatedAnswer]]:
    sentence = YES_OR_NO.sub(lambda both: "_" * len(both[0]), sentence)
    for match in _VERDICT.finditer(sentence):
        if DOUBTED.search(sentence[: match.start()][-60:].removesuffix("answer is ")):
            continue
        if not _REJECTED.search(sentence[: match.start()][-20:]):
            yes = match[0].lower().endswith(("yes", "true", "yep", "yeah"))
            yield match.start(), StatedAnswer.verdict(yes)


def is_firm(before: str) -> bool:
    """Whether a yes or no after these words is the speaker's own conclusion."""
    if re.search(r"\b(?:some|might|may|could|if|although|naive\w*|tempt\w+)\b", before, re.I):
        return bool(re.search(r"\bbut\b[^,]*\Z", before))
    return not re.search(r"\w", before) or bool(
        re.search(r"(?:[,:—-]|\bso|\bis|\bsay) ?\W?\Z", before)
    )


def find_non_answer(text: str) -> StatedAnswer | None:
    """Contradictory or undetermined, whichever the text affirms first."""
    found = [
        (match.start(), answer is UNDETERMINED)
        for pattern, answer in ((_CLASH, CONTRADICTORY), (_OPEN, UNDETERMINED))
        for match in pattern.finditer(text)
        if not _DENIED.search(text[max(0, match.start() - 50) : match.start()])
    ]
    return (UNDETERMINED if min(found)[1] else CONTRADICTORY) if found else None
