"""What is promised for good: `surface.txt` may gain lines, and never loses one.

python -m tests.test_surface    # records what has been added
"""

import argparse
import ast
import inspect
import io
import json
import shutil
from contextlib import chdir, redirect_stdout, suppress
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import butfor
from butfor.cli import _parser, main
from butfor.evaluate.datasets.named import NAMED
from butfor.generator.domain import built_in_names
from butfor.generator.noise import KINDS
from butfor.generator.options import PRESETS, Options
from butfor.methods.registry import method_names
from butfor.model.answer import Status
from butfor.model.item import Item
from butfor.workflows.perturb import EDITS
from tests.command import status_of
from tests.llm.mock_server import MockServer, prompt_of
from tests.workflows.probe import scripts

TESTS = Path(__file__).resolve().parent
RECORD = TESTS / "surface.txt"
ATTRIBUTES = {
    butfor.Model: "variables states warnings save",
    butfor.Answer: "steps missing sampling_interval",
}
TOOLS = {"mcp.py": ("solve", "check", "ask"), "inspect_tasks.py": ("noisycausal", "items")}
TABLE = "t,m,z,y\n" + "".join(
    f"{i % 2},{i % 3 // 2},{i % 5 // 3},{i % 7 // 4}\n" for i in range(99)
)
NAMED_BY_DATA = ("tables", "edits", "steps", "strata", "arms", "missing", "controlled")
NAMED_BY_DATA += ("left_out", "positions", "rejected", "raw", "shortcuts")
"""Objects whose keys are titles, the user's or a service's names, or are recorded elsewhere."""
WRITTEN = (
    "items.jsonl variants.jsonl run/results.jsonl run/questions.jsonl run/transcripts.jsonl "
    "run/replies.jsonl run/settings.json run/reasoning/trials.jsonl probe/items.jsonl"
)


def actions_by_command(parser=None, name=""):
    parser = parser or _parser([])
    if name.startswith("study "):  # A study adds its flags only when it is parsed.
        parser.parse_known_args([])
    found = {name: []}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, child in action.choices.items():
                found |= actions_by_command(child, f"{name} {command}".strip())
        elif not isinstance(action, argparse._HelpAction | argparse._VersionAction):
            found[name].append(action)
    return found


def flags_by_command():
    return {
        command: [flag for action in actions for flag in action.option_strings]
        for command, actions in actions_by_command().items()
    }


def command_line():
    for command, actions in actions_by_command().items():
        yield f"butfor {command}".strip()
        for action in actions:
            for flag in action.option_strings:
                yield from (f"butfor {command} {flag} {x}".strip() for x in action.choices or [""])


def python():
    for name in butfor.__all__:
        yield f"butfor.{name}"
        if inspect.isfunction(value := getattr(butfor, name)):
            for place, each in enumerate(inspect.signature(value).parameters.values()):
                where = f" at {place}" if each.kind is each.POSITIONAL_OR_KEYWORD else ""
                if each.kind is not each.VAR_KEYWORD:
                    yield f"butfor.{name}({each.name}){where}"
    yield from (f"butfor.generate({name})" for name in Options.__annotations__)
    for kind, names in ATTRIBUTES.items():
        yield from (f"{kind.__name__}.{name}" for name in names.split() if hasattr(kind, name))
    for kind in (butfor.Answer, Item):
        shown = (each.name for each in fields(kind) if each.compare)
        yield from (f"{kind.__name__}.{name}" for name in shown)


def names():
    listed = {"status": Status, "method": method_names(), "noise": KINDS, "edit": EDITS}
    listed |= {"domain": built_in_names(), "preset": PRESETS, "set": NAMED}
    for kind, members in listed.items():
        yield from (f"{kind} {each}" for each in members)
    for file, tools in TOOLS.items():  # Read, not imported: each needs an extra.
        source = (Path(butfor.__file__).parent / "integrations" / file).read_text("utf-8")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name in tools:
                yield from (f"{file[:-3]} {node.name}({each.arg})" for each in node.args.args)


def paths_in(value, path=""):
    if isinstance(value, list):
        for each in value:
            yield from paths_in(each, path)
    for key, each in value.items() if isinstance(value, dict) else ():
        yield f"{path}{key}"
        yield from () if key in NAMED_BY_DATA else paths_in(each, f"{path}{key}.")


def printed(line):
    with redirect_stdout(io.StringIO()) as out, suppress(SystemExit):
        main(line.split())
    return out.getvalue()


def reply(body):
    if "JSON" in (prompt := prompt_of(body)):
        return scripts.reply(prompt)
    return "Half of the cases have it. The rest do not. Answer: A, 0.5"


def json_fields():
    """Of what the commands really print and write, in the current folder."""
    Path("table.csv").write_text(TABLE)
    shutil.copy(TESTS.parent / "examples" / "orchard.txt", ".")
    scripts.corpus_of(Path("articles"), 1)
    printed("generate -n 4 --noise VP --nodes 3 --types binary -o items.jsonl")
    with MockServer(reply) as server:
        llm = f"--llm openai:mock --base-url {server.url}"
        for name, arguments in {
            "ask": "orchard.txt --save orchard.causal",
            "solve": "orchard.causal P(thrive)",
            "eval --dry-run": f"items.jsonl -o run {llm}",
            "eval": f"items.jsonl -o run {llm}",
            "report": "run",
            "study beliefs": f"-n 2 --nodes 3 --method direct {llm}",
            "audit": "table.csv --treatment t --outcome y --confounder z --mediator m",
            "audit --shortcuts": "items.jsonl",
            "perturb": "items.jsonl -o variants.jsonl --edit distractor",
            "perturb --reasoning": f"run {llm}",
            "probe": f"articles --tasks easy {llm}",
        }.items():
            shown = json.loads(printed(f"{name} {arguments} --json"))
            yield from (f"{name} --json: {path}" for path in paths_in(shown))
    for file in WRITTEN.split():
        text = Path(file).read_text("utf-8")
        rows = map(json.loads, text.splitlines() if file.endswith(".jsonl") else [text])
        yield from (f"{file}: {path}" for path in paths_in(list(rows)))


def surface():
    with TemporaryDirectory() as scratch, chdir(scratch):
        return {*command_line(), *python(), *names(), *json_fields()}


def recorded():
    return set(RECORD.read_text("utf-8").splitlines())


def test_nothing_that_was_promised_is_gone():
    assert len(recorded()) > 500
    assert sorted(recorded() - surface()) == []


@pytest.mark.parametrize(
    ("fixture", "command"),
    [
        ("generator/items-format-1.jsonl", "audit {} --shortcuts"),
        ("workflows/variants-format-1.jsonl", "eval {} -o out --llm batch:x --dry-run"),
        ("workflows/probe/items-format-1.jsonl", "eval {} -o out --llm batch:x --dry-run"),
        ("evaluate/run-format-1/questions.jsonl", "eval {} -o out --llm batch:x --dry-run"),
        ("evaluate/run-format-1/settings.json", "report stored"),
        ("evaluate/run-format-1/results.jsonl", "report stored"),
        ("evaluate/run-format-1/transcripts.jsonl", "report stored"),
        ("evaluate/run-format-1/replies.jsonl", "report stored"),
        ("generator/domain-format-1.toml", "generate -n 1 --nodes 3 --domains {} -o out.jsonl"),
        ("workflows/trials-format-1.jsonl", "audit {} --treatment reasoning --outcome correct"),
        ("cli/config-format-1.toml", "generate --config {} -o out.jsonl"),
    ],
)
def test_format_1_is_read_and_a_later_one_refused(fixture, command, tmp_path, monkeypatch, capsys):
    def status():
        return status_of(*command.format(stored).split())

    monkeypatch.chdir(tmp_path)
    shutil.copytree((TESTS / fixture).parent, "stored", ignore=shutil.ignore_patterns("*.py*"))
    stored = Path("stored", Path(fixture).name)
    assert status() == 0
    later = stored.read_text("utf-8").replace('"format": 1', '"format": 2')
    stored.write_text(later.replace("format = 1", "format = 2"), "utf-8")
    assert status() == 2
    assert "this butfor reads 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("query", "low", "high"),
    [
        ("P(medicine)", 0.36, 0.36),
        ("P(recovers | do(medicine))", 0.8, 1),
        ("ate(medicine, rash)", 0.2999, 0.2999),
        ("P(late)", 0.15, 0.9),
        ("E(pressure)", 124.5, 124.5),
        ("responsibility(smoke, route=rail)", 1, 1),
    ],
)
def test_the_first_notation_keeps_its_meaning(query, low, high):
    answer = butfor.solve(butfor.load(TESTS / "model" / "model-format-1.causal"), query)
    assert (answer.low, answer.high) == pytest.approx((low, high))


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in sorted(recorded() | surface())), "utf-8")
