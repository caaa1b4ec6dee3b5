"""The report of runs whose every answer is scripted, so that each figure can be counted."""

import csv
import json
import re
import shutil
from dataclasses import replace

import pytest

import butfor
from butfor.evaluate.question import Question
from butfor.evaluate.runner import evaluate
from butfor.evaluate.settings import Settings
from butfor.llm.messages import Reply
from butfor.llm.scripted import ScriptedLlm
from butfor.llm.stated import CONTRADICTORY, Form, StatedAnswer
from butfor.methods.base import Result
from butfor.methods.registry import find_method
from butfor.report.run import write_report
from butfor.report.run.browser import Extent
from butfor.report.run.results import merge
from butfor.report.study import write_study
from tests.command import command_json, status_of

YES, NO = StatedAnswer.verdict(True), StatedAnswer.verdict(False)
HOSTILE = "</script><!--<img src=x onerror=document.title='hit'>"


def asked(name, gold=YES, family="", form=Form.YES_NO, options=(), **metadata):
    return Question(name, f"<<{name}>>?", form, gold, "", family, options, metadata=metadata)


def run(folder, questions, settings=None, **answers):
    """Each llm is a function from an item's id to its answer."""

    def llm(name, answer):
        def reply(request):
            said = answer(re.search("<<(.*)>>", request.text)[1])
            return Reply(f"Answer: {said}", prompt_tokens=10, completion_tokens=2)

        return ScriptedLlm(reply, name=name)

    llms = [llm(*each) for each in answers.items()]
    evaluate(questions, folder, llms, [find_method("direct")], settings or Settings(data="set.csv"))
    return folder


def tables(*folders):
    return write_report(folders).fields()["tables"]


def browsed(report):
    page = report.path.read_text("utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.DOTALL)[1])


TEN = [asked(str(n), YES if n < 7 else NO, ward="ab"[n % 2]) for n in range(10)]


def test_accuracy_baselines_comparisons_and_tokens(tmp_path):
    def sparing(name):
        return "yes" if name == "0" else "hm" if name == "1" else "no"

    found = tables(run(tmp_path, TEN, keen=lambda _: "yes", sparing=sparing))
    keen, other, chance, majority = found["Accuracy"]
    assert [row["Accuracy, %"] for row in (keen, other, chance, majority)] == [0.7, 0.4, 0.5, 0.7]
    assert (other["Right"], other["Wrong"], other["Unparsed"]) == (4, 5, 1)
    (pair,) = found["Paired comparisons"]
    assert (pair["This"], pair["Better"], pair["Worse"]) == ("sparing", 3, 6)
    assert pair["p"] == pytest.approx(2 * (1 + 9 + 36 + 84) / 512)
    assert [row["keen"] for row in found["Accuracy by ward"]] == [0.8, 0.6]
    tokens = found["Tokens used"][1]
    assert (tokens["Prompt"], tokens["Per item"], tokens["Per right answer"]) == (100, 12, 30)


def test_repeats_do_not_narrow_an_interval(tmp_path):
    once = tables(run(tmp_path / "a", TEN, keen=lambda _: "yes"))["Accuracy"][0]
    thrice = tables(run(tmp_path / "b", TEN, Settings(repeats=3), keen=lambda _: "yes"))["Accuracy"]
    assert (thrice[0]["Right"], thrice[0]["Accuracy, % low"]) == (21, once["Accuracy, % low"])


@pytest.mark.parametrize("column", ["noise", "edit"])
def test_each_change_is_paired_with_its_twin(tmp_path, column):
    questions = [
        asked(f"{kind}{n}", NO if kind == "B" else YES, f"f{n}", **{column: kind})
        for n in range(8)
        for kind in ("none", "A", "B")
    ]
    questions.append(asked("A9", NO, "lonely", **{column: "A"}))
    found = tables(run(tmp_path, questions, llm=lambda n: "no" if n in ("A0", "A1") else "yes"))
    heads = ("Pairs", "Effect, points", "Answer flips, %", "Gold flips, %", "p", "Holm p")
    assert [[row[head] for head in heads] for row in found[f"Effect of each {column}"]] == [
        pytest.approx([8, -0.25, 0.25, 0, 0.5, 0.5]),
        pytest.approx([8, -1, 0, 1, 2 / 256, 4 / 256]),
    ]


def test_the_same_option_in_another_place_or_wording_is_no_flip(tmp_path):
    def choice(name, options, **metadata):
        gold = StatedAnswer.option(options.index("ice"))
        return asked(name, gold, "story", Form.CHOICE, options, **metadata)

    questions = [choice(name, ("fog", "ice"), edit="none") for name in "ab"]
    questions += [choice(f"{name}2", ("ice", "fog"), edit="order", original=name) for name in "ab"]
    questions.append(choice("a3", ("mist", "ice"), edit="word", original="a"))
    answers = {"a": "A", "a2": "B", "a3": "A", "b": "A", "b2": "A"}
    row, reworded = tables(run(tmp_path, questions, llm=answers.get))["Effect of each edit"]
    assert reworded["Answer flips, %"] == 0
    assert (row["Pairs"], row["Answer flips, %"], row["Gold flips, %"]) == (2, 0.5, 0)


def test_overclaiming_and_partial_scores(tmp_path):
    questions = [
        asked("range", StatedAnswer.range(0.1, 0.5), form=Form.NUMBER),
        asked("clash", CONTRADICTORY, form=Form.NUMBER),
        asked("some", StatedAnswer.option(0, 1), form=Form.CHOICES, options=("x", "y", "z")),
    ]
    answers = {"range": "0.3", "clash": "contradictory", "some": "A"}
    found = tables(run(tmp_path, questions, llm=answers.get))
    (row,) = found["A single answer where none follows"]
    assert (row["Only a range"], row["Contradictory"], row["All"]) == (1, 0, 0.5)
    assert found["Other scores"][0]["Partial, %"] == 1
    assert found["Accuracy"][1]["Accuracy, %"] == pytest.approx(1 / 7 / 3)


def test_merging(tmp_path):
    first = run(tmp_path / "first", TEN[:6], keen=lambda _: "yes")
    rest = run(tmp_path / "rest", TEN[6:], keen=lambda _: "yes")
    again = run(tmp_path / "again", TEN[:6], keen=lambda _: "no")
    other = [replace(each, context="Another set.") for each in TEN]
    apart = run(tmp_path / "apart", other, Settings(data="other.csv"), keen=lambda _: "no")

    def scores(table):
        return [(row["llm"], row["Items"], row["Accuracy, %"]) for row in table[:-2]]

    assert scores(tables(first, rest, first)["Accuracy"]) == [("keen", 10, 0.7)]
    twice = [("keen (first)", 6, 1), ("keen (again)", 6, 0)]
    assert scores(tables(first, again)["Accuracy"]) == twice
    both = tables(first, apart)
    assert scores(both["other.csv: Accuracy"]) == [("keen", 10, 0.3)]
    assert [both["Accuracy by data set"][0][name] for name in ("set.csv", "other.csv")] == [1, 0.3]


def test_our_items_have_derivations_and_builtin_has_its_caution(tmp_path):
    items = list(butfor.generate(3, seed=2, forms="number", types="binary"))
    silent = replace(find_method("builtin"), solve=lambda *_: Result(None), prepare=None)
    evaluate([*map(Question.from_item, items)], tmp_path, [], [silent])
    report = write_report([tmp_path], extent=Extent(derivations=2))
    assert "no evidence of general reading" in " ".join(report.terminal().split())
    assert "no evidence of general reading" in report.path.read_text("utf-8")
    data = browsed(report)
    first, _, last = (data["texts"][dict(item["parts"])["Derivation"]] for item in data["items"])
    assert first.startswith(butfor.solve(items[0].model, items[0].query).steps[0])
    assert "butfor report" in last


def test_a_large_run_is_browsed_by_whole_families_and_counted_in_full(tmp_path):
    questions = [asked(str(n), family=str(n // 3)) for n in range(60)]
    report = write_report([run(tmp_path, questions, llm=lambda _: "yes")], extent=Extent(items=9))
    families = [item["family"] for item in browsed(report)["items"]]
    assert (len(families), len(set(families))) == (9, 3)
    assert report.fields()["tables"]["Accuracy"][0]["Items"] == 60


def command(*arguments):
    return status_of("report", *arguments)


def test_the_command_rebuilds_and_exports(tmp_path, capsys):
    folder = run(tmp_path / "run", TEN, keen=lambda _: "yes")
    assert command(folder / "results.jsonl", "--json", "--export", tmp_path / "out") == 0
    assert json.loads(capsys.readouterr().out)["page"] == str(folder / "report.html")
    with (tmp_path / "out" / "accuracy.csv").open() as stream:
        assert next(csv.DictReader(stream))["Accuracy, %"] == "0.7"
    assert not re.search(r'(src|href)="(?!#|data:)', (folder / "report.html").read_text("utf-8"))


def test_the_command_refuses_what_is_no_run(tmp_path, capsys):
    folder = run(tmp_path / "run", TEN, keen=lambda _: "yes")
    assert command(tmp_path) == command(folder, "-o", folder / "results.jsonl") == 2
    with (folder / "results.jsonl").open("a") as stream:
        stream.write('{"format": 1, "item": "0"}\n')
    assert command(folder) == 2
    assert "row 11, has no `correct`" in capsys.readouterr().err


def test_the_page_in_a_browser(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    questions = [
        replace(asked(str(n), ward=[HOSTILE, "b"][n % 2]), context=HOSTILE) for n in range(25)
    ]
    folder = run(tmp_path, questions, **{HOSTILE: lambda name: "no" if name == "3" else "yes"})
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        tab, errors = browser.new_page(viewport={"width": 360, "height": 700}), []
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto(write_report([folder]).path.as_uri())
        tab.click("[name=next]")
        assert tab.inner_text("[role=status]") == "Items 21 to 25 of 25"
        tab.get_by_label("Outcome").select_option("wrong")
        tab.click(".item summary")
        assert all(text in tab.inner_text(".sides") for text in (HOSTILE, "<<3>>", "Answer: no"))
        with tab.expect_download() as download:
            tab.click("a[download='accuracy.tex']")
        assert "$96.0$" in download.value.path().read_text("utf-8")
        assert tab.evaluate("[document.images.length, document.documentElement.scrollWidth]") == [
            0,
            360,
        ]
        assert not errors


def test_a_report_replaces_its_own_kind_of_page_but_not_a_study(tmp_path):
    run(tmp_path, [asked("a")], one=lambda _: "yes")
    page, second = tmp_path / "report.html", tmp_path / "general-report.html"
    for _ in range(2):
        assert command_json("report", tmp_path)["page"] == str(page)
    write_study("Study: noise", [], merge([tmp_path])[0])
    study = page.read_text()
    assert command_json("report", tmp_path)["page"] == str(second)
    assert page.read_text() == study and "Results on" in second.read_text()
