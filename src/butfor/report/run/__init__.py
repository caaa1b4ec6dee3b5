"""The report of one or more runs, for the terminal and as a page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from butfor.files import write_file
from butfor.report.export import export_tables
from butfor.report.page import (
    Block,
    Folded,
    Heading,
    Notice,
    Verbatim,
    page,
    terminal_text,
    unfolded,
)
from butfor.report.plots import IntervalPlot
from butfor.report.run import comparisons, context, measures
from butfor.report.run.accuracy import Accuracy, across_sets
from butfor.report.run.browser import Extent, browser
from butfor.report.run.method_scores import method_scores
from butfor.report.run.results import Results, merge
from butfor.report.tables import Table
from butfor.report.text import counted

FORMAT = 1
PAGE = "report.html"
_SECOND_PAGE = "general-report.html"
_TITLE = "Results on "


@dataclass(frozen=True)
class RunReport:
    path: Path
    blocks: Sequence[Block]

    def terminal(self) -> str:
        """The open tables, and the path of the page, which has the rest."""
        shown = [block for block in self.blocks if not isinstance(block, Heading | Folded)]
        return terminal_text([*shown, Verbatim(f"Report: {self.path}")])

    def fields(self) -> dict[str, Any]:
        blocks = list(unfolded(self.blocks))
        return {
            "format": FORMAT,
            "page": str(self.path),
            "notices": [block.text for block in blocks if isinstance(block, Notice)],
            "tables": {
                block.title: block.records() for block in blocks if isinstance(block, Table)
            },
        }

    def export(self, folder: Path) -> list[Path]:
        return export_tables(unfolded(self.blocks), folder)


def write_report(
    folders: Sequence[Path], out: Path | None = None, extent: Extent | None = None
) -> RunReport:
    """Runs on one data set share their tables, and each further data set has its own."""
    sets = merge(map(Path, folders))
    blocks: list[Block] = [across_sets(sets)] if sets[1:] else []
    for results in sets:
        own = _blocks(results, extent or Extent.quick(len(results.questions)))
        blocks += _titled(own, results.name) if sets[1:] else own
    sizes = [
        counted(sum(len(each.questions) for each in sets), "item"),
        counted(sum(len(set(each.families.tolist())) for each in sets), "family", "families"),
        counted(sum(len(c.rows) for each in sets for c in each.conditions), "result"),
    ]
    runs = ", ".join(str(run.folder) for each in sets for run in each.runs)
    title = _TITLE + ", ".join(each.name for each in sets)
    path = out or Path(folders[0], PAGE)
    write_file(path, page(title, blocks, f"{', '.join(sizes)}. From {runs}."))
    return RunReport(path, blocks)


def free_page(folder: Path) -> Path:
    """Where a report goes if it is not to replace another kind of page, such as a study's."""
    try:
        with (folder / PAGE).open("rb") as stream:
            is_ours = f"<title>{_TITLE}".encode() in stream.read(4000)
    except OSError:
        is_ours = True
    return folder / (PAGE if is_ours else _SECOND_PAGE)


def _blocks(results: Results, extent: Extent) -> Iterator[Block]:
    yield from context.cautions(results)
    if not results.conditions:
        yield "There are no results yet."
        return
    accuracy = Accuracy(results)
    sections: dict[str, Iterable[Block]] = {
        "Scores": [*accuracy.overall(), *measures.partial_scores(results), *method_scores(results)],
        "Comparisons": comparisons.between_conditions(results),
        "Noise": comparisons.noise_effects(results),
        "Edits": comparisons.edit_effects(results),
        "Breakdowns": accuracy.by_group(),
        "Overclaiming": measures.overclaiming(results),
        "Tokens": measures.tokens(results),
        "Items": [browser(results, extent)] if extent.items else [],
        "The run": context.records(results),
    }
    for heading, section in sections.items():
        if blocks := list(section):
            yield from (Heading(heading), *blocks)


def _titled(blocks: Iterable[Block], name: str) -> Iterator[Block]:
    for block in blocks:
        match block:
            case Table() | IntervalPlot():
                yield replace(block, title=f"{name}: {block.title}")
            case Heading() | Notice():
                yield replace(block, text=f"{name}: {block.text}")
            case Folded():
                yield replace(block, blocks=list(_titled(block.blocks, name)))
            case _:
                yield block
