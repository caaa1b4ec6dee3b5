"""What a reader needs beside the figures: the cautions, the faulty items and the settings."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator

from butfor.evaluate.run import NO_LLM, Run
from butfor.report.page import Block, Folded, Notice, Verbatim
from butfor.report.run.results import Condition, Results
from butfor.report.tables import Cell, Table
from butfor.report.text import counted

_FEW_FAMILIES = 10
_MOST_FAULTS = 500
_MOST_REASONS = 20
_LONGEST_REASON = 160


def cautions(results: Results) -> Iterator[Block]:
    for run in results.runs:
        if not run.settings.get("finished", True):
            reasons = " ".join(run.settings.get("unfinished") or ())
            yield Notice(f"{run.folder} is unfinished, so its figures are partial. {reasons}")
    yield from map(Notice, own_wording(results))
    if results.runs[0].settings.get("gold") == "clean":
        yield Notice("The gold is the answer before noise, which a noisy text may not support.")
    if len({len(each.by_item) for each in results.conditions}) > 1:
        yield Notice("Not all were asked the same items: go by the paired comparisons.")
    if unlike := _unlike_settings(results):
        yield Notice(f"Settings differ too, and may account for a gap: {'; '.join(unlike)}.")
    families = len(set(results.families.tolist()))
    if 0 < families < min(_FEW_FAMILIES, len(results.questions)):
        yield Notice(
            f"The items come from only {counted(families, 'family', 'families')}, so the intervals "
            "are wide and the tests can show little."
        )


def _unlike_settings(results: Results) -> list[str]:
    """Such as `temperature 0.0 for small, 0.7 for large`."""
    values: dict[str, dict[str, dict[str, None]]] = {}
    for each in (each for each in results.conditions if each.rows[0]["llm"] != NO_LLM):
        for name, value in _settings_of(each).items():
            values.setdefault(name, {}).setdefault(str(value), {})[each.llm] = None
    return [
        f"{name} " + ", ".join(f"{value} for {' and '.join(llms)}" for value, llms in found.items())
        for name, found in values.items()
        if len(found) > 1
    ]


def _settings_of(condition: Condition) -> dict[str, object]:
    run, name = condition.runs[0].settings, condition.rows[0]["llm"]
    llm: dict[str, object] = next((each for each in run["llms"] if each.get("name") == name), {})
    return {
        "temperature": llm.get("temperature", "unset"),
        "token limit": llm.get("max_tokens", "unset"),
        "shots": run.get("shots", 0),
        "context": "withheld" if run.get("options", {}).get("no_context") else "given",
        "tolerance": run["tolerance"]["absolute"],
    }


def own_wording(results: Results) -> list[str]:
    """The caution that goes with any table in which our reader is scored on our generator."""
    is_ours = any(each.is_generated for each in results.questions)
    if is_ours and any(each.method.startswith("builtin") for each in results.conditions):
        return [
            "builtin's score on butfor's own generated wording is no evidence of general reading."
        ]
    return []


def records(results: Results) -> Iterator[Block]:
    reasons = Counter(
        (each.name, row["outcome"].replace("_", " "), str(row["reason"])[:_LONGEST_REASON])
        for each in results.conditions
        for row in each.rows
        if row.get("reason")
    )
    if reasons:
        rows: list[list[Cell]] = [
            [name, outcome, count, reason]
            for (name, outcome, reason), count in reasons.most_common(_MOST_REASONS)
        ]
        title = "Commonest reasons for no answer"
        yield Folded(title, [Table(title, ["Of", "Outcome", "Replies", "Reason"], rows, labels=2)])
    faults = list(dict.fromkeys(f for run in results.runs for f in run.settings.get("faults", ())))
    if faults:
        listed = Verbatim("\n".join(faults[:_MOST_FAULTS]))
        yield Folded(f"Faulty items in the data: {len(faults):,}", [listed])
    for run in results.runs:
        whose = f"{run.folder}: " if results.runs[1:] else ""
        yield from (Notice(whose + warning) for warning in run.settings.get("warnings") or ())
        yield Folded(f"Settings of {run.folder}", [Verbatim(_settings(run))])


def _settings(run: Run) -> str:
    shown = {name: value for name, value in run.settings.items() if name != "faults"}
    return json.dumps(shown, indent=2, ensure_ascii=False)
