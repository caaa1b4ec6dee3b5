"""Plants a leak, and looks for it: `python benchmarks/leak_planted.py FOLDER [TEXTS] [EPOCHS]`.

SmolLM2-135M is trained on a random half of some sentences from generated stories. `leak` then has
to tell the halves apart, with the llm from before the training and with the one from after.
"""

import io
import json
import re
import sys
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path
from random import Random

import butfor
from butfor.cli import main as butfor_main

LLM = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
CHARACTERS = range(90, 131)


def sentences(count: int) -> list[str]:
    """One from each story, so that no two share a story's numbers."""
    random, found = Random(0), set()
    for item in butfor.generate(10 * count, seed=0):
        story = item.text.partition("\n\nRely")[0]
        own = re.findall(r"[A-Z][^.\n]*\d[^\n]*?\.(?!\d)", story)
        if fitting := [each for each in own if len(each) in CHARACTERS]:
            found.add(random.choice(fitting))
        if len(found) == count:
            break
    return random.sample(sorted(found), count)


def command(*arguments: object) -> dict:
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        butfor_main([*map(str, arguments), "--json"])
    return json.loads(printed.getvalue() or sys.exit(1))


def main(folder: Path, count: int = 40, epochs: int = 5) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    texts, unseen, seen = sentences(count), folder / "unseen.jsonl", folder / "seen.jsonl"
    for path, half in ((unseen, texts[::2]), (seen, texts[1::2])):
        path.write_text("".join(json.dumps({"text": each}) + "\n" for each in half))
    tuning = "--loss", "text", "--epochs", epochs, "--batch-size", 4, "--learning-rate", 0.001
    command("train", seen, "--llm", LLM, "-o", folder / "adapter", *tuning)

    print("| llm | Min-K%, AUC | Min-K%++, AUC |\n|---|---|---|")
    for when, llm in (("before", LLM), ("after", f"hf:{folder / 'adapter'}")):
        found = command("leak", unseen, seen, "--llm", llm, "--html", folder / f"{when}.html")
        (compared,) = found["comparisons"]
        areas = (
            "{estimate:.2f} [{low:.2f}, {high:.2f}]".format(**a) for a in compared["auc"].values()
        )
        print(f"| {when} | {' | '.join(areas)} |", flush=True)
    tokens, seconds = compared["tokens"], time.process_time()
    print(f"\n{count} texts of {tokens:.0f} tokens, {epochs} epochs, {seconds:.0f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
