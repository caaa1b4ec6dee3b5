import dataclasses
import io
import json
import shlex
import subprocess
import sys
from functools import cached_property
from types import SimpleNamespace

import pytest

import butfor
from butfor.cli import main
from butfor.model.answer import Answer, Status
from butfor.model.notation import parse_model, parse_query
from butfor.model.reading import Reading, Remark, Source, Span

CONFOUNDED = """z -> x -> y
z -> y
P(z) = 0.5
P(x | z) = 0.8
P(x | not z) = 0.2
P(y | x, z) = 0.9
P(y | x, not z) = 0.6
P(y | not x, z) = 0.6
P(y | not x, not z) = 0.3
"""
HOSTILE = "[bold]Vans[/] are \x1b[2Jred,\n9 in 10."


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BUTFOR_DEBUG", "1")
    (tmp_path / "m.causal").write_text(CONFOUNDED)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as exited:
            main(list(arguments))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=exited.value.code, out=out, err=err)

    return run


@pytest.fixture
def stories(monkeypatch):
    """Stands in for the reader, and lists the texts that it is given. It cannot read "Hmm"."""
    model = parse_model("rain -> wet\nP(wet | rain) = 0.9")
    span = Span(0, 30, "Rain wets the lawn 9 times in 10.")
    reading = Reading(
        model,
        parse_query("P(wet | do(rain))", model),
        Span(60, 80, "What if it's made to rain?"),
        tuple(Source(statement, span) for statement in model.statements),
        (Remark(Span(31, 59, HOSTILE), "unrelated"),),
    )
    texts = []

    def answer_story(text):
        texts.append(text)
        if text.startswith("Hmm"):
            unread = (Remark(Span(0, 10, "Hmm, 40%."), "no role for 40%"),)
            return Answer(
                Status.UNREAD,
                reason="a number",
                reading=dataclasses.replace(reading, unread=unread),
            )
        return dataclasses.replace(butfor.solve(model, reading.query), reading=reading)

    monkeypatch.setattr("butfor.read.answer_story", answer_story)
    return texts


def test_solve_leads_with_the_answer_and_sets_seeing_beside_doing(run):
    result = run("solve", "m.causal", "P(y | do(x))")
    assert result.status == 0
    assert result.out.startswith("P(y | do(x)) = 0.75  (exact)\n")
    assert "seeing  P(y | x) = 0.84\n" in result.out
    assert result.out.index("z -> x -> y") < result.out.index("Derivation")


@pytest.mark.parametrize(
    ("query", "twin"),
    [
        ("P(y | x)", "doing   P(y | do(x)) = 0.75"),
        ("ate(x, y) > 0", "seeing  P(y | x) - P(y | not x) = 0.48"),
        ("P(x | do(z))", None),
        ("P(z | y)", None),
    ],
)
def test_a_twin_is_shown_only_where_it_tells_something(run, query, twin):
    out = run("solve", "m.causal", query).out
    assert twin in out if twin else "Seeing against doing" not in out


@pytest.mark.parametrize(
    ("model", "query", "opening"),
    [
        ("P(a) = 0.3", "P(a) > 0.5", "No: P(a) > 0.5 does not hold\n  P(a) = 0.3"),
        ("P(a) <= 0.7", "P(a) > 0.5", "Undecided: P(a) > 0.5\n  P(a) is between 0 and 0.7"),
        ("P(a) = 0.99999999", "P(a)", "P(a) = 0.99999999"),
        ("a -> b -> c", "independent(a, c | b)", "Yes: independent(a, c | b)"),
        ("P(a) = 0.3\nP(a) = 0.6", "P(a)", "No answer (contradictory)"),
        ("P(a) = 0\nP(b) = 0.5", "P(b | a)", "No answer (undefined)"),
    ],
)
def test_each_kind_of_answer(run, model, query, opening):
    result = run("solve", "-", query, stdin=model)
    assert (result.status, result.out[: len(opening)]) == (0, opening)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ((), "Answer a query about a model"),
        (("slove",), "did you mean 'solve'"),
        (("solve", "a -> b", "P(b)"), "on standard input"),
        (("solve", "story.txt", "P(b)"), "use `butfor ask`"),
        (("solve", "rows.csv", "P(y)"), "--data rows.csv"),
        (("ask", "rows.csv"), "--data rows.csv"),
        (
            ("solve", "m.causal", "P(y)", "--data", "rows.csv"),
            '`x in {"by post", phone}` and `z in {North, South}`',
        ),
    ],
)
def test_a_newcomers_slip_gets_the_way_on(run, tmp_path, arguments, advice):
    (tmp_path / "story.txt").write_text("30% of trees are ill. How many are well?")
    (tmp_path / "rows.csv").write_text("x,y,z\nphone,1,North\nby post,0,South\nphone,NA,\n")
    result = run(*arguments)
    assert (result.status, result.out) == (2, "")
    assert advice in result.err


def test_saving_a_reading_gives_the_command_that_solves_it(run, stories):
    command = run("ask", "Rain?", "--save", "r.causal").err.partition("run: butfor")[2]
    assert run(*shlex.split(command)).out.startswith("P(wet | do(rain)) = 0.9")


def test_data_that_the_model_overrules_is_not_passed_over_in_silence(run, tmp_path):
    (tmp_path / "rows.csv").write_text("x,y,z\n1,1,0\n0,0,1\n")
    result = run("solve", "m.causal", "--data", "rows.csv", "P(z)")
    assert result.out.startswith("P(z) = 0.5")
    assert "kept in place of the counts" in result.out


def test_a_clash_is_listed_once(run):
    out = run("solve", "-", "P(a)", stdin="P(a) = 0.3\nP(a) = 0.6").out
    assert (out.count("P(a) = 0.3"), out.count("P(a) = 0.6")) == (1, 1)


def test_json_has_every_field_and_nothing_else_is_printed(run):
    result = run("solve", "m.causal", "ate(x, y) > 0", "--json", "--graph", "g.svg")
    fields = json.loads(result.out)
    assert (fields["status"], fields["verdict"], fields["guess"]) == ("exact", "yes", "yes")
    assert [fields[end] for end in ("value", "low", "high")] == pytest.approx([0.3] * 3)
    stored = {field.name for field in dataclasses.fields(Answer) if field.compare}
    lazy = {name for name, value in vars(Answer).items() if isinstance(value, cached_property)}
    assert fields.keys() == stored | lazy


def test_solve_converts_and_draws(run, tmp_path):
    run("solve", "m.causal", "P(y)", "--save", "m.bif", "--graph", "g.png")
    assert run("solve", "m.bif", "P(y | do(x))").out.startswith("P(y=true | do(x=true)) = 0.75")
    assert (tmp_path / "g.png").read_bytes().startswith(b"\x89PNG")


def test_solve_takes_probabilities_from_a_table(run, tmp_path):
    (tmp_path / "t.csv").write_text("x,y,site\n" + "1,1\n1,1\n1,1\n1,0\n0,1\n0,0\n" * 10)
    result = run("solve", "-", "ate(x, y)", "--data", "t.csv", "--json", stdin="x -> y")
    fields = json.loads(result.out)
    assert fields["value"] == pytest.approx(3 / 4 - 1 / 2)
    assert fields["sampling_interval"][0] < fields["value"] < fields["sampling_interval"][1]
    assert "not used: 'site'" in fields["warnings"][0]


def test_a_story_comes_from_the_argument_a_file_or_standard_input(run, stories, tmp_path):
    story = "Rain and/or wind, 0.5 each. Is it wet?"
    (tmp_path / "my story").write_text(story, encoding="utf-16")
    for arguments in ([story], ["my story"], ["-"], []):
        assert run("ask", *arguments, stdin=story).status == 0
    assert stories == [story] * 4


def test_ask_shows_its_reading_and_keeps_text_as_text(run, stories):
    out = run("ask", "A story?").out
    assert '"Rain wets the lawn 9 times in 10."\n      rain -> wet\n      P(wet' in out
    assert '"[bold]Vans[/] are \\x1b[2Jred, 9 in 10."\n      unrelated' in out
    reading = json.loads(run("ask", "A story?", "--json").out)["reading"]
    assert reading["set_aside"][0]["span"] == {"start": 31, "end": 59, "text": HOSTILE}


def test_a_saved_reading_is_solved_by_its_own_last_line(run, stories, tmp_path):
    run("ask", "A story?", "--save", "my reading.causal")
    text = (tmp_path / "my reading.causal").read_text()
    assert text.startswith("# Rain wets the lawn 9 times in 10.\nrain -> wet\n")
    assert parse_model(text).statements[-1].sentence == HOSTILE
    _, _, *command = shlex.split(text.splitlines()[-1])
    assert run(*command).out.startswith("P(wet | do(rain)) = 0.9")


def test_an_unread_story_shows_what_was_understood_and_the_ways_on(run, stories, tmp_path):
    result = run("ask", "Hmm, 40%.", "--save", "r.causal")
    assert result.status == 1
    for part in ("No answer (unread)", '"Hmm, 40%."', "no role for 40%", "rain -> wet", "--save"):
        assert part in result.out
    assert "# NOT UNDERSTOOD: Hmm, 40%." in (tmp_path / "r.causal").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", " "], "empty"),
        (["ask", "-"], "empty"),
        (["ask", "orchrad.txt"], "no file orchrad.txt"),
        (["ask", "my stories/first one.txt"], "no file"),
        (["ask", "m.causal"], "butfor solve m.causal"),
        (["ask", "."], "cannot read"),
        (["ask", "binary"], "binary"),
        (["ask", "large"], "too large"),
        (["ask", "word " * 30_000], "the limit is"),
        (["ask", "A story?", "--graph", "g.jpg"], ".svg, .png or .dot"),
        (["solve", "n.causal", "P(y)"], "did you mean m.causal"),
        (["solve", "m.causal", "P(y | q)"], "column 7"),
        (["solve", "m.causal", "P(y | q)"], "\n  P(y | q)\n        ^"),
        (["solve", "m.causal", ""], "empty"),
        (["solve", "m.causal", "P(y)", "--save", "./m.causal"], "already used"),
        (["solve", "m.causal", "P(y)", "--save", "m.net"], "formats are"),
        (["solve", "m.causal"], "required: QUERY"),
        (["ask", "Is", "it", "wet?"], "goes in quotes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_a_message_and_status_2(run, arguments, message, tmp_path):
    (tmp_path / "binary").write_bytes(bytes(range(256)))
    (tmp_path / "large").write_text("It rains. " * 50_000)
    result = run(*arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_fault_of_ours_shows_no_traceback(run, monkeypatch):
    monkeypatch.delenv("BUTFOR_DEBUG")
    monkeypatch.setattr("butfor.engine.solve", lambda model, query: 1 / 0)
    result = run("solve", "m.causal", "P(y)")
    assert result.status == 1
    assert result.err.startswith("butfor: could not finish (ZeroDivisionError")


def test_version(run):
    assert run("--version").out == f"butfor {butfor.__version__}\n"


def test_importing_loads_nothing_heavy():
    code = "import sys, butfor.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "matplotlib", "butfor.engine", "butfor.read"} & set(loaded)


@pytest.mark.parametrize(
    ("model", "query"), [(None, "P(a)"), ("P(a) = 1", None), (b"a -> b", "P(a)"), ("", "P(a)")]
)
def test_the_api_refuses_other_types_with_its_own_error(model, query):
    with pytest.raises(butfor.ButforError):
        butfor.solve(model, query)
