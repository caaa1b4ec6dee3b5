"""The work of a method that asks no llm. It has no replies to resume from, so it keeps its rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path

from butfor.evaluate.run import FORMAT, Record
from butfor.evaluate.work import Keep, Performed, Work, attempt, record_of
from butfor.generator.chance import digest
from butfor.generator.spreading import Spread
from butfor.llm.driver import Done, Driver
from butfor.llm.ledger import Ledger
from butfor.llm.progress import Progress
from butfor.llm.scripted import ScriptedLlm
from butfor.methods.base import Method, Options, Problem, Result
from butfor.version import __version__

JOURNAL = "unfinished.jsonl"
"""In a run's folder, until its results are written."""

_PROBLEMS_IN_A_PART = 4


def perform_unaided(work: Work, folder: Path, spread: Spread, keep: Keep) -> Performed:
    setting = digest(__version__, FORMAT, work.method.name, work.settings.describe())

    def key(index: int) -> str:
        return digest(setting, work.questions[index].to_row())

    with closing(Ledger(folder / JOURNAL)) as journal:
        places, wanted = {row.get("key"): place for place, row in journal.rows()}, []
        for index in range(len(work.questions)):
            if places and key(index) in places:
                row = journal.row_at(places[key(index)])
                keep(index, Record(row["result"], row["transcript"]))
            else:
                wanted.append(index)
        with closing(Progress(len(wanted), work.method.name)) as progress:
            for done in _solved(work, wanted, spread):
                record = record_of(work, done)
                journal.append({"format": FORMAT, "key": key(done.index), **vars(record)})
                keep(done.index, record)
                progress.advance()
    return Performed(rows=len(work.questions))


def _solved(work: Work, indices: Sequence[int], spread: Spread) -> Iterator[Done[Result]]:
    problems = work.problems(work.questions[index] for index in indices)
    parts = iter(lambda: list(islice(problems, _PROBLEMS_IN_A_PART)), [])
    with closing(spread(partial(_solve, work.method, work.settings.options), parts)) as results:
        for index, result in zip(indices, chain.from_iterable(results), strict=True):
            yield Done(index, result)


def _solve(method: Method, options: Options, problems: Sequence[Problem]) -> list[Result]:
    ended = Driver(ScriptedLlm("")).run(attempt(method, each, options) for each in problems)
    return [done.value or Result(None, failure=done.failure) for done in ended]
