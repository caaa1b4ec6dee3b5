"""An audit from end to end: read, plan, estimate, and test the graphs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from butfor.audit import cautions
from butfor.audit.columns import names_in
from butfor.audit.estimation import Estimation
from butfor.audit.experiments import deciding_experiment
from butfor.audit.findings import Audit, Claim, Rival
from butfor.audit.implications import check_implications
from butfor.audit.planning import Assumptions, Plan, plan_from_roles
from butfor.audit.preparation import Preparation
from butfor.audit.sources import Results, read_results
from butfor.audit.wording import Wording
from butfor.errors import InputError


def audit_files(paths: Sequence[Path], claim: Claim) -> Audit:
    named = [*_roles(claim), *claim.where, *filter(None, (claim.weight, claim.cluster))]
    named += [variable for model in claim.graphs.values() for variable in model.variables]
    wanted = {column for name in named for column in names_in(name)}
    return audit_results(read_results(paths, {*wanted, *cautions.TELLING_COLUMNS}), claim)


def audit_results(results: Results, claim: Claim) -> Audit:
    table = Preparation(results, _spelled_as_in(results, claim))
    audit = _by_graphs(table) if claim.graphs else _follow(table, plan_from_roles(table.claim))
    audit.notes = list(dict.fromkeys([*table.notes, *audit.notes]))
    audit.warnings = list(dict.fromkeys([*audit.warnings, *table.warnings]))
    return audit


def _roles(claim: Claim) -> list[str]:
    names = (claim.treatment, claim.outcome, *claim.confounders, claim.mediator, claim.instrument)
    return [name for name in names if name is not None]


def _spelled_as_in(results: Results, claim: Claim) -> Claim:
    def column(name: str) -> str:
        return results.find(name) or (name if "=" in name else results.require(name))

    confounders = [
        column(part.strip())
        for name in claim.confounders
        for part in ([name] if results.find(name) else name.split(","))
    ]
    claim = replace(
        claim,
        treatment=column(claim.treatment),
        outcome=column(claim.outcome),
        confounders=tuple(dict.fromkeys(confounders)),
        mediator=claim.mediator and column(claim.mediator),
        instrument=claim.instrument and column(claim.instrument),
        weight=claim.weight and column(claim.weight),
    )
    roles = [*_roles(claim), *filter(None, [claim.weight])]
    if twice := [name for name in roles if roles.count(name) > 1]:
        raise InputError(f"{twice[0]} is given two roles; a column can have only one")
    if claim.mediator and claim.instrument:
        raise InputError("give --mediator or --instrument, not both")
    return claim


def _follow(table: Preparation, plan: Plan, biases: Iterable[str] = ()) -> Audit:
    """`biases` are what a graph has to say against the selection of the rows."""
    study = table.study(plan)
    clusters = study.rows.clusters if table.cluster or table.has_counts else None
    audit = Audit(
        study.treatment.name,
        study.outcome.name,
        plan.route,
        plan.model,
        study.is_binary,
        round(study.rows.total),
        None if clusters is None else int(clusters.max()) + 1,
        plan.confounders,
        table.missing(plan),
        notes=list(plan.notes),
        warnings=list(plan.warnings),
    )
    if audit.missing:
        gaps = ", ".join(f"{name} in {count:,.0f}" for name, count in audit.missing.items())
        audit.warnings.append(
            f"Observations with missing values are left out ({gaps}); "
            f"{audit.observations:,} remain."
        )
    for column in study.confounders:
        if column not in study.controls.columns:
            audit.notes.append(f"{column.name} is constant, so adjusting for it changes nothing.")
    Estimation(study, table.claim, audit).run()
    selection = [*biases, *cautions.selection(table, plan, study)]
    audit.warnings += [*selection, *cautions.dependence(table, study)]
    wording = Wording(audit, study, plan)
    audit.finding, audit.assumptions = wording.summary(), tuple(wording.assumptions())
    if selection:
        audit.doubts.append("The way the rows were selected may bias this.")
    return audit


def _by_graphs(table: Preparation) -> Audit:
    """The audit under the first graph that the data do not reject, with the verdict on each."""
    claim = table.claim
    graphs = [
        Assumptions(name, model, claim, table.results) for name, model in claim.graphs.items()
    ]
    audits: dict[str, Audit] = {}
    rivals: list[Rival] = []
    for assumed in graphs:
        selected = cautions.selected_variables(assumed, table)
        rival = Rival(assumed.name, check_implications(assumed, table, selected))
        try:
            plan = assumed.plan()
            biases = cautions.selection_in_graph(assumed, plan, selected)
            audit = audits[assumed.name] = _follow(table, plan, biases)
        except InputError as error:
            if len(graphs) == 1:
                raise
            rivals.append(replace(rival, problem=str(error)))
            continue
        rivals.append(replace(rival, effect=audit.estimates["effect"]))
    if not audits:
        raise InputError(f"no graph gives an estimate; for the first, {rivals[0].problem}")
    chosen = min((r for r in rivals if r.name in audits), key=lambda rival: rival.rejected)
    audit = audits[chosen.name]
    audit.rivals = tuple(rivals)
    audit.assumptions = (f"{chosen.name} lacks no arrow and no common cause.", *audit.assumptions)
    standing = [each for each, rival in zip(graphs, rivals, strict=True) if not rival.rejected]
    audit.experiments = tuple(deciding_experiment(*pair) for pair in combinations(standing, 2))
    if len(graphs) > 1:
        audit.finding = f"Under {chosen.name}: {audit.finding}"
    if chosen.rejected:
        worst = min(chosen.tests, key=lambda test: test.p_value)
        audit.doubts.append("The data reject the graph that this rests on.")
        audit.warnings.insert(
            0,
            f"The data reject {chosen.name}: it implies {worst.independence}, which does not hold. "
            "Mend the graph before trusting the estimate.",
        )
    elif len(standing) > 1:
        audit.warnings.append(
            f"The data do not tell {' from '.join(each.name for each in standing)}; the figures "
            f"are those under {chosen.name}."
        )
    return audit
