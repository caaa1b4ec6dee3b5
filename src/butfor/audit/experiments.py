"""The experiment that would tell apart two graphs that the data cannot."""

from __future__ import annotations

from collections.abc import Collection
from itertools import permutations

from butfor.audit.planning import Assumptions, without_effects
from butfor.engine.separation import open_path
from butfor.model.graph import Graph


def deciding_experiment(first: Assumptions, second: Assumptions) -> str:
    """The simplest that will do: set one variable; hold others too; or set it and compare."""
    views = [_by_column(assumed) for assumed in (first, second)]
    shared = [column for column in views[0] if column in views[1]]
    claim = (first.columns[first.treatment], first.columns[first.outcome])
    pairs = sorted(permutations(shared, 2), key=lambda pair: (pair != claim, pair[0] != claim[0]))
    rivals = list(zip((first, second), views, strict=True))

    def split(verdicts: list[bool]) -> tuple[str, str] | None:
        names = (first.name, second.name) if verdicts[0] else (second.name, first.name)
        return names if verdicts[0] != verdicts[1] else None

    for holding in (False, True):
        for cause, effect in pairs:
            held = _between(rivals, shared, cause, effect) if holding else []
            verdicts = [
                view[effect]
                in _setting(each.graph, [view[h] for h in held]).descendants(view[cause])
                for each, view in rivals
            ]
            if names := split(verdicts):
                fixed = f" while holding {', '.join(held)} fixed" if held else ""
                return (
                    f"Set {cause} at random{fixed} and watch {effect}: it can move under "
                    f"{names[0]}, and cannot under {names[1]}."
                )
    for cause, effect in pairs:
        held = [c for c in shared if views[0][c] in first.graph.ancestors(views[0][effect])]
        held = [column for column in held if column not in (cause, effect)]
        verdicts = [
            bool(
                open_path(
                    without_effects(a.graph, v[cause]), v[cause], v[effect], [v[h] for h in held]
                )
            )
            for a, v in rivals
        ]
        if views[0][cause] not in first.graph.descendants(views[0][effect]) and (
            names := split(verdicts)
        ):
            given = f" given {', '.join(held)}" if held else ""
            return (
                f"Set {cause} at random, and compare its effect on {effect} with their association "
                f"here{given}: the two agree under {names[1]}, and need not under {names[0]}."
            )
    return (
        f"No simple experiment on these columns tells {first.name} from {second.name}; measure "
        "the variables in which they differ."
    )


def _by_column(assumed: Assumptions) -> dict[str, str]:
    return {column: node for node, column in assumed.columns.items()}


def _between(
    rivals: list[tuple[Assumptions, dict[str, str]]], shared: list[str], cause: str, effect: str
) -> list[str]:
    """The columns that either graph puts on a causal path from the cause to the effect."""
    return [
        column
        for column in shared
        if column not in (cause, effect)
        and any(
            view[column] in each.graph.descendants(view[cause]) & each.graph.ancestors(view[effect])
            for each, view in rivals
        )
    ]


def _setting(graph: Graph, nodes: Collection[str]) -> Graph:
    return Graph(graph.nodes, tuple(edge for edge in graph.edges if edge[1] not in nodes))
