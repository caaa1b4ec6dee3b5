"""Whether a generated set can be answered without causal reasoning.

Run with `python -m benchmarks.generator_shortcuts ITEMS.jsonl` after `pip install -e ".[bench]"`.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import re
import sys
from collections import Counter, defaultdict

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import butfor
from butfor.model.item import read_items


def balance(items):
    groups = defaultdict(list)
    for item in items:
        cells = [("task", item.task), ("domain", item.domain)]
        cells += [("noise", noise.type) for noise in item.noise] or [("noise", "none")]
        for cell in cells:
            groups[cell].append(item.answer.verdict == "yes")
    for (facet, name), answers in sorted(groups.items()):
        print(f"  {facet} {name}: {sum(answers) / len(answers):.1%} yes of {len(answers)}")


def classifier(items, part, longest):
    """Five-fold accuracy. A family, and the one that balances it, stay within a fold."""
    words = CountVectorizer(ngram_range=(1, longest), token_pattern=r"[\w.%]*[\w%]", binary=True)
    return cross_val_score(
        make_pipeline(words, LogisticRegression(solver="liblinear")),
        [part(item.text) for item in items],
        [item.answer.verdict for item in items],
        groups=[int(item.family.split("-")[-2]) // 2 for item in items],
        cv=GroupKFold(5),
    ).mean()


def seeing_differs(item):
    """Whether reading `do` as a condition moves the answer by 0.05, or a mean by 1."""
    seeing = butfor.solve(item.model, re.sub(r"do\((.*?)\)", r"\1", item.query))
    gap = max(abs(seeing.low - item.answer.low), abs(seeing.high - item.answer.high))
    return gap >= (1 if item.query.startswith("E") else 0.05)


def main(path):
    items = list(read_items(path))
    decided = [item for item in items if item.answer.verdict]
    print(f"{len(items):,} items, {len(decided):,} of them yes or no")
    balance(decided)
    for title, part in (("text", str), ("question", lambda text: text.split("\n\n")[1])):
        for longest, grams in ((1, "words"), (2, "words and pairs")):
            print(f"{grams} of the {title}: {classifier(decided, part, longest):.1%} right")
    choices = [item for item in items if item.answer.choice]
    places = Counter((len(i.options), i.options.index(i.answer.choice)) for i in choices)
    print("right option, by (options, place):", dict(sorted(places.items())))
    doing = [item for item in items if item.task == "interventional"]
    differ = [item for item in doing if item.answer.low is not None and seeing_differs(item)]
    print(f"conditioning clearly differs: {len(differ) / len(doing):.1%} of {len(doing):,}")


if __name__ == "__main__":
    main(sys.argv[1])
