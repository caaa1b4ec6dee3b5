"""An audit for a terminal, as a page, and as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from textwrap import wrap
from typing import Any

from markupsafe import Markup

from butfor.audit.findings import Audit, Finding, Route
from butfor.audit.intervals import Estimate
from butfor.audit.wording import digits, strength_to_explain
from butfor.model.drawing import write_svg
from butfor.report.page import Block, Heading, Notice, Verbatim, page, terminal_text
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.tables import Cell, Figure, Style, Table, figure, p_value
from butfor.report.terminal import graph_lines
from butfor.report.text import one_line

FORMAT = 1

_ORDER = ("naive", "adjusted", "effect", "standardised", "on_treated", "direct", "indirect")
_FOREST_WIDTH = 25
_LIST_WIDTH = 78
_MOST_TESTS_SHOWN = 10


def as_json(audit: Audit) -> str:
    def finding(found: Finding, assumptions: tuple[str, ...] = audit.assumptions) -> dict[str, Any]:
        fields = asdict(replace(found, assumptions=found.assumptions or assumptions))
        return {name: value for name, value in fields.items() if name != "label"}

    descriptive = ("naive", "adjusted")
    fields: dict[str, Any] = {
        "format": FORMAT,
        "summary": audit.summary,
        "treatment": audit.treatment,
        "outcome": audit.outcome,
        "baseline": audit.arms[0].value if audit.arms else None,
        "treated": audit.arms[-1].value if audit.arms else None,
        "route": audit.route,
        "identified": audit.route is not Route.NONE,
        "adjusted_for": audit.adjusted_for,
        **{
            key: finding(found, audit.assumptions[-1:]) if key in descriptive else finding(found)
            for key, found in audit.estimates.items()
        },
        "assumptions": audit.assumptions,
        "warnings": audit.warnings,
        "notes": audit.notes,
        "observations": audit.observations,
        "clusters": audit.clusters,
        "graph": str(audit.model),
    }
    # What does not apply is left out, so that a field's presence can be relied on.
    optional = {
        "missing": {name: round(count) for name, count in audit.missing.items()},
        "controlled": {value: finding(found) for value, found in audit.controlled.items()},
        "contrasts": {value: finding(found) for value, found in audit.contrasts.items()},
        "arms": [asdict(arm) for arm in audit.arms],
        "strata": [asdict(stratum) for stratum in audit.strata],
        "simpson_reversal": audit.reversal,
        "overlap": audit.overlap and asdict(audit.overlap),
        "sensitivity": audit.sensitivity and asdict(audit.sensitivity),
        "instrument": audit.strength and asdict(audit.strength),
        "weak_instrument": audit.strength and audit.strength.weak,
        "graphs": [
            {
                "name": rival.name,
                "rejected": rival.rejected,
                "tests": [asdict(test) for test in rival.tests],
                "effect": rival.effect and finding(rival.effect, ()),
                "problem": rival.problem,
            }
            for rival in audit.rivals
        ],
        "experiments": audit.experiments,
    }
    if audit.interaction is not None:
        fields["interaction"] = audit.interaction
    fields |= {name: value for name, value in optional.items() if value}
    return json.dumps(fields, indent=2, allow_nan=False)


def as_text(audit: Audit) -> str:
    return terminal_text(_Blocks(audit, drawn=False).all())


def as_page(audit: Audit) -> str:
    blocks = _Blocks(audit, drawn=True)
    return page(f"Does {audit.treatment} affect {audit.outcome}?", blocks.all(), blocks.size())


class _Blocks:
    def __init__(self, audit: Audit, drawn: bool) -> None:
        self._audit, self._drawn = audit, drawn
        self._style: Style = "points" if audit.binary else "number"
        self._unit = "percentage points of " * audit.binary + audit.outcome

    def all(self) -> Iterator[Block]:
        audit = self._audit
        yield audit.summary
        yield from map(Notice, audit.warnings)
        yield from self._effects()
        if sentence := strength_to_explain(audit):
            yield sentence
        yield from self._descriptions()
        yield Heading("Assumptions")
        if self._drawn:
            yield Markup(f'<div style="overflow-x: auto">{write_svg(audit.model)}</div>')
            yield Markup("<ul>{}</ul>").format(
                Markup().join(map(Markup("<li>{}</li>").format, audit.assumptions))
            )
        else:
            yield Verbatim("\n".join(f"  {line}" for line in graph_lines(audit.model)))
            items = (wrap(one_line(text), _LIST_WIDTH) for text in audit.assumptions)
            yield Verbatim("\n".join("- " + "\n  ".join(lines) for lines in items))
        yield from self._graphs()

    def size(self) -> str:
        audit = self._audit
        clusters = f" in {audit.clusters:,} clusters" if audit.clusters else ""
        return f"{audit.observations:,} observations{clusters}"

    def _findings(self) -> list[Finding]:
        """Those worth a line: a figure that only repeats another is left to the JSON."""
        audit, estimates = self._audit, self._audit.estimates
        repeats = {"standardised": "effect"}
        if audit.route is Route.UNADJUSTED and (audit.sensitivity or audit.contrasts):
            repeats["effect"] = "naive"
        shown = [
            estimates[key]
            for key in (*_ORDER, "pure_indirect")
            if key in estimates
            and estimates[key].estimate is not None
            and not (key in repeats and self._same(estimates[key], estimates[repeats[key]]))
        ]
        shown += [*audit.controlled.values(), *audit.contrasts.values()]
        bounds = estimates.get("bounds")
        if bounds and bounds.low is not None and audit.route in (Route.UNADJUSTED, Route.NONE):
            shown.append(replace(bounds, label="bounds, whatever the common causes"))
        return shown

    def _same(self, left: Finding, right: Finding) -> bool:
        return (left.estimate, left.low) == (right.estimate, right.low)

    def _effects(self) -> Iterator[Block]:
        findings = self._findings()
        title = f"Differences in {self._unit}, with 95% intervals"
        rows: list[list[Cell]] = [[found.label, self._cell(found)] for found in findings]
        notes = [f"From {self.size()}.", *self._audit.notes]
        if self._drawn:
            marks = [Mark(found.label, _estimate(found)) for found in findings]
            yield IntervalPlot("Forest plot", marks, self._unit, self._style, reference=0)
            yield Table(title, ["figure", "estimate"], rows, notes)
        else:
            head, *lines = _forest(findings)
            rows = [[*row, line] for row, line in zip(rows, lines, strict=True)]
            yield Table(title, ["figure", "estimate", head], rows, notes)

    def _cell(self, found: Finding | None) -> Cell:
        if found is None or found.low is None:
            return None
        return figure(_estimate(found), self._style, digits(self._audit))

    def _level(self, mean: float | None) -> Figure | None:
        style: Style = "percent" if self._audit.binary else "number"
        return None if mean is None else figure(mean, style, digits(self._audit))

    def _descriptions(self) -> Iterator[Block]:
        audit = self._audit
        mean = f"{audit.outcome}, %" if audit.binary else f"mean {audit.outcome}"
        if audit.arms:
            columns = [audit.treatment, "observations", mean, "adjusted"]
            columns = columns if audit.arms[0].adjusted_mean is not None else columns[:-1]
            rows = [
                [
                    arm.value,
                    round(arm.observations),
                    *map(self._level, (arm.mean, arm.adjusted_mean)),
                ]
                for arm in audit.arms
            ]
            yield Table("Arms", columns, [row[: len(columns)] for row in rows])
        if audit.strata:
            yield Table(
                f"Strata: {mean}",
                [
                    "stratum",
                    "observations",
                    *(f"{audit.treatment}={audit.arms[at].value}" for at in (0, -1)),
                ],
                [
                    [
                        s.values,
                        round(s.observations),
                        *map(self._level, (s.baseline_mean, s.treated_mean)),
                    ]
                    for s in audit.strata
                ],
            )
        if overlap := audit.overlap:
            yield (
                f"Overlap: given the confounders, the chance of {audit.treatment}="
                f"{audit.arms[-1].value} runs from {overlap.lowest_chance:.1%} to "
                f"{overlap.highest_chance:.1%}. Once weighted, that arm is worth "
                f"{overlap.effective_treated:,.0f} observations, and the baseline "
                f"{overlap.effective_baseline:,.0f}."
            )
        if (strength := audit.strength) and strength.first_stage_f is not None:
            sentence = f"The instrument's first stage has F = {strength.first_stage_f:,.1f}."
            if strength.robust_low is not None:
                robust = Finding("", None, strength.robust_low, strength.robust_high)
                ends = figure(_estimate(robust), self._style, digits(audit)).ends
                sentence += f" The Anderson-Rubin interval, which needs no strength, is {ends}."
            yield sentence

    def _graphs(self) -> Iterator[Block]:
        audit = self._audit
        if not audit.rivals:
            return
        yield Heading(
            "The graphs against the data" if audit.rivals[1:] else "The graph against the data"
        )
        if audit.rivals[1:]:
            yield Table(
                "Rivals",
                ["graph", "verdict", "effect"],
                [[r.name, _verdict(r.rejected), self._cell(r.effect)] for r in audit.rivals],
                [f"{rival.name}: {rival.problem}." for rival in audit.rivals if rival.problem],
            )
        for rival in audit.rivals:
            if not rival.tests:
                yield f"{rival.name} implies no independence, so these data cannot test it."
                continue
            tests = sorted(rival.tests, key=lambda test: test.p_value)
            if len(tests) > _MOST_TESTS_SHOWN and not self._drawn:
                tests = tests[:_MOST_TESTS_SHOWN]
            yield Table(
                f"What {rival.name} implies",
                ["independence", "p", "verdict"],
                [[t.independence, p_value(t.p_value), _verdict(t.rejected)] for t in tests],
                [f"Each p has Holm's correction for {len(rival.tests)} tests."] * (len(tests) > 1),
            )
        if audit.experiments:
            yield Heading("What would tell the rest apart")
            yield from audit.experiments


def _verdict(rejected: bool) -> str:
    return "rejected" if rejected else "not rejected"


def _estimate(found: Finding) -> Estimate:
    nan = float("nan")
    return Estimate(*(nan if v is None else v for v in (found.estimate, found.low, found.high)))


def _forest(findings: list[Finding]) -> list[str]:
    """A head that marks zero, and each interval as a line of text on the same scale."""
    ends = [0.0, *(end or 0 for found in findings for end in (found.low, found.high))]
    least, span = min(ends), max(ends) - min(ends) or 1

    def at(value: float | None) -> int:
        return round(((value or 0) - least) / span * (_FOREST_WIDTH - 1))

    lines = ["0".rjust(at(0) + 1, "\N{MIDDLE DOT}").ljust(_FOREST_WIDTH, "\N{MIDDLE DOT}")]
    for found in findings:
        line = ["\N{MIDDLE DOT}"] * _FOREST_WIDTH
        line[at(found.low) : at(found.high) + 1] = "─" * (at(found.high) + 1 - at(found.low))
        line[at(0)] = "┼" if line[at(0)] == "─" else "│"
        if found.estimate is not None:
            line[at(found.estimate)] = "●"
        lines.append("".join(line))
    return lines
