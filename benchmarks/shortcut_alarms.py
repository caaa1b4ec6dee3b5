"""How often a shortcut is found in a set with none: `python -m benchmarks.shortcut_alarms [SEEDS]`.

A family shares its story's words and leans to one answer, which is what fools a test that takes
questions for independent. The last column is that mistake: the same sets, with families unnamed.
"""

import sys
from dataclasses import replace

from butfor.audit.shortcuts import find_shortcuts
from butfor.evaluate.question import Question
from butfor.generator.chance import stream
from butfor.llm.stated import Form, StatedAnswer

WORDS = [a + b + c for a in "bdfgklmnps" for b in "aeiou" for c in "kmrtxz"]
WEIGHTS = [1 / rank for rank in range(1, len(WORDS) + 1)]
SETS = {
    "yes or no, independent": {"families": 300, "largest": 1},
    "yes or no, 60 families": {"families": 60, "largest": 10},
    "15% yes, 40 families": {"families": 40, "largest": 16, "share": 0.15},
    "4 options, independent": {"families": 200, "largest": 1, "options": 4},
    "4 options, 40 families": {"families": 40, "largest": 8, "options": 4},
}


def null_set(seed, families, largest, share=0.5, options=0):
    rng, questions = stream(seed, "null"), []

    def text(length):
        return " ".join(rng.choices(WORDS, WEIGHTS, k=length))

    def gold():
        if options:
            return StatedAnswer.option(rng.randrange(options))
        return StatedAnswer.verdict(rng.random() < share)

    form = Form.CHOICE if options else Form.YES_NO
    for family in range(families):
        story, usual = text(20), gold()
        listed = tuple(f"{text(rng.randint(2, 6))} {place}" for place in range(options))
        listed = tuple(rng.sample(listed, options))
        for row in range(rng.randint(1, largest)):
            answer = usual if rng.random() < 0.8 else gold()
            name = f"{family}-{row}"
            questions.append(Question(name, text(6), form, answer, story, str(family), listed))
    return questions


def alarms(questions, share=0.5):
    return set(find_shortcuts(questions).kinds) - {"duplicates", "balance" * (share != 0.5)}


def main(seeds=25):
    print(f"{'Set':26}{'False alarms':>13}{'Ignoring families':>19}   of {seeds} seeds")
    for name, shape in SETS.items():
        ours = naive = 0
        for seed in range(seeds):
            questions, share = null_set(seed, **shape), shape.get("share", 0.5)
            ours += bool(alarms(questions, share))
            if shape["largest"] > 1:
                naive += bool(alarms([replace(each, family="") for each in questions], share))
        print(f"{name:26}{ours:13}{naive if shape['largest'] > 1 else '':>19}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
