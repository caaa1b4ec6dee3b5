"""Fit the reader's abstention: `python -m benchmarks.calibration [--write]`.

It answers every story that has been tuned on without abstaining, and regresses whether the answer
was wrong on the signs of a misreading. The limit is set from cross-validated scores.
"""

import argparse
import json
from random import Random

import numpy as np
from rich.progress import track
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.story_sets import LAST_ROUND, SETS, generated
from butfor.files import write_file
from butfor.read.abstention import WEIGHTS, signs, vetoes
from butfor.read.story import Attempt, attempt

FREE_TEXT = ["scrambled", "stories", "development", *(f"round-{n}" for n in range(1, LAST_ROUND))]
TEMPLATED = {"cladder": 120, "counterbench": 40}
FOLDS, SHRINKAGE = 5, 0.3


def stories():
    """Each with whether it was freely written."""
    for name in FREE_TEXT:
        yield from ((story, True) for story in SETS[name]())
    for name, count in TEMPLATED.items():
        tuned_on = [story for story in SETS[name]() if not story.is_held_out]
        yield from ((story, False) for story in Random(0).sample(tuned_on, count))
    yield from ((story, False) for story in generated(seed=0, each=10))


def observe(story, is_free):
    row = {"id": story.id, "part": story.part, "free": is_free, "signs": None}
    tried = attempt(story.text)
    if isinstance(tried, Attempt) and not any(
        vetoes(tried.candidates[0], tried.best, tried.answer)
    ):
        found = signs(tried.candidates, tried.best, tried.answer)
        row["signs"] = {sign.name: float(sign.strength) for sign in found}
        row["wrong"] = story.outcome(tried.answer) == "wrong"
    return row


def fit(strengths, wrong):
    """Logistic regression in which no sign may count in an answer's favour."""

    def loss(weights):
        risk = strengths @ weights[1:] + weights[0]
        return (np.logaddexp(0, risk) - wrong * risk).sum() + SHRINKAGE * weights[1:] @ weights[1:]

    bounds = [(None, None)] + [(0, None)] * strengths.shape[1]
    return minimize(loss, np.zeros(len(bounds)), bounds=bounds).x


def calibrate(rows, allowed):
    """The weights, with the highest limit at which at most `allowed` of free text is wrong."""
    answered = [row for row in rows if row["signs"]]
    names = sorted({*json.loads(WEIGHTS.read_bytes())} - {"limit"})
    strengths = np.array([[row["signs"].get(name, 0) for name in names] for row in answered])
    wrong, free = (np.array([row[key] for row in answered]) for key in ("wrong", "free"))
    folds, risks = np.arange(len(answered)) % FOLDS, np.zeros(len(answered))
    for fold in range(FOLDS):
        weights = fit(strengths[folds != fold], wrong[folds != fold])
        risks[folds == fold] = strengths[folds == fold] @ weights[1:] + weights[0]
    total = sum(row["free"] for row in rows)
    print("| Highest risk answered | Right | Wrong |\n|---|---|---|")
    for most in (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 1):
        given = free & (expit(risks) <= most)
        right, mistaken = ((given & each).sum() / total for each in (~wrong, wrong))
        print(f"| {most:.0%} | {right:.1%} | {mistaken:.1%} |")
    limit = np.sort(risks[free & wrong])[int(allowed * total)]
    intercept, *weights = fit(strengths, wrong)
    fitted = {"limit": limit - intercept, **dict(zip(names, weights, strict=True))}
    return {name: round(float(weight), 2) for name, weight in fitted.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wrong", type=float, default=0.03, help="the share of free text allowed")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    rows = [observe(*each) for each in track(list(stories()), "reading", transient=True)]
    text = json.dumps(calibrate(rows, options.wrong), indent=2)
    print(text)
    if options.write:
        write_file(WEIGHTS, f"{text}\n")


if __name__ == "__main__":
    main()
