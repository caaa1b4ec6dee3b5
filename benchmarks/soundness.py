"""Whether the truth lies within the engine's bounds, on random hidden worlds solved by brute force.

Run with `python -m benchmarks.soundness [WORLDS]`. It fails if there is any violation.
"""

import statistics
import sys
import time
from collections import Counter

import butfor
from butfor.engine.terms import terms_of
from butfor.model.notation import parse_model, parse_query
from tests.engine.hidden_world import draw_case

SLIP = 1e-8
"""Stated numbers have 12 digits, and a conditional magnifies their error."""


def main(worlds: int) -> int:
    counts, seconds, worst = Counter(), [], 0.0
    for seed in range(worlds):
        case = draw_case(seed)
        model = parse_model(case.model)
        query = parse_query(case.query, model)
        before = time.process_time()
        answer = butfor.solve(model, query)
        seconds.append(time.process_time() - before)
        counts[answer.status] += 1
        miss = 1.0 if answer.low is None else max(answer.low - case.truth, case.truth - answer.high)
        worst = max(worst, miss)
        if miss > SLIP:
            counts["violations"] += 1
            print(f"world {seed}: {case.query} is {case.truth}, but got {answer}", flush=True)
        if answer.status == "bounded":
            # Each probability in the query could be anything from 0 to 1.
            is_vacuous = answer.high - answer.low >= len(terms_of(query)) - 1e-9
            counts["sharp"] += answer.sharp
            counts["vacuous"] += is_vacuous
            counts["vacuous and sharp"] += is_vacuous and answer.sharp
        counts["limited"] += any("work limit" in warning for warning in answer.warnings)

    bounded, seconds = counts["bounded"], sorted(seconds)
    print(f"worlds: {worlds}; violations: {counts['violations']}; largest miss: {worst:.1e}")
    print(f"exact: {counts['exact']}; bounded: {bounded}")
    for kind in ("sharp", "vacuous", "vacuous and sharp"):
        print(f"bounded and {kind}: {counts[kind]} ({counts[kind] / max(bounded, 1):.1%})")
    print(f"consistency left open by the work limit: {counts['limited']}")
    print(
        f"CPU ms: median {1000 * statistics.median(seconds):.1f}, "
        f"99th percentile {1000 * seconds[worlds * 99 // 100]:.0f}, most {1000 * seconds[-1]:.0f}"
    )
    return 1 if counts["violations"] else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000))
