"""DoWhy's side of `audit_dowhy`, run by a Python that has it. It prints estimates as JSON."""

import json
import sys
import warnings

import networkx
import pandas as pd
from dowhy import CausalModel


def model_of(table: pd.DataFrame, edges: list[list[str]]) -> CausalModel:
    return CausalModel(table, "t", "y", graph=networkx.DiGraph(edges))


def estimate(path: str, edges: list, method: str, kind: str, intervals: bool) -> float:
    model = model_of(pd.read_csv(path), edges)
    estimand = model.identify_effect(kind, proceed_when_unidentifiable=True)
    found = model.estimate_effect(
        estimand, method_name=method, confidence_intervals=intervals, effect_modifiers=[]
    )
    if intervals:
        found.get_confidence_intervals()
    return float(found.value)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps([estimate(**job) for job in json.load(sys.stdin)]))
