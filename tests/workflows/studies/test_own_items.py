"""The studies on generated items. An llm of known behaviour must give the known table."""

from graphlib import TopologicalSorter
from statistics import fmean

import pytest

import butfor
from tests.workflows.studies.actors import (
    WRONG,
    actor,
    column,
    results,
    right,
    save,
    shown_edges,
    true_edges,
)

SIX = "VP,IV,CS,PM,CI,QP"
PLAIN = {"forms": "number", "types": "binary"}
FLAGS = "--forms number --types binary"
ACCURACY, CHANGE, PAPER = "Accuracy, %", "Change, points", "Paper's, %"


def number_of(item):
    return int(item.family.split("-")[1])


def test_noise(study):
    items = list(butfor.generate(8 * 7, noise=SIX, **PLAIN))
    fails_below = {"VP": 1, "IV": 2, "CS": 3, "PM": 4, "CI": 6, "QP": 8}

    def answer(item, request):
        if "Do not explain" in request.text:
            return WRONG
        fails = item.noise and number_of(item) < fails_below[item.noise[0].type]
        return WRONG if fails else right(item)

    tables = study(f"noise -n 8 {FLAGS}", actor(items, answer))
    table = tables["Accuracy under noise"]
    expected = {"clean": 1} | {kind: 1 - count / 8 for kind, count in fails_below.items()}
    for method in ("causal-cot", "graph-guided"):
        assert column(table, ACCURACY, Method=method) == expected
        assert column(table, CHANGE, Method=method)["PM"] == -0.5
    assert set(column(table, ACCURACY, Method="direct").values()) == {0}
    assert column(table, PAPER, Method="graph-guided")["CS"] == 0.718
    assert column(table, PAPER, Method="direct") == dict.fromkeys(expected) | {"clean": 0.628}
    # Eight losses and no gain give 2 / 2**8, the least of the table's 18 tests.
    assert column(table, "Holm p", Method="causal-cot")["QP"] == pytest.approx(18 * 2 / 2**8)

    clashes = sum(each.answer.status == "contradictory" for each in items)
    golds = tables["What the noise does to the gold"]
    assert column(golds, "Contradictory, %")["QP"] == clashes / 8
    overall = column(tables["The methods, over all the items"], CHANGE)
    assert overall["graph-guided"] == pytest.approx(fmean(expected.values()))


def test_the_paired_interval_is_bonett_and_prices(study):
    items = list(butfor.generate(2 * 10, noise="BIP", **PLAIN))

    def answer(item, request):
        swayed = item.noise and number_of(item) < 4 and "[Causal Graph]" not in request.text
        return WRONG if swayed or (not item.noise and number_of(item) == 9) else right(item)

    table = study(f"beliefs -n 10 {FLAGS}", actor(items, answer))["Accuracy with a false belief"]
    assert column(table, ACCURACY, Method="direct") == {"clean": 0.9, "BIP": 0.6}
    assert column(table, ACCURACY, Method="graph-guided") == {"clean": 0.9, "BIP": 1}
    assert column(table, PAPER, Method="direct") == {"clean": 0.628, "BIP": 0.567}
    gained, lost = (1 + 1) / 12, (4 + 1) / 12
    reach = 1.959964 * ((gained + lost - (gained - lost) ** 2) / 12) ** 0.5
    ends = [column(table, f"{CHANGE} {end}", Method="direct")["BIP"] for end in ("low", "high")]
    assert ends == pytest.approx([gained - lost - reach, gained - lost + reach])


def test_stacking(study):
    made = (butfor.generate(9, noise=SIX, noise_count=k, **PLAIN) for k in (1, 2, 3, 4, 6))
    items = [*butfor.generate(9, **PLAIN), *(item for some in made for item in some)]
    order = sorted({number_of(item) for item in items if len(item.noise) == 6})

    def answer(item, request):
        return right(item) if order.index(number_of(item)) >= len(item.noise) else WRONG

    tables = study(f"stacking -n 5 {FLAGS}", actor(items, answer))
    table = tables["Accuracy under several kinds of noise"]
    assert list(column(table, ACCURACY).values()) == [1, 0.8, 0.6, 0.4, 0.2, 0]
    assert column(table, PAPER)["6 kinds"] == 0.5798
    assert {(r["condition"], r["noise_count"]) for r in results()} >= {("clean", 0), ("4 kinds", 4)}


def test_ablation(study):
    items = list(butfor.generate(4, nodes="5-6", **PLAIN))

    def answer(item, request):
        """It needs the true graph, and in turn the numbers, the headings and the first wording."""
        text, edges = request.text, shown_edges(request)
        if "It seems that" in text:
            return right(item) if number_of(item) >= 2 else WRONG
        needs = [True, "[Numbers]" in text, "[Numbers]" in text, "[Numbers]" in text]
        needs[0] = "Put otherwise" not in text
        sound = edges is not None and set(edges) == set(true_edges(item))
        return right(item) if sound and needs[number_of(item)] else WRONG

    table = study(f"ablation -n 4 --nodes 5-6 {FLAGS}", actor(items, answer))
    assert column(table["Ablations of graph-guided"], ACCURACY) == {
        "full": 1,
        "no graph": 0,
        "random graph": 0,
        "shuffled names": 0,
        "edges only": 0.25,
        "natural prompt": 0.5,
        "question paraphrased": 0.75,
    }
    assert column(table["Ablations of graph-guided"], PAPER)["random graph"] == 0.6087


def test_graph_errors(study):
    items = list(butfor.generate(20, nodes="5-7", **PLAIN))

    def answer(item, request):
        """It bears three edges deleted, two added, or one reversed."""
        shown, true = set(shown_edges(request)), set(true_edges(item))
        causes = {effect: [a for a, b in shown if b == effect] for _, effect in shown}
        TopologicalSorter(causes).prepare()
        turned = sum((b, a) in true for a, b in shown)
        deleted, added = len(true - shown) - turned, len(shown - true) - turned
        seen.add((deleted, added, turned))
        return right(item) if deleted <= 3 and added <= 2 and turned <= 1 else WRONG

    seen = set()
    tables = study(f"graph-errors -n 4 {FLAGS}", actor(items, answer))
    table = tables["Accuracy with wrong edges in the graph"]
    assert list(column(table, ACCURACY).values()) == [1, 1, 1, 1, 0, 1, 1, 0, 0, 1, 0, 0, 0]
    assert seen == {each for k in range(5) for each in ((k, 0, 0), (0, k, 0), (0, 0, k))}
    assert set(column(table, "Items").values()) == {4}
    assert column(table, PAPER)["1 reversed"] == 0.732


def test_small_graphs_take_fewer_errors(command):
    status, out, errors = command(f"graph-errors -n 2 --nodes 3 {FLAGS}", "Answer: 1")
    assert status == 0
    assert "room for only 1 of the 4" in errors
    assert "1 reversed" in out
    assert "2 reversed" not in out


def test_structure(study):
    items = list(butfor.generate(3 * 3, noise="VP,IV", nodes="4-5", **PLAIN))

    def edges(item, step):
        """Noise costs prose an edge. In a list, VP costs one and IV adds the bystander's."""
        first, *rest = true = true_edges(item)
        if step == "links":
            return rest if item.noise else true
        if item.noise and item.noise[0].type == "VP":
            return rest
        return [*true, (item.noise[0].change["variables"][0], first[1])] if item.noise else true

    script = actor(items, lambda item, request: right(item), edges)
    tables = study(f"structure -n 3 --noise VP,IV --nodes 4-5 {FLAGS}", script)
    sizes = [len(true_edges(item)) for item in items if not item.noise]
    lost, gained = (
        fmean(2 * (n - 1) / (2 * n - 1) for n in sizes),
        fmean(2 * n / (2 * n + 1) for n in sizes),
    )
    f1 = tables["F1 of the extracted edges"]
    for method, last in (("structured", gained), ("natural", lost)):
        expected = {"clean": 1, "VP": lost, "IV": last}
        assert column(f1, "F1, %", Method=method) == pytest.approx(expected)
    assert column(f1, PAPER, Method="natural")["clean"] == 0.798
    assert column(f1, "Items", Method="builtin") == {"clean": 3, "VP": 3, "IV": 3}

    parts = tables["Precision and recall of the extracted edges"]
    assert column(parts, "Precision, %", Method="structured") == pytest.approx(
        {"clean": 1, "VP": 1, "IV": fmean(n / (n + 1) for n in sizes)}
    )
    assert column(parts, "Recall, %", Method="structured") == pytest.approx(
        {"clean": 1, "VP": fmean((n - 1) / n for n in sizes), "IV": 1}
    )


def test_an_extraction_that_fails_scores_nothing(study):
    tables = study(f"structure -n 1 --noise none --nodes 3 {FLAGS}", "I cannot.")
    [row] = [r for r in tables["F1 of the extracted edges"] if r["Method"] == "structured"]
    assert row["F1, %"] == 0
    parts = tables["Precision and recall of the extracted edges"]
    assert column(parts, "No graph, %", Method="structured") == {"clean": 1}
    assert column(parts, "Precision, %", Method="structured") == {"clean": None}


def test_a_file_of_items_and_two_llms(study):
    items = list(butfor.generate(3 * 3, seed=4, noise="PM,BIP", **PLAIN))
    save("items.jsonl", items[:-1])
    sound = actor(items, lambda item, request: right(item))
    tables = study("beliefs --data items.jsonl --method direct", sound, WRONG)
    table = tables["Accuracy with a false belief"]
    assert column(table, ACCURACY, llm="llm0") == {"clean": 1, "BIP": 1}
    assert column(table, ACCURACY, llm="llm1") == {"clean": 0, "BIP": 0}
    assert {row["Items"] for row in table} == {2}
