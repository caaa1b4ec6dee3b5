"""How often `study errors` explains a wrong number that has no explanation.

Each item is given wrong answers drawn at random, with no working and no graph.
"""

import sys
from random import Random

import butfor
from butfor.evaluate.question import Question
from butfor.workflows.studies.diagnosis.causes import Diagnosis
from butfor.workflows.studies.diagnosis.mistakes import Cause
from butfor.workflows.studies.kit.lab import Attempt

TIMES = 3
DRAWS = {
    "anywhere from 0 to 1, three decimals": lambda random, gold: round(random.random(), 3),
    "within 0.1 of the gold, three decimals": lambda random, gold: round(
        gold + random.uniform(-0.1, 0.1), 3
    ),
    "anywhere from 0 to 1, two decimals": lambda random, gold: round(random.random(), 2),
}


def main(count=160):
    items = butfor.generate(8 * count, seed=1, forms="number", noise="all")
    # Every ninth row is of another story and another kind of noise.
    items = [each for each in items if each.index % 9 == 0 and 0 < (each.answer.value or 0) < 1]
    random = Random(0)
    print(f"{len(items)} items\n\n| Wrong answer | Drawn | Given a cause |\n|---|---|---|")
    for name, draw in DRAWS.items():
        causes = [cause(item, draw, random) for item in items for _ in range(TIMES)]
        explained = sum(each is not Cause.UNEXPLAINED for each in causes)
        print(f"| {name} | {len(causes)} | {explained / len(causes):.1%} |", flush=True)


def cause(item, draw, random):
    said = gold = item.answer.value
    while abs(said - gold) <= 0.005 or not 0 <= said <= 1:
        said = draw(random, gold)
    row = {"answer": str(said), "answer_kind": "number", "gold_kind": "number"}
    return Diagnosis(Attempt(Question.from_item(item), row, {}, "")).cause().cause


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
