"""Fit the reader's abstention: `python -m benchmarks.calibration [--write]`.

It answers stories that the reader was not trained on without abstaining, and regresses whether the
answer was wrong on the signs of a misreading. The limit is set from cross-validated scores.
"""

import argparse
import json
from collections import Counter
from random import Random
from zlib import crc32

import numpy as np
from rich.progress import track
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.story_sets import LAST_ROUND, SETS, generated
from butfor.files import write_file
from butfor.read.abstention import WEIGHTS, length, signs, vetoes
from butfor.read.story import Attempt, attempt

FREE_TEXT = ["scrambled", "stories", "development", *(f"round-{n}" for n in range(1, LAST_ROUND))]
NETWORKS = ["networks", "quite"]
TEMPLATED = {"cladder": 200, "counterbench": 60}
FOLDS, SHRINKAGE = 5, 0.5
ALLOWED = {"short": (("plain", "hard"), 0.02), "long": (("network",), 0.05)}
"""For each length: the parts that set its limit, weighing alike, and how much may be wrong."""


def tuned_on(name):
    return [story for story in SETS[name]() if not story.is_held_out]


def stories():
    """Each with its part, and with the group that cross-validation keeps together."""
    for name in FREE_TEXT:
        yield from ((e, "hard" if "hard" in e.part else "plain", e.id) for e in tuned_on(name))
    for name in NETWORKS:
        yield from ((each, "network", each.kind) for each in tuned_on(name))
    for name, count in TEMPLATED.items():
        yield from ((e, "templated", e.id) for e in Random(0).sample(tuned_on(name), count))
    yield from ((each, "templated", each.id) for each in generated(seed=0, each=20))


def observe(story, part, group):
    row = {"id": story.id, "part": part, "fold": crc32(group.encode()) % FOLDS, "length": None}
    tried = attempt(story.text)
    if isinstance(tried, Attempt) and not any(
        vetoes(tried.candidates[0], tried.best, tried.answer)
    ):
        found = signs(tried.candidates, tried.best, tried.answer)
        row["signs"] = {sign.name: float(sign.strength) for sign in found}
        row["wrong"] = story.outcome(tried.answer) == "wrong"
        row["length"] = length(tried.best)
    return row


def fit(strengths, wrong):
    """Logistic regression in which no sign may count in an answer's favour."""

    def loss(weights):
        risk = strengths @ weights[1:] + weights[0]
        return (np.logaddexp(0, risk) - wrong * risk).sum() + SHRINKAGE * weights[1:] @ weights[1:]

    bounds = [(None, None)] + [(0, None)] * strengths.shape[1]
    return minimize(loss, np.zeros(len(bounds)), bounds=bounds).x


def calibrate(rows, size):
    """The weights for stories of one length, with the highest limit that `ALLOWED` permits."""
    answered = [row for row in rows if row["length"] == size]
    names = sorted({name for row in rows for name in row.get("signs", ())})
    strengths = np.array([[row["signs"].get(name, 0) for name in names] for row in answered])
    wrong, folds, parts = (
        np.array([r[key] for r in answered]) for key in ("wrong", "fold", "part")
    )
    risks = np.zeros(len(answered))
    for fold in range(FOLDS):
        weights = fit(strengths[folds != fold], wrong[folds != fold])
        risks[folds == fold] = strengths[folds == fold] @ weights[1:] + weights[0]
    (counted, allowed), totals = ALLOWED[size], Counter(row["part"] for row in rows)
    print(f"{size} stories, by the highest risk that is answered")
    for most in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 1):
        shares = (
            f"{part} {name} {(each & given & (parts == part)).sum() / totals[part]:.1%}"
            for given in [expit(risks) <= most]
            for part in counted
            for name, each in (("right", ~wrong), ("wrong", wrong))
        )
        print(f"  {most:4.0%}  {', '.join(shares)}")
    costs = wrong * sum((parts == part) / totals[part] for part in counted) / len(counted)
    order = np.argsort(risks)
    limit = risks[order][np.cumsum(costs[order]) <= allowed][-1]
    intercept, *weights = fit(strengths, wrong)
    fitted = {"limit": limit - intercept, **dict(zip(names, weights, strict=True))}
    return {name: round(float(weight), 2) for name, weight in fitted.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    rows = [observe(*each) for each in track(list(stories()), "reading", transient=True)]
    text = json.dumps({size: calibrate(rows, size) for size in ALLOWED}, indent=2)
    print(text)
    if options.write:
        write_file(WEIGHTS, f"{text}\n")


if __name__ == "__main__":
    main()
