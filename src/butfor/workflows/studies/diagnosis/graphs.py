"""An extracted graph beside the true one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from butfor.methods.graphing.sketch import Link, Sketch
from butfor.methods.graphing.sketch import Variable as Listed
from butfor.model.notation import parse_model
from butfor.workflows.studies.diagnosis.names import Naming, match_names
from butfor.workflows.studies.diagnosis.truth import Truth


@dataclass(frozen=True)
class Extracted:
    """Its edges are in the true names. A name with no match is kept, behind a question mark."""

    sketch: Sketch
    truth: Truth

    @classmethod
    def from_steps(cls, steps: Mapping[str, Any], truth: Truth) -> Extracted | None:
        """From a method that draws a graph, or one that writes a whole model."""
        if "graph" in steps and "variables" in steps:
            return cls(Sketch.from_steps(steps), truth)
        if "model" in steps:
            return cls(Sketch.of_model(parse_model(steps["model"])), truth)
        return None

    @classmethod
    def nothing(cls, steps: Mapping[str, Any], truth: Truth) -> Extracted:
        """For an extraction that failed, perhaps after it had listed the variables."""
        return cls(Sketch(tuple(Listed(**each) for each in steps.get("variables", ()))), truth)

    @cached_property
    def naming(self) -> Naming:
        return match_names(self.sketch, self.truth)

    @cached_property
    def edges(self) -> tuple[Link, ...]:
        renamed = ((self._node(cause), self._node(effect)) for cause, effect in self.sketch.edges)
        return tuple(dict.fromkeys(edge for edge in renamed if edge[0] != edge[1]))

    @property
    def missed(self) -> list[str]:
        """True variables that it lacks."""
        found = set(map(self._node, self.sketch.names))
        return [node for node in dict.fromkeys(self.truth.nodes.values()) if node not in found]

    @property
    def reversed(self) -> list[Link]:
        """As they truly run."""
        return [(a, b) for a, b in self.truth.edges if (b, a) in self.edges]

    @property
    def deleted(self) -> list[Link]:
        return [(a, b) for a, b in self.truth.edges if not {(a, b), (b, a)} & set(self.edges)]

    @property
    def added(self) -> list[Link]:
        return [(a, b) for a, b in self.edges if not {(a, b), (b, a)} & set(self.truth.edges)]

    def scores(self) -> dict[str, float | None]:
        """A reversed edge counts as one false edge and one missed. No edges have no precision."""
        found, true = set(self.edges), set(self.truth.edges)
        right = len(found & true)
        return {
            "edge_precision": right / len(found) if found else None,
            "edge_recall": right / len(true) if true else None,
            "edge_f1": 2 * right / (len(found) + len(true)) if found or true else 1.0,
            "exact_graph": int(found == true),
            "variable_recall": 1 - len(self.missed) / len(set(self.truth.nodes.values())),
        }

    def to_steps(self) -> dict[str, Any]:
        true = self.naming.true
        faults = [f"missed: {name}" for name in self.missed]
        for kind in ("reversed", "deleted", "added"):
            faults += [f"{kind}: {cause} -> {effect}" for cause, effect in getattr(self, kind)]
        names = [f"{name} = {true.get(name, '(no match)')}" for name in self.sketch.names]
        return {"names matched": names, "faults of the graph": faults or ["none"]}

    def _node(self, name: str) -> str:
        true = self.naming.true.get(name, f"?{name}")
        return self.truth.nodes.get(true, true)
