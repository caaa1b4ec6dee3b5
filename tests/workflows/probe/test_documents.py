import gzip
import json
from datetime import date

import pytest

from butfor.errors import InputError
from butfor.workflows.probe.dates import cut_off, date_in_path, read_date
from butfor.workflows.probe.documents import PART_CHARACTERS, Document, read_corpus
from butfor.workflows.probe.markup import from_html, from_markdown
from tests.workflows.probe.scripts import ARTICLES, FILLER, article


def read(folder, files, after=None):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    corpus = read_corpus([folder], after)
    return corpus.documents, {each.source: each.reason for each in corpus.skipped}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2026-03-04", "2026-03-04"),
        ("2026-03-04T23:30:00-08:00", "2026-03-04"),
        ("20260304", "2026-03-04"),
        ("Wed, 04 Mar 2026 08:00:00 GMT", "2026-03-04"),
        ("March 4th, 2026", "2026-03-04"),
        (1772625600, "2026-03-04"),
        (1772625600000, "2026-03-04"),
        ("25/03/2026", "2026-03-25"),
        ("03/04/2026", "2026-03-04/2026-04-03"),
        ("February 2026", "2026-02-01/2026-02-28"),
        (2026, "2026-01-01/2026-12-31"),
        *((text, "None") for text in ("4 March", "3/4/26", "yesterday", "2026-02-30", "")),
    ],
)
def test_a_date_is_all_the_days_that_it_could_mean(written, meant):
    assert str(read_date(written)) == meant


def test_only_a_whole_date_in_a_name_counts():
    for name in ("2026-03-04-a.txt", "a_20260304.md", "2026/03/04/a.html"):
        assert str(date_in_path(name)) == "2026-03-04"
    for name in ("budget-2026.txt", "id9920260304.txt", "2026-13-45.txt"):
        assert date_in_path(name) is None


def test_a_cut_off_is_the_end_of_its_period_and_is_never_ambiguous():
    assert cut_off("2024-02") == date(2024, 2, 29)
    for text in ("03/04/2026", "soon", ""):
        with pytest.raises(InputError, match="--after needs a date"):
            cut_off(text)


def test_the_examples_are_dated_each_in_its_own_way():
    corpus = read_corpus([ARTICLES], date(2025, 12, 31))
    assert {each.source: str(each.dated) for each in corpus.documents} == {
        "2026-02-17-observatory.txt": "2026-02-17",
        "2026-06-21-marathon.txt": "2026-06-21",
        "bakery.md": "2026-04-14",
        "brewery-heat.html": "2026-01-27",
        "ferry.md": "2026-03-09",
        "library.md": "2026-05-02",
        "museum-moths.html": "2026-07-11",
        "wire.jsonl#parcels": "2026-09-03",
        "wire.jsonl#school-start": "2026-10-12",
        "wire.jsonl#saffron": "2026-11-20",
    }
    assert [each.reason for each in corpus.skipped] == ["too old", "undated"]


def test_a_doubtful_date_is_never_taken_for_a_fresh_one(tmp_path):
    changed = '<meta property="article:modified_time" content="2026-09-01">'
    files = {
        "day.txt": f"Date: 2026-03-15\n\n{article('A')}",
        "next.md": f"---\ntitle: Mill: stopped\nDate: 2026-03-16\n---\n{article('B')}",
        "either.txt": f"Date: 03/04/2026\n\n{article('C')}",
        "changed.html": f"{changed}<p>On <time datetime='2026-09-01'>Monday</time> {article('D')}",
        "2026-09-01-saved.md": f"---\ndate: 2020-01-01\n---\n{article('E')}",
        "2026-09-01-reprint.txt": article("F"),
        "z-2020-01-01.txt": article("F").upper(),
    }
    documents, skipped = read(tmp_path, files, date(2026, 3, 15))
    assert [(each.source, each.title) for each in documents] == [("next.md", "Mill: stopped")]
    assert skipped == {
        **dict.fromkeys(("day.txt", "2026-09-01-saved.md", "z-2020-01-01.txt"), "too old"),
        **dict.fromkeys(("either.txt", "changed.html"), "undated"),
        "2026-09-01-reprint.txt": "repeated",
    }


def test_what_cannot_be_read_is_reported_and_the_rest_is_used(tmp_path):
    row = {"Body": f"<p>{article('A')}</p>", "meta": {"Published At": "2026-01-02"}}
    files = {
        "rows.jsonl": f'{json.dumps(row)}\n{{"text": broken\n{{"title": "no text"}}\n',
        "windows.TXT": article("B").replace(". ", ".\r\n").encode("utf-16"),
        "zipped.md.gz": gzip.compress(article("C").encode()),
        "binary.txt": b"\x00\x01\x02" * 100,
        "paper.pdf": "%PDF",
        "empty.txt": "",
        ".hidden": "x",
    }
    documents, skipped = read(tmp_path, files)
    assert [each.source for each in documents] == ["rows.jsonl#1", "windows.TXT", "zipped.md.gz"]
    assert (documents[0].text, str(documents[0].dated)) == (article("A").strip(), "2026-01-02")
    unreadable = ("binary.txt", "paper.pdf", "rows.jsonl, line 2", "rows.jsonl, line 3")
    assert skipped == dict.fromkeys(unreadable, "unreadable") | {"empty.txt": "too short"}


def test_markup_and_page_furniture_are_not_prose():
    html = "<nav>Home</nav><article>Teaser</article><article><h1>Rain</h1><script>x()</script>"
    html += "<p>It <b>fell</b>\n&amp; fell.<!-- draft --><p>Then it stopped.</article>"
    markdown = "# Rain\n\nIt **fell**\n& [fell](https://example.org).\n\n- Then it stopped."
    prose = "Rain\n\nIt fell & fell.\n\nThen it stopped."
    assert from_html(html).text == from_markdown(markdown).text == prose


@pytest.mark.parametrize("text", [f"{FILLER}\n\n" * 200, FILLER * 200, "x" * 40_000])
def test_a_long_document_is_parted_and_nothing_is_cut(text):
    parts = list(Document("long", text).parts())
    assert all(PART_CHARACTERS / 4 < len(part) <= PART_CHARACTERS for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
