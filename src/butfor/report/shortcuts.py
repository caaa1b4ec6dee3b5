"""The shortcuts in a set of questions, as a report's blocks and as JSON values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from butfor.audit.shortcuts import Cue, Duplicates, Rule, Shortcuts
from butfor.report.page import Block, Notice
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.tables import Cell, Table, p_value, percent

FORMAT = 1

_MOST_ROWS = 12
_MOST_EXAMPLES = 3
_REPEATS = {
    "same": "the same question and answer",
    "conflicting": "the same question with another answer",
    "near": "nearly the same text in another family",
    "options": "an option given twice",
}


def shortcut_blocks(found: Shortcuts) -> list[Block]:
    blocks: list[Block] = [summary(found), *map(Notice, found.notes)]
    if found.rules:
        blocks += _rules("Rules that need no understanding", "Rule", found.rules)
    if found.option_words:
        blocks += _rules("Words that mark an option right or wrong", "Word", found.option_words)
    if found.cues:
        blocks.append(_cues(found.cues))
    if found.duplicates:
        blocks.append(_duplicates(found.duplicates))
    if set(found.kinds) - {"duplicates", "balance"}:
        blocks.append(
            "A shortcut in the set does not show that an llm takes it, and a word may predict the "
            "answer for a good reason. `butfor perturb` makes the experiment."
        )
    return blocks


def shortcut_fields(found: Shortcuts) -> dict[str, Any]:
    fields = {"format": FORMAT, "summary": summary(found), "found": found.kinds, **asdict(found)}
    fields["rules"] = [asdict(rule) | {"found": rule.found} for rule in found.rules]
    return fields


def summary(found: Shortcuts) -> str:
    scope = f"{found.questions:,} questions ({found.families:,} families, {found.tests:,} tests)"
    if not found.kinds:
        return f"No shortcut was found in {scope}."
    parts = [f"Found in {scope}: {', '.join(found.kinds)}."]
    if rules := [rule for rule in found.rules if rule.found]:
        best = max(rules, key=lambda r: (not r.misleads, abs(r.accuracy.estimate - r.chance)))
        use = ", so ruling out its pick beats guessing" if best.misleads else ""
        parts.append(
            f'The rule "{best.name}" scores {best.accuracy.estimate:.1%}, where chance is '
            f"{best.chance:.1%}{use}."
        )
    for cue in found.cues[:1]:
        what = f'has "{cue.name}"' if cue.kind == "word" else cue.name
        verb = {"length": "is ", "overlap": "has "}.get(cue.kind, "")
        parts.append(
            f"Where the {cue.place} {verb}{what}, the answer is {cue.label} "
            f"{cue.share_with.estimate:.1%} of the time, against {cue.share_without:.1%} elsewhere."
        )
    return " ".join(parts)


def _rules(title: str, head: str, rules: Sequence[Rule]) -> Iterator[Block]:
    shown = rules[:_MOST_ROWS] if head == "Word" else rules
    marks = [Mark(rule.name, rule.accuracy) for rule in shown]
    chances = {round(rule.chance, 3) for rule in shown}
    chance = chances.pop() if len(chances) == 1 else None
    notes = [] if chance is None else ["The dashed line is chance."]
    yield IntervalPlot(title, marks, "Right, %", reference=chance, notes=notes)
    rows: list[list[Cell]] = [
        [
            *(rule.name, rule.questions, percent(rule.accuracy), percent(rule.chance)),
            *(p_value(rule.corrected_p), _finding(rule)),
        ]
        for rule in shown
    ]
    heads = [head, "Questions", "Right, %", "Chance, %", "Corrected p", "Finding"]
    yield Table(title, heads, rows, _more(len(rules) - len(shown)))


def _finding(rule: Rule) -> str:
    return "" if not rule.found else "shortcut, by avoiding it" if rule.misleads else "shortcut"


def _cues(cues: Sequence[Cue]) -> Table:
    rows: list[list[Cell]] = [
        [
            cue.name + (f" (+{len(cue.alike)})" if cue.alike else ""),
            *(cue.place, cue.label, cue.questions, percent(cue.share_with)),
            *(percent(cue.share_without), p_value(cue.corrected_p)),
        ]
        for cue in cues[:_MOST_ROWS]
    ]
    notes = _more(len(cues) - len(rows))
    if any(cue.alike for cue in cues[:_MOST_ROWS]):
        notes.append("(+N) counts other words that are in almost the same questions.")
    heads = ["Cue", "In", "Predicts", "Questions", "With it, %", "Without, %", "Corrected p"]
    return Table("Cues that predict the answer", heads, rows, notes)


def _duplicates(duplicates: Sequence[Duplicates]) -> Table:
    rows: list[list[Cell]] = [
        [
            *(_REPEATS[each.kind], len(each.groups), sum(map(len, each.groups))),
            "; ".join(" = ".join(group[:2]) for group in each.groups[:_MOST_EXAMPLES]),
        ]
        for each in duplicates
    ]
    return Table("Duplicates", ["Kind", "Groups", "Questions", "Such as"], rows)


def _more(count: int) -> list[str]:
    return [f"--json lists {count:,} more."] if count else []
