"""Writes docs/gallery.md. Run with `python -m benchmarks.generator_gallery`."""

from pathlib import Path

import butfor
from butfor.generator.noise import KINDS

PAGE = Path(__file__).resolve().parent.parent / "docs" / "gallery.md"

INTRODUCTION = """\
# Gallery

Items as [`butfor generate`](generating.md) writes them. `python -m benchmarks.generator_gallery`
makes this page, and a test fails when it is stale. The instruction that ends every item is shown
only in the first."""

EXAMPLES = {
    "Observational": {"tasks": "observational", "forms": "number", "nodes": 3, "types": "binary"},
    "Interventional": {"tasks": "interventional", "forms": "yes-no", "nodes": 4, "types": "binary"},
    "Counterfactual": {"tasks": "counterfactual", "forms": "number", "nodes": 4, "seed": 1},
    "Attributional": {"tasks": "attributional", "forms": "choice", "nodes": 4, "seed": 2},
    "A categorical variable": {"types": "categorical", "nodes": 3, "seed": 3},
    "A continuous variable": {"types": "continuous", "nodes": 4, "seed": 4},
    "Counter-intuitive": {"groundings": "counterintuitive", "nodes": 3, "seed": 5},
    "Nonsense words": {"groundings": "nonsense", "nodes": 3, "seed": 6},
    "Hard": {"preset": "hard", "nodes": 12, "tasks": "counterfactual", "seed": 7},
}
FAMILY = {"tasks": "interventional", "forms": "number", "nodes": 3, "types": "binary", "seed": 8}


def command(n, options):
    flags = " ".join(f"--{name} {value}" for name, value in options.items())
    return f"```console\n$ butfor generate -n {n} {flags} -o -\n```"


def quoted(item, whole=False):
    text = item.text if whole else item.text.rsplit("\n\n", 1)[0]
    return "\n".join(f"> {line}".rstrip() for line in text.replace("\n(", "\n- (").splitlines())


def answer(item):
    gold = item.answer
    if gold.low is None:
        return f"`{item.query}`: **contradictory**"
    number = f"{gold.low:.3f}" + (f" to {gold.high:.3f}" if gold.value is None else "")
    if item.form == "number":
        return f"`{item.query}`: **{number}**"
    return f"`{item.query}`: **{gold.verdict or gold.choice or 'undetermined'}** ({number})"


def page():
    parts = [INTRODUCTION]
    for title, options in EXAMPLES.items():
        (item,) = butfor.generate(1, **options)
        parts += [f"## {title}", command(1, options), quoted(item, len(parts) == 1), answer(item)]
    options = FAMILY | {"noise": "all"}
    parts += ["## One family under each noise", command(1 + len(KINDS), options)]
    for item in butfor.generate(1 + len(KINDS), **options):
        titles = [f"{noise.type}: {noise.change['what']}" for noise in item.noise]
        parts += [f"### {titles[0] if titles else 'Clean'}", quoted(item), answer(item)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
