"""The logs of lm-evaluation-harness and of Inspect, as a flat record for each answer.

Both give the columns `llm`, `task`, `item` and `correct`, as a run of ours does.
"""

from __future__ import annotations

import re
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from butfor.audit.sheets import parse_json
from butfor.errors import InputError, LimitError
from butfor.files import read_text

Record: TypeAlias = dict[str, Any]

MAX_MEMBER_BYTES = 500_000_000

_SAMPLES_FILE = re.compile(r"samples_(?P<task>.+)_(?P<date>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
"""Inspect's correct, partial, incorrect and no answer, valued as its own metrics value them."""
_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")


def is_lm_eval(record: Mapping[str, Any]) -> bool:
    return {"doc_id", "doc"} <= record.keys() and bool({"resps", "metrics"} & record.keys())


def lm_eval_records(
    path: Path, lines: Iterable[tuple[int, Record]]
) -> Iterator[tuple[int, Record]]:
    named = _SAMPLES_FILE.match(path.name)
    task = named["task"] if named else path.stem
    settings = _lm_eval_settings(path, task, named["date"] if named else "")
    for line, sample in lines:
        # Older logs do not list their metrics, which are then the only numbers but the id.
        metrics = sample.get("metrics") or [
            name for name, value in sample.items() if isinstance(value, float | bool)
        ]
        scores = {name: sample.get(name) for name in metrics}
        own = {
            **settings,
            "task": task,
            "item": f"{task if named else ''}/{sample.get('doc_id')}",
            "doc_id": sample.get("doc_id"),
            "filter": sample.get("filter"),
            "target": sample.get("target"),
            "correct": next(iter(scores.values()), None),
            **scores,
        }
        yield line, _with_extras(own, "doc", sample.get("doc"))


def _lm_eval_settings(path: Path, task: str, date: str) -> Record:
    """The rows do not name the llm. The results file beside them does, and so does their folder."""
    settings: Record = {"llm": path.resolve().parent.name}
    with suppress(InputError, AttributeError):
        results = parse_json(read_text(path.with_name(f"results_{date}.json")), "")
        settings["llm"] = results.get("model_name") or settings["llm"]
        settings["shots"] = results.get("n-shot", {}).get(task)
    return settings


def is_inspect(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("eval"), dict)


def inspect_records(log: Record, path: Path) -> Iterator[tuple[int, Record]]:
    spec, number = log["eval"], 0
    try:
        solvers = [step["solver"] for step in (log.get("plan") or {}).get("steps", [])]
        for number, sample in enumerate(log.get("samples") or (), 1):
            scores = dict(_scores(sample.get("scores") or {}))
            output = sample.get("output") or {}
            own = {
                "llm": spec.get("model"),
                "task": spec.get("task"),
                "solver": spec.get("solver") or "+".join(solvers),
                "item": f"{spec.get('task')}/{sample.get('id')}",
                "id": sample.get("id"),
                "epoch": sample.get("epoch"),
                "target": sample.get("target"),
                "correct": next(iter(scores.values()), None),
                **_outcome(sample.get("scores") or {}),
                "tokens": (output.get("usage") or {}).get("total_tokens"),
                "completion_tokens": (output.get("usage") or {}).get("output_tokens"),
                "stop_reason": (output.get("choices") or [{}])[0].get("stop_reason"),
                "failed": bool(sample.get("error")),
                "task_args": spec.get("task_args") or {},
                "config": spec.get("model_generate_config") or {},
            }
            yield number, _with_extras(scores | own, "metadata", sample.get("metadata"))
    except (AttributeError, KeyError, TypeError):
        raise InputError(f"{path}, sample {number}: this is not laid out as Inspect's") from None
    if not number:
        raise InputError(f"{path} holds no samples; was it written with --no-log-samples?")


def _scores(by_scorer: Record) -> Iterator[tuple[str, Any]]:
    for scorer, score in by_scorer.items():
        value = score.get("value")
        parts = value.items() if isinstance(value, dict) else [("", value)]
        for part, grade in parts:
            name = f"{scorer}.{part}" if part else scorer
            yield name, _GRADES.get(grade, grade) if isinstance(grade, str) else grade


def _outcome(by_scorer: Record) -> Record:
    """Our own scorer says why an answer is neither right nor wrong."""
    notes = (score.get("metadata") or {} for score in by_scorer.values())
    return next(({"outcome": each["outcome"]} for each in notes if "outcome" in each), {})


def _with_extras(own: Record, name: str, extras: Any) -> Record:
    """An item's own fields are columns, as `level` and as `doc.level`; so is `model`, for `llm`."""
    fields: Record = extras if isinstance(extras, dict) else {}
    return {"model": own["llm"]} | fields | own | {name: fields}


def read_inspect_zip(path: Path) -> Record:
    """A `.eval` file as a JSON log, whose samples are unpacked one at a time."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.filename: member for member in archive.infolist()}
    except (zipfile.BadZipFile, OSError) as error:
        raise InputError(f"{path} is a damaged zip file: {error}") from None
    # A run that was stopped has only its journal.
    header = members.get("header.json") or members.get("_journal/start.json")
    if header is None or not is_inspect(log := next(_unpack(path, [header]))):
        raise InputError(
            f"{path} is a zip file but not an Inspect log; unzip it, or save a workbook as CSV"
        )
    samples = [name for name in sorted(members) if re.fullmatch(r"samples/.+\.json", name)]
    return {**log, "samples": _unpack(path, [members[name] for name in samples])}


def _unpack(path: Path, members: list[zipfile.ZipInfo]) -> Iterator[Any]:
    import zstandard

    damage = (zipfile.BadZipFile, zstandard.ZstdError, zlib.error, struct.error, RuntimeError)
    with path.open("rb") as stream, zipfile.ZipFile(path) as archive:
        for member in members:
            place = f"{path}, {member.filename}"
            if member.file_size > MAX_MEMBER_BYTES:
                raise LimitError(f"{place} unpacks to more than {MAX_MEMBER_BYTES:,} bytes")
            try:
                if member.compress_type == _ZSTANDARD:  # zipfile reads it from Python 3.14 only.
                    stream.seek(member.header_offset)
                    stream.seek(sum(_LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))), 1)
                    packed = stream.read(member.compress_size)
                    unpacker = zstandard.ZstdDecompressor()
                    reader = unpacker.stream_reader(packed, read_across_frames=True)
                    data = reader.read(member.file_size)
                else:
                    data = archive.read(member)
            except damage as error:
                raise InputError(f"{place} is damaged: {error}") from None
            yield parse_json(data, place)
