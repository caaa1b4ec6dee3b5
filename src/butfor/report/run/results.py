"""The results of one or more runs on one data set, lined up item by item."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from butfor.audit.intervals import Estimate, encode, proportion_interval
from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.evaluate.run import NO_LLM, Run
from butfor.report.tables import Figure, percent

Row: TypeAlias = dict[str, Any]
Scores: TypeAlias = NDArray[np.float64]
"""One for each item of a data set, with NaN where there is none."""
Places: TypeAlias = NDArray[np.intp]
"""Of some of a data set's items."""


_NEEDED = frozenset(("item", "llm", "method", "outcome", "correct", "gold", "gold_kind"))


@dataclass
class Condition:
    """One llm with one method."""

    llm: str
    """As it is shown, which names the run too if another has the same llm and method."""
    method: str
    size: int
    rows: list[Row] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    """For each row, the run that it comes from."""
    name: str = ""
    """The shortest that tells it from the rest."""

    def mean_by_item(self, value: Callable[[Row], float | None]) -> Scores:
        """Repeats are averaged, so that an item counts once however often it was asked."""
        values = np.array([value(row) for row in self.rows], dtype=float)
        known = ~np.isnan(values)
        places = np.array(self.places)[known]
        counts = np.bincount(places, minlength=self.size)
        sums = np.bincount(places, values[known], minlength=self.size)
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)

    @cached_property
    def correct(self) -> Scores:
        return self.mean_by_item(lambda row: row["correct"])

    @cached_property
    def by_item(self) -> dict[int, list[int]]:
        """The numbers of each item's rows."""
        found: dict[int, list[int]] = {}
        for number, place in enumerate(self.places):
            found.setdefault(place, []).append(number)
        return found


class Results:
    def __init__(self, runs: Sequence[Run], questions: dict[str, Question]) -> None:
        self.runs = runs
        self.name = _data_name(runs[0])
        rows = [(run, _checked_rows(run, questions)) for run in runs]
        answered = {row["item"]: row for _, some in rows for row in some}
        self.questions = [each for each in questions.values() if each.id in answered]
        self.golds = [answered[each.id] for each in self.questions]
        """A row for each item, to read the gold that it was scored against."""
        self.families = encode(each.family for each in self.questions)
        self.everything: Places = np.arange(len(self.questions))
        self.conditions = _conditions(rows, {q.id: at for at, q in enumerate(self.questions)})

    def column(self, name: str) -> list[Any]:
        return [each.metadata.get(name) for each in self.questions]

    def interval(self, scores: Scores, places: Places | None = None) -> Estimate | None:
        places = self.everything if places is None else places
        places = places[~np.isnan(scores[places])]
        return proportion_interval(scores[places], self.families[places]) if places.size else None

    def share(self, scores: Scores, places: Places | None = None) -> Figure | None:
        interval = self.interval(scores, places)
        return percent(interval) if interval else None


def merge(folders: Iterable[Path]) -> list[Results]:
    """Runs on the same questions go together, and other data sets stay apart."""
    groups: list[tuple[list[Run], dict[str, Question]]] = []
    for folder in {folder.resolve(): folder for folder in folders}.values():
        run = Run(folder)
        questions = run.questions()
        for runs, known in groups:
            if _same_data(runs[0], known, run, questions):
                runs.append(run)
                for name, question in questions.items():  # A set of edits adds columns.
                    if name not in known or len(question.metadata) > len(known[name].metadata):
                        known[name] = question
                break
        else:
            groups.append(([run], questions))
    merged = [Results(runs, questions) for runs, questions in groups]
    names = Counter(each.name for each in merged)
    for each in merged:
        if names[each.name] > 1:
            each.name += f" ({each.runs[0].folder})"
    return merged


def grouped(values: Iterable[Any]) -> dict[Any, Places]:
    """The places of each value but None, in order of first appearance."""
    groups: dict[Any, list[int]] = {}
    for place, value in enumerate(values):
        if value is not None:
            groups.setdefault(value, []).append(place)
    return {value: np.array(places, dtype=np.intp) for value, places in groups.items()}


def _data_name(run: Run) -> str:
    return Path(run.settings.get("data") or "").name or "questions"


def _same_data(one: Run, known: dict[str, Question], other: Run, new: dict[str, Question]) -> bool:
    """Ids such as 1, 2, 3 recur in many sets, so the questions themselves must agree."""

    def content(each: Question) -> tuple[object, ...]:
        return each.context, each.question, each.options, each.gold

    if one.settings.get("gold") != other.settings.get("gold"):
        return False
    if shared := known.keys() & new.keys():
        return all(content(known[name]) == content(new[name]) for name in shared)
    return _data_name(one) == _data_name(other)


def _checked_rows(run: Run, questions: dict[str, Question]) -> list[Row]:
    rows = run.results()
    for number, row in enumerate(rows, 1):
        if missing := _NEEDED - row.keys():
            problem = f"has no `{min(missing)}`"
        elif row["item"] not in questions:
            problem = "is of an item that is not in questions.jsonl"
        elif row["correct"] not in (0, 1):
            problem = "has a `correct` that is neither 0 nor 1"
        else:
            continue
        raise InputError(f"{run.folder / 'results.jsonl'}, row {number}, {problem}")
    return rows


def _conditions(rows: list[tuple[Run, list[Row]]], places: dict[str, int]) -> list[Condition]:
    parts: dict[tuple[str, str], list[tuple[Run, list[Row]]]] = {}
    for run, some in rows:
        for key, numbers in grouped((row["llm"], row["method"]) for row in some).items():
            parts.setdefault(key, []).append((run, [some[number] for number in numbers]))

    conditions: dict[tuple[str, str], Condition] = {}
    for (llm, method), found in parts.items():
        apart = not _are_shards(found, llm)
        for run, some in found:
            shown = f"{llm} ({_run_name(run, [each for each, _ in found])})" if apart else llm
            condition = conditions.setdefault(
                (shown, method), Condition(shown, method, len(places))
            )
            condition.rows += some
            condition.places += [places[row["item"]] for row in some]
            condition.runs += [run] * len(some)

    llms, methods = {llm for llm, _ in conditions}, {method for _, method in conditions}
    for (llm, method), condition in conditions.items():
        if llm == NO_LLM or len(llms - {NO_LLM}) == 1:
            condition.name = method
        else:
            name = _short(llm) if len(set(map(_short, llms))) == len(llms) else llm
            condition.name = name if len(methods) == 1 else f"{name}, {method}"
    return list(conditions.values())


def _short(llm: str) -> str:
    """Without its back end and its publisher."""
    return re.sub(r"^(?:openai|hf|batch):(?:[^ ]*/)?(?=[^/ ])", "", llm)


def _are_shards(parts: list[tuple[Run, list[Row]]], llm: str) -> bool:
    """Whether runs of one llm and method had the same settings and no item in common."""

    def settings(run: Run) -> list[object]:
        own = [each for each in run.settings.get("llms", ()) if each.get("name") == llm]
        return [own, *map(run.settings.get, ("options", "repeats", "shots", "tolerance"))]

    items = [{row["item"] for row in rows} for _, rows in parts]
    alike = all(settings(run) == settings(parts[0][0]) for run, _ in parts)
    return alike and sum(map(len, items)) == len(set().union(*items))


def _run_name(run: Run, among: list[Run]) -> str:
    names = [each.folder.resolve().name for each in among]
    return run.folder.resolve().name if len(set(names)) == len(names) else str(run.folder)
