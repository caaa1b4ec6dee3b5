"""How often a report's 95% intervals hold the truth: `python -m benchmarks.family_intervals`.

Families have 1 to 30 items, and each its own accuracy, so that items in one correlate at 0.25.
"""

from itertools import product

import numpy as np

from butfor.audit.intervals import proportion_interval
from butfor.audit.paired import compare

DRAWS = 2000
GAP = 0.1


def simulate(families: int, truth: float) -> np.ndarray:
    rng, counts = np.random.default_rng(0), np.zeros(4)
    for _ in range(DRAWS):
        family = np.repeat(np.arange(families), rng.integers(1, 31, families))
        scores, equal, worse = (
            rng.random(family.size) < rng.beta(3 * mean, 3 * (1 - mean), families)[family]
            for mean in (truth, truth, truth - GAP)
        )
        ours, plain = proportion_interval(scores, family), proportion_interval(scores)
        gap = compare(worse, scores, family).difference
        counts += (
            ours.low <= truth <= ours.high,
            plain.low <= truth <= plain.high,
            gap.low <= GAP <= gap.high,
            compare(scores, equal, family).p < 0.05,
        )
    return counts / DRAWS


def main() -> None:
    print("| Families | Accuracy | Covered | Ignoring families | Gap covered | False findings |")
    print("|---" * 6 + "|")
    for families, truth in product((3, 10, 30, 200), (0.5, 0.9, 0.99)):
        shares = " | ".join(f"{share:.1%}" for share in simulate(families, truth))
        print(f"| {families} | {truth:.0%} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
