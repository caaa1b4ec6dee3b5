"""The gold of generated items against a brute force that shares only the notation's parser.

Run with `python -m benchmarks.generator_gold` after `pip install -e ".[bench]"`.
"""

import sys
from collections import Counter
from itertools import chain

import butfor
from tests.generator.brute_force import TooLarge, disagreement


def main():
    items = chain(
        butfor.generate(4000, seed=101, noise="all", groundings="all", severity=0.7),
        butfor.generate(800, seed=102, noise_count=3),
        butfor.generate(250, seed=103, preset="hard", nodes="10-12"),
    )
    outcomes, statuses = Counter(), Counter()
    for item in items:
        try:
            fault = disagreement(item)
        except TooLarge:
            outcomes["too large to list"] += 1
            continue
        outcomes["differ" if fault else "agree"] += 1
        statuses[str(item.answer.status)] += 1
        if fault:
            print(f"{item.id}: gold {item.answer}, brute force {fault}")
    print(dict(outcomes), dict(statuses))
    sys.exit(bool(outcomes["differ"]))


if __name__ == "__main__":
    main()
