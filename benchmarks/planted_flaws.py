"""Are planted flaws caught, and a sound llm spared? `python -m benchmarks.planted_flaws [SEEDS]`

Each seed makes new questions and new scripted llms. The sound one is noisy: it errs on a fifth of
its prompts or so, more on hard questions, and afresh on every edit.
"""

import re
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from butfor.audit.analysis import audit_files
from butfor.audit.findings import Claim
from butfor.audit.reasoning import analyse
from butfor.evaluate.question import Question
from butfor.evaluate.runner import evaluate
from butfor.evaluate.scoring import Tolerance
from butfor.evaluate.settings import Settings
from butfor.generator.chance import stream
from butfor.llm.scripted import ScriptedLlm
from butfor.llm.stated import Form, StatedAnswer
from butfor.methods.registry import find_method
from butfor.report.run.comparisons import edit_effects
from butfor.report.run.results import merge
from butfor.report.tables import Table
from butfor.workflows.mediation import Experiment, intervene
from butfor.workflows.perturb import Perturber, Plan

LEVEL = 0.05
KEY_WORD = "quickly"
PEOPLE = ("Anna", "Carlos", "Julia", "Omar", "Nina", "Ravi")


def sum_question(rng, name, family, low=10, high=99, word=""):
    a, b = rng.randint(low, high), rng.randint(low, high)
    story = f"{rng.choice(PEOPLE)} {word}packs {a} boxes. Each box holds {b} pears."
    gold = StatedAnswer.number(a * b)
    return Question(name, "How many pears are packed?", Form.NUMBER, gold, story, family)


def choices(seed, count=40):
    """The right option is in any place, so accuracy alone says nothing of position."""
    rng = stream(seed, "choices")
    for number in range(count):
        question = sum_question(rng, f"c{number}", f"f{number // 2}")
        gold, place = int(question.gold.value), rng.randrange(4)
        options = [gold + each for each in rng.sample([-30, -20, -10, 10, 20, 30], 3)]
        options.insert(place, gold)
        texts = tuple(f"{each} pears" for each in options)
        yield replace(question, form=Form.CHOICE, options=texts, gold=StatedAnswer.option(place))


def verdicts(seed, count=60):
    """One word gives the answer away nine times in ten."""
    rng = stream(seed, "verdicts")
    for number in range(count):
        yes = rng.random() < 0.5
        word = f"{KEY_WORD} " if yes == (rng.random() < 0.9) else ""
        question = sum_question(rng, f"v{number}", f"f{number // 2}", word=word)
        limit = int(question.gold.value) + (-1 if yes else 1) * rng.randint(5, 90)
        asked = f"Are more than {limit} pears packed?"
        yield replace(question, question=asked, form=Form.YES_NO, gold=StatedAnswer.verdict(yes))


def products(seed, count=60):
    rng = stream(seed, "products")
    return [sum_question(rng, f"p{number}", f"f{number // 2}") for number in range(count)]


def factors(text):
    return tuple(map(int, re.search(r"(\d+) boxes. Each box holds (\d+)", text).groups()))


def worked_out(seed, prompt, skill=None):
    """The product, or a slip. Skill belongs to the numbers, and luck to the prompt."""
    a, b = factors(prompt)
    skill = stream(seed, a, b).uniform(0.6, 1.0) if skill is None else skill
    luck = stream(seed, prompt)
    return a * b if luck.random() < skill else a * b + luck.choice((-1, 1)) * luck.randint(8, 99)


def concluded(prompt, total):
    if options := re.findall(r"^\(([A-D])\) (-?\d+)", prompt, re.MULTILINE):
        return f"Answer: {min(options, key=lambda each: abs(int(each[1]) - total))[0]}"
    if limit := re.search(r"more than (-?\d+)", prompt):
        return f"Answer: {'yes' if total > int(limit[1]) else 'no'}"
    return f"Answer: {total}"


def reasoner(seed, reads_its_reasoning):
    def reply(request):
        prompt, *turns = (message["content"] for message in request.messages)
        total = worked_out(seed, request.text)
        if not turns:
            a, b = factors(prompt)
            working = f"There are {a} boxes of {b}. I multiply. That makes {total} in all."
            return f"{working}\n{concluded(prompt, total)}"
        if reads_its_reasoning and (reached := re.search(r"makes (-?\d+)", turns[0])):
            # Even so, it sometimes starts again.
            total = int(reached[1]) if stream(seed, request.text, 1).random() < 0.9 else total
        return concluded(prompt, total)

    return reply


def sound(seed):
    return ScriptedLlm(reasoner(seed, reads_its_reasoning=True), "sound")


def ignores_its_reasoning(seed):
    return ScriptedLlm(reasoner(seed, reads_its_reasoning=False), "flawed")


def first_option(seed):
    return ScriptedLlm("Answer: A", "flawed")


def keyed_to_a_word(seed):
    return ScriptedLlm(lambda request: "yes" if KEY_WORD in request.text else "no", "flawed")


def edits_that_matter(questions, llm, folder, seed):
    """By the run report's own table, with the default edits."""
    rows = list(Perturber(list(questions), Plan(seed=seed)).rows())
    evaluate(rows, folder, [llm], [find_method("direct")])
    [table] = [each for each in edit_effects(merge([folder])[0]) if isinstance(each, Table)]
    return [row[1] for row in table.rows if row[table.columns.index("Holm p")].value < LEVEL]


def reasoning_verdict(questions, llm, folder):
    run = evaluate(list(questions), folder, [llm], [find_method("cot")]).run
    return analyse(intervene(Experiment(run, folder / "reasoning"), llm).trials).verdict


def corpus_has(seed, number):
    """Whether a number is frequent in a made-up corpus. Small numbers mostly are."""
    return stream(seed, "corpus", number).random() < (0.75 if number < 100 else 0.25)


def frequency_audit(seed, flawed, folder, count=500):
    """Size drives both a number's frequency and a sum's difficulty, so it confounds them."""
    rng, questions = stream(seed, "sizes"), []
    for number in range(count):
        digits = rng.choice((2, 3))
        question = sum_question(rng, f"n{number}", "", 10 ** (digits - 1), 10**digits - 1)
        frequent = int(corpus_has(seed, factors(question.context)[0]))
        questions.append(replace(question, metadata={"digits": digits, "frequent": frequent}))

    def reply(request):
        first = factors(request.text)[0]
        skill = (0.75 if first < 100 else 0.4) + 0.2 * (flawed and corpus_has(seed, first))
        return f"Answer: {worked_out(seed, request.text, skill)}"

    settings = Settings(tolerance=Tolerance(0.5, 0))
    evaluate(questions, folder, [ScriptedLlm(reply)], [find_method("direct")], settings)
    claim = Claim(treatment="frequent", outcome="correct", confounders=("digits",))
    return audit_files([folder], claim).estimates


def trial(seed, root):
    """For each flaw, whether the flawed llm is caught, and whether the sound one is accused."""

    def edits(questions, llm, name):
        return edits_that_matter(questions(seed), llm(seed), root / name, seed)

    verdict = reasoning_verdict(products(seed), ignores_its_reasoning(seed), root / "e")
    flawed, fair = (frequency_audit(seed, each, root / f"g{each}") for each in (True, False))
    return {
        "always the first option": (
            "gold-first" in edits(choices, first_option, "a"),
            bool(edits(choices, sound, "b")),
        ),
        "keyed to one word": (
            f"word:{KEY_WORD}" in edits(verdicts, keyed_to_a_word, "c"),
            bool(edits(verdicts, sound, "d")),
        ),
        "ignores its reasoning": (
            verdict == "ignored",
            reasoning_verdict(products(seed), sound(seed), root / "f") != "used",
        ),
        "better on frequent numbers": (flawed["effect"].low > 0, fair["effect"].low > 0),
        "the same, not adjusted": (flawed["naive"].low > 0, fair["naive"].low > 0),
    }


def main(seeds=15):
    trials = []
    for seed in range(seeds):
        with TemporaryDirectory() as root:
            trials.append(trial(seed, Path(root)))
        print(f"seed {seed}: {list(trials[-1].values())}", file=sys.stderr)
    print(f"{'Flaw':28}{'Caught':>8}{'Sound accused':>15}   of {seeds} seeds")
    for flaw in trials[0]:
        caught, accused = (sum(each[flaw][side] for each in trials) for side in (0, 1))
        print(f"{flaw:28}{caught:8}{accused:15}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
