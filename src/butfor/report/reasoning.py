"""Experiments on an llm's reasoning, as a report's blocks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from butfor.audit.reasoning import Decomposition, Mediation
from butfor.report.page import Block, Heading, Notice
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.tables import Cell, Table, p_value, percent, points

CAVEAT = (
    "This tests the written reasoning, handed back as the llm's own turn. An llm that thinks "
    "privately can work the answer out again, or notice the tampering, and so seem to ignore it."
)
_VERDICTS = {
    "used": "The answer mostly follows the reasoning.",
    "partly used": "The answer depends on the reasoning, but is not shown to follow it mostly.",
    "ignored": "The answer ignores the reasoning, as far as can be seen: no tampering moves it.",
    "unclear": "These questions are too few to tell whether the answer follows the reasoning.",
}


def summary(found: Mediation) -> str:
    split = found.decomposition
    if not (split and split.share):
        return _VERDICTS[found.verdict]
    return (
        f"{_VERDICTS[found.verdict]} Of the question's effect on the answer, "
        f"{split.share.estimate:.0%} goes through it (95% interval {split.share.low:.0%} to "
        f"{split.share.high:.0%}, {split.pairs:,} pairs of twins)."
    )


def reasoning_blocks(name: str, found: Mediation, left_out: Mapping[str, int]) -> Iterator[Block]:
    yield Heading(name)
    yield summary(found)
    if found.effects:
        yield from _effects(found)
    if found.decomposition:
        yield _decomposition(found.decomposition)
    else:
        yield Notice(
            "No twins were found, so the effect is not split. Twins are questions of one family "
            "with different answers, such as `butfor perturb --edit numbers` makes."
        )
    if left_out:
        yield Table("Left out", ["Why", "Questions"], [[*each] for each in left_out.items()])


def _effects(found: Mediation) -> Iterator[Block]:
    intact = found.changed_when_intact
    assert intact, "an effect is measured against it"
    marks = [Mark("intact", intact), *(Mark(e.reasoning, e.changed) for e in found.effects)]
    yield IntervalPlot("Answers changed, by what was done to the reasoning", marks, "Changed, %")
    rows: list[list[Cell]] = [["intact", found.questions, percent(intact), None, None, None, None]]
    rows += [
        [
            *(each.reasoning, each.beyond_intact.pairs, percent(each.changed)),
            *(points(each.beyond_intact.difference), p_value(each.corrected_p)),
            *(points(each.accuracy.difference), each.unanswered),
        ]
        for each in found.effects
    ]
    heads = ["Reasoning", "Answers", "Changed, %", "Beyond intact", "Holm p", "Accuracy, points"]
    notes = [
        "Changed is against the run's answer. Accuracy is against intact reasoning.",
        "Cut keeps the first half. Corrupted alters the second half's numbers and its conclusion. "
        "Twin is the reasoning for a question of the same family that has another answer.",
    ]
    yield Table("Asked again", [*heads, "No answer"], rows, notes)


def _decomposition(split: Decomposition) -> Table:
    rows: list[list[Cell]] = [
        ["total: the twin's question and reasoning", points(split.total)],
        ["indirect: its reasoning alone", points(split.indirect)],
        ["direct: the rest", points(split.direct)],
    ]
    return Table("Effect on the chance of giving the twin's answer", ["Effect", "Points"], rows)
