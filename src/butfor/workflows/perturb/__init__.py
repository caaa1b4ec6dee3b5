"""Paired variants of a set of questions, each with one thing changed and its gold still true."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from butfor.errors import InputError
from butfor.evaluate.question import ORIGINAL, Question
from butfor.evaluate.run import FORMAT
from butfor.generator.chance import stream
from butfor.model.suggestions import quote, suggest
from butfor.workflows.perturb import base, names, numbers, options, premises, proof, wording
from butfor.workflows.perturb.base import Edit, Skip

EDITS = (
    "options",
    "gold-first",
    "names",
    "premises",
    "distractor",
    "word",
    "instruction",
    "numbers",
)

_COLUMNS = ("edit", "original", "change")
_MOST_SUSPECTS = 5


@dataclass(frozen=True)
class Plan:
    edits: Sequence[str] = EDITS
    words: Sequence[str] = ()
    """Each is `OLD=NEW`, `OLD=` to drop it, or `OLD` for its safe synonym."""
    instruction: str | None = None
    seed: int = 0


@dataclass
class Tally:
    made: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """By reason."""


class Perturber:
    def __init__(self, questions: Sequence[Question], plan: Plan) -> None:
        if any(each.metadata.get("edit", ORIGINAL) != ORIGINAL for each in questions):
            raise InputError("this set has edited rows already; perturb the set that it came from")
        self.questions, self.plan = questions, plan
        self.notes: list[str] = []
        self.edits = self._chosen()
        self.tallies = {name: Tally() for name in self.edits}
        self._ids = {each.id for each in questions}

    def rows(self) -> Iterator[Question]:
        """Each question and then its variants, so that a `--limit` keeps pairs together."""
        for question in self.questions:
            yield from self.family(question)

    def family(self, question: Question) -> Iterator[Question]:
        own = {f"item_{k}" if k in _COLUMNS[1:] else k: v for k, v in question.metadata.items()}
        columns = {"edit": ORIGINAL, "original": question.id, "change": None}
        original = replace(question, metadata=own | columns, item=None)
        yield original
        for name, edit in self.edits.items():
            try:
                edited = self._edited(original, name, edit)
            except Skip as skip:
                self.tallies[name].skipped[str(skip)] += 1
                continue
            self.tallies[name].made += 1
            new_id = f"{question.id}~{name}"
            while new_id in self._ids:
                new_id += "~"
            yield replace(edited, id=new_id, metadata={**edited.metadata, "edit": name})

    def _edited(self, question: Question, name: str, edit: Edit) -> Question:
        # A clean item and its noisy twins get the same luck, so as to be edited alike.
        generated = question.is_generated
        rng = stream(self.plan.seed, name, question.family if generated else question.id)
        edited = edit(question, rng)
        if edited.problem().text == question.problem().text:
            raise Skip("the edit would change nothing")
        if generated and name != "numbers":
            proof.check_unchanged(question, edited)
        return edited

    def _chosen(self) -> dict[str, Edit]:
        known: Mapping[str, Edit] = {
            "options": options.shuffle,
            "gold-first": options.gold_first,
            "names": names.rename,
            "premises": premises.reorder,
            "distractor": wording.add_distractor,
            "word": wording.swap_synonyms,
            "instruction": partial(wording.reword_instruction, self.plan.instruction),
            "numbers": numbers.refresh,
        }
        chosen: dict[str, Edit] = {}
        for name in self.plan.edits:
            if name not in known:
                hint = suggest(name, EDITS) or f"; the edits are {', '.join(EDITS)}"
                raise InputError(f"there is no edit {quote(name)}{hint}")
            if name != "word" or not self.plan.words:
                chosen[name] = known[name]
            if name == "word":
                for old, new in map(_swap, self.plan.words or self._suspects()):
                    label = f"word:{old}" + (f"={new}" if f"word:{old}" in chosen else "")
                    chosen[label] = partial(wording.swap_word, old, new)
        return chosen

    def _suspects(self) -> list[str]:
        """The words that predict the answer in this set, and have a safe synonym."""
        from butfor.audit.shortcuts import find_shortcuts

        found = find_shortcuts(self.questions)
        words = [w for cue in found.cues if cue.kind == "word" for w in (cue.name, *cue.alike)]
        words = list(dict.fromkeys(words + [rule.name for rule in found.option_words]))
        safe = [word for word in words if word in base.lexicon()["synonyms"]]
        if words and not safe:
            self.notes.append(
                f"Words that predict the answer here, such as {quote(words[0])}, have no synonym "
                "that is always safe. To test one, give --word OLD=NEW."
            )
        return safe[:_MOST_SUSPECTS]


def _swap(asked: str) -> tuple[str, str]:
    old, given, new = (part.strip() for part in asked.partition("="))
    old = old.lower()
    if not base.words_of(old):
        raise InputError(f"--word takes OLD=NEW, such as big=huge, and not {quote(asked)}")
    if not given and old not in base.lexicon()["synonyms"]:
        raise InputError(f"no safe synonym of {quote(old)} is known; give one, as in OLD=NEW")
    return old, new if given else base.lexicon()["synonyms"][old]


def as_json(question: Question, canary: str | None = None) -> str:
    """A row as a run keeps it. The columns in front are for people and other tools to read."""
    problem = question.problem()
    shown = {name: question.metadata[name] for name in _COLUMNS}
    shown |= {"text": problem.text, "answer": question.gold.written(problem.option_labels)}
    row = {"format": FORMAT, "id": question.id, "family": question.family, **shown}
    return json.dumps(row | question.to_row() | ({"canary": canary} if canary else {}), default=str)
