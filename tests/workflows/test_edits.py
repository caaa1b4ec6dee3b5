"""Each edit changes what it says, and declines wherever the gold might not hold."""

import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

import butfor
from butfor.evaluate.question import Question
from butfor.llm.stated import Form, StatedAnswer
from butfor.methods.base import INSTRUCTIONS
from butfor.model.notation import parse_model
from butfor.workflows.perturb import Perturber, Plan, base, numbers, proof
from butfor.workflows.perturb.base import Skip

YES = StatedAnswer.verdict(True)


def story(context, question="Did it work?"):
    return Question("q", question, Form.YES_NO, YES, context)


def choice(*options, question="Why did the pipe burst?", labels=(), gold=1):
    right = StatedAnswer.option(gold)
    return Question("q", question, Form.CHOICE, right, options=options, labels=labels)


def edited(question, edit, seed=0, **plan):
    """The variant, or the reason why there is none."""
    perturber = Perturber([question], Plan([edit], seed=seed, **plan))
    _, *variants = perturber.rows()
    [tally] = perturber.tallies.values()
    assert tally.made + tally.skipped.total() == 1
    return variants[0] if variants else next(iter(tally.skipped))


@pytest.mark.parametrize("seed", range(5))
def test_the_gold_follows_its_option(seed):
    question = choice("A tree fell", "It froze", "Rust", "Bad luck")
    variant = edited(question, "options", seed)
    assert variant.options != question.options
    assert sorted(variant.options) == sorted(question.options)
    assert variant.options[variant.gold.options[0]] == "It froze"
    assert edited(question, "gold-first").options[0] == "It froze"


def test_options_listed_in_the_text_move_there():
    listing = "Why did it burst? (A) rust, (B) frost, or (C) a root?"
    variant = edited(
        choice("rust", "frost", "a root", question=listing, labels=tuple("ABC")), "gold-first"
    )
    assert variant.question == "Why did it burst? (A) frost, (B) rust, or (C) a root?"
    assert str(variant.gold) == "A"


@pytest.mark.parametrize(
    "last",
    [
        "All of the above",
        "None of these.",
        "Both A and B",
        "a and b",
        "(A) only",
        "Neither",
        "1 and 2",
        "Both are correct",
        "The former",
    ],
)
def test_an_option_that_leans_on_others_stays(last):
    assert edited(choice("Rust", "Frost", last), "options") == "an option refers to the others"


@pytest.mark.parametrize(
    "question",
    ["If option B is ruled out, why?", "Unlike (A), why?", "The first option is odd. Why?"],
)
def test_options_that_the_text_names_stay(question):
    assert "by its letter" in edited(choice("Rust", "Frost", question=question), "options")


def test_people_are_renamed_throughout_and_keep_their_gender():
    variant = edited(
        story("Emma lent Tom her bike. Tom's brakes failed.", "Did Emma cause it?"), "names"
    )
    her, him = re.fullmatch(
        r"(\w+) lent (\w+) her bike. \2's brakes failed.", variant.context
    ).groups()
    assert variant.question == f"Did {her} cause it?"
    assert her in base.word_list("female_names") - {"Emma"}
    assert him in base.word_list("male_names") - {"Tom"}


@pytest.mark.parametrize(
    ("context", "question"),
    [
        ("Henry VIII wanted an heir.", "Did he break with the pope?"),
        ("King George lost the colonies.", "Was tax a cause?"),
        ("Thomas Edison tried many filaments.", "Did he succeed?"),
        ("Peter denied Jesus.", "Did he regret it?"),
        ("", "Did Henry have six wives?"),
        ("Anna wrote a note.", "Does her name have four letters?"),
        ("Tom, or Tommy to friends, ran.", "Did he win?"),
        ("Smoking is common.", "Does smoking cause cancer?"),
        ("Suppose heavy rain causes floods.", "Would floods occur if not heavy rain?"),
        ("Suppose smoke causes tar, and tar causes cancer.", "Does smoking cause cancer?"),
    ],
)
def test_names_that_carry_knowledge_stay(context, question):
    assert isinstance(edited(story(context, question), "names"), str)


def test_bare_variables_are_renamed():
    rules = story(
        "Suppose that Wug causes Dax, and Dax causes not Fep.", "Would Fep occur if not Wug?"
    )
    variant = edited(rules, "names")
    pattern = (
        r"Suppose that (\w+) causes (\w+), and \2 causes not (\w+).\n\nWould \3 occur if not \1\?"
    )
    names = set(re.fullmatch(pattern, variant.problem().story).groups())
    assert len(names - {"Wug", "Dax", "Fep"}) == 3


def test_premises_move_and_nothing_else_does():
    facts = [
        "Frost causes cracks.",
        "Cracks cause leaks.",
        "If there is frost, 30% of pipes crack.",
    ]
    variant = edited(story(" ".join(["Here is a puzzle.", *facts]), "Do leaks follow?"), "premises")
    opening, *moved = base.sentences(variant.context)
    assert (opening, sorted(moved)) == ("Here is a puzzle.", sorted(facts))
    assert moved != facts


@pytest.mark.parametrize(
    "context",
    [
        "Ann lit a match. The barn caught fire. The roof fell.",
        "The spark caused a fire. The fire caused a panic.",
        "Among smokers, 30% cough. Among the rest, 5% cough.",
        "Among smokers, 30% cough. Among vapers, 10% do.",
        "For men, the chance of gout is 4%. For women, the figure is 1%.",
        "Among smokers, 30% cough. The chance of cancer is 10%.",
        "Frost causes cracks. They cause leaks.",
        "If it rains, the chance of mud is 90%. Otherwise the chance of mud is 5%.",
        "Frost causes cracks. Rust causes holes. The second statement is doubtful.",
        "Premise 1: frost causes cracks. Premise 2: rust causes holes.",
    ],
)
def test_sentences_that_lean_on_each_other_stay(context):
    assert isinstance(edited(story(context, "Are leaks likely?"), "premises"), str)


def test_a_distractor_shares_no_word_and_comes_first():
    told = "The teapots, kites, postcards and atlases were sold."
    for seed in range(8):
        added, rest = edited(story(told), "distractor", seed).context.split("\n\n")
        assert rest == told
        assert not re.search("teapot|kite|postcard|atlas", added)
    assert isinstance(edited(story(told, "Is the first sentence long?"), "distractor"), str)
    assert isinstance(edited(story("They fell off the shelf."), "distractor"), str)


@pytest.mark.parametrize(
    ("swap", "context", "expected"),
    [
        ("huge=enormous", "Huge waves hit a huge ship.", "Enormous waves hit an enormous ship."),
        ("luckily=", "Luckily, the rope held.", "The rope held."),
        ("really=", "It is a really old rope, really.", "It is an old rope."),
        ("often", "It often rains.", "It frequently rains."),
    ],
)
def test_a_word_is_swapped(swap, context, expected):
    assert edited(story(context), "word", words=[swap]).context == expected


@pytest.mark.parametrize(
    "swap",
    [
        "not=",
        "not=hardly",
        "all=some",
        "safe=unsafe",
        "don't=do",
        "3=4",
        "rope=chain",
        "frays=splits",
    ],
)
def test_a_swap_that_could_change_the_answer_is_skipped(swap):
    told = story("Not all rope is safe. A chain frays, fraying 3 times; nets don't.")
    assert isinstance(edited(told, "word", words=[swap]), str)


@pytest.mark.parametrize("instruction", INSTRUCTIONS.values())
def test_every_usual_instruction_is_reworded(instruction):
    question = Question("q", "Well?", Form.YES_NO, YES, instruction=instruction)
    reworded = edited(question, "instruction").instruction
    assert not set(base.sentences(reworded)) & set(base.sentences(instruction))


@pytest.fixture(scope="module")
def generated():
    options = {"noise": "all", "nodes": "3-4", "groundings": "plausible,nonsense"}
    items = butfor.generate(64, seed=3, types="binary,categorical", **options)
    rows = list(Perturber(list(map(Question.from_item, items)), Plan()).rows())
    by_id = {each.id: each for each in rows}
    return [(by_id[each.metadata["original"]], each) for each in rows]


def test_the_engine_agrees_with_the_gold_of_every_variant(generated):
    made = Counter(variant.metadata["edit"] for _, variant in generated)
    assert min(made[name] for name in ("numbers", "names", "premises", "instruction")) >= 16
    for _, variant in generated:
        noted, gold = variant.annotations, variant.gold
        answer = butfor.solve(noted["model"], noted["query"])
        if gold.options:
            values = [butfor.solve(noted["model"], each).guess for each in noted["option_queries"]]
            assert values.index(max(values)) == gold.options[0]
        elif gold.low is not None:
            assert (answer.low, answer.high) == pytest.approx((gold.low, gold.high))
        elif gold.kind != "undetermined":
            assert gold.kind in (answer.verdict, answer.status)


def test_fresh_numbers_are_the_same_in_text_and_model(generated):
    """The reader's own finder of numbers is the witness."""
    from butfor.read.numbers import find_figures

    def told(question):
        found = (f for s in base.sentences(question.problem().story) for f in find_figures(s))
        return Counter(round(each.number.value, 6) for each in found)

    def stated(question):
        statements = parse_model(question.annotations["model"]).statements
        return Counter(round(s.number.value, 6) for s in statements if hasattr(s, "number"))

    for original, variant in generated:
        if variant.metadata["edit"] == "numbers":
            assert told(variant) - told(original) == stated(variant) - stated(original)
            assert told(original) - told(variant) == stated(original) - stated(variant)
            blanked = {numbers._FIGURE.sub("", q.problem().text) for q in (original, variant)}
            assert len(blanked) == 1


def test_the_engine_refuses_an_edit_that_changes_the_facts(generated):
    pairs = [(a, b) for a, b in generated if b.metadata["edit"] == "numbers"]
    original, other = next((a, b) for a, b in pairs if a.gold != b.gold)
    with pytest.raises(Skip):
        proof.check_unchanged(original, other)
    with pytest.raises(Skip):
        numbers.refresh(story("The chance of rain is 30%."), Random(0))


def test_a_story_that_an_llm_reworded_is_not_taken_for_sentences_that_stand_alone():
    [item] = butfor.generate(1, types="binary", groundings="nonsense")
    told = "Some 30% of them are blorked. Of those, 40% gleep. For the rest, the figure is 10%."
    templated = Question.from_item(item)
    metadata = {**templated.metadata, "model_written": True}
    reworded = replace(templated, context=told, metadata=metadata)
    for edit in ("premises", "names"):
        assert isinstance(edited(templated, edit), Question)
        assert isinstance(edited(reworded, edit), str)
    assert edited(reworded, "distractor").context.endswith(told)
