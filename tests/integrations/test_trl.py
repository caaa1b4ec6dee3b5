"""`butfor export` for TRL, and the reward, in TRL's own trainers."""

import json
from pathlib import Path

import pytest

import butfor
from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.integrations.grading import packed_gold
from butfor.integrations.trl import reward
from butfor.llm.stated import CONTRADICTORY, UNDETERMINED, Form, StatedAnswer
from tests.command import command, read_rows, write_rows
from tests.tiny_llm import save_tiny_llm

OPTIONS = "a rise in price", "the frost", "no change"
GOLDS = {
    "yes": (Form.YES_NO, StatedAnswer.verdict(True)),
    "no": (Form.YES_NO, StatedAnswer.verdict(False)),
    "open": (Form.YES_NO, UNDETERMINED),
    "clash": (Form.NUMBER, CONTRADICTORY),
    "0.25": (Form.NUMBER, StatedAnswer.number(0.25)),
    "range": (Form.NUMBER, StatedAnswer.range(0.1, 0.4)),
    "B": (Form.CHOICE, StatedAnswer.option(1)),
    "A, C": (Form.CHOICES, StatedAnswer.option(0, 2)),
    "fog": (Form.TEXT, StatedAnswer.text("fog")),
}
EARN = {
    "yes": ["Answer: yes", "Yes.", "No path is open, or is one?\n**Answer:** Yes, no doubt."],
    "no": ["Answer: no", "<think>Answer: yes</think>Answer: no", "The answer is no.\nAnswer: no"],
    "open": ["Answer: undetermined"],
    "clash": ["0.3 and 0.4 are both given.\nAnswer: contradictory"],
    "0.25": ["0.5 * 0.5, not 0.3.\nAnswer: 0.250", "Answer: 0.25 (25%)", r"$\boxed{\frac{1}{4}}$"],
    "range": ["Answer: 0.1 to 0.4", "Answer: [0.1, 0.4]", "Answer: between 10% and 40%"],
    "B": ["Answer: B", "A is wrong, as is C.\nAnswer: (B) the frost", "the frost"],
    "A, C": ["Answer: A, C", "Answer: C and A"],
    "fog": ["Rain, or fog?\nAnswer: fog"],
}
LIST_SEVERAL = {
    "yes": ["Answer: yes or no", "yes no", "no yes", "Answer: yes, no", "Answer: no\nAnswer: yes"],
    "no": ["Answer: yes\nno", "Answer: no, or else undetermined", "Answer: no. Perhaps yes."],
    "open": ["Answer: undetermined or contradictory", "Answer: undetermined, yes"],
    "clash": ["Answer: contradictory, or 0.3"],
    "0.25": [
        "Answer: 0.25, 0.3, 0.35",
        "Answer: 0.25 or 0.75",
        "0.1\n0.2\n0.25",
        "Answer: 0 to 1",
        "Answer: 0.25 (or perhaps 0.4)",
        "The answer is 0.3. The answer is 0.25.",
        r"\boxed{0.3} \boxed{0.25}",
        "<answer>0.3</answer><answer>0.25</answer>",
        "Answer: 0.25\nAnswer: 0.25 or contradictory",
    ],
    "range": ["Answer: 0.1 to 0.4, or 0.2 to 0.5", "Answer: 0.1 to 0.4, or just 0.25"],
    "B": [
        "Answer: A, B, C",
        "Answer: B or C",
        "Answer: B\nC",
        "Answer: b, c",
        "Answer: B. It could also be A.",
        "Answer: B, or no change",
        "Answer: A\nAnswer: B",
    ],
    "A, C": ["Answer: A, B, C", "Answer: B\nAnswer: A, C", "Answer: A\nAnswer: A, C"],
    "fog": ["Answer: fog, rain", "Answer: fog\nrain", "Answer: rain\nAnswer: fog"],
}


def rewards(name, replies):
    form, gold = GOLDS[name]
    question = Question("", "", form, gold, options=OPTIONS if "choice" in form else ())
    return dict(zip(replies, reward(replies, [packed_gold(question)] * len(replies)), strict=True))


@pytest.mark.parametrize("name", GOLDS)
def test_only_one_right_answer_earns_credit(name):
    assert rewards(name, EARN[name]) == dict.fromkeys(EARN[name], 1)
    nothing = [*LIST_SEVERAL[name], "", "Answer: 7", f"<think>{EARN[name][0]}"]
    assert rewards(name, nothing) == dict.fromkeys(nothing, 0)


def test_a_reward_without_its_gold_says_so():
    for gold in (None, ["yes"]):
        with pytest.raises(InputError, match="trl-grpo"):
            reward(["yes"], gold)


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    path = tmp_path_factory.mktemp("items") / "items.jsonl"
    made = butfor.generate(40, nodes="3-4", noise="all", noise_count=1)
    path.write_text("".join(f"{item.to_json()}\n" for item in made))
    return path


def export(data, to, *flags):
    path = data.with_name(f"{to}.jsonl")
    done = command("export", data, "--to", to, "-o", path, *flags)
    assert done.status == 0, done.err
    return path


@pytest.mark.parametrize("method", ["direct", "cot"])
def test_every_taught_reply_earns_the_reward(items, method):
    taught, asked = (
        read_rows(export(items, to, "--method", method)) for to in ("trl-sft", "trl-grpo")
    )
    assert [row["prompt"] for row in taught] == [row["prompt"] for row in asked]
    replies = [row["completion"] for row in taught]
    assert reward(replies, [row["gold"] for row in asked], prompts=[]) == [1] * 40
    assert {"\n" in reply[0]["content"] for reply in replies} == {method == "cot"}


def test_the_stored_rows_are_still_written(tmp_path):
    row = {"id": "a", "text": "Why is the ferry late?", "options": ["fog", "tea"], "answer": "fog"}
    data, stored = (
        write_rows(tmp_path / "set", [row]),
        Path(__file__).with_name("trl-format-1.jsonl"),
    )
    assert [read_rows(export(data, to))[0] for to in ("trl-sft", "trl-grpo")] == read_rows(stored)


def test_a_canary_is_heeded_and_kept(tmp_path):
    document = {"canary": "keep out", "rows": [{"text": "Is ice cold?", "answer": "yes"}]}
    (data := tmp_path / "set.json").write_text(json.dumps(document))
    done = command("export", data, "--to", "trl-sft", "-o", tmp_path / "out")
    assert "kept out of training" in done.err
    assert read_rows(tmp_path / "out")[0]["canary"] == "keep out"


def test_bad_input_is_named_and_nothing_is_lost(items, tmp_path):
    before = items.read_bytes()
    for out, message in ((items, "already used"), (tmp_path / "a" / "b", "does not exist")):
        done = command("export", items, "--to", "trl-grpo", "-o", out)
        assert done.status == 2 and message in done.err
    assert items.read_bytes() == before


@pytest.fixture
def trainer(tmp_path, monkeypatch):
    trl, datasets = pytest.importorskip("trl"), pytest.importorskip("datasets")
    # Or each of TRL's trainers reports itself to the hub.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    llm = save_tiny_llm(tmp_path / "llm")

    def make(kind, rows, settings, **more):
        settings |= {"max_steps": 1, "use_cpu": True, "bf16": False, "save_strategy": "no"}
        config = getattr(trl, f"{kind}Config")(str(tmp_path), report_to="none", **settings)
        dataset = datasets.Dataset.from_json(str(rows), cache_dir=str(tmp_path))
        return getattr(trl, f"{kind}Trainer")(str(llm), args=config, train_dataset=dataset, **more)

    return make


def test_trl_takes_a_step_of_sft_with_the_loss_on_the_reply(items, trainer):
    rows = export(items, "trl-sft")
    sft = trainer("SFT", rows, {"max_length": None, "per_device_train_batch_size": 1})
    labels = sft.data_collator([sft.train_dataset[0]])["labels"][0]
    reply = read_rows(rows)[0]["completion"][0]["content"]
    assert sft.processing_class.decode(labels[labels >= 0]) == f"{reply}<end> "
    assert sft.train().training_loss > 0


def test_a_step_of_grpo_makes_the_right_answer_likelier(trainer, tmp_path):
    import torch

    row = {"text": "Why is the ferry late?", "options": ["tea", "fog"], "answer": "fog"}
    rows = export(write_rows(tmp_path / "set.jsonl", [row]), "trl-grpo")
    settings = {"num_generations": 16, "per_device_train_batch_size": 16, "learning_rate": 0.003}
    grpo = trainer("GRPO", rows, settings | {"max_completion_length": 1}, reward_funcs=reward)
    tokenizer, network = grpo.processing_class, grpo.model
    wrong, right = tokenizer.convert_tokens_to_ids(["A", "B"])
    prompt = tokenizer.apply_chat_template(
        read_rows(rows)[0]["prompt"], add_generation_prompt=True, return_dict=True
    )
    inputs = torch.tensor([prompt["input_ids"]])
    with torch.no_grad():  # A random llm would never earn a reward, so this one says A or B.
        last = network.model(inputs).last_hidden_state[0, -1]
        network.lm_head.weight[[wrong, right]] = 20 * last / last.square().sum()

    def chance():
        return network(inputs).logits[0, -1].softmax(-1)[right].item()

    assert chance() == pytest.approx(0.5, abs=0.01)
    grpo.train()
    (mean,) = (each["reward"] for each in grpo.state.log_history if "reward" in each)
    assert 0 < mean < 1
    assert chance() > 0.51
