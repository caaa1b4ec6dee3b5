"""How often the audit's 95% intervals, or its bounds, hold a planted effect."""

import argparse
from collections import Counter

from benchmarks.audit_worlds import WORLDS, audit_frame


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--clusters", type=int, default=50)
    options = parser.parse_args()
    print("| Tables | Figure | Covered | Mean error |\n|---|---|---:|---:|")
    for name, world in WORLDS.items():
        covered, errors = Counter(), Counter()
        for seed in range(options.tables):
            found = audit_frame(world.table(seed, options.clusters), world.claim).estimates
            for figure, truth in world.truth.items():
                covered[figure] += found[figure].low <= truth <= found[figure].high
                if found[figure].estimate is not None:
                    errors[figure] += (found[figure].estimate - truth) / options.tables
        for figure in world.truth:
            error = f"{errors[figure]:+.4f}" if figure in errors else "bounds only"
            print(f"| {name} | {figure} | {covered[figure] / options.tables:.1%} | {error} |")


if __name__ == "__main__":
    main()
