"""A condition such as "when the tide is low," is one mention, whatever the tags of its words."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from butfor.read.frames import Mention
from butfor.read.phrases import COPULAS, is_degree

_OPENERS = frozenset(("if", "when", "whenever", "where", "given", "should", "provided"))
_CHANCES = frozenset(("chance", "chances", "probability", "likelihood", "risk", "odds"))
_LONGEST_STATE, _NEXT_FEW = 4, 5


def whole_clauses(
    mentions: Sequence[Mention], words: Sequence[str], numbers: Collection[int]
) -> Iterator[Mention]:
    done = 0
    for mention in mentions:
        if mention.start >= done:
            end = mention.is_topic and _end_of_condition(mention, words, numbers)
            is_clean = end and not any(each.start < end < each.end for each in mentions)
            whole = replace(mention, end=end, is_topic=False) if is_clean else mention
            if _is_graded(whole, words) and all(e.start != whole.end + 1 for e in mentions):
                whole = replace(whole, end=whole.end + 2, is_topic=False)
            done = whole.end
            yield whole


def _is_graded(mention: Mention, words: Sequence[str]) -> bool:
    """Whether the sentence ends "... is low", and does not speak of a chance."""
    verb, degree, *rest = (*words[mention.end :], "", "", "")
    is_last = not any(word.isalnum() for word in rest)
    return verb in COPULAS and is_degree(degree) and is_last and _CHANCES.isdisjoint(words)


def _end_of_condition(topic: Mention, words: Sequence[str], numbers: Collection[int]) -> int:
    """0 unless one state follows, and the sentence then goes on to something else."""
    is_early = not _OPENERS.isdisjoint(words[: topic.start]) and topic.end < min(numbers, default=0)
    verb = is_early and next(
        (at for at in range(topic.start, topic.end + 1) if words[at] in COPULAS), 0
    )
    for end in range(verb + 2, min(verb + 2 + _LONGEST_STATE, len(words) - 2)) if verb else ():
        if words[end - 1] in ("or", "with", "likely", "(") or end - 1 in numbers:
            return 0
        if words[end] in (",", "and"):
            after = words[end + 1 : end + _NEXT_FEW]
            opens_clause = after[after[0] == "and"] in ("the", "there", "then", "a", "an", "it")
            return end * (opens_clause and end >= topic.end)
    return 0
