"""Draws from a data set: the solved examples shown before a question, and a sample."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from random import Random

from butfor.errors import ButforError, InputError
from butfor.evaluate.question import Question
from butfor.evaluate.settings import Settings
from butfor.methods.base import Example


class Shots:
    """Questions of one form get the same examples, but never one of their own family or story."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._examples: dict[str, Example] = {}
        self._pools: dict[str, list[Question]] = defaultdict(list)
        shuffled = list(settings.examples if settings.shots else ())
        Random(settings.seed).shuffle(shuffled)
        for question in shuffled:
            self._pools[question.form].append(question)
            self._pools["any"].append(question)

    def before(self, question: Question) -> tuple[Example, ...]:
        wanted = self._settings.shots
        for pool in (question.form, "any"):
            if len(drawn := self._draw(self._pools[pool], question)) == wanted:
                return tuple(map(self._example, drawn))
        raise InputError(
            f"{wanted} shots need {wanted} families of questions besides the one that is asked; "
            "give more with --examples"
        )

    def _draw(self, pool: Sequence[Question], asked: Question) -> list[Question]:
        drawn: list[Question] = []
        families, story = {asked.family}, asked.context or asked.question
        for question in pool:
            if len(drawn) == self._settings.shots:
                break
            if question.family not in families and (question.context or question.question) != story:
                families.add(question.family)
                drawn.append(question)
        return drawn

    def _example(self, question: Question) -> Example:
        if question.id not in self._examples:
            problem = question.problem(context=not self._settings.options.no_context)
            gold = question.gold_as_asked(self._settings.gold)
            self._examples[question.id] = Example(problem, gold, self._working(question))
        return self._examples[question.id]

    def _working(self, question: Question) -> str:
        """Examples that only state an answer would teach `cot` not to reason."""
        from butfor.evaluate.derivation import working

        if not self._settings.options.no_context:  # The working would quote what is withheld.
            with suppress(ButforError):
                return working(question, self._settings.gold)
        return ""


def shuffled_families(questions: Sequence[Question], seed: int) -> list[Question]:
    """Families in random order but whole, so that a sample keeps each clean twin."""
    families: dict[str, list[Question]] = defaultdict(list)
    for question in questions:
        families[question.family].append(question)
    order = list(families.values())
    Random(seed).shuffle(order)
    return [question for family in order for question in family]
