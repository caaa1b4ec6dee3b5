"""Tables of observations, as people and spreadsheets save them."""

import pytest

from butfor.errors import InputError, LimitError
from butfor.model.formats.table import parse_table, read_table
from butfor.model.notation import parse_model

MODEL = parse_model("stone_size in {small, large}\nstone_size -> cured")
COUNTS = {("small", True): 2, ("large", False): 1}


@pytest.mark.parametrize(
    "text",
    [
        "stone_size,cured\nsmall,1\nsmall,1\nlarge,0",
        "\ufeffstone_size,cured\r\nsmall,yes\r\nsmall,Y\r\nlarge,No\r\n",
        "sep=;\nStone Size;CURED\nSmall;TRUE\nSMALL;1,0\nlarge;false\n",
        "cured\tstone-size\tFreq\n1.0\tsmall\t2\n0.00E+00\tlarge\t1.0\n1\tlarge\t0\n",
        'Cures,,\n"Ward 3, May",,\n\nid,stone_size,cured\n1,small,1\n,,\n2,small,1\n3,large,0',
        '"stone_size", "cured",\n"small", 1,\n small ,1,\nstone_size,cured,\nlarge,0,\n# the end',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_forms_of_one_table(text, encoding, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes((text if encoding == "utf-8" else text.lstrip("\ufeff")).encode(encoding))
    table = read_table(path, MODEL)
    assert (table.columns, table.counts) in [
        (("stone_size", "cured"), COUNTS),
        (("cured", "stone_size"), {row[::-1]: count for row, count in COUNTS.items()}),
    ]


@pytest.mark.parametrize("count", ["1200", '"1,200"', "1 200", "1200.00", "1.2e3"])
def test_counts(count):
    assert parse_table(f"cured,n\nyes,{count}", MODEL).counts == {(True,): 1200}


def test_states_and_names_come_before_conventions():
    model = parse_model('answer in {"NA", none, no}\nn -> answer\nN -> answer')
    table = parse_table("N,n,answer\n1,0,NA\n1,0,None\n1,0,", model)
    assert table.columns == ("N", "n", "answer")
    assert [row[2] for row in table.counts] == ["NA", "none", None]
    assert parse_table("a\n1\nFALSE", parse_model("a in {yes, no}")).counts == {
        ("yes",): 1,
        ("no",): 1,
    }


def test_what_is_missing_or_unused_is_reported():
    table = parse_table("stone_size,cured,ward,count\nsmall,1,a,5\nNA,1,a,3\n,0,b,1", MODEL)
    assert table.counts.total() == 9
    assert "stone_size in 4 (from line 3)" in table.notes[0]
    assert "'ward'" in table.notes[1]
    assert "unobserved: 'stone_size'" in parse_table("cured\n1", MODEL).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("stone_size,cured\n", "no observations"),
        ("a,b\n1,2", "line 1: no column is named after a variable"),
        ("Title\nstone_size,curd\nsmall,1", "line 2: .* 'curd'; did you mean 'cured'"),
        ("cured,Cured\n1,1", "two columns"),
        ("cured,n,count\n1,1,1", "only one"),
        ("stone_size,cured\n\nsmal,1", "line 3: .* 'smal'; did you mean 'small'"),
        ("stone_size,cured\nsmall,2", "line 2: cured is binary"),
        ("stone_size,cured\nsmall,1,1", "line 2: this row has 3 cells"),
        ("cured,n\n1,1.200", "ambiguous"),
        ("cured;n\n1;1,200", "ambiguous"),
        *((f"cured,n\n1,{count}", "whole number") for count in ("-1", "0.5", "", "nan", "inf")),
        ('cured\n1\n"' + "1\n" * 70_000, "line 3: .* quote"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_name_their_place(text, message):
    with pytest.raises(InputError, match=message):
        parse_table(text, MODEL)


def test_the_total_is_limited():
    with pytest.raises(LimitError):
        parse_table("cured,n\n1,1e300", MODEL)
