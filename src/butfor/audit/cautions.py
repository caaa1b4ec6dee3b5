"""Warnings about how the rows came to be in the table: selection, gaps and hidden dependence."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc  # type: ignore[import-untyped]

from butfor.audit.columns import Column, Mask, identifiers, names_in, truth
from butfor.audit.controls import lacking_an_arm
from butfor.audit.planning import Assumptions, Plan
from butfor.audit.preparation import FEWEST_CLUSTERS, Preparation
from butfor.audit.study import Study
from butfor.model.formats.table import fold

_ITEMS = ("item", "item_id", "question_id", "doc_id")
_COUNTS = ("count", "counts", "freq", "frequency")
_PARSED = ("parsed", "is_parsed", "parse_ok", "parseable", "parsable", "answered")
_AFTER_THE_REPLY = ("outcome", "answer", "tokens", "completion_tokens", "stop_reason", "failed")
TELLING_COLUMNS = (*_ITEMS, *_COUNTS, *_PARSED, "family", "outcome", "filter")
"""Read even when the claim does not name them."""

_FEW_CLUSTERS = 30
_COLLIDER = (
    "If that depends both on the treatment and on something that bears on the outcome, such as how "
    "hard an item is, this is selection on a collider, which can make or hide an effect."
)


def selected_variables(assumed: Assumptions, table: Preparation) -> list[str]:
    """The graph's variables that the rows were chosen by, here or before the table was written."""
    filtered = {table.results.find(names_in(condition)[1]) for condition in table.claim.where}
    return [
        node
        for node, name in assumed.columns.items()
        if node not in (assumed.treatment, assumed.outcome)
        and (name in filtered or len(table.column(name)[table.selected].levels) == 1)
    ]


def selection_in_graph(assumed: Assumptions, plan: Plan, selected: list[str]) -> Iterator[str]:
    controls = [assumed.node(name) for name in plan.confounders]
    for node in selected:
        fault = None if assumed.fault(controls) else assumed.fault(dict.fromkeys([*controls, node]))
        if fault or node in assumed.graph.descendants(assumed.outcome):
            yield (
                f"The rows are selected by {node}, which under {assumed.name} is selection on a "
                f"collider or on a consequence of the treatment, and biases the estimate."
                + (f" {fault}." if fault else "")
            )


def selection(table: Preparation, plan: Plan, study: Study) -> Iterator[str]:
    claim, everything = table.claim, table.weights > 0
    treatment = table.column(claim.treatment)
    for condition in table.filters:
        name = names_in(condition.name)[1]
        if table.results.find(name) == treatment.name or (condition.values == 1).all():
            continue
        rates = _uneven(table, treatment, condition.values == 1, everything)
        if rates or _follows_the_reply(table, name) or _breaks_pairs(table, treatment, condition):
            yield f"Only rows with {condition.name} are kept{rates}. {_COLLIDER}"
    complete = table.complete(table.used(plan))
    if rates := _uneven(table, treatment, complete, table.selected):
        yield f"Values go missing unevenly, and only complete rows are kept{rates}. {_COLLIDER}"
    for name in plan.confounders:
        if _follows_the_reply(table, name):
            yield f"{name} comes after the reply, so it is no confounder. {_COLLIDER}"
    for name in () if study.is_paired else _present(table, _PARSED):
        if len(seen := table.results.frame[name].unique()) == 1 and truth(str(seen[0])):
            yield f"Every row has {name}={seen[0]}. Were the other replies removed? {_COLLIDER}"


def _breaks_pairs(table: Preparation, treatment: Column, condition: Column) -> bool:
    """Whether every cluster held every arm, until this condition was applied."""
    if table.cluster is None or not treatment.is_discrete:
        return False
    known = ~np.isnan(table.cluster.values + treatment.values)
    before, after = (
        lacking_an_arm(table.cluster[rows].codes, treatment[rows].codes).any()
        for rows in (known, known & (condition.values == 1))
    )
    return bool(after and not before)


def _follows_the_reply(table: Preparation, name: str) -> bool:
    return fold(name) in _PARSED or (table.results.is_log and name in _AFTER_THE_REPLY)


def _present(table: Preparation, names: tuple[str, ...]) -> list[str]:
    return [column for name in names if (column := table.results.find(name))]


def _uneven(table: Preparation, treatment: Column, kept: Mask, among: Mask) -> str:
    """A clause with the shares kept, if they differ with the treatment beyond chance."""
    among = among & ~np.isnan(treatment.values) & ~np.isnan(table.weights)
    if kept[among].all() or not kept[among].any():
        return ""
    groups = treatment[among]
    if not groups.is_discrete:
        above = groups.values > np.median(groups.values)
        groups = Column(groups.name, above.astype(float), ("low", "high"))
    sizes = np.bincount(groups.codes, table.weights[among])
    shares = np.bincount(groups.codes, (table.weights * kept)[among]) / sizes
    overall = sizes @ shares / sizes.sum()
    statistic = sizes @ (shares - overall) ** 2 / (overall * (1 - overall))
    if len(sizes) == 1 or chdtrc(len(sizes) - 1, statistic) > 0.05:
        return ""
    ends = (
        f"{shares[code]:.0%} of {groups.name}={groups.label(groups.levels[code])}"
        for code in (shares.argmax(), shares.argmin())
    )
    return f": {' but '.join(ends)}"


def dependence(table: Preparation, study: Study) -> Iterator[str]:
    """Signs that the rows are more, or fewer, than the intervals take them to be."""
    results, clusters = table.results, study.rows.clusters
    if table.claim.weight is None:
        for name in _present(table, _COUNTS):
            if name not in (study.treatment.name, study.outcome.name, *table.claim.confounders):
                yield f"Each row counts once. If {name} holds counts, add --weight {name}."
    if table.cluster and clusters is not None and (count := clusters.max() + 1) < _FEW_CLUSTERS:
        yield f"With only {count} clusters, the intervals are wide and themselves uncertain."
    for name in _present(table, _ITEMS)[:1]:
        items = identifiers(results, name)
        known = table.complete([items, treatment := table.column(table.claim.treatment)])
        if (count := len(items[known].levels)) == known.sum():
            continue
        if table.cluster is None and clusters is None:
            yield (
                f"{count:,} values of {name} recur in {known.sum():,} rows, which the intervals "
                "treat as independent." + f" Add --cluster {name}." * (count >= FEWEST_CLUSTERS)
            )
        if study.has_arms and results.is_log:
            lone = lacking_an_arm(items[known].codes, treatment[known].codes)
            if 0 < lone.mean() < 1:
                yield (
                    f"{lone.mean():.0%} of the rows are of an item that some arm lacks. If replies "
                    f"were dropped, the arms are compared on different items."
                )
    if results.is_log:
        yield from _unscored(table)


def _unscored(table: Preparation) -> Iterator[str]:
    claim, columns = table.claim, table.results.frame[table.selected]
    if "outcome" in columns and (failed := int((columns["outcome"] == "failed").sum())):
        yield (
            f"{failed:,} calls failed, and count as not correct; finish the run, or add "
            "--where 'outcome!=failed'."
        )
    if "filter" in columns and claim.treatment != "filter" and columns["filter"].nunique() > 1:
        yield (
            "lm-eval logs each answer once for each filter, and these are pooled; choose one, as "
            f"in --where 'filter={columns['filter'].iloc[0]}'."
        )
