"""The checks that need no llm."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from butfor.audit.shortcuts.duplicates import find_duplicates
from butfor.audit.shortcuts.terms import content_words
from butfor.evaluate.datasets.cells import plain
from butfor.evaluate.question import Question
from butfor.llm.stated import Form, StatedAnswer
from butfor.model.suggestions import quote
from butfor.workflows.probe.drafts import OPTIONS, Draft, Reason, Rejected, Task

_SHORTEST_PASSAGE = 15
"""In letters and digits. A word or two would be found in anything."""
_SHORTEST_GIVEAWAY = 12
_ALIKE = 0.7
"""The share of their words that two questions on one document, with their answers, may share."""

_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|\N{HORIZONTAL ELLIPSIS})\]?")
_CLOSING = re.compile(r"[^\w\s]*")
_THE_SOURCE = re.compile(r"\b(?:the|this) (?:article|document|story)\b", re.IGNORECASE)
_OTHER_OPTIONS = re.compile(
    r"(?i:\b(?:all|none|both|neither) of (?:the above|the other options|these$))"
    r"|\b(?i:both|options?) \(?[A-D]\)? and \(?[A-D]\b"
)


def screen(draft: Draft) -> Draft | Rejected:
    """The draft with its passages as the source has them, or why it goes no further."""
    if fault := _malformed(draft):
        return draft.rejected(Reason.MALFORMED, fault)
    passages = []
    for quoted in draft.passages:
        if not (found := find_passage(quoted, draft.order.text)):
            return draft.rejected(Reason.NO_PASSAGE, quoted)
        passages += found
    told = plain(draft.order.text)
    for mention in _THE_SOURCE.findall(f"{draft.context} {draft.question}"):
        if mention.lower() not in told:
            return draft.rejected(Reason.DEPENDENT, f"it speaks of {quote(mention)}")
    shown = draft.question + (draft.context if draft.order.task is Task.HARD else "")
    for option in draft.right:
        if len(option) >= _SHORTEST_GIVEAWAY and plain(option) in plain(shown):
            return draft.rejected(Reason.GIVEN_AWAY, f"it spells out {quote(option)}")
    return replace(draft, passages=tuple(dict.fromkeys(passages)))


def _malformed(draft: Draft) -> str | None:
    options = (*draft.right, *draft.wrong)
    if not all(map(_letters, (draft.context, draft.question, *options))):
        return "its context, its question or an option is blank"
    if not 1 <= len(draft.right) <= (OPTIONS if draft.order.task is Task.MULTIPLE else 1):
        return f"it has {len(draft.right)} right options"
    if len(options) < OPTIONS:
        return f"it has only {len(options)} options"
    if len(set(map(plain, options))) < len(options):
        return "two of its options are the same"
    if any(map(_OTHER_OPTIONS.search, options)):
        return "an option refers to the others"
    return None


def find_passage(quoted: str, source: str) -> list[str]:
    """The source's own text for each piece of a quotation, or nothing if a piece is not there.

    Case, spaces and punctuation may differ, since llms straighten quotes and join lines.
    """
    places = [at for at, character in enumerate(source) for _ in _letters(character)]
    letters, pieces, start = "".join(map(_letters, source)), [], 0
    wanted = list(filter(None, map(_letters, _ELLIPSIS.split(quoted))))
    if max(map(len, wanted), default=0) < _SHORTEST_PASSAGE:
        return []
    for piece in wanted:
        while (start := letters.find(piece, start)) >= 0:
            first, end = places[start], places[start + len(piece) - 1] + 1
            if not _splits_word(source, first) and not _splits_word(source, end):
                break
            start += 1
        else:
            return []
        closing = _CLOSING.match(source, end)
        pieces.append(source[first : closing.end() if closing else end])
        start += len(piece)
    return pieces


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _splits_word(text: str, place: int) -> bool:
    """As a quotation of `likely` would split `unlikely`. Caseless scripts may have no spaces."""
    pair = text[max(0, place - 1) : place + 1]
    return len(pair) == 2 and all(each.isdigit() or each.lower() != each.upper() for each in pair)


def without_duplicates(drafts: Sequence[Draft]) -> list[Draft | Rejected]:
    """Of drafts that ask the same and have the same answer, in any context, the first stays."""
    gists = [
        Question(str(at), each.question, Form.CHOICES, StatedAnswer.option(0), options=each.right)
        for at, each in enumerate(drafts)
    ]
    groups = (group for each in find_duplicates(gists)[0] for group in each.groups)
    firsts = {int(later): drafts[int(group[0])] for group in groups for later in group[1:]}

    outcomes: list[Draft | Rejected] = []
    kept: dict[str, list[tuple[Draft, set[str]]]] = defaultdict(list)
    for at, draft in enumerate(drafts):
        words = content_words(" ".join((draft.question, *draft.right)))
        siblings = kept[draft.family]
        alike = (each for each, own in siblings if len(own & words) > _ALIKE * len(own | words))
        if first := firsts.get(at) or next(alike, None):
            outcomes.append(draft.rejected(Reason.DUPLICATE, f"it repeats {first.id}"))
        else:
            outcomes.append(draft)
            siblings.append((draft, words))
    return outcomes
