"""Items and exports in Hugging Face `datasets`, and Parquet read back."""

import datetime
import json
from itertools import product

import pyarrow as pa
import pytest
from pyarrow import json as arrow_json
from pyarrow import parquet

import butfor
from butfor.evaluate.datasets import load
from butfor.generator.noise import KINDS
from butfor.generator.options import PRESETS, TYPES
from tests.command import command, read_rows, write_rows

OWN = [
    {"id": "a", "text": "Fog?", "answer": "yes", "level": 1, "big": 10**30, "note": "half \ud83d"},
    {"id": "b", "context": "It fogs.", "text": "How often?", "answer": "10-40%", "level": "top"},
    {"id": "c", "text": "Why?", "options": ["fog", "tea"], "answer": "B", "explanation": "Tea."},
    {"id": "d", "text": "What?", "answer": ["fog", "mist"], "form": "text", "family": "c"},
]


@pytest.fixture
def load_dataset(tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    cache = str(tmp_path / "cache")
    return lambda path, **more: datasets.load_dataset(str(path), cache_dir=cache, **more)


def write_items(path, items):
    path.write_text("".join(f"{item.to_json()}\n" for item in items))
    return path


def export(data, out):
    done = command("export", data, "--to", "parquet", "-o", out)
    assert done.status == 0, done.err
    return out


def test_items_of_every_preset_type_and_noise_load_unchanged(tmp_path, load_dataset):
    recipes = [{"n": 4, "preset": name} for name in PRESETS]
    recipes += [{"n": 30, "tasks": "observational", "types": "binary", "noise": "VP,PM"}]
    recipes += [{"n": 6, "types": each, "noise": kind} for each, kind in product(TYPES, KINDS)]
    items = [
        item for seed, each in enumerate(recipes) for item in butfor.generate(seed=seed, **each)
    ]
    path = write_items(tmp_path / "items.jsonl", items)
    assert {"observation flipped", "observation hidden", "number hidden"} <= {
        noise.change["what"] for item in items for noise in item.noise
    }
    rows = read_rows(path)
    assert list(load_dataset("json", data_files=str(path))["train"]) == rows
    # Arrow alone is stricter: it has no falling back on JSON text, as older `datasets` has none.
    inferred = arrow_json.read_json(path)
    assert inferred.to_pylist() == rows
    assert parquet.read_table(export(path, tmp_path / "items.parquet")).equals(inferred)


def test_splits_load_by_their_card_and_read_back_whole(tmp_path, load_dataset):
    (sets := tmp_path / "sets").mkdir()
    clean = write_items(sets / "x.train.jsonl", butfor.generate(3, forms="number"))
    noisy = write_items(sets / "x.test.jsonl", butfor.generate(9, 1, noise="all"))
    write_rows(noisy, [row | {"note": {"by": "me"}} for row in read_rows(noisy)])

    together = export(sets, tmp_path / "new" / "together")
    assert load_dataset(together).num_rows == {"train": 3, "test": 9}
    for before, after in zip(load(sets).questions, load(together).questions, strict=True):
        assert after.to_row() == before.to_row() | {
            "metadata": {"note_by": None, **before.metadata}
        }

    for path in (clean, noisy, noisy):
        apart = export(path, tmp_path / "apart")
    loaded = load_dataset(apart)
    assert list(loaded["train"].remove_columns("note_by")) == read_rows(clean)
    assert list(loaded["test"]["note_by"]) == ["me"] * 9
    assert load(apart / "data" / "test.parquet").questions == load(noisy).questions
    assert "| train | 3 | 3 |\n| test | 9 | 2 |" in (apart / "README.md").read_text()
    assert "pretty_name: apart\n" in (apart / "README.md").read_text()


@pytest.mark.parametrize("rows", [OWN, [{"text": "Fog?", "answer": "no", "topic": "sea"}]])
def test_any_set_reads_back_whole(tmp_path, load_dataset, rows):
    own = write_rows(tmp_path / "`own`: [x].jsonl", rows)
    folder, questions = export(own, tmp_path / "hub"), load(own).questions
    assert load(folder).questions == questions
    loaded = load_dataset(folder)["test"]
    assert list(loaded["text"]) == [each.problem().text for each in questions]
    assert list(loaded["answer"]) == (["no"], ["yes", "0.1 to 0.4", "B", "fog"])[rows is OWN]
    assert rows is OWN or loaded[0]["metadata"] == {"topic": "sea"}


def test_a_canary_goes_with_the_text(tmp_path):
    (path := tmp_path / "set.json").write_text(json.dumps({"canary": "guid 7", "examples": OWN}))
    assert load(export(path, tmp_path / "set.parquet")).canary == "guid 7"
    assert "guid 7" in (tmp_path / "set.md").read_text()


def test_nothing_of_a_user_is_replaced(tmp_path):
    own = write_rows(tmp_path / "train.jsonl", OWN)
    items = write_items(tmp_path / "items.jsonl", butfor.generate(1))
    (tmp_path / "README.md").write_text("Mine")
    for arguments, words in [
        ((own, "-o", tmp_path), "README.md would be replaced"),
        ((own, "-o", tmp_path / "README.parquet"), "README.md would be replaced"),
        ((own, "-o", tmp_path / "hub", "--method", "cot"), "no effect"),
        ((items, "-o", export(own, tmp_path / "hub")), "another kind"),
    ]:
        done = command("export", *arguments, "--to", "parquet")
        assert done.status == 2 and words in done.err
    assert (tmp_path / "README.md").read_text() == "Mine"


def test_parquet_from_elsewhere_is_read_or_refused(tmp_path):
    row = {"Question": "Why?", "choices": ["fog", "tea"], "label": "tea"}
    path = tmp_path / "theirs.parquet"
    parquet.write_table(pa.Table.from_pylist([row | {"day": datetime.date(2024, 5, 1)}]), path)
    [question] = load(path).questions
    assert (str(question.gold), question.metadata) == ("B", {"day": "2024-05-01"})
    path.write_bytes(path.read_bytes()[:-20])
    done = command("eval", path, "--out", tmp_path / "run")
    assert done.status == 2 and "not a readable Parquet file" in done.err
