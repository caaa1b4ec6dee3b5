from itertools import product
from types import SimpleNamespace

import pytest

from butfor.read.inputs import to_pieces
from butfor.read.language import looks_english
from butfor.read.sentences import split_sentences, split_words


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        ("It is 0.3. Dr. Li agrees. Is it?", ["It is 0.3.", "Dr. Li agrees.", "Is it?"]),
        ("A tree that is\r\nsprayed thrives.", ["A tree that is\r\nsprayed thrives."]),
        ("It rains in\n30% of weeks.", ["It rains in\n30% of weeks."]),
        (
            "Facts\n- 30% smoke\n- 10% cough\n\nwhat now",
            ["Facts", "30% smoke", "10% cough", "what now"],
        ),
        ("1. Rain falls.\n2. Grass grows.", ["Rain falls.", "Grass grows."]),
        ("Plan 1: We wait. Go.", ["Plan 1: We wait.", "Go."]),
        ("We saw smoke Would it burn?", ["We saw smoke", "Would it burn?"]),
        ('\ufeff"It is 5%." She left.', ['"It is 5%."', "She left."]),
    ],
)
def test_sentences_and_their_spans(story, expected):
    spans = [sentence.span for sentence in split_sentences(story)]
    assert [span.text for span in spans] == expected
    assert all(story[span.start : span.end] == span.text for span in spans)


def test_the_encoder_never_sees_a_value():
    one, other = (split_words(f"{share} of hens  lay.") for share in ("12%", "Nine in ten"))
    assert [word.text for word in one] == [word.text for word in other]


def test_words_point_back_to_the_sentence():
    sentence = "Seven  hens in ten don\u2019t lay"
    words = split_words(sentence)
    assert [word.text for word in words] == ["%", "hens", "don't", "lay"]
    assert [sentence[word.start : word.end] for word in words[1:]] == ["hens", "don\u2019t", "lay"]


@pytest.mark.parametrize(
    "story",
    ["." * 49_000 + "x", "a" + " " * 49_000 + "b)", ("a" + " " * 1900 + "b)\n") * 25],
    ids=range(3),
)
def test_long_runs_of_one_character_are_split(story):
    assert "".join(each.text for each in split_sentences(story)) == story.strip()


def test_repeated_labels_do_not_hide_the_language():
    rows = "\n".join(", ".join(row) + ": 30%" for row in product(("yes", "no"), repeat=5))
    assert looks_english(f"Damp and age affect cracking.\n{rows}\nHow likely is it to crack?")
    assert not looks_english(f"Nässe macht Risse.\n{rows}\nWie wahrscheinlich ist ein Riss?")


@pytest.mark.parametrize(("count", "pieces"), [(10, 6), (120, 4)])
def test_long_words_are_cut_to_fit_the_encoder(count, pieces):
    by_letter = SimpleNamespace(encode=lambda word, **_: SimpleNamespace(ids=[*word.encode()]))
    found = to_pieces(by_letter, ["q17z7x3k9"] * count, ())
    assert len(found.ids) <= 512
    assert [*found.owners].count(count) == pieces


def test_a_limit_in_a_table_reads_like_any_other_cell():
    one, other = (split_words(f"| dry | Crack = {cell}") for cell in ("1%", "<1%"))
    assert [word.text for word in one] == [word.text for word in other]
    assert other[-1].figure.limit == "<"
