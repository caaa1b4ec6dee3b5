"""Every kind of file gives the same audit, and bad input gets an explanation."""

import gzip
import json
import struct
import zipfile
import zlib

import pandas as pd
import pytest
import zstandard
from pytest import approx

from benchmarks.audit_worlds import WORLDS
from benchmarks.public_data import public_data
from butfor.audit import sheets
from tests.audit.running import audit, refusal, run, warned

CLAIM = "--treatment t --outcome y"
TABLE = WORLDS["confounding, by labels"].table(0, clusters=12)
ADJUSTED = f"{CLAIM} --confounder z --cluster cluster"
COUNTS = "t,z,y,k\na,p,1,20\na,p,0,10\nb,p,1,25\nb,p,0,5\na,q,1,10\na,q,0,20\nb,q,1,9\nb,q,0,6\n"


@pytest.fixture
def expected(saved):
    return approx(audit(saved(name="clean.csv", **TABLE), ADJUSTED)["effect"]["low"])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.parquet", TABLE.to_parquet),
        ("a.parquet", TABLE.astype({"z": "category", "t": "boolean", "y": "Int8"}).to_parquet),
        ("a.jsonl", lambda path: TABLE.to_json(path, orient="records", lines=True)),
        ("a.jsonl.gz", lambda path: TABLE.to_json(path, orient="records", lines=True)),
        ("a.json", lambda path: TABLE.to_json(path, orient="records", indent=1)),
        ("a.json", lambda path: TABLE.to_json(path, orient="table")),
        ("a.tsv", lambda path: TABLE.to_csv(path, sep="\t", encoding="utf-16")),
        ("a.csv", lambda path: TABLE.astype({"y": float}).to_csv(path, sep=";", decimal=",")),
        ("a.csv", lambda path: path.write_text("Results\n\n" + TABLE.to_csv().upper())),
        ("a.csv.gz", lambda path: path.write_bytes(gzip.compress(TABLE.to_csv().encode()))),
    ],
)
@pytest.mark.parametrize("large", [0, 10**9])
def test_formats(name, write, large, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "_LARGE", large)
    write(tmp_path / name)
    assert audit(tmp_path / name, ADJUSTED)["effect"]["low"] == expected


@pytest.mark.parametrize(
    "spellings",
    [
        ("no", "yes"),
        ("FALSE", "TRUE"),
        ("F", "T"),
        ("off", "on"),
        ("no", "Yes", "No.", " YES", "0", "1"),
    ],
)
def test_truth_values(spellings, expected, saved):
    def spelt(column):
        return [spellings[(2 * at + cell) % len(spellings)] for at, cell in enumerate(column)]

    table = saved(**TABLE.assign(t=spelt(TABLE.t), y=spelt(TABLE.y)))
    assert audit(table, ADJUSTED)["effect"]["low"] == expected


def test_outcomes_in_words(expected, saved):
    table = saved(**TABLE.assign(y=TABLE.y.map({1: "correct", 0: "incorrect"})))
    assert audit(table, ADJUSTED)["effect"]["low"] == expected
    assert -audit(table, f"{ADJUSTED} --outcome y=incorrect")["effect"]["high"] == expected
    table = saved(**TABLE.assign(said=TABLE.y.map({1: "Paris.", 0: "Rome"}), gold="paris"))
    assert audit(table, f"{ADJUSTED} --outcome said=gold")["effect"]["low"] == expected


def test_numbers_sort_as_numbers(saved):
    table = saved(**TABLE.assign(t=TABLE.t.map({0: 8, 1: 16})))
    assert audit(table, CLAIM)["treated"] == "16"


def test_several_files_are_told_apart_by_source(expected, saved):
    files = [saved(name=f"arm{t}.csv", **rows.drop(columns="t")) for t, rows in TABLE.groupby("t")]
    assert audit(*files, f"{ADJUSTED} --treatment source")["effect"]["low"] == expected
    assert "twice" in refusal(files[0], files[0], CLAIM)


def answers(llm):
    return [(item, item % 4 > 0 if llm == "new" else item % 2 == 1) for item in range(12)]


def check_logs(found):
    assert (found["baseline"], found["treated"], found["clusters"]) == ("new", "old", 12)
    assert found["effect"]["estimate"] == approx(-0.25)


def test_a_run(saved):
    rows = [
        {
            "format": 1,
            "item": item,
            "family": item,
            "llm": llm,
            "method": "direct",
            "level": item % 3,
        }
        | {"outcome": "right" if right else ("wrong", "unparsed")[item < 4], "correct": int(right)}
        for llm in ("old", "new")
        for item, right in answers(llm)
    ]
    folder = saved("\n".join(map(json.dumps, rows)), "run/results.jsonl").parent
    check_logs(audit(folder, "--treatment llm --outcome correct"))
    check_logs(audit(folder, "--treatment llm --outcome outcome"))
    parsed = audit(folder, "--treatment llm --outcome correct --where outcome!=unparsed")
    assert warned(parsed, "collider")


def test_lm_eval_logs(saved, tmp_path):
    for llm, date in (("old", "2026-01-01T10-00-00.1"), ("new", "2026-01-02T10-00-00.1")):
        rows = [
            {"doc_id": item, "doc": {"level": item % 3}, "filter": "none", "metrics": ["acc"]}
            | {"acc": float(right)}
            for item, right in answers(llm)
        ]
        saved("\n".join(map(json.dumps, rows)), f"logs/samples_my_task_{date}.jsonl")
        results = {"results": {}, "configs": {}, "model_name": llm}
        averages = saved(json.dumps(results), f"logs/results_{date}.json")
    check_logs(audit(tmp_path / "logs", "--treatment llm --outcome acc --confounder level"))
    assert "--log_samples" in refusal(averages, CLAIM)


def write_zstandard_zip(path, members):
    """zipfile cannot write one, so packed bytes are stored, and the headers then put right."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            data = text.encode()
            archive.writestr(name, zstandard.compress(data[:9]) + zstandard.compress(data[9:]))
            member = archive.getinfo(name)
            member.compress_type, member.file_size, member.CRC = 93, len(data), zlib.crc32(data)


def test_inspect_logs(saved, tmp_path):
    def log(llm):
        samples = [
            {"id": item, "epoch": 1, "scores": {"match": {"value": "IC"[right]}}}
            for item, right in answers(llm)
        ]
        return {"status": "success", "eval": {"model": llm, "task": "quiz"}}, samples

    header, samples = log("old")
    plain = saved(json.dumps(header | {"samples": samples}, indent=2), "old.json")
    header, samples = log("new")
    members = {f"samples/{each['id']}_epoch_1.json": json.dumps(each) for each in samples}
    write_zstandard_zip(
        packed := tmp_path / "new.eval", members | {"header.json": json.dumps(header)}
    )
    check_logs(audit(plain, packed, "--treatment llm --outcome match"))
    check_logs(audit(tmp_path, "--treatment model --outcome correct"))
    packed.write_bytes(packed.read_bytes().replace(struct.pack("<I", 0xFD2FB528), b"oops"))
    assert "damaged" in refusal(plain, packed, "--treatment llm --outcome match")


def test_public_logs():
    logs = public_data("eval_logs")
    found = audit(logs, "--treatment source=zstd_mock_run --outcome correct")
    assert found["observations"] == 13 + 10 + 10 + 4 + 20
    assert found["missing"] == {"correct": 10}


def test_missing_values_are_counted(saved):
    table = saved(COUNTS + "a,p,NA,30\n,q,1,2\nb,,1,3\nb,q,1,\n")
    found = audit(table, f"{CLAIM} --confounder z --weight k")
    assert found["missing"] == {"t": 2, "y": 30, "z": 3, "k": 1}
    assert found["observations"] == 105
    assert warned(found, "missing values are left out") and warned(found, "collider")


def test_a_stratum_with_one_arm(saved):
    table, claim = saved(COUNTS + "a,r,1,2\n"), f"{CLAIM} --confounder z --weight k"
    assert "z=r has no row with t=b" in refusal(table, claim)
    found = audit(table, f"{claim} --trim")
    assert found["observations"] == 105 and warned(found, "2 observations")


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        (COUNTS, "--outcome yy", "did you mean 'y'"),
        (COUNTS, "--cluster nothing", "The columns are 't', 'z', 'y', 'k'"),
        (COUNTS, "--where t=a", "treatment t is constant"),
        (COUNTS, "--where y=1", "outcome y is constant"),
        (COUNTS, "--where z", "COLUMN=VALUE"),
        (COUNTS, "--where k=77", "no row has k=77"),
        (COUNTS, "--cluster z", "too few clusters: z has 2"),
        (COUNTS, "--baseline c", "t has no value 'c'"),
        (COUNTS, "--baseline a --treated a", "same value"),
        (COUNTS, "--confounder t", "two roles"),
        (COUNTS, "--weight z", "line 2: the weight z must be a count"),
        (COUNTS, "--mediator z --instrument k", "not both"),
        (COUNTS, "--hold 1", "need a --mediator"),
        (COUNTS, "--confounder t=a", "no overlap"),
        (COUNTS, "--mediator t=a", "is fixed by t"),
        (COUNTS, "--instrument z", "does not move t"),
        (COUNTS + "a,p,1,-1", "--weight k", "line 10: the weight k"),
        (COUNTS + "a,p,inf,1", "", "line 10: y is infinite"),
        (COUNTS + "a,p,1,1,1", "", "line 10: this row has 5 cells"),
        (COUNTS + "c,p,1,1", "", "too few observations: t=c has 1"),
        ("t,y\n" + "a,1\nb,0\n" * 20 + "a,1x", "", "line 42: y holds numbers"),
        ("t,y\na,red\nb,green\nb,blue", "", "say which counts as 1"),
        ("t,y\na,\nb,", "", "missing are y in 2"),
        ("t,y,y\na,1,1", "", "2 columns are named 'y'"),
        ("t;y;k\na;1;1.200\nb;0;15", "--weight k", "decimals or for thousands"),
        ("t,y\n", "", "no rows"),
        ("", "", "empty"),
        ('{"t": 1, "y": 1}\n{"t": 0, "y"', "", "line 2: this is not JSON"),
        ('\n{"t": 1, "y": 1,}\n{"t": 0, "y": 1}', "", "line 2: this is not JSON"),
        ('{"t": 1, "y": 1}\n[1]', "", "line 2: a row is a JSON object"),
        ("PAR1 and no more", "", "not a readable Parquet"),
    ],
)
def test_bad_input(text, flags, words, saved):
    assert words in refusal(saved(text), f"{CLAIM} {flags}")


def test_a_measurement_that_separates_the_arms(chance, saved):
    z = chance.normal(size=200)
    table = saved(z=z, t=z > 0, y=chance.normal(size=200))
    assert "no overlap" in refusal(table, f"{CLAIM} --confounder z")


def test_hints_about_the_rows(saved):
    table = saved(**TABLE.rename(columns={"cluster": "item"}).assign(count=1, parsed=True))
    found = audit(table, CLAIM)
    assert all(warned(found, words) for words in ("--cluster item", "--weight count", "collider"))


def test_cells_stay_text_in_the_terminal_and_the_page(saved, tmp_path):
    table = pd.DataFrame(TABLE).assign(z=TABLE.z + "<script>x</script>\x1b[2J")
    page = tmp_path / "audit.html"
    status, out, _ = run(saved(**table), f"{ADJUSTED} --html {page}")
    assert status == 0 and "\x1b" not in out and "●" in out and "z -> t -> y" in out
    html = page.read_text()
    assert "<script>x" not in html and "causal graph" in html and "Forest plot" in html
    assert "already used" in refusal(page, f"{CLAIM} --html {page}")


def test_a_slip_in_a_label_changes_nothing(saved):
    found = audit(saved(COUNTS.replace("b,p,1", " B.,p,1")), f"{CLAIM} --weight k")
    assert found["treated"] == "b"
    assert found["naive"]["estimate"] == approx(34 / 45 - 30 / 60)


def test_a_filter_that_breaks_pairs(saved):
    rows = range(40)
    table = saved(
        q=[n // 2 for n in rows], t=[n % 2 for n in rows], y=rows, k=[n % 5 for n in rows]
    )
    assert not audit(table, f"{CLAIM} --cluster q --where q!=0")["warnings"][1:]
    assert warned(audit(table, f"{CLAIM} --cluster q --where k!=0"), "collider")
