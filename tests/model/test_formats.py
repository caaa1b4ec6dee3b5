import gzip
import random
import warnings

import pytest

import butfor
from benchmarks.public_data import public_data
from butfor.errors import ButforError, InputError, LimitError, NotationError
from butfor.model.formats import parse_file
from butfor.model.notation import parse_model

BIF = """// A lawn.
network "lawn" { property author = someone ; }
variable sky { type discrete [ 3 ] { clear, <5, Grey/Wet }; }
variable hose { type discrete [ 2 ] { on, off }; property position = (1, 2); }
variable wet { type discrete [ 2 ] { yes, no }; }
probability ( sky ) { table 0.5, 0.3, 0.2; }
probability ( hose ) { table 0.4 0.6; } /* no commas */
probability ( wet | sky, hose ) {
  (<5, off) 0.3, 0.7;
  (Grey/Wet, off) 0.8, 0.2;
  (clear, off) 0.1, 0.9;
  default 0.95, 0.05;
}
"""
FLAT_BIF = (
    BIF[: BIF.index("probability ( wet")]
    + 'probability ("wet" "sky" "hose") { table .95 .1 .95 .3 .95 .8 .05 .9 .05 .7 .05 .2; }'
)
NET = """% A lawn.
net { name = "lawn; front"; }
node sky { label = "The sky"; states = ("clear" "<5" "Grey/Wet"); }
discrete node hose { position = (1 2); states = ("on" "off"); }
node wet { states = ("yes" "no"); }
potential (sky) { data = (0.5 0.3 0.2); }
potential (hose |) { data = (0.4 0.6); }
potential (wet | sky hose) {
  data = (((0.95 0.05) (0.1 0.9))  % clear
          ((0.95 0.05) (0.3 0.7))
          ((0.95 0.05) (0.8 0.2)));
}
"""
XML = """<?xml version="1.0" encoding="US-ASCII"?>
<BIF VERSION="0.3"><NETWORK><NAME>lawn</NAME>
<VARIABLE TYPE="nature"><NAME>sky</NAME>
  <OUTCOME>clear</OUTCOME><OUTCOME>&lt;5</OUTCOME><OUTCOME>Grey/Wet</OUTCOME></VARIABLE>
<VARIABLE><NAME>hose</NAME><OUTCOME>on</OUTCOME><OUTCOME>off</OUTCOME></VARIABLE>
<VARIABLE><NAME>wet</NAME><OUTCOME>yes</OUTCOME><OUTCOME>no</OUTCOME></VARIABLE>
<DEFINITION><FOR>sky</FOR><TABLE>0.5 0.3 0.2</TABLE></DEFINITION>
<DEFINITION><FOR>hose</FOR><TABLE>0.4 0.6</TABLE></DEFINITION>
<DEFINITION><FOR>wet</FOR><GIVEN>sky</GIVEN><GIVEN>hose</GIVEN>
  <TABLE>0.95 0.05 0.1 0.9 0.95 0.05 0.3 0.7 0.95 0.05 0.8 0.2</TABLE></DEFINITION>
</NETWORK></BIF>
"""
DAGITTY = """dag { bb="0,0,1,1"u [latent,pos="1,-1"]; "the end" [outcome]
u -> {a b} -> "the end" <- c [pos="1,2"]
a <-> c  c <-> a  alone
}"""
NETWORKS = {
    **{"asia.bif": 8, "cancer.bif": 5, "earthquake.bif": 5, "survey.bif": 6, "sachs.bif": 11},
    **{"child.bif": 20, "water.bif.gz": 32, "alarm.bif": 37, "hailfinder.bif.gz": 56},
    **{"win95pts.bif.gz": 76, "pigs.bif.gz": 441},
    **{"asia.net": 8, "dog-problem.xml": 5, "m-bias.dagitty": 3},
}


def entries(model):
    return {
        (stated.probability.events[0], frozenset(stated.probability.given)): stated.number.value
        for stated in model.stated
    }


def pgmpy_network(path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pytest.importorskip("pgmpy.readwrite").BIFReader(str(path)).get_model()


def assert_same_tables(model, network):
    for (target, given), value in entries(model).items():
        states = {event.variable: event.state for event in (target, *given)}
        assert network.get_cpds(target.variable).get_value(**states) == pytest.approx(value, 1e-6)


@pytest.mark.parametrize("text", [BIF, FLAT_BIF, NET, XML], ids=["bif", "flat", "net", "xml"])
def test_each_format_gives_the_same_network(text):
    model = parse_file(text, "no suffix")
    assert model == parse_file(BIF, "lawn.bif")
    assert 'P(wet=yes | sky="<5", hose=off) = 0.3\n' in str(model)
    assert "P(wet=no | sky=clear, hose=on) = 0.05\n" in str(model)


@pytest.mark.parametrize("name", NETWORKS)
def test_public_network_loads_and_prints_back_equal(name):
    model = butfor.load(public_data("networks") / name)
    assert len(model.variables) == NETWORKS[name]
    assert parse_model(str(model)) == model


def test_pgmpy_agrees_on_a_public_network_and_on_our_copy(tmp_path):
    original = public_data("networks") / "child.bif"
    model = butfor.load(original)
    model.save(tmp_path / "copy.bif")
    assert_same_tables(model, pgmpy_network(original))
    assert_same_tables(model, pgmpy_network(tmp_path / "copy.bif"))


def test_pgmpy_reads_the_bif_of_a_typed_model(tmp_path):
    model = parse_model(
        "w in {sun, rain, snow}\nP(w=sun) = 0.5\nP(w=snow) = 0.2\nP(not hose) = 0.7\n"
        "wet = hose or w=rain\nwet -> slip\nP(slip | wet) = 1/3\nP(not slip | not wet) = 0.99"
    )
    model.save(tmp_path / "typed.bif")
    network = pgmpy_network(tmp_path / "typed.bif")
    wet = 1 - 0.7 * 0.7
    slip = network.get_state_probability({"slip": "true"})
    assert slip == pytest.approx(wet / 3 + (1 - wet) * 0.01)


def test_gzipped_bif_round_trips(tmp_path):
    model = parse_file(BIF.replace("clear", '"all (clear)"'), "lawn.bif")
    model.save(tmp_path / "lawn.bif.gz")
    assert gzip.decompress((tmp_path / "lawn.bif.gz").read_bytes()).startswith(b"network")
    assert butfor.load(tmp_path / "lawn.bif.gz") == model


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a -> b\nP(a) = 0.5\nP(b | a) = 0.5", r"P\(not b \| not a\)|P\(b \| not a\)"),
        ("a -> b\nP(a | b) = 0.5", "no entry of a table"),
        ("a <-> b", "common cause"),
        ("a = normal(0, 1)", "no list of states"),
        ("P(a) = 0.5\nP(not a) = 0.4", "sum to 1"),
    ],
)
def test_bif_never_fills_in_or_drops_a_number(text, reason, tmp_path):
    with pytest.raises(InputError, match=reason):
        parse_model(text).save(tmp_path / "out.bif")
    assert not list(tmp_path.iterdir())


def test_dagitty(tmp_path):
    model = parse_file(DAGITTY, "graph.txt")
    assert set(model.variables) == {"u", "a", "b", "c", "the end", "alone"}
    assert set(model.graph.edges) == {("u", "a"), ("u", "b"), *((v, "the end") for v in "abc")}
    assert (model.graph.confounded, model.latent) == ((("a", "c"),), {"u"})
    model.save(tmp_path / "graph.dagitty")
    assert butfor.load(tmp_path / "graph.dagitty") == model


@pytest.mark.parametrize(("third", "told"), [("0.333", True), ("0.3333333", False)])
def test_a_row_that_is_off_by_rounding_is_mended_openly(third, told):
    model = parse_file(BIF.replace("0.5, 0.3, 0.2", ", ".join([third] * 3)), "lawn.bif")
    answer = butfor.solve(model, "P(sky=clear)")
    assert answer.value == pytest.approx(1 / 3, abs=1e-12)
    assert any("rounding" in note for note in answer.assumptions) == told


@pytest.mark.parametrize(
    ("text", "old", "new", "line", "message"),
    [
        (BIF, "0.8, 0.2", "0.8, 0.3", 10, "sums to 1.1"),
        (BIF, "0.8, 0.2", "0.8", 10, "needs 2 numbers"),
        (BIF, "0.8, 0.2", "nan, 0.2", 10, "expected a probability"),
        (BIF, "(clear, off)", "(claer, off)", 11, "did you mean 'clear'"),
        (BIF, "(clear, off)", "(<5, off)", 11, "twice"),
        (BIF, "default 0.95, 0.05;", "", 8, "lacks the row (clear, on)"),
        (BIF, "sky, hose )", "sky, house )", 8, "not declared"),
        (BIF, "[ 3 ]", "[ 4 ]", 3, "4 states"),
        (BIF, "0.05;\n}", "0.05;", 12, "the file ends"),
        (BIF, "( hose ) { table", "( hose | wet ) { default", 7, "cycle"),
        (NET, " (0.8 0.2)", "", 9, "needs 12 numbers, not 10"),
        (NET, "node wet", "utility wet", 5, "chance nodes"),
        (XML, "0.4 0.6", "0.4 0.7", 8, "sums to"),
        (XML, "<FOR>hose</FOR>", "", 8, "<FOR>"),
        (XML, "hose</NAME>", "hose</NAM>", 5, "mismatched tag"),
        (XML, "<BIF ", '<!DOCTYPE BIF [<!ENTITY a "clear">]><BIF ', 2, "not expanded"),
        (XML, "&lt;", "&a;", 4, "undefined entity"),
        (DAGITTY, "a <-> c", "a -- c", 3, "direction"),
        (DAGITTY, "alone", "a -> u", 3, "cycle"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_malformed_file_names_its_line(text, old, new, line, message):
    with pytest.raises(NotationError) as caught:
        parse_file(text.replace(old, new), "lawn")
    assert str(caught.value).startswith(f"lawn, line {line},")
    assert message in str(caught.value)


def test_a_small_file_cannot_ask_for_a_huge_table():
    names = [f"v{index}" for index in range(40)]
    text = "".join(f"variable {name} {{ type discrete [2] {{a, b}}; }}\n" for name in names)
    text += f"probability (v0 | {', '.join(names[1:])}) {{ default 0.5, 0.5; }}"
    with pytest.raises(LimitError, match="line 41"):
        parse_file(text, "huge.bif")


@pytest.mark.parametrize("text", [BIF, NET, XML, DAGITTY], ids=["bif", "net", "xml", "dagitty"])
def test_damage_raises_nothing_but_a_butfor_error(text):
    rng = random.Random(0)
    for _ in range(500):
        start, other = rng.randrange(len(text)), rng.randrange(len(text))
        filling = text[other : other + rng.randrange(12)]
        try:
            model = parse_file(text[:start] + filling + text[start + rng.randrange(12) :], "x")
        except ButforError:
            continue
        assert parse_model(str(model)) == model
