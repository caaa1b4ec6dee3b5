"""What every generated item must satisfy, on samples of each kind."""

import re
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import pytest

import butfor
from benchmarks import generator_gallery
from butfor.generator.graphs import signature
from butfor.generator.noise import KINDS
from butfor.generator.wording import english
from butfor.model.graph import Graph
from butfor.model.item import Item, read_items
from butfor.model.notation import parse_model
from tests.generator.brute_force import disagreement

NOISY = list(butfor.generate(384, seed=1, noise="all", groundings="all"))
STACKED = list(butfor.generate(40, seed=2, noise_count=4))
HARD = list(butfor.generate(16, seed=3, preset="hard"))
ALL = NOISY + STACKED + HARD


def test_gold_agrees_with_brute_force():
    assert [(item.id, fault) for item in NOISY + STACKED if (fault := disagreement(item))] == []
    assert {item.answer.status for item in NOISY} == {"exact", "bounded", "contradictory"}


def test_brute_force_notices_a_wrong_gold():
    item = next(item for item in NOISY if item.answer.status == "bounded")
    assert disagreement(replace(item, answer=replace(item.answer, low=item.answer.low - 0.001)))


def test_gold_is_what_the_engine_makes_of_the_whole_notation():
    for item in NOISY[:160] + HARD:
        answer, gold = butfor.solve(item.model, item.query), item.answer
        if answer.status == "bounded" and not answer.sharp:
            assert answer.low - 1e-6 <= gold.low <= gold.high <= answer.high + 1e-6
            continue
        assert (answer.status, answer.verdict) == (gold.status, gold.verdict)
        assert (answer.low, answer.high) == pytest.approx((gold.low, gold.high), abs=1e-6)


def printed_chances(text):
    words = {"half": 50, "a quarter": 25, "three quarters": 75, "a fifth": 20, "a tenth": 10}
    found = [
        Fraction(n, 100) for word, n in words.items() for _ in re.findall(rf"\b{word}\b", text)
    ]
    found += [Fraction(n) / 100 for n in re.findall(r"([\d.]+)(?:%| percent)", text)]
    found += [Fraction(int(a), int(b)) for a, b in re.findall(r"(\d+) in (\d+)", text)]
    return Counter(found + [Fraction(n) for n in re.findall(r"\b0\.\d+", text)])


def test_the_story_prints_the_numbers_of_its_model_and_no_others():
    for item in ALL:
        story, question, _ = item.text.split("\n\n")
        if question.startswith(("Bear in mind", "For this question")):
            continue
        for aside in re.findall(r'^ignore "(.*)" because', item.model, re.MULTILINE):
            assert aside in story
            story = story.replace(aside, "")
        stated = Counter(Fraction(str(s.number.value)) for s in parse_model(item.model).stated)
        assert printed_chances(story) == stated


def test_a_figure_that_the_question_replaces_is_set_aside():
    for item in butfor.generate(12, noise="PM,QP:1:0", noise_count=2):
        [sentence] = re.findall(r'^ignore "(.*)" because "the question', item.model, re.MULTILINE)
        before = parse_model(
            item.noise[-1].change["before"].replace("=", "_").replace(" _ ", " = ")
        )
        assert sentence in item.text.split("\n\n")[0]
        assert printed_chances(sentence) == Counter(
            Fraction(str(each.number.value)) for each in before.stated
        )


def test_graphs_are_connected_and_of_the_size_recorded():
    for item in ALL:
        model = parse_model(item.clean.model)
        assert len(model.graph.components) == 1
        assert len(model.variables) == item.nodes
        assert {each.name for each in item.variables} == set(model.variables)
        assert {each.name for each in item.variables if not each.observed} == model.latent
    assert {item.nodes for item in NOISY} == {3, 4, 5, 6, 7}
    assert all(12 <= item.nodes <= 40 and len(item.noise) == 3 for item in HARD)
    assert any(re.search(r"\[[^]]*\[", item.query) for item in HARD)
    types = {each.type for item in NOISY for each in item.variables}
    assert types == {"binary", "categorical", "continuous"}


def test_a_family_is_a_clean_row_and_one_for_each_kind():
    for _, rows in groupby(NOISY, lambda item: item.family):
        clean, *noisy = rows
        assert (clean.text, clean.answer) == (clean.clean.text, clean.clean.answer)
        assert [noise.type for item in noisy for noise in item.noise] == list(KINDS)
        assert all(item.clean == clean.clean and item.text != clean.text for item in noisy)
    assert len({item.id for item in ALL}) == len(ALL)


def test_noise_leaves_the_clean_item_as_it_was():
    plain = [item.clean for item in butfor.generate(40, seed=2)]
    assert plain == [item.clean for item in STACKED]


def test_noise_rewords_only_what_it_changes():
    for item in NOISY:
        before, after = (
            Counter(re.split(r"(?<=[.:?])\s+(?:- )?", text))
            for text in (item.clean.text, item.text)
        )
        assert (before - after).total() <= 2 and (after - before).total() <= 2


def test_hearsay_changes_no_answer():
    for item in NOISY:
        if item.noise and item.noise[0].type in ("IV", "BIP"):
            assert item.answer == item.clean.answer


def test_a_hidden_number_leaves_a_range_around_the_clean_value():
    hidden = [i for i in NOISY if i.noise and i.noise[0].change["what"] == "number hidden"]
    for item in hidden:
        assert item.noise[0].change["before"] not in item.model
        if not item.options:
            assert item.answer.low - 1e-6 <= item.clean.answer.low <= item.answer.high + 1e-6
    assert any(item.answer.status == "bounded" for item in hidden)


def test_severity_and_probability():
    def moves(severity):
        items = butfor.generate(30, types="binary", noise=f"VP:1:{severity}")
        changes = [noise.change for item in items for noise in item.noise]
        numbers = [(c["before"], c["after"]) for c in changes if c["what"] == "number altered"]
        return [abs(float(a.split()[-1]) - float(b.split()[-1])) for a, b in numbers]

    assert max(moves(0)) < 0.06 < 0.25 < min(moves(1))
    items = list(butfor.generate(130, types="binary", nodes=3, noise="IV:0.3"))
    # 100 families give 30 noisy rows, with a standard deviation under 5.
    assert 15 < sum(bool(item.noise) for item in items) < 45


def test_the_instruction_depends_on_the_form_alone():
    assert len({(item.form, item.text.rsplit("\n\n", 1)[1]) for item in ALL}) == 3


def test_yes_and_no_are_balanced_in_each_task_and_domain():
    items = list(butfor.generate(80, forms="yes-no"))
    yes, no = (
        Counter((i.task, i.domain) for i in items if i.answer.verdict == v) for v in ("yes", "no")
    )
    assert yes == no and yes.total() == 40


def test_conditioning_is_mostly_a_mistake():
    items = list(butfor.generate(40, tasks="interventional", forms="number", types="binary"))
    seen = [butfor.solve(i.model, re.sub(r"do\((.*?)\)", r"\1", i.query)).value for i in items]
    assert sum(abs(s - i.answer.low) >= 0.05 for s, i in zip(seen, items, strict=True)) > 20


def test_counterintuitive_links_run_against_the_domain():
    from butfor.generator.domain import find_domain

    signs = find_domain("medicine").signs
    for grounding, turn in (("plausible", 1), ("counterintuitive", -1)):
        options = {"domains": "medicine", "groundings": grounding, "tasks": "observational"}
        for item in butfor.generate(10, types="binary", **options):
            model = parse_model(item.model)
            for effect, causes in model.graph.parents.items():
                if len(causes) == 1:
                    change = butfor.solve(model, f"ate({causes[0]}, {effect})").value
                    assert change * turn * signs[causes[0], effect] > 0


def test_any_item_is_rebuilt_from_its_seed_and_index():
    for item in NOISY[5::97]:
        again = butfor.generate(1, item.seed, start=item.index, noise="all", groundings="all")
        assert list(again) == [item]


def test_neighbouring_seeds_share_nothing():
    models = [item.model for seed in range(4) for item in butfor.generate(20, seed)]
    assert len(set(models)) == len(models)


def test_rows_read_back_whole():
    assert all(Item.from_json(item.to_json()) == item for item in ALL)


def test_format_1_is_still_read():
    path = Path(__file__).with_name("items-format-1.jsonl")
    items = list(read_items(path))
    assert [item.to_json() for item in items] == path.read_text().splitlines()
    assert not any(map(disagreement, items))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{", "not a row"),
        ("[]", "no `format`"),
        ('{"format": 2}', "format 2"),
        ('{"format": 1}', "lacks"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, row, message):
    (path := tmp_path / "items.jsonl").write_text(f"{ALL[0].to_json()}\n\n{row}\n")
    with pytest.raises(butfor.ButforError, match=f"line 3: .*{message}"):
        list(read_items(path))


def test_a_signature_ignores_names_and_order():
    chain = Graph(("a", "b", "c"), (("a", "b"), ("b", "c")))
    assert signature(chain) == signature(Graph(("z", "y", "x"), (("y", "z"), ("x", "y"))))
    assert signature(chain) != signature(Graph(("a", "b", "c"), (("a", "b"), ("a", "c"))))


def test_verbs_agree():
    phrases = ["be late", "have a cat", "go out", "carry on", "play", "pass", "smoke"]
    singular = ["is late", "has a cat", "goes out", "carries on", "plays", "passes", "smokes"]
    assert list(map(english.conjugate, phrases)) == singular
    assert english.conjugate("be late", False, True) == "are not late"
    assert english.conjugate("have a cat", False) == "does not have a cat"


def test_the_gallery_is_fresh():
    page = generator_gallery.PAGE.read_text(encoding="utf-8")
    assert page == generator_gallery.page(), "run python -m benchmarks.generator_gallery"
