import gzip
import json
import textwrap

import numpy as np
import pytest

from butfor.errors import InputError, LimitError
from butfor.llm.stated import Form
from butfor.methods.retrieval import index, passages
from butfor.methods.retrieval.embedding import embed
from butfor.methods.retrieval.index import open_index
from tests.methods.scripts import problem, run

FACTS = [
    "Freezing weather destroys grapes.",
    "Yeast makes dough rise.",
    "The XK-42 valve sticks when it is dry.",
    "The XK-17 valve sticks when it is dry.",
    "Cars need petrol.",
]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BUTFOR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def base(tmp_path):
    (path := tmp_path / "facts.txt").write_text("\n".join(FACTS))
    return path


@pytest.fixture
def encoded(monkeypatch):
    texts = []
    monkeypatch.setattr(index, "embed", lambda some: (texts.extend(some), embed(some))[1])
    return texts


def best(path, query):
    return open_index(str(path)).search(query, 1)[0].text


def cut(path):
    return [passage.text for passage in passages.read_passages(passages.find_files(path))]


def test_the_halves_of_g2(base):
    asked = problem(Form.CHOICE, options=("Yeast makes dough rise", "Petrol"))
    texts = {}
    for name in ("g2", "rag", "goal"):
        result, [request] = run(name, {"answer": "B"}, asked, knowledge=str(base), samples=1)
        assert result.answer.options == (1,)
        texts[name] = FACTS[0] in request.text, "most probable causal relation" in request.text
    assert texts == {"g2": (True, True), "rag": (True, False), "goal": (False, True)}


def test_retrieval_needs_a_knowledge_base():
    with pytest.raises(InputError, match="--knowledge"):
        run("rag", {})


@pytest.mark.parametrize("small", [True, False])
def test_passages_are_found_by_meaning_and_by_word(base, small, monkeypatch):
    monkeypatch.setattr(index, "SMALL_BASE", 1000 if small else 0)
    assert best(base, "Frost killed the vine") == FACTS[0]
    assert best(base, "Why does my XK-17 jam?") == FACTS[3]
    assert best(base, "") in FACTS


def test_a_large_base_is_encoded_only_as_needed_and_only_once(base, encoded, monkeypatch):
    monkeypatch.setattr(index, "SMALL_BASE", 0)
    monkeypatch.setattr(index, "SHORTLIST", 2)
    assert best(base, "valve") == best(base, "valve")
    assert sorted(encoded) == [FACTS[3], FACTS[2], "valve", "valve"]


def test_the_index_is_built_once_and_again_when_the_text_changes(base, cache, encoded, capsys):
    open_index(str(base))
    open_index(str(base))
    assert (encoded, capsys.readouterr().err.count("indexing")) == (FACTS, 1)
    base.write_text(base.read_text().replace("petrol", "diesel"))
    assert best(base, "fuel for a car") == "Cars need diesel."
    assert len(list(cache.glob("knowledge/*/*"))) == 1


def test_a_damaged_index_is_built_again(base, cache):
    open_index(str(base))
    for name in [path.name for path in cache.rglob("*.*")]:
        next(cache.rglob(name)).write_bytes(b"")
        assert best(base, "bread") == FACTS[1]


def test_a_base_of_stop_words_alone(base):
    base.write_text("It is.")
    assert best(base, "vine") == "It is."


def test_vectors_do_not_depend_on_their_batch():
    texts = [*FACTS, "long " * 900, "half a pair \ud83d"]
    alone = np.concatenate([embed([text]) for text in texts])
    assert embed(texts) == pytest.approx(alone, abs=1e-5)


def test_lines_paragraphs_and_headings(base):
    prose = " ".join(f"Sentence number {n} has six words." for n in range(20))
    text = f"# Vines\n\n{textwrap.fill(prose, 79)}\n\n---\nno stop here\nnor here\nnor here\n"
    base.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    first, second, *lines = cut(base)
    assert f"{first} {second}" == f"Vines: {prose}"
    assert first.endswith("number 12 has six words.")
    assert lines == ["no stop here", "nor here"]


def test_a_table_gives_its_column_of_text(tmp_path):
    (path := tmp_path / "a.csv").write_text('Facts;\nid;Answer\n1;"Iron rusts;\nslowly."\n2;\n')
    assert cut(path) == ["Iron rusts; slowly."]
    path.write_text("iron,rusts\nmilk,sours\n")
    assert cut(path) == ["iron,rusts", "milk,sours"]


def test_a_folder_of_several_formats(tmp_path, capsys):
    (folder := tmp_path / "notes" / "inner").mkdir(parents=True)
    (folder / "a.JSON").write_text(json.dumps([{"Question": "Why?", "Answer": "One."}]))
    (folder / "b.jsonl").write_text('# Notes\n{"id": "x", "text": "Two."},\n{"fact": "Three."}')
    (folder / "c.md.gz").write_bytes(gzip.compress(b"Four."))
    (folder / ".hidden.txt").write_text("Hidden.")
    (folder / "d.pdf").write_bytes(b"\0")
    found = open_index(str(folder.parent)).passages
    assert [passage.text for passage in found] == ["One.", "Two.", "Three.", "Four."]
    assert found[0].source == "inner/a.JSON"
    assert "inner/d.pdf" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", b" \n", "holds no text"),
        ("paper.pdf", b"%PDF\0\1", "binary"),
        ("rows.jsonl", b'{"text": "a"}\n{"text"', "line 2"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        open_index(str(tmp_path / name))


def test_bad_places_and_sizes(base, cache, monkeypatch):
    with pytest.raises(InputError, match="did you mean"):
        open_index(str(base.with_name("fact.txt")))
    cache.write_text("a file, not a folder")
    with pytest.raises(InputError, match="BUTFOR_CACHE"):
        open_index(str(base))
    monkeypatch.setattr(passages, "MOST_BYTES", 10)
    with pytest.raises(LimitError):
        open_index(str(base))
