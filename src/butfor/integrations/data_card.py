"""The page that describes an exported set, whose header tells `datasets` where its splits are."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files

import yaml  # type: ignore[import-untyped]
from jinja2 import Environment

from butfor.evaluate.datasets import DataSet
from butfor.evaluate.question import Question
from butfor.report.text import printable
from butfor.version import __version__

MARK = "<!-- `butfor export` may replace this card for as long as this line is in it. -->"

_COUNTED = ("task", "noise", "status", "domain", "grounding")
_MOST_VALUES = 12


def data_card(
    data: DataSet, splits: Mapping[str, Sequence[Question]], paths: Mapping[str, str]
) -> str:
    questions = [each for part in splits.values() for each in part]
    items = [each.item for each in questions if each.item]
    data_files = [{"split": name, "path": path} for name, path in paths.items()]
    header = {
        "pretty_name": printable(data.name),
        "task_categories": ["question-answering"],
        "tags": ["causal-reasoning", "butfor", *(["synthetic"] if items else [])],
        "configs": [{"config_name": "default", "data_files": data_files}],
    }
    counts = {"form": Counter(each.form.value for each in questions)}
    for name in _COUNTED if items else ():
        counts[name] = Counter(str(each.metadata[name]) for each in questions)

    environment = Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters["code"] = _code
    template = files(__package__).joinpath("templates", "data-card.md.txt").read_text("utf-8")
    return environment.from_string(template).render(
        header=yaml.safe_dump(header, sort_keys=False, allow_unicode=True).strip(),
        mark=MARK,
        version=__version__,
        data=data,
        left_out=sum(not fault.kept for fault in data.faults),
        sizes={name: (len(part), len({q.family for q in part})) for name, part in splits.items()},
        counts={name: _listed(counter) for name, counter in counts.items()},
        seeds=sorted({item.seed for item in items}),
        generators=sorted({item.generator for item in items}),
        reworded=sum(bool(each.metadata.get("model_written")) for each in questions),
    )


def _listed(counts: Counter[str]) -> str:
    listed = [f"{_code(name)} {count:,}" for name, count in counts.most_common(_MOST_VALUES)]
    rest = len(counts) - len(listed)
    return ", ".join(listed + ([f"and {rest:,} more"] if rest else []))


def _code(text: str) -> str:
    """A user's text as a span that no Markdown can break out of, even in a table."""
    return f"`{re.sub(r'[`|]', ' ', ' '.join(printable(text).split()))}`"
