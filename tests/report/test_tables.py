"""Tables, plots and the page: right in each form, and users' text stays text."""

import csv
import io
import math
from xml.etree import ElementTree

import pytest

from butfor.audit.intervals import Estimate
from butfor.report.export import export_tables
from butfor.report.page import Folded, Heading, Notice, Verbatim, page, terminal_text
from butfor.report.plots import IntervalPlot, Mark
from butfor.report.tables import Table, number, p_value, percent, points

SHARE = Estimate(0.6125, 0.55, 0.671)
HOSTILE = "=<b>|\x1b[2J_&%"
TABLE = Table(
    "Scores", ["Name", "Right", "Items"], [["a", percent(SHARE), 1200], [HOSTILE, None, 3]]
)
SVG = "{http://www.w3.org/2000/svg}"


def test_figures():
    figures = [percent(SHARE), points(0.031), points(-0.0001), p_value(1e-9), number(1234.5, 1)]
    assert [*map(str, figures)] == ["61.3 [55.0, 67.1]", "+3.1", "0.0", "<0.001", "1,234.5"]


def test_csv_has_unrounded_numbers_and_no_formula():
    head, first, second = csv.reader(io.StringIO(TABLE.csv()))
    assert head == ["Name", "Right", "Right low", "Right high", "Items"]
    assert first == ["a", "0.6125", "0.55", "0.671", "1200"]
    assert second[0].startswith("'=")


def test_markdown_and_latex_escape_text():
    assert r"| =\<b\>\|\\x1b\[2J\_\&% | - | 3 |" in TABLE.markdown()
    assert r"a & $61.3$ {\scriptsize $[55.0, 67.1]$} & 1,200 \\" in TABLE.latex()
    assert r"\textbar{}\textbackslash{}x1b{[}2J\_\&\% & - & 3 \\" in TABLE.latex()


def test_a_wide_latex_table_puts_intervals_under_their_figures():
    latex = Table("By noise", ["Name", *"abcd"], [["row", *[percent(SHARE)] * 4]]).latex()
    assert latex.count(r"$61.3$\\{\scriptsize $[55.0, 67.1]$}\end{tabular}") == 4
    assert r"\label{tab:by-noise}" in latex and latex.count("{") == latex.count("}")


def test_a_wide_table_goes_on_below_with_its_labels():
    lines = Table("T", ["Name", *"abcde"], [["row", *[percent(SHARE)] * 5]]).text(45).split("\n")
    assert max(map(len, lines)) <= 45
    assert [line.count("61.3") for line in lines if line.startswith("row")] == [2, 2, 1]


def test_a_mark_lies_where_the_axis_says():
    marks = [Mark(HOSTILE, Estimate(0.1, -0.2, math.inf))]
    drawing = ElementTree.fromstring(IntervalPlot("T", marks, style="points", reference=0).svg())
    ticks = {text.text: text.get("x") for text in drawing.iter(f"{SVG}text")}
    line, point = drawing.find(f"{SVG}g/{SVG}line"), drawing.find(f"{SVG}g/{SVG}svg")
    assert (line.get("x1"), point.get("x")) == (ticks["-20"], ticks["10"])


@pytest.mark.parametrize("show", [terminal_text, lambda blocks: page(HOSTILE[:5], blocks)])
def test_text_stays_text(show):
    plot = IntervalPlot(HOSTILE, [Mark(HOSTILE, SHARE, HOSTILE)], HOSTILE)
    texts = [kind(HOSTILE) for kind in (str, Heading, Notice, Verbatim)]
    shown = show([TABLE, plot, Folded("More", texts)])
    assert shown.count("[2J") >= 5
    assert ("\x1b" if show is terminal_text else "<b>") not in shown


def test_export_keeps_tables_of_one_title_apart(tmp_path):
    paths = export_tables([TABLE, "words", TABLE], tmp_path / "new")
    assert sorted(path.name for path in paths) == [
        f"{stem}.{suffix}" for stem in ("scores", "scores_2") for suffix in ("csv", "md", "tex")
    ]


def test_bounds_are_a_line_with_no_point():
    drawing = ElementTree.fromstring(IntervalPlot("T", [Mark("a", Estimate(math.nan, 0, 1))]).svg())
    assert [part.tag for part in drawing.find(f"{SVG}g")] == [f"{SVG}title", f"{SVG}line"]
