import os
import subprocess
import sys

import pytest

import butfor

FACTS = (
    "20% of pots are damp. Damp pots crack 60% of the time. "
    "Pots that are not damp crack 10% of the time. "
)
QUESTION = "What is the probability that a pot cracks?"


@pytest.mark.parametrize(
    ("story", "cause"),
    [
        (FACTS, "no question"),
        (f"{FACTS}{QUESTION} What share of pots are damp?", "more than one question"),
        (FACTS.replace("60%", "130%") + QUESTION, "130% is not a probability"),
        (f"Damp affects cracking. Cracking affects damp. {FACTS}{QUESTION}", "cycle"),
        (
            "Es regnet an 30% der Tage. Wie wahrscheinlich ist es, dass die Wiese nass ist?",
            "English",
        ),
        (
            "Il pleut 30 % des jours. Quelle est la probabilité que la route soit mouillée ?",
            "English",
        ),
        ("El 30% de los días llueve. ¿Cuál es la probabilidad de que no llueva?", "English"),
        ("下雨的概率是30%。草地湿的概率是多少?", "English"),
        (FACTS + "What is the probability that a giraffe sneezes?", "giraffe|sneezes"),
        (FACTS + "and the pots " * 60 + ". " + QUESTION, "120 words"),
    ],
)
def test_a_story_that_makes_no_model_is_unread(story, cause):
    answer = butfor.ask(story)
    assert answer.status == "unread"
    assert any(word in answer.reason for word in cause.split("|"))
    assert (answer.value, answer.low, answer.high, answer.guess, answer.verdict) == (None,) * 5
    assert answer.reading.unread[0].span.text in story


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n...\t", "empty"),
        ("a\x00b", "not text"),
        (FACTS * 100_000, "limit"),
        ("Go. " * 500, "limit"),
        (b"bytes", "string"),
    ],
    ids=range(6),
)
def test_what_is_no_story_is_an_error(text, cause):
    with pytest.raises(butfor.ButforError, match=cause):
        butfor.ask(text)


def ask_with(**variables):
    command = [sys.executable, "-m", "butfor", "ask", FACTS + QUESTION]
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "BUTFOR_"))}
    return subprocess.run(
        command, env=environment | variables, capture_output=True, text=True, check=False
    )


def test_a_first_use_without_the_hub_names_the_cause(tmp_path):
    result = ask_with(HF_HOME=str(tmp_path), HF_HUB_OFFLINE="1")
    assert (result.returncode, result.stdout) == (2, "")
    assert "network" in result.stderr
    assert "BUTFOR_ENCODER" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_damaged_encoder_folder_is_named(tmp_path):
    for name in ("tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("not this")
    result = ask_with(BUTFOR_ENCODER=str(tmp_path))
    assert result.returncode == 2
    assert f"{tmp_path} is damaged" in result.stderr
