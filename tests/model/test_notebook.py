import re
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import butfor
from butfor.model.notation import parse_model, parse_query
from butfor.model.reading import Reading, Remark, Source, Span

MODEL = "a -> b\nP(b | a) = 0.6\nP(b | not a) = 0.2"


def pictures(html):
    return [ElementTree.fromstring(b64decode(data)) for data in re.findall('base64,(.*?)"', html)]


def test_a_model_draws_its_graph_beside_its_notation():
    html = parse_model(MODEL)._repr_html_()
    assert [text.text for text in pictures(html)[0].findall("{*}text")] == ["a", "b"]
    assert "P(b | not a) = 0.2" in html


def test_a_large_model_is_cut_short():
    html = parse_model("\n".join(f"v{i} -> v{i + 1}" for i in range(500)))._repr_html_()
    assert not pictures(html)
    assert "501 variables" in html
    assert "460 more" in html


def test_a_range_is_drawn_to_scale():
    html = butfor.solve(MODEL, "P(b)")._repr_html_()
    (picture,) = pictures(html)
    zero, one = (float(text.get("x")) for text in picture.findall("{*}text")[:2])
    band = picture.findall("{*}rect")[1]
    assert (float(band.get("x")) - zero) / (one - zero) == pytest.approx(0.2)
    assert float(band.get("width")) / (one - zero) == pytest.approx(0.4)
    assert "Most useful to know: P(a)" in html


@pytest.mark.parametrize(
    ("more", "query", "words"),
    [
        ("", "ate(a, b) > 0", "yes: 0.4"),
        ("", "P(b) > 0.3", "Best guess: yes"),
        ("", "independent(a, b)", ">no<"),
        ("P(b) = 0.9", "P(a)", "cannot all hold"),
        ("P(a) = 0", "P(b | a, not b)", "undefined"),
        ("P(a) = 12 of 40", "P(b)", "sampling error"),
        ("x = 120 + 10*b + normal(0, 1)", "E(x)", "122 to 126"),
    ],
)
def test_every_kind_of_answer_shows(more, query, words):
    assert words in butfor.solve(f"{MODEL}\n{more}", query)._repr_html_()


def test_users_words_stay_text():
    model, span = parse_model('P("<script>") = 0.5'), Span(0, 8, "<script>")
    query = parse_query('P("<script>")', model)
    remarks = (Remark(span, "<script>"),)
    reading = Reading(model, query, span, (Source(model.statements[0], span),), remarks, remarks)
    answer = replace(butfor.solve(model, query), reading=reading, warnings=("<script>",))
    for html in (model._repr_html_(), answer._repr_html_()):
        assert "<script" not in html
        assert "&lt;script&gt;" in html
