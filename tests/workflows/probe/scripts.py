"""A made-up corpus, and an llm that writes and checks items on it."""

import json
import re
from pathlib import Path
from zlib import crc32

from butfor.llm.scripted import ScriptedLlm
from butfor.llm.settings import Limits
from butfor.workflows.probe import Plan, probe
from butfor.workflows.probe.documents import read_corpus
from butfor.workflows.probe.folder import Destination

ARTICLES = Path(__file__).parents[3] / "examples" / "articles"
FILLER = "The town talked of little else that week, and the council met twice to discuss it. " * 3
FAULTS = {"easy": ["frost"], "hard": ["rust"], "multiple": ["wear", "damp"]}


def article(town):
    return f"The mill at {town} stopped because its wheel broke. {FILLER}"


def corpus_of(folder, count):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        (folder / f"{number:02}.txt").write_text(article(f"Town{number}"))
    return folder


def item(prompt):
    """Its right options, and only they, hold the word `real`."""
    task = "multiple" if "pick all" in prompt else "hard" if "is hard" in prompt else "easy"
    document = prompt.partition("<document>\n")[2].partition("\n</document>")[0]
    passage, name = document[:60].rpartition(" ")[0], crc32(document.encode())
    return {
        "context": f"A mill stood still in {name}.",
        "question": f"Why, {task}ly, in {name}?",
        "right": [{"text": f"real {each} {name}", "passages": [passage]} for each in FAULTS[task]],
        "wrong": ["ice", "a strike.", "a long drought", "a quarrel over the rent " * 2, "mice"],
    }


def reply(prompt, edit=None, blind=None, review=None):
    if prompt.startswith("You write"):
        written = item(prompt)
        return json.dumps({"items": [written | (edit(written) if edit else {})]})
    right = re.findall(r"^\(([A-D])\) Real", prompt, re.MULTILINE)
    if "<document>" not in prompt:
        return json.dumps({"right": right} | (blind or {}))
    sound = {"right": right, "faithful": True, "causal": True, "harmless": True}
    return json.dumps(sound | (review or {}))


def scripted(name="scripted", **changes):
    return ScriptedLlm(lambda request: reply(request.messages[0]["content"], **changes), name)


def build(documents, out, llm, checker=None, **plan):
    destination = Destination.at(out, [documents])
    return probe(read_corpus([documents]), Plan(llm, checker or llm, **plan), destination, Limits())
