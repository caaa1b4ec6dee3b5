"""Sets whose answers follow from a network, rules or independences that the text states."""

from __future__ import annotations

import re
from contextlib import suppress

from butfor.errors import InputError
from butfor.evaluate.datasets import cells
from butfor.evaluate.datasets.layout import Layout, Reader, columns, digest
from butfor.evaluate.datasets.records import Record, Source, read_source
from butfor.evaluate.question import Question
from butfor.llm.stated import Form, StatedAnswer
from butfor.model.suggestions import quote

# Many of these probabilities are small, and three decimal places would leave nothing of them.
_A_PROBABILITY = "Give a probability from 0 to 1, to at least three significant figures."


def _probability(record: Record, name: str) -> StatedAnswer:
    value = cells.number(written := record.text(name))
    if value is None or not 0 <= value <= 1 + 1e-9:
        raise InputError(f"its answer {quote(written)} is not a probability")
    return StatedAnswer.number(value)


def _quite(source: Source, notes: list[str]) -> Reader:
    try:
        premises = " ".join(each["content"] for each in source.header["numeric_premises"])
    except (KeyError, TypeError):
        raise InputError(f"{source.path} has QUITE's queries but no `numeric_premises`") from None
    network = source.path.name.partition(".")[0]
    shared = {"network": network, **_quite_split(source, network)}
    if source.header.get("additional_evidence_query_pairs"):
        notes.append("QUITE's additional queries, which are of silver standard, are not asked.")

    def read(record: Record) -> Question:
        evidence = cells.as_list(record.first("evidences")) or []
        reasoning = "+".join(sorted(cells.as_list(record.first("reasoning_types")) or ["none"]))
        return Question(
            f"{network}:{record.id('id')}",
            " ".join([*evidence, record.text("query")]),
            Form.NUMBER,
            _probability(record, "answer"),
            premises,
            network,
            instruction=_A_PROBABILITY,
            metadata={**shared, "reasoning_type": reasoning, "evidence": len(evidence)},
        )

    return read


def _quite_split(source: Source, network: str) -> dict[str, str]:
    for folder in source.path.absolute().parents[:2]:
        with suppress(InputError):
            for row in read_source(folder / "Metadata.csv", ("filename", "split")).records:
                if row.first("filename") == network:
                    return {"split": row.text("split")}
    return {}


def _blind(record: Record) -> Question:
    context = record.text("contexts")
    return Question(
        record.id("id"),
        record.text("query"),
        Form.NUMBER,
        _probability(record, "answers"),
        context,
        digest(" ".join(re.findall(r"[\d.]+%", context)) or context),  # Under any names.
        instruction=_A_PROBABILITY,
        metadata=columns(record, ["depth"]),
        annotations={"graph": record.first("graph")},
    )


def _counterbench(record: Record) -> Question:
    """Each set of rules comes again under other invented names, and those are one family."""
    context, names = record.text("given_info"), dict[str, int]()
    rules = re.sub(r"\b[A-Z]\w+", lambda name: str(names.setdefault(name[0], len(names))), context)
    meta = cells.metadata(record.row)
    return Question(
        record.id("question_id"),
        record.text("question"),
        Form.YES_NO,
        cells.verdict(record.text("answer")),
        context,
        digest(rules),
        metadata={name: meta[name] for name in ("type", "graph_id", "story_id") if name in meta},
    )


def _corr2cause(record: Record) -> Question:
    premise, mark, hypothesis = record.text("input").rpartition("Hypothesis:")
    if not mark:
        raise InputError("its `input` has no hypothesis")
    return Question(
        record.id("id"),
        f"{mark}{hypothesis}\nDoes the hypothesis necessarily follow from the premise?",
        Form.YES_NO,
        cells.verdict(record.text("label")),
        premise.strip(),
        digest(premise),
        metadata=columns(record, ["num_variables", "template"]),
    )


LAYOUTS = (
    Layout("quite", "evidences query answer", prepare=_quite),
    Layout("blind", "contexts query answers", _blind),
    Layout("counterbench", "question given_info answer type question_id", _counterbench),
    Layout("corr2cause", "input label num_variables template", _corr2cause),
)
