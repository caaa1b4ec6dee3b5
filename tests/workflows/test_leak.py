"""`butfor leak`, against a plain computation."""

import json
import math

import pytest

import butfor
from butfor.workflows.leak import scoring
from butfor.workflows.leak.texts import load_texts
from tests.command import command, command_json, write_rows
from tests.tiny_llm import save_tiny_llm, smallest_real_llm

TEXTS = ["Fog delays the ferry. Does it raise the chance of delay?", "Né?", "Rain wets grass. Why?"]


@pytest.fixture(scope="module")
def llm(tmp_path_factory):
    return save_tiny_llm(tmp_path_factory.mktemp("llm"), context=64)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BUTFOR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def data(tmp_path):
    rows = [{"id": f"q{at}", "text": text, "answer": "yes"} for at, text in enumerate(TEXTS)]
    return write_rows(tmp_path / "set.jsonl", rows)


def plainly(name, text, k, first_seen=lambda place: 0):
    """Both scores as the papers define them, with a pass for each token and no arrays."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    network = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    tokens, plain, plus = AutoTokenizer.from_pretrained(name)(text)["input_ids"], [], []
    for place in range(1, len(tokens)):
        with torch.no_grad():
            logits = (
                network(torch.tensor([tokens[first_seen(place) : place]])).logits[0, -1].tolist()
            )
        total = math.log(sum(map(math.exp, logits)))
        logs = [each - total for each in logits]
        mean = sum(math.exp(each) * each for each in logs)
        variance = sum(math.exp(each) * each**2 for each in logs) - mean**2
        plain.append(logs[tokens[place]])
        plus.append((logs[tokens[place]] - mean) / math.sqrt(variance))
    count = max(1, len(plain) * k // 100)
    return pytest.approx([sum(sorted(each)[:count]) / count for each in (plain, plus)], abs=2e-3)


def scores(item):
    return [item["min_k"], item["min_k_plus"]]


@pytest.mark.parametrize("k", [20, 100])
def test_scores_are_those_of_the_definitions(llm, data, k):
    items = command_json("leak", data, "--llm", f"hf:{llm}", "--k", k)["items"]
    assert [item["id"] for item in items] == ["q0", "q1", "q2"]
    assert list(map(scores, items)) == [plainly(llm, text, k) for text in TEXTS]


def test_a_real_llm_is_scored_by_the_definitions_and_knows_a_proverb(tmp_path):
    name, texts = smallest_real_llm(), ["Actions speak louder than words.", "Words than speak act."]
    data = write_rows(tmp_path / "texts.jsonl", [{"text": text} for text in texts])
    known, jumbled = command_json("leak", data, "--llm", f"hf:{name}", "--k", 50)["items"]
    assert scores(known) == plainly(name, texts[0], 50)
    assert known["min_k"] > jumbled["min_k"] and known["min_k_plus"] > jumbled["min_k_plus"]


def test_a_text_beyond_the_context_is_scored_whole_in_windows(llm, tmp_path):
    (document := tmp_path / "long.txt").write_text(text := " ".join(TEXTS * 2))
    found = command_json("leak", document, "--llm", f"hf:{llm}", "--k", 100)
    (item,) = found["items"]
    assert item["tokens"] == len(text.encode()) - 1 and item["windows"] == 5
    assert scores(item) == plainly(llm, text, 100, lambda place: max(0, place // 32 - 1) * 32)
    assert "windows" in found["notes"][1]


def test_training_on_half_of_a_set_shows(llm, tmp_path):
    texts = [item.text[150:190] for item in butfor.generate(24, nodes=3, types="binary")]
    rows = [{"text": text, "seen": at % 2} for at, text in enumerate(texts)]
    data, half = write_rows(tmp_path / "all.jsonl", rows), write_rows(tmp_path / "h", rows[1::2])
    training = "--loss", "text", "--epochs", 25, "--learning-rate", 0.02, "--batch-size", 12
    command_json("train", half, "--llm", f"hf:{llm}", "-o", tmp_path / "taught", *training)
    before, after = (
        command_json("leak", data, "--llm", f"hf:{each}", "--by", "Seen")["comparisons"][0]
        for each in (llm, tmp_path / "taught")
    )
    assert (after["set"], after["against"]) == ("seen=1", "seen=0")
    for score in ("min_k", "min_k_plus"):
        assert before["auc"][score]["low"] < 0.5 < before["auc"][score]["high"]
        assert after["auc"][score]["low"] > 0.7 and after["difference"][score]["low"] > 0


def test_the_reports_say_what_cannot_be_proved_and_keep_text_as_text(llm, data, tmp_path):
    other = write_rows(tmp_path / "b.jsonl", [{"id": "<b>\x1b[2J", "text": "Ice."}, {"text": "I"}])
    done = command("leak", data, other, "--llm", f"hf:{llm}", "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    for shown in (done.out, page):
        assert "cannot prove" in shown and "matched on length" in shown and "\x1b" not in shown
        assert "1 text of one token could not be scored" in shown
    assert "<b>" not in page and page.count('class="plot"') == 2
    printed = command("leak", data, other, "--llm", f"hf:{llm}", "--json").out
    assert scores(json.loads(printed, parse_constant=pytest.fail)["items"][-1]) == [None, None]


def test_only_the_published_words_are_scored(tmp_path):
    (item,) = butfor.generate(1)
    (ours := tmp_path / "ours.jsonl").write_text(item.to_json())
    row = {"context": "It snowed.", "question": "Why?", "options": ["cold", "tea"], "answer": "A"}
    own = write_rows(tmp_path / "own.jsonl", [row])
    (bare := tmp_path / "bare.csv").write_text("Notes\n\nContext;Question\nIt snowed.;Why?\n")
    found = [load_texts(str(path)).texts[0].words for path in (ours, own, bare)]
    assert found == [item.text, "It snowed.\n\nWhy?", "It snowed.\n\nWhy?"]


def test_a_variant_is_scored_on_the_same_words_as_its_item(tmp_path):
    (item,) = butfor.generate(1)
    (ours := tmp_path / "ours.jsonl").write_text(item.to_json())
    command("perturb", ours, "--edit", "premises", "-o", variants := tmp_path / "variants.jsonl")
    original, variant = load_texts(str(variants)).texts
    assert original.words == item.text != variant.words and len(variant.words) == len(item.text)


def test_stopped_scoring_goes_on_and_ends_as_unbroken_scoring_does(llm, data, cache, monkeypatch):
    line, predict, asked = ("leak", data, "--llm", f"hf:{llm}"), scoring._predict, []
    whole = command_json(*line)

    def stopping(network, batch):
        asked.append([window.text for window in batch])
        if len(asked) == 2:
            raise KeyboardInterrupt
        return predict(network, batch)

    monkeypatch.setattr(scoring, "_predict", stopping)
    assert command(*line).status == 1
    [journal] = cache.glob("leak/*")
    command_json(*line, "--limit", 1)  # Other texts neither use it nor remove it.
    assert command_json(*line) == whole
    assert asked == [[0], [2], [0], [2], [1]] and not journal.exists()


def test_a_cache_that_cannot_be_written_stops_nothing(llm, data, cache):
    cache.write_text("a file")
    assert len(command_json("leak", data, "--llm", f"hf:{llm}")["items"]) == 3


def test_an_unreadable_document_is_reported_and_skipped(tmp_path):
    (tmp_path / "good.md").write_text("Frost cracks pipes.")
    (tmp_path / "bad.txt").write_bytes(b"\x00\x01\x02\xff\x03")
    loaded = load_texts(str(tmp_path))
    assert [each.id for each in loaded.texts] == ["good.md"]
    assert "bad.txt is left out" in loaded.warnings[-1]


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--llm", "openai:any"], "log-probabilities"),
        (["--llm", "batch:any"], "log-probabilities"),
        (["--llm", "hf:./absent"], "no folder"),
        (["--k", "0.2"], "per cent"),
        (["--k", "nan"], "per cent"),
        (["--window", "1"], "--window must be"),
        (["--limit", "0"], "--limit must be"),
        (["--by", "colour"], "no column"),
        (["--html", "absent/page.html"], "folder that exists"),
    ],
)
def test_bad_input_is_named(llm, data, flags, message):
    done = command("leak", data, "--llm", f"hf:{llm}", *flags)
    assert (done.status, done.out) == (2, "") and message in done.err


def test_a_missing_extra_says_what_to_install(llm, data, monkeypatch):
    monkeypatch.setattr("butfor.llm.local.find_spec", lambda name: name != "torch")
    done = command("leak", data, "--llm", f"hf:{llm}")
    assert done.status == 2 and "pip install 'butfor[local]'" in done.err


def test_an_llm_too_large_for_memory_is_refused_before_its_weights_are_read(llm, data, tmp_path):
    config = json.loads((llm / "config.json").read_text())
    config |= {"hidden_size": 2**20, "intermediate_size": 2**24}
    (tmp_path / "config.json").write_text(json.dumps(config))
    done = command("leak", data, "--llm", f"hf:{tmp_path}")
    assert done.status == 2 and "too large for" in done.err and "GB are free" in done.err


def test_running_out_of_memory_gives_advice(llm, data, monkeypatch):
    import torch

    monkeypatch.setattr("butfor.workflows.leak.scoring._predict", lambda *_: torch.empty(2**58))
    done = command("leak", data, "--llm", f"hf:{llm}")
    assert done.status == 2 and "smaller --window" in done.err
