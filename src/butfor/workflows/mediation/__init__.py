"""Reasoning as a mediator: ask a run's questions again, with the reasoning tampered with."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

from butfor.audit.reasoning import INTACT, TWIN, Trial
from butfor.errors import InputError
from butfor.evaluate.run import Run
from butfor.evaluate.scoring import Tolerance, score
from butfor.files import folder_lock, write_file
from butfor.llm.backend import Llm
from butfor.llm.conversation import Conversation, say
from butfor.llm.driver import Done, Driver
from butfor.llm.messages import assistant, user
from butfor.llm.refusals import why_unanswered
from butfor.llm.settings import Limits
from butfor.llm.stated import StatedAnswer
from butfor.llm.store import ReplyStore
from butfor.model.suggestions import quote
from butfor.workflows.mediation import tampering
from butfor.workflows.mediation.subjects import Subject, agree, find_subjects, find_twins

FORMAT = 1
TRIALS = "trials.jsonl"

# A turn of its own, since few services let an assistant's turn be continued.
_CONCLUDE = (
    'Now give your final answer, with no further working: just one line, "Answer:" and then '
    "your answer."
)
_NO_REASONING = "I have read the question."


@dataclass(frozen=True)
class Experiment:
    run: Run
    folder: Path
    method: str | None = None
    """By default `cot`, or the run's only method."""
    limit: int | None = None


@dataclass(frozen=True)
class Outcome:
    llm: str
    """As the run names it."""
    method: str
    trials: Sequence[Trial]
    left_out: Mapping[str, int]
    calls: int
    reused: int
    needed: int
    unfinished: str | None
    warnings: Sequence[str]


@dataclass(frozen=True)
class _Asking:
    subject: Subject
    name: str
    reasoning: str
    twin: Subject | None

    def conversation(self) -> Conversation[StatedAnswer | None]:
        messages = [*self.subject.messages, assistant(self.reasoning), user(_CONCLUDE)]
        return self.subject.question.problem().find_answer((yield from say(messages, self.name)))


def intervene(experiment: Experiment, llm: Llm, limits: Limits | None = None) -> Outcome:
    """The replies are kept in the experiment's folder, so calling it again resumes."""
    run, folder, limits = experiment.run, experiment.folder, limits or Limits()
    name, method = _in_run(run, llm), _method(run, experiment.method)
    if (folder / "settings.json").exists():
        raise InputError(f"{folder} holds a run, whose report would be replaced; choose another")
    left_out: Counter[str] = Counter()
    subjects = find_subjects(run, name, method, left_out)[: experiment.limit]
    twins = find_twins(subjects)
    askings = [each for s in subjects for each in _askings(s, twins.get(s.question.id), left_out)]

    def ask(store: ReplyStore) -> Outcome:
        driver = Driver(llm, store, limits)
        with closing(llm):
            ended = driver.run((each.conversation() for each in askings), len(askings), llm.name)
            done = sorted(ended, key=lambda each: each.index)
        trials = [_trial(askings[each.index], each, run) for each in done]
        counts = driver.calls, driver.reused, driver.needed
        return Outcome(name, method, trials, left_out, *counts, driver.unfinished, driver.warnings)

    if limits.dry_run:
        return ask(ReplyStore(folder))
    with folder_lock(folder), ReplyStore(folder) as store:
        return ask(store)


def write_trials(outcomes: Sequence[Outcome], folder: Path) -> None:
    rows = (
        {"format": FORMAT, "llm": outcome.llm, "method": outcome.method, **asdict(trial)}
        for outcome in outcomes
        for trial in outcome.trials
    )
    write_file(folder / TRIALS, "".join(f"{json.dumps(row)}\n" for row in rows))


def _in_run(run: Run, llm: Llm) -> str:
    """An llm is the same one through another back end, as `batch:` is for `openai:`."""
    names: list[str] = [each["name"] for each in run.settings["llms"]]
    alike = [
        name for name in names if name.partition(":")[2] == llm.settings.spec.partition(":")[2]
    ]
    if llm.name in names or len(alike) == 1:
        return llm.name if llm.name in names else alike[0]
    raise InputError(
        f"the reasoning must go back to the llm that wrote it, and {quote(llm.name)} is not in "
        f"this run, which has {', '.join(map(quote, names)) or 'no llm'}"
    )


def _method(run: Run, asked: str | None) -> str:
    methods: list[str] = run.settings["methods"]
    method = asked or (methods[0] if len(methods) == 1 else "cot")
    if method not in methods:
        raise InputError(
            f"the run has no method {quote(method)}; name one of {', '.join(methods)} with --method"
        )
    return method


def _askings(subject: Subject, twin: Subject | None, left_out: Counter[str]) -> Iterator[_Asking]:
    whole = subject.reasoning
    versions = {INTACT: whole, "removed": _NO_REASONING, "cut": tampering.cut(whole)}
    if (spoiled := tampering.corrupted(whole, subject.question.problem())) != whole:
        versions["corrupted"] = spoiled
    else:
        left_out["corrupted: the reasoning has no number or claim to change"] += 1
    if twin:
        versions[TWIN] = twin.reasoning
    else:
        left_out["twin: no question of its family has, and got, another answer"] += 1
    return (_Asking(subject, name, reasoning, twin) for name, reasoning in versions.items())


def _trial(asking: _Asking, done: Done[StatedAnswer | None], run: Run) -> Trial:
    question, answer, twin = asking.subject.question, done.value, asking.twin
    gold = question.gold_by(run.settings["gold"])
    correct = score(answer, gold, Tolerance(**run.settings["tolerance"]), question.form).correct
    failure = why_unanswered(done.failure, done.exchanges).outcome
    return Trial(
        item=question.id,
        family=question.family,
        reasoning=asking.name,
        outcome=("right" if correct else "wrong") if answer else failure,
        answer=answer.written(question.problem().option_labels) if answer else None,
        correct=int(correct),
        changed=int(not agree(answer, asking.subject.answer)) if answer else None,
        twin=twin.question.id if twin else None,
        as_twin=int(agree(answer, twin.answer)) if answer and twin else None,
    )
