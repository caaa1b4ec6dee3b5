"""The answers of a run that came with reasoning, each with its twin."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.evaluate.run import Run
from butfor.evaluate.scoring import score
from butfor.llm.messages import Message
from butfor.llm.stated import Form, StatedAnswer
from butfor.model.suggestions import quote
from butfor.workflows.mediation.tampering import reasoning_of

_MOST_COMPARED = 50


@dataclass(frozen=True)
class Subject:
    question: Question
    messages: Sequence[Message]
    """The request that the reasoning replied to."""
    reasoning: str
    answer: StatedAnswer

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.question.problem().story.split())


def find_subjects(run: Run, llm: str, method: str, left_out: Counter[str]) -> list[Subject]:
    questions = run.questions()
    transcripts = run.transcripts({(item, llm, method, 0) for item in questions})
    subjects = []
    for (item, *_), transcript in transcripts.items():
        question, last = questions[item], next(reversed(transcript.exchanges), None)
        answer = (
            last
            and last.reply.ending == "complete"
            and question.problem().find_answer(last.reply.text)
        )
        if not (last and answer):
            left_out["the run has no answer"] += 1
        elif not (reasoning := reasoning_of(last.reply)):
            left_out["the reply has no reasoning before its answer"] += 1
        else:
            subjects.append(Subject(question, last.request.messages, reasoning, answer))
    if not subjects:
        raise InputError(
            f"no reply of {quote(llm)} by {quote(method)} has reasoning and then an answer; "
            "make the run with --method cot"
        )
    return subjects


def agree(one: StatedAnswer, other: StatedAnswer) -> bool:
    return score(one, other).correct


def find_twins(subjects: Sequence[Subject]) -> dict[str, Subject]:
    """For each, the likest question of its family that got another answer."""
    kin = defaultdict(list)
    for each in subjects:
        # With other options, the twin's answer would not be one that this question could have.
        options = each.question.options if each.question.form is not Form.YES_NO else ()
        kin[each.question.family, each.question.form, options].append(each)
    twins = {}
    for group in kin.values():
        for place, each in enumerate(group):
            near = group[max(0, place - _MOST_COMPARED) : place + _MOST_COMPARED]
            rivals = [other for other in near if _differ(each, other)]
            if rivals:
                distances = [len(each.words ^ other.words) for other in rivals]
                twins[each.question.id] = rivals[distances.index(min(distances))]
    return twins


def _differ(one: Subject, other: Subject) -> bool:
    """The gold must differ too, or the twin's reasoning would be just a slip on this question."""
    return not agree(one.answer, other.answer) and not agree(one.question.gold, other.question.gold)
