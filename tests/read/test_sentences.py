import pytest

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
