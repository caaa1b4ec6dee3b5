"""A study's conditions side by side, each paired with the first and set beside the paper's."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import methodcaller
from pathlib import Path
from statistics import fmean

import numpy as np

from butfor.audit.intervals import Estimate, proportion_interval
from butfor.audit.paired import Paired, compare, holm
from butfor.evaluate.run import NO_LLM
from butfor.files import write_file
from butfor.report.page import Block, Folded, Heading, Notice, page
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.run import PAGE, RunReport, context
from butfor.report.run.browser import Extent, browser
from butfor.report.run.results import Condition, Results, Row
from butfor.report.tables import Cell, Table, p_value, percent, points
from butfor.report.text import counted

PAPER = "Paper's, %"


@dataclass(frozen=True)
class Arm:
    """The scores of one condition."""

    label: str
    scores: Mapping[tuple[str, str], float]
    """By family and original item, which is what pairs them with another arm's."""
    unanswered: float | None = None
    """The share with no answer, where the score is of the answer."""
    paper: float | None = None
    """In per cent."""

    @classmethod
    def of(
        cls,
        label: str,
        results: Results,
        condition: Condition,
        where: Mapping[str, object] | None = None,
        paper: float | None = None,
        score: str = "correct",
    ) -> Arm:
        values = condition.mean_by_item(methodcaller("get", score))
        places = [at for at in places_where(results, where or {}) if not np.isnan(values[at])]
        questions = (results.questions[at] for at in places)
        keys = [(each.family, str(each.metadata.get("original", each.id))) for each in questions]
        if len(set(keys)) < len(keys):  # The arm pools the variants of its stories.
            keys = [(results.questions[at].family, results.questions[at].id) for at in places]
        unanswered = None
        if places and score in ("correct", "partial"):
            unanswered = condition.mean_by_item(_is_unanswered)[places].mean()
        return cls(label, dict(zip(keys, values[places].tolist(), strict=True)), unanswered, paper)

    @property
    def estimate(self) -> Estimate:
        families = [family for family, _ in self.scores]
        return proportion_interval(list(self.scores.values()), families)

    def against(self, baseline: Arm) -> Paired | None:
        if not (both := [key for key in self.scores if key in baseline.scores]):
            return None
        before, after = ([arm.scores[key] for key in both] for arm in (baseline, self))
        return compare(before, after, [family for family, _ in both])


@dataclass(frozen=True)
class Panel:
    """Arms that are compared with the first of them."""

    names: Mapping[str, str]
    """What the arms have in common, by the head of its column: an llm, a method, a set."""
    arms: Sequence[Arm]


def places_where(results: Results, where: Mapping[str, object]) -> list[int]:
    return [at for at, q in enumerate(results.questions) if where.items() <= q.metadata.items()]


def llm_column(results: Results, condition: Condition) -> dict[str, str]:
    """Nothing for a single llm, which the report names once."""
    return {"llm": condition.llm} if len(by_llm(results)) > 1 else {}


def by_llm(results: Results) -> list[list[Condition]]:
    """Each llm's conditions, followed by those that need none."""
    llms = dict.fromkeys(each.llm for each in results.conditions if each.llm != NO_LLM)
    return [[c for c in results.conditions if c.llm in (llm, NO_LLM)] for llm in llms or [NO_LLM]]


def by_method(
    results: Results,
    paper: Mapping[str, float],
    where: Mapping[str, object] | None = None,
    names: Mapping[str, str] | None = None,
    score: str = "correct",
) -> Iterator[Panel]:
    """A panel for each llm, whose arms are the methods."""
    for own in by_llm(results):
        arms = [Arm.of(c.method, results, c, where, paper.get(c.method), score) for c in own]
        yield Panel({**llm_column(results, own[0]), **(names or {})}, arms)


def contrast(
    title: str,
    panels: Iterable[Panel],
    paper: str = "",
    notes: Sequence[str] = (),
    measure: str = "Accuracy",
) -> Iterator[Block]:
    """A table and two plots. `paper` says whose figures are in the paper's column."""
    lines = [
        _Line(panel.names, arm, arm.against(panel.arms[0]) if place else None)
        for panel in panels
        for place, arm in enumerate(panel.arms)
        if arm.scores
    ]
    if not lines:
        return
    table = _table(title, lines, measure)
    legend = ["Intervals are 95%, and allow for families."]
    if any(line.paired for line in lines):
        legend[0] += " Change is against the first condition, item by item."
    if PAPER in table.columns:
        legend.append(f"The last column is not ours, and was measured otherwise: {paper}")
    yield replace(table, notes=[*legend, *notes])
    levels = [Mark(line.arm.label, line.arm.estimate, line.series) for line in lines]
    yield IntervalPlot(title, levels, f"{measure}, %")
    if changes := [Mark(e.arm.label, e.paired.difference, e.series) for e in lines if e.paired]:
        axis = f"{measure} against the first condition, points"
        yield IntervalPlot(f"{title}: paired changes", changes, axis, "points", 0.0)


def folded(blocks: Iterable[Block]) -> Iterator[Block]:
    """Behind the title of the first, if there are any."""
    match listed := list(blocks):
        case [Table(title), *_]:
            yield Folded(title, listed)


def gap(one: Estimate, other: Estimate) -> Estimate:
    """`one` minus `other`, of separate items, by Newcombe's (1998) joining of their intervals."""
    difference = one.estimate - other.estimate
    below = math.hypot(one.estimate - one.low, other.high - other.estimate)
    above = math.hypot(one.high - one.estimate, other.estimate - other.low)
    return Estimate(difference, difference - below, difference + above)


def write_study(title: str, findings: Sequence[Block], results: Results) -> RunReport:
    """The run's page: the study's findings, then every item with its prompts and replies."""
    llms = ", ".join(each[0].llm for each in by_llm(results) if each[0].llm != NO_LLM)
    families = len(set(results.families.tolist()))
    scope = (
        f"{counted(len(results.questions), 'item')} in "
        f"{counted(families, 'family', 'families')}, asked of {llms or 'no llm'}."
    )
    blocks = [*context.cautions(results), *findings]
    rows = [row for each in results.conditions for row in each.rows]
    if (share := fmean(map(_is_unanswered, rows))) > 0.5:
        blocks.insert(0, Notice(f"{share:.0%} of the attempts gave no answer, and count as wrong."))
    items = browser(results, Extent.quick(len(results.questions)))
    rest = [Heading("Items"), items, Heading("The run"), *context.records(results)]
    path = Path(results.runs[0].folder, PAGE)
    write_file(path, page(title, [*blocks, *rest], scope))
    return RunReport(path, [f"{title}. {scope}", *blocks])


@dataclass(frozen=True)
class _Line:
    names: Mapping[str, str]
    arm: Arm
    paired: Paired | None

    @property
    def series(self) -> str:
        return ", ".join(self.names.values())


def _table(title: str, lines: Sequence[_Line], measure: str) -> Table:
    adjusted = iter(holm([line.paired.p for line in lines if line.paired]))
    rows: list[list[Cell]] = [
        [
            *line.names.values(),
            line.arm.label,
            len(line.arm.scores),
            percent(line.arm.estimate),
            points(line.paired.difference) if line.paired else None,
            p_value(next(adjusted)) if line.paired else None,
            None if line.arm.unanswered is None else percent(line.arm.unanswered),
            published(line.arm.paper),
        ]
        for line in lines
    ]
    labels = [*lines[0].names, "Condition"]
    heads = [*labels, "Items", f"{measure}, %", "Change, points", "Holm p", "No answer, %", PAPER]
    used = [at for at in range(len(heads)) if any(row[at] is not None for row in rows)]
    heads, rows = [heads[at] for at in used], [[row[at] for at in used] for row in rows]
    return Table(title, heads, rows, labels=len(labels))


def published(figure: float | None) -> Cell:
    """With the digits that the paper gives."""
    if figure is None:
        return None
    return replace(percent(round(figure / 100, 4)), digits=1 if round(figure, 1) == figure else 2)


def _is_unanswered(row: Row) -> bool:
    return row["outcome"] not in ("right", "wrong")
