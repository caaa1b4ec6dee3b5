"""Runs every method with every llm on the questions, and keeps it all in a folder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import Any, TypeAlias

from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.evaluate.run import Record, Run
from butfor.evaluate.settings import Settings
from butfor.evaluate.spool import Spool
from butfor.evaluate.unaided import JOURNAL, perform_unaided
from butfor.evaluate.work import Keep, Performed, Work, perform
from butfor.files import PathLike, folder_lock
from butfor.generator.spreading import Spread, in_turn
from butfor.llm.backend import Llm
from butfor.llm.settings import Limits
from butfor.llm.store import ReplyStore
from butfor.methods.base import Method
from butfor.model.suggestions import quote
from butfor.version import __version__

Amend: TypeAlias = Callable[[Record, Question, ReplyStore], None]
"""May add to a row and its transcript before they are kept."""

_NOT_CHOSEN = ("butfor", "faults")
"""What a run's settings hold that no flag chooses."""
_WORRYING_SHARE = 0.1


@dataclass(frozen=True)
class Summary:
    run: Run
    rows: int
    calls: int
    reused: int
    needed: int
    most_needed: int
    """For a dry run, the most calls that finishing can take."""
    unfinished: Sequence[str]
    warnings: Sequence[str]


def evaluate(
    questions: Sequence[Question],
    folder: PathLike,
    llms: Sequence[Llm],
    methods: Sequence[Method],
    settings: Settings | None = None,
    limits: Limits | None = None,
    *,
    amend: Amend | None = None,
    spread: Spread = in_turn,
) -> Summary:
    """Finish the run, or take it as far as it can go. A dry run writes nothing.

    `spread` does the work of the methods that ask no llm.
    """
    settings, limits, run = settings or Settings(), limits or Limits(), Run(folder)
    _check(questions, llms, methods)
    described = {
        "butfor": __version__,
        "llms": [llm.describe() for llm in llms],
        "methods": [method.name for method in methods],
        "questions": len(questions),
        **settings.describe(),
    }
    if settings.shots and not settings.examples:
        settings = replace(settings, examples=questions)
    for method in methods:
        if method.prepare:
            method.prepare(settings.options)
    works = list(_works(questions, llms, methods, settings))
    run.check_free()
    if limits.dry_run:
        return _dry_run(run, works, limits)
    with folder_lock(folder), ReplyStore(folder) as store, TemporaryFile(dir=folder) as scratch:
        earlier = run.settings if (run.folder / "results.jsonl").exists() else None
        if earlier is None:
            run.write_settings(described | {"finished": False, "unfinished": [], "warnings": []})
        spool = Spool(scratch, len(works) * len(questions))
        kept = [(work, _keeper(spool, at, work, store, amend)) for at, work in enumerate(works)]
        parts = [_ask(llm, kept, store, limits) for llm in llms]
        parts += (
            perform_unaided(work, run.folder, spread, keep) for work, keep in kept if not work.llm
        )
        done = Performed.join(parts)
        warnings = [*done.warnings, *_advice(spool, settings, llms)]
        # An attempt that came to nothing leaves the results of an earlier one as they are.
        if done.rows or earlier is None:
            state = {"finished": not done.unfinished, "unfinished": done.unfinished}
            run.write(questions, spool.lines())
            run.write_settings(described | state | {"warnings": warnings.copy()})
            warnings += _changes(earlier, described)
        (run.folder / JOURNAL).unlink(missing_ok=True)
    counts = done.rows, done.calls, done.reused, done.needed, done.needed
    return Summary(run, *counts, done.unfinished, warnings)


def _check(questions: Sequence[Question], llms: Sequence[Llm], methods: Sequence[Method]) -> None:
    if not questions or not methods:
        raise InputError(f"there are no {'methods' if questions else 'questions'} to run")
    if not llms and (wanting := [method.name for method in methods if method.needs_llm]):
        raise InputError(f"the method {wanting[0]} needs an llm: give --llm")
    for kind, names in (
        ("questions have the id", (question.id for question in questions)),
        ("llms have the name", (llm.name for llm in llms)),
        ("methods have the name", (method.name for method in methods)),
    ):
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"two {kind} {quote(repeated[0])}")


def _works(
    questions: Sequence[Question],
    llms: Sequence[Llm],
    methods: Sequence[Method],
    settings: Settings,
) -> Iterator[Work]:
    for llm in llms:
        for method in (method for method in methods if method.needs_llm):
            for repeat in range(settings.repeats):
                yield Work(llm, method, questions, settings, repeat)
    for method in (method for method in methods if not method.needs_llm):
        yield Work(None, method, questions, settings)


def _keeper(spool: Spool, number: int, work: Work, store: ReplyStore, amend: Amend | None) -> Keep:
    def keep(index: int, record: Record) -> None:
        if amend:
            amend(record, work.questions[index], store)
        spool.add(number * len(work.questions) + index, record)

    return keep


def _ask(
    llm: Llm, works: Iterable[tuple[Work, Keep]], store: ReplyStore, limits: Limits
) -> Performed:
    """All of one llm's work, after which it is closed, so that only one holds memory."""
    parts: list[Performed] = []
    with closing(llm):
        for work, keep in (each for each in works if each[0].llm is llm):
            halted = any(part.halted for part in parts)
            # After a halt, the rest is still scored as far as the store allows.
            parts.append(perform(work, store, replace(limits, dry_run=halted), keep))
            if halted:
                parts[-1].unfinished = []
    whole = Performed.join(parts)
    # Each part's note takes in those before it, as a batch's count of requests does.
    whole.unfinished = whole.unfinished[-1:]
    return whole


def _dry_run(run: Run, works: Iterable[Work], limits: Limits) -> Summary:
    store, parts, most = ReplyStore(run.folder), [], 0
    for work in (work for work in works if work.llm):
        parts.append(part := perform(work, store, limits, keep=lambda *_: None))
        bound = work.method.calls(work.settings.options)
        waiting = len(work.questions) - part.rows
        most += part.needed if bound == 1 else waiting * bound
    done = Performed.join(parts)
    return Summary(run, 0, 0, done.reused, done.needed, most, (), done.warnings)


def _advice(spool: Spool, settings: Settings, llms: Sequence[Llm]) -> Iterator[str]:
    outcomes = spool.outcomes
    rows, cut_off, failed = outcomes.total(), outcomes["cut_off"], outcomes["failed"]
    if cut_off > _WORRYING_SHARE * rows:
        yield f"{cut_off:,} of {rows:,} answers were cut off; raise --max-tokens"
    if spool.first_failure:
        yield f"{failed:,} of {rows:,} rows failed, as with: {spool.first_failure[1]}"
    if settings.repeats > 1 and any(llm.settings.temperature == 0 for llm in llms):
        yield "repeats at temperature 0 differ little or not at all; give --temperature"


def _changes(earlier: dict[str, Any] | None, now: dict[str, Any]) -> Iterator[str]:
    chosen = [name for name in now if name not in _NOT_CHOSEN]
    if earlier and (changed := [name for name in chosen if earlier.get(name) != now[name]]):
        yield (
            f"the folder's results were for other settings ({', '.join(changed)}) and have been "
            "replaced; its replies are kept, so the earlier command restores them at no cost"
        )
