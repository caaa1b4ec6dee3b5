"""`butfor train` and `butfor study transfer`."""

import json
import shutil
from pathlib import Path

import pytest

from butfor.evaluate.datasets import load
from butfor.llm.local import load_pretrained
from butfor.workflows.train.encoding import encode
from butfor.workflows.train.folder import Record
from butfor.workflows.train.lessons import make_lessons
from tests.command import command, command_json, read_rows, write_rows
from tests.tiny_llm import save_tiny_llm, smallest_real_llm

pytest.importorskip("peft")

ROWS = [
    {"text": f"Does {cause} wet the path?", "answer": "yes", "derivation": f"{cause} is water."}
    for cause in ("rain", "melting snow", "dew", "a burst pipe", "spray")
]


@pytest.fixture(scope="module")
def llm(tmp_path_factory):
    return save_tiny_llm(tmp_path_factory.mktemp("llm"))


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_rows(tmp_path / "set.jsonl", ROWS)


def weights(folder):
    from safetensors.numpy import load_file

    return load_file(Path(folder, "adapter_model.safetensors"))


def test_the_adapter_loads_in_eval_and_gives_what_it_was_taught(llm, data, monkeypatch):
    shutil.copytree(llm, "base")
    command_json("train", data, "--llm", "hf:base", "--epochs", 20, "--learning-rate", 0.02)
    assert {path.name for path in Path("adapter").glob("[!.]*")} == {
        "adapter_config.json",
        "adapter_model.safetensors",
        "training.json",
    }
    monkeypatch.chdir("adapter")
    llms = "--llm", f"hf:{llm}", "--llm", "hf:."
    command_json("eval", data, *llms, "--max-tokens", 14, "--out", "../run")
    rows = read_rows(Path("../run/results.jsonl"))
    assert [row["correct"] for row in rows] == [0] * 5 + [1] * 5


@pytest.mark.parametrize(
    "loss, method, room", [("answer", "direct", 1), ("derivation", "cot", 4096)]
)
def test_the_loss_is_on_the_reply_alone(llm, data, monkeypatch, loss, method, room):
    import torch

    monkeypatch.setattr("butfor.workflows.train.lora._TOKENS_A_PASS", {"cpu": room})
    record = command_json("train", data, "--llm", f"hf:{llm}", "--loss", loss, "--epochs", 1)
    network, tokenizer = load_pretrained(str(llm))
    losses = []
    for row, lesson in zip(ROWS, make_lessons(load(data).questions, method, print), strict=True):
        prompt = f"<turn>user\n{lesson.prompt[0]['content']}<end> <turn>assistant\n"
        working = f"{row['derivation']}\n" if loss == "derivation" else ""
        given, reply = tokenizer([prompt, f"{working}Answer: yes<end>"])["input_ids"]
        logs = network(torch.tensor([given + reply])).logits[0].log_softmax(-1)
        losses += [-logs[len(given) - 1 + at, token].item() for at, token in enumerate(reply)]
    # A new adapter changes nothing, so the first step's loss is the base's.
    assert record["losses"] == pytest.approx([sum(losses) / len(losses)], abs=1e-3)


def test_an_interrupted_training_ends_as_an_unbroken_one_does(llm, data, monkeypatch):
    from butfor.workflows.train import lora

    train = "train", data, "--llm", f"hf:{llm}", "--batch-size", 2, "--learning-rate", 0.01
    whole = command_json(*train, "-o", "whole")
    passes, loss = iter(range(4)), lora._loss

    def interrupted(*given, **named):
        if next(passes, None) is None:
            raise KeyboardInterrupt
        return loss(*given, **named)

    with monkeypatch.context() as patch:
        patch.setattr(lora, "_loss", interrupted)
        patch.setattr(lora, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(lora, "_LARGE", 0)  # Saving memory must change nothing either.
        assert command(*train).status == 1
    assert [each.name for each in Path("adapter/checkpoints").iterdir()] == ["checkpoint-4"]
    assert "unfinished" in command("leak", data, "--llm", "hf:adapter").err
    Path("adapter/checkpoints/checkpoint-5").mkdir()  # As if killed while writing the next.
    resumed = command(*train, "--json")
    assert "going on from step 4" in resumed.err
    assert json.loads(resumed.out)["losses"] == pytest.approx(whole["losses"], abs=1e-4)
    for name, wanted in weights("whole").items():
        assert weights("adapter")[name] == pytest.approx(wanted, abs=1e-6)
    assert "finished already" in command(*train).err
    other = command(*train, "--rank", 4, "--limit", 3)
    assert other.status == 2 and "differs in its data, rank" in other.err


def test_a_variant_is_taught_to_three_decimal_places_as_its_item_is(data):
    command("generate", "-n", 6, "--forms", "number", "--types", "binary", "-o", "items.jsonl")
    command("perturb", "items.jsonl", "--edit", "numbers", "-o", "variants.jsonl")
    questions = load("variants.jsonl").questions
    taught = [float(each.reply.split()[-1]) for each in make_lessons(questions, "direct", print)]
    assert taught == [round(each.gold.low, 3) for each in questions]
    assert taught != pytest.approx([each.gold.low for each in questions], abs=1e-5)


def test_an_adapter_can_be_trained_further(llm, data):
    train = "train", data, "--learning-rate", 0.02, "--epochs"
    first = command_json(*train, 6, "--llm", f"hf:{llm}", "-o", "one")["losses"]
    second = command_json(*train, 1, "--llm", "hf:one", "-o", "two")["losses"]
    third = command_json(*train, 1, "--llm", "hf:two", "-o", "three")["losses"]
    assert first[-1] > second[0] and first[-1] > third[0]
    assert "holds the llm itself" in command(*train, 1, "--llm", "hf:one", "-o", "one").err


def test_what_is_too_long_is_left_out_and_never_cut(data, tmp_path):
    short = save_tiny_llm(tmp_path / "short", context=134, template=None)
    told, (network, tokenizer) = [], load_pretrained(str(short))
    encoded = encode(
        make_lessons(load(data).questions, "direct", print), network, tokenizer, told.append
    )
    assert len(encoded) == 3 and "context of 134 tokens: 2, such as item" in told[0]
    assert {tokenizer.decode(each.tokens[each.given :]) for each in encoded} == {"Answer: yes</s>"}
    Path("long.txt").write_text("x" * 300)
    assert command_json("train", "long.txt", "--llm", f"hf:{short}", "--loss", "text")["items"] == 3


def test_a_real_llm_learns_a_sentence(data):
    name, text = smallest_real_llm(), write_rows(data, [{"text": "Teal kettles hum on Fridays."}])
    flags = "--loss", "text", "--epochs", 3, "--learning-rate", 0.002, "--rank", 2
    first, *_, last = command_json("train", text, "--llm", f"hf:{name}", *flags)["losses"]
    (item,) = command_json("leak", text, "--llm", "hf:adapter", "--k", 100)["items"]
    assert first > last > -item["min_k"]


def test_the_stored_record_still_reads(tmp_path):
    shutil.copy(Path(__file__).with_name("training-format-1.json"), tmp_path / "training.json")
    assert Record.read(tmp_path).summary() == (
        "Trained on 5 items for 2 steps. The loss on the answer went from 6.500 to 5.250 a token."
    )


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--llm", "openai:any"], "use --llm hf:"),
        (["--llm", "hf:./absent"], "no folder"),
        (["--epochs", "0"], "--epochs must be"),
        (["--learning-rate", "nan"], "--learning-rate must be"),
        (["--seed", "-1"], "--seed must be"),
        (["-o", "set.jsonl"], "is a file"),
        (["-o", "theirs"], "from elsewhere"),
        (["--loss", "derivation"], "no item has a derivation"),
    ],
)
def test_bad_input_is_named(llm, data, flags, message):
    write_rows(data, [{"text": "Is ice cold?", "answer": "yes"}])
    Path("theirs/checkpoints/mine").mkdir(parents=True)
    done = command("train", data, "--llm", f"hf:{llm}", *flags)
    assert (done.status, done.out) == (2, "") and message in done.err


def test_a_loss_that_is_not_finite_gives_no_adapter(llm, data, monkeypatch):
    monkeypatch.setattr(
        "butfor.workflows.train.lora._loss", lambda out, *_, **__: out.logits.sum() / 0
    )
    done = command("train", data, "--llm", f"hf:{llm}")
    assert done.status == 2 and "lower --learning-rate" in done.err
    assert not Path("adapter/adapter_config.json").exists()


def test_a_missing_extra_says_what_to_install(llm, data, monkeypatch):
    monkeypatch.setattr("butfor.llm.local.find_spec", lambda name: name != "peft")
    done = command("train", data, "--llm", f"hf:{llm}")
    assert done.status == 2 and "pip install 'butfor[local]'" in done.err
    before_any_set = command("study", "transfer", "--llm", f"hf:{llm}", "--data", "absent.csv")
    assert before_any_set == done


def test_the_transfer_study_holds_domains_out_and_resumes(llm, data, monkeypatch):
    from butfor.workflows.studies import transfer

    taught = []

    def watched(questions, *rest):
        taught.extend(each.item for each in questions)
        return make_lessons(questions, *rest)

    monkeypatch.setattr(transfer, "make_lessons", watched)
    write_rows(data, [*ROWS[:2], {"text": "Is ice hot?", "answer": "no"}])
    study = "study", "transfer", "--llm", f"hf:{llm}", "--data", data, "-n", 3, "--max-tokens", 2
    study += "--nodes", 3, "--types", "binary", "--train-items", 4, "--epochs", 1
    assert command_json(*study, "--dry-run")["calls"] == 12 and not taught

    done = command(*study)
    assert done.status == 0 and "44.2 to 49.3" in " ".join(done.out.split())
    assert "set.jsonl yes 66.7" in " ".join(done.out.partition("Against the majority")[2].split())
    rows = read_rows(Path("study-transfer/results.jsonl"))
    assert {row["llm"] for row in rows} == {f"hf:{llm}", f"hf:{llm}, trained"}
    tested = {row["domain"] for row in rows if row["set"] == "Held-out domains"}
    assert tested <= {"farming", "transport"}
    assert len(taught) == 4 and not {each.domain for each in taught} & {"farming", "transport"}
    assert command_json(*study)["calls"] == 0


@pytest.mark.parametrize(
    "flags, message",
    [
        ([], "trains a local llm"),
        (["--llm", "openai:any"], "use --llm hf:"),
        (["--llm", "hf:./absent", "--held-out", "farmin"], "farming"),
        (["--llm", "hf:./absent", "--train-items", "0"], "--train-items must be"),
    ],
)
def test_the_transfer_study_names_bad_input(data, flags, message):
    done = command("study", "transfer", "--data", data, *flags)
    assert done.status == 2 and message in done.err
