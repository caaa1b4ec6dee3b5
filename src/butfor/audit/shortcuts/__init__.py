"""Ways to score on a set of questions without doing what it means to test."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from butfor.audit.paired import holm
from butfor.audit.shortcuts.cues import Cue, find_cues
from butfor.audit.shortcuts.duplicates import Duplicates, find_duplicates
from butfor.audit.shortcuts.rules import Rule, option_word_rules, simple_rules
from butfor.audit.shortcuts.terms import FEWEST_FAMILIES, LEVEL
from butfor.errors import InputError
from butfor.evaluate.question import ORIGINAL, Question

__all__ = ["Cue", "Duplicates", "Rule", "Shortcuts", "find_shortcuts"]

_Tested = TypeVar("_Tested", Rule, Cue)
_BATTERIES = 3
"""Rules, cues and options' words each get an equal part of the risk of a false alarm."""
_FEW_FAMILIES = 30


@dataclass(frozen=True)
class Shortcuts:
    questions: int
    families: int
    rules: Sequence[Rule]
    """Every simple rule that was tried, whether or not it is `found`."""
    option_words: Sequence[Rule]
    cues: Sequence[Cue]
    """Like `option_words`, only those that are found, the surest first."""
    tests: int
    duplicates: Sequence[Duplicates]
    notes: Sequence[str]

    @property
    def kinds(self) -> list[str]:
        """What was found: balance, position, length, overlap, likeness, word, duplicates."""
        kinds = [rule.kind for rule in (*self.rules, *self.option_words) if rule.found]
        kinds += [cue.kind for cue in self.cues]
        return list(dict.fromkeys(kinds + ["duplicates"] * bool(self.duplicates)))


def find_shortcuts(questions: Sequence[Question]) -> Shortcuts:
    """In a set with no shortcut, the chance that any test finds one is at most 5%."""
    originals = [each for each in questions if each.metadata.get("edit", ORIGINAL) == ORIGINAL]
    originals = originals or list(questions)
    if not originals:
        raise InputError("there are no questions to look for shortcuts in")
    duplicates, distinct = find_duplicates(originals)
    families = len({each.family for each in distinct})
    rules = _corrected(list(simple_rules(distinct)))
    words = _corrected(list(option_word_rules(distinct)))
    cues, tried = find_cues(distinct)
    cues = _corrected(cues, tried)

    notes = []
    if edited := len(questions) - len(originals):
        notes.append(f"The {edited:,} edited rows are left out; their originals are tested.")
    if repeated := len(originals) - len(distinct):
        notes.append(f"Repeats of a question ({repeated:,}) count once in the tests.")
    if families < _FEW_FAMILIES:
        notes.append(
            f"With only {families} independent {'families' if families > 1 else 'family'} of "
            f"questions, a shortcut must be gross to show; a word is tried if {FEWEST_FAMILIES} "
            "families have it."
        )
    tests = len(rules) + len(words) + tried
    return Shortcuts(
        len(originals), families, rules, _found(words), _found(cues), tests, duplicates, notes
    )


def _corrected(tests: list[_Tested], count: int = 0) -> list[_Tested]:
    """`count` takes in tests too far from significance to have been kept."""
    adjusted = holm([each.p for each in tests] + [1.0] * (count - len(tests)))
    return [
        replace(each, corrected_p=min(1.0, _BATTERIES * p))
        for each, p in zip(tests, adjusted, strict=False)
    ]


def _found(tests: list[_Tested]) -> list[_Tested]:
    return sorted((each for each in tests if each.corrected_p < LEVEL), key=lambda each: each.p)
